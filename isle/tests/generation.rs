//! What `Build` writes. The crate in `example` runs it.

use std::fs;

use opsmith_isle::{Build, Isa};

const BACKEND: &str = "
    (type Unit (primitive Unit))
    (type Reg (primitive Reg))
    (type MInst (enum (External (inst AssemblerInst)) (ExternalSequence (insts Sequence))))
    (decl emit (MInst) Unit)
    (extern constructor emit emit)
    (decl load_constant (i64) Gpr)
    (extern constructor load_constant load_constant)";

/// The generated ISLE, once cranelift-isle has accepted it.
fn compiled(build: Build, name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    build.write_to(folder.path()).unwrap();
    let files = [name, "backend"].map(|name| folder.path().join(format!("{name}.isle")));
    fs::write(&files[1], BACKEND).unwrap();
    if let Err(errors) = cranelift_isle::compile::from_files(&files, &Default::default()) {
        panic!("{:.3000}", errors.to_string());
    }
    fs::read_to_string(&files[0]).unwrap()
}

fn assert_declares(isle: &str, declarations: &[&str]) {
    for declaration in declarations {
        assert!(isle.contains(&format!("(decl {declaration})")), "{declaration}");
    }
}

#[test]
fn every_x64_form_compiles() {
    assert_declares(
        &compiled(Build::new(Isa::X64).extensions(["full"]), "x64"),
        &[
            "x64_andl_mi_sxbl (Gpr i8) Gpr",
            "x64_andl_mi_sxbl_mem (Mem i8) Unit",
            "x64_andl_mi_sxbl_flags (Gpr i8) ProducesFlags",
            "x64_adcq_rm (Gpr GprMem) ConsumesFlags",
            "x64_divq_m (GprMem Gpr Gpr) Results",
            "x64_vaddps_rvm_e512_merge (Vr Vr VrMem Decorations) Vr",
            "x64_and (Size Gpr GprMemImm) Gpr",
            "x64_cmov (Size Condition Gpr GprMem) ConsumesFlags",
            "x64_cvtsi2sd (Size Vr GprMem) Vr",
            "x64_padd (Size Vr VrMem) Vr",
        ],
    );
}

#[test]
fn every_aarch64_form_compiles() {
    assert_declares(
        &compiled(Build::new(Isa::Aarch64).extensions(["full"]), "aarch64"),
        &[
            "a64_madd_x_x_x_x (Gpr Gpr Gpr) Gpr",
            "a64_movk_x_imm (Gpr i64) Gpr",
            "a64_csel_r_r_r_cond (Size Gpr Gpr Condition) ConsumesFlags",
            "a64_fcvtzs_r_f (Size Size Vr) Gpr",
            "a64_and (Size Gpr GprImm) Gpr",
        ],
    );
}

#[test]
fn every_riscv_form_compiles() {
    assert_declares(
        &compiled(Build::new(Isa::Riscv64).extensions(["full"]), "riscv"),
        &[
            "rv_ld (Mem) Gpr",
            "rv_vadd_vv_masked_merge (VectorConfig Vr Vr Vr Vr) Vr",
            "rv_vadd (VectorConfig Vr VrGprImm) Vr",
            "rv_add_any (Size Gpr GprImm) Gpr",
            "rv_fadd (Size Fpr Fpr Rounding) Fpr",
        ],
    );
}

#[test]
fn a_selection_has_its_mnemonics_and_no_others() {
    let isle = compiled(Build::new(Isa::X64).extensions(["sse"]).mnemonics(["AND", "addps"]), "x64");
    assert_declares(
        &isle,
        &["x64_and (Size Gpr GprMemImm) Gpr", "x64_andq_rm (Gpr GprMem) Gpr", "x64_addps (Vr VrMem) Vr"],
    );
    assert!(!isle.contains("x64_orq") && !isle.contains("vaddps"));
}

#[test]
fn with_a_prefix_every_name_stands_beside_the_same_one_without() {
    for (isa, name) in [(Isa::X64, "x64"), (Isa::Aarch64, "aarch64"), (Isa::Riscv64, "riscv")] {
        let (folder, build) = (tempfile::tempdir().unwrap(), Build::new(isa).mnemonics(["add", "and"]));
        build.write_to(folder.path()).unwrap();
        build.prefix("my_os").write_to(folder.path()).unwrap();
        let files = [name, &format!("my_os_{name}"), "backend"].map(|it| folder.path().join(format!("{it}.isle")));
        let variants = "(MyOsExternal (inst MyOsAssemblerInst)) (MyOsExternalSequence (insts MyOsSequence)) (External ";
        let constant = "(decl my_os_load_constant (i64) MyOsGpr) (extern constructor my_os_load_constant other)";
        fs::write(&files[2], BACKEND.replace("(External ", variants) + constant).unwrap();
        if let Err(errors) = cranelift_isle::compile::from_files(&files, &Default::default()) {
            panic!("{:.3000}", errors.to_string());
        }
    }
}

#[test]
fn the_terms_take_the_backends_types_and_only_those_in_use_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("lower.isle");
    fs::write(&rules, "(rule (lower x) (os_x64_cmpq_rm_flags (x64_subq_rm x x) x))").unwrap();
    let build = Build::new(Isa::X64).prefix("os").used_by([&rules]).backend_type("Gpr", "IntReg");
    build.backend_type("ProducesFlags", "Sets").backend_type("ConsumesFlags", "Reads").write_to(folder.path()).unwrap();
    let isle = fs::read_to_string(folder.path().join("os_x64.isle")).unwrap();
    assert_declares(
        &isle,
        &["os_x64_cmpq_rm_flags (IntReg OsGprMem) Sets", "os_consumes_flags (OsAssemblerInst) Reads"],
    );
    assert!(!isle.contains("subq") && !isle.contains("(type IntReg") && !isle.contains("os_with_flags"));
}

#[test]
fn a_wrong_request_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let error = |build: Build| build.write_to(folder.path()).unwrap_err().to_string();
    let scalar = || Build::new(Isa::Riscv64).extensions(["system"]);
    assert_eq!(error(scalar().extensions(["neon"])), "riscv has no extension `neon`; it has crypto, system, vector");
    assert_eq!(error(scalar().mnemonics(["vadd"])), "the chosen extensions of riscv have no mnemonic `vadd`");
    let unknown = scalar().mnemonics(["vadd"]).write_to(folder.path());
    assert!(matches!(unknown, Err(opsmith_isle::Error::UnknownMnemonic { name, .. }) if name == "vadd"));
    assert_eq!(error(scalar().prefix("1st")), "\"1st\" is not a letter followed by letters, digits and underscores");
    assert!(error(scalar().backend_type("Mask", "K")).starts_with("riscv has no type `Mask` to replace; it has Gpr, "));
    assert!(error(scalar().backend_type("ProducesFlags", "Sets")).contains("together"));
    let file = folder.path().join("lower.isle");
    assert!(error(scalar().rules([&file])).contains("lower.isle: "));
    fs::write(&file, format!("{BACKEND} (decl f (Gpr) Gpr) (rule (f x) (rv_fsgnj_d x x))")).unwrap();
    assert!(error(scalar().rules([&file])).contains("Fpr"));
}
