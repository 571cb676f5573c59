//! The texts of `texts/`, assembled by us and by LLVM or GNU as.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use opsmith_as::Assembler;

use crate::contents::{assert_same, facts};
use crate::run;

const TEXTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/as/texts");
const ALL: [&str; 3] = ["x86_64", "aarch64", "riscv64"];

/// The rows of the unwind tables and of the line table of a linked file, and what the tables say about personalities.
fn tables(folder: &Path, object: &str) -> BTreeSet<String> {
    let fixed = "-Ttext=0x1000 --section-start=.data=0x8000 --image-base=0 -e0";
    run(folder, &format!("ld.lld-22 --unresolved-symbols=ignore-all --noinhibit-exec {fixed} {object} -o linked"));
    let dump = run(folder, "llvm-dwarfdump-22 --eh-frame --debug-frame --debug-line linked");
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_row = |line: &&str| {
        line.trim_start().starts_with("0x") || line.contains("Augmentation:") || line.contains("Address:")
    };
    let ranges = dump.split_whitespace().filter(|word| word.starts_with("pc=")).map(String::from);
    dump.lines().filter(is_row).map(words).chain(ranges).collect()
}

/// Compares our object for a text with that of `llvm-mc`. The result is the decoded tables, if `has_tables`.
fn compare(arch: &str, name: &str, relaxes: bool, has_tables: bool) -> BTreeSet<String> {
    let (folder, path) = (tempfile::tempdir().unwrap(), format!("{TEXTS}/{name}"));
    let (folder, what) = (folder.path(), format!("{name} for {arch}"));
    fs::copy(&path, folder.join("in.s")).unwrap();
    fs::copy(format!("{TEXTS}/included.inc"), folder.join("included.inc")).unwrap();
    let features = match arch {
        "riscv64" => format!(
            "-riscv-add-build-attributes -mattr=+m,+a,+d,+c,+zcd,+zifencei{}",
            if relaxes { ",+relax" } else { "" }
        ),
        _ => String::new(),
    };
    run(folder, &format!("llvm-mc-22 -triple={arch}-linux-gnu {features} -filetype=obj -o theirs.o in.s"));
    let ours = Assembler::for_target(arch).unwrap().relax(relaxes).assemble_file(&path).unwrap();
    assert_same(&what, &facts(ours.bytes()), &facts(&fs::read(folder.join("theirs.o")).unwrap()));
    if !has_tables {
        return BTreeSet::new();
    }
    ours.write(folder.join("ours.o")).unwrap();
    let expected = tables(folder, "theirs.o");
    assert_same(&what, &tables(folder, "ours.o"), &expected);
    expected
}

#[test]
#[ignore = "needs LLVM 22"]
fn sections_symbols_expressions_and_macros_are_llvms() {
    for name in ["sections.s", "expressions.s", "macros.s"] {
        ALL.iter().for_each(|arch| drop(compare(arch, name, false, false)));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_operator_gets_the_relocation_that_llvm_gives_it() {
    ALL.iter().for_each(|arch| drop(compare(arch, &format!("{arch}.s"), false, false)));
}

#[test]
#[ignore = "needs LLVM 22 and lld"]
fn line_and_unwind_tables_decode_as_llvms_do() {
    for arch in ALL {
        let rows = compare(arch, "debugging.s", false, true);
        assert!(rows.iter().any(|row| row.contains("CFA=")) && rows.iter().any(|row| row.contains("prologue_end")));
        assert!(compare(arch, "conventions.s", false, true).contains("Augmentation: \"zRS\""));
    }
}

#[test]
#[ignore = "needs LLVM 22 and lld"]
fn riscv_code_and_its_tables_stay_right_when_the_linker_shortens_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), format!("{TEXTS}/relaxed.s"));
    fs::copy(&path, folder.join("in.s")).unwrap();
    let object = Assembler::for_target("riscv64").unwrap().relax(true).assemble_file(&path).unwrap();
    object.write(folder.join("ours.o")).unwrap();
    run(folder, "llvm-mc-22 -triple=riscv64 -mattr=+m,+a,+d,+c,+relax -filetype=obj -o theirs.o in.s");
    let linked = |object: &str| {
        let tables = tables(folder, object);
        let dump = run(folder, "llvm-readelf-22 -x .text -x .data linked");
        tables.into_iter().chain(dump.lines().map(String::from)).collect::<BTreeSet<_>>()
    };
    assert_same("relaxed.s", &linked("ours.o"), &linked("theirs.o"));
    // Without a call that has become `jal`, nothing has been tested.
    assert!(run(folder, "llvm-objdump-22 -d linked").contains("\tjal\t"));
}

#[test]
#[ignore = "needs GNU binutils for x86-64"]
fn views_are_those_of_gnu_as() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), format!("{TEXTS}/views.s"));
    fs::copy(&path, folder.join("in.s")).unwrap();
    Assembler::for_target("x86_64").unwrap().assemble_file(&path).unwrap().write(folder.join("ours.o")).unwrap();
    run(folder, "x86_64-linux-gnu-as in.s -o theirs.o");
    let [ours, theirs] = ["ours.o", "theirs.o"].map(|object| {
        let dump = run(folder, &format!("x86_64-linux-gnu-readelf -x .data --debug-dump=decodedline {object}"));
        dump.lines().filter(|line| line.contains("0x")).map(String::from).collect::<Vec<_>>()
    });
    assert!(theirs.len() > 8);
    assert_eq!(ours, theirs);
}

/// LLVM's bytes for the spellings that its own parser rewrites.
#[test]
#[ignore = "needs LLVM 22"]
fn other_spellings_get_llvms_bytes() {
    compare("x86_64", "x86_64-spellings.s", false, false);
    compare("aarch64", "aarch64-spellings.s", false, false);
}

#[test]
#[ignore = "needs GNU binutils for AArch64"]
fn what_only_gnu_as_accepts_gets_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let source =
        "movi v0.16b, 0xfffffffffffffff0; movi v1.4s, #-128, lsl 8; mvni v1.8h, -1; orr v0.4s, -3; bic v0.4h, -2
        movi v0.4s, -2, msl 8; movi v2.2d, -1; orr z0.s, z0.s, -2; orr w0, w1, -2
        add x0, x0, #later; ldr x0, [x1, #later]; later = 16\n";
    fs::write(folder.path().join("in.s"), source).unwrap();
    run(folder.path(), "aarch64-linux-gnu-as -march=armv9-a in.s -o theirs.o");
    let ours = Assembler::for_target("aarch64").unwrap().assemble("in.s", source).unwrap();
    assert_same(source, &facts(ours.bytes()), &facts(&fs::read(folder.path().join("theirs.o")).unwrap()));
}

#[test]
fn line_ends_and_the_case_of_directives_change_no_object() {
    for name in ["sections.s", "expressions.s", "macros.s", "debugging.s"] {
        let (path, assembler) = (format!("{TEXTS}/{name}"), Assembler::for_target("aarch64").unwrap());
        let clean = fs::read_to_string(&path).unwrap();
        let upper =
            [".macro", ".endm", ".rept", ".endr", ".section", ".if ", ".else", ".endif", ".cfi_offset", ".loc "];
        let variants = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}\n{}", clean.replace('\n', " \t\n\n")),
            clean.replace('\n', " /* a; b */ // c \"\n"),
            upper.iter().fold(clean.clone(), |text, word| text.replace(word, &word.to_uppercase())),
        ];
        let expected = assembler.assemble(&path, &clean).unwrap();
        for (index, variant) in variants.iter().enumerate() {
            assert!(assembler.assemble(&path, variant).unwrap().bytes() == expected.bytes(), "{name}, variant {index}");
        }
    }
}
