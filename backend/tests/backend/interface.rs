//! What the backend refuses, what it records beside the code, and how it reads run tests.

use cranelift_codegen::ir::TrapCode;
use opsmith_backend::run::{Arch, Verdict, test_file};
use opsmith_backend::{Backend, Error, Module, Target};

const ARCHES: [Arch; 3] = [Arch::X64, Arch::Aarch64, Arch::Riscv64];

fn targets() -> [Target; 3] {
    [
        Target::X64("x86-64-v2".parse().unwrap()),
        Target::Aarch64("armv8-a".parse().unwrap()),
        Target::Riscv64("rv64gv".parse().unwrap()),
    ]
}

fn compile(target: Target, text: &str) -> Result<Module, Error> {
    Backend::new(target).with_listing().compile(&cranelift_reader::parse_functions(text).unwrap())
}

/// A function of an address `v0` and an integer `v1`.
fn function(preamble: &str, body: &str) -> String {
    format!("function %f(i64, i32) tail {{\n{preamble}\nblock0(v0: i64, v1: i32):\n{body}\n}}")
}

#[test]
fn what_is_out_of_scope_is_unsupported_by_name() {
    for (preamble, body, name) in [
        ("", "v2 = uextend.i128 v0\nv3 = udiv v2, v2\nreturn", "`udiv` on i128"),
        ("", "v2 = load.f128 v0\nv3 = fadd v2, v2\nreturn", "`fadd` on f128"),
        ("", "v2 = load.i32x8 v0\nreturn", "`load` on i32x8"),
        ("", "v2 = splat.i32x2 v1\nv3 = fcvt_from_sint.f32x4 v2\nreturn", "`fcvt_from_sint` from i32x2 to f32x4"),
        ("", "v2 = load.i8 v1\nreturn", "`load` with a 32-bit address"),
        ("", "v2 = atomic_load.i8 v1\nreturn", "`atomic_load` with a 32-bit address"),
        ("fn0 = %g(i64 sarg(12))", "call fn0(v0)\nreturn", "`i64 sarg(12)` in a signature"),
        ("fn0 = %g() probestack", "call fn0()\nreturn", "the convention `probestack`"),
    ] {
        for target in targets() {
            assert_eq!(
                compile(target, &function(preamble, body)).unwrap_err(),
                Error::Unsupported(format!("{name} in %f"))
            );
        }
    }
}

#[test]
fn a_target_that_lacks_too_much_is_refused() {
    let error = |target, body| compile(target, &function("", body)).unwrap_err().to_string();
    assert_eq!(error(Target::Riscv64("rv64imac".parse().unwrap()), "return"), "a target below rv64g is not supported");
    let wide = "v2 = atomic_load.i128 v0\nreturn";
    assert_eq!(error(Target::X64("x86-64".parse().unwrap()), wide), "`atomic_load` on i128 in %f is not supported");
    let scalar = Target::Riscv64("rv64gc".parse().unwrap());
    assert_eq!(error(scalar, "v2 = splat.i32x4 v1\nreturn"), "`splat` on i32x4 in %f is not supported");
}

#[test]
fn invalid_clif_is_an_error() {
    for text in [function("", "v2 = iadd v0, v1\nreturn"), function("", "nop"), "function %f() {\n}".into()] {
        assert!(matches!(compile(targets()[0], &text), Err(Error::Invalid(reason)) if reason.starts_with("%f: ")));
    }
}

#[test]
fn every_instruction_that_can_trap_is_recorded_with_its_code() {
    let user = TrapCode::unwrap_user;
    let body = "v2 = load.i32 user1 v0
                v3 = load.i32 notrap v0+4
                v4 = load.i32 user2 v0+0x12345
                v5 = iadd v3, v4
                v6 = sdiv v5, v1
                store v6, v0
                trapz v1, user3
                trap user4";
    let (zero, overflow) = (TrapCode::INTEGER_DIVISION_BY_ZERO, TrapCode::INTEGER_OVERFLOW);
    let expected = [user(1), user(2), TrapCode::HEAP_OUT_OF_BOUNDS, user(4), zero, overflow, user(3)];
    for target in targets() {
        let module = compile(target, &function("", body)).unwrap();
        let codes: Vec<_> = module.code().traps().iter().map(|trap| TrapCode::from_raw(trap.code.0)).collect();
        assert_eq!(codes, expected, "{}", module.code().listing());
    }
}

#[test]
fn only_a_function_that_was_not_given_needs_a_relocation() {
    let text = function("fn0 = %f(i64, i32) tail\nfn1 = u0:7()", "call fn0(v0, v1)\ncall fn1()\ncall fn1()\nreturn");
    for target in targets() {
        let module = compile(target, &text).unwrap();
        assert_eq!((module.symbols(), module.code().relocations().len()), (&["u0:7".to_string()][..], 2));
    }
}

#[test]
fn a_loop_folds_its_address_load_and_comparison() {
    let text = "function %sum(i64, i64) -> i32 system_v {
        block0(v0: i64, v1: i64):
            v2 = iconst.i64 0
            v3 = iconst.i32 0
            jump block1(v2, v3)
        block1(v4: i64, v5: i32):
            v6 = iconst.i64 2
            v7 = ishl v4, v6
            v8 = iadd v0, v7
            v9 = load.i32 v8
            v10 = iadd v9, v5
            v11 = iconst.i64 1
            v12 = iadd v4, v11
            v13 = icmp ult v12, v1
            brif v13, block1(v12, v10), block2
        block2:
            return v10
        }";
    let listing = compile(targets()[0], text).unwrap().code().listing().to_string();
    let lines: Vec<_> = listing.lines().skip_while(|line| !line.contains("addl (%rdi,")).take(4).collect();
    assert!(lines.len() == 4 && lines[2].contains("cmpq %rsi") && lines[3].contains("jb "), "{listing}");
}

const DOUBLE: &str = "test run
set opt_level=speed
target x86_64 has_avx=false
target aarch64
target riscv64

function %double(i32) -> i32 {
block0(v0: i32):
    v1 = iadd v0, v0
    trapz v1, user1
    return v1
}
; run: %double(16) == 32
; print: %double(-4)
";

#[test]
#[ignore = "needs qemu"]
fn a_file_passes_only_if_every_run_line_holds() {
    for arch in ARCHES {
        let report = test_file(arch, DOUBLE, false);
        assert_eq!((report.verdict, &*report.output), (Verdict::Pass, "%double(-4) -> -8\n"));
        for (line, reason) in
            [("%double(1) == 3", "== 3` gave 2"), ("%double(1) != 2", "gave 2"), ("%double(0) == 0", "signal 4")]
        {
            let verdict = test_file(arch, &format!("{DOUBLE}; run: {line}\n; run: %double(1) == 2"), false).verdict;
            assert!(matches!(&verdict, Verdict::Fail(error) if error.to_string().contains(reason)), "{verdict:?}");
        }
    }
}

#[test]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), ignore = "needs qemu")]
fn a_file_as_people_save_it_gives_the_same_result() {
    let wrong = DOUBLE.replace("== 32", "== 33");
    let variants: [&dyn Fn(&str) -> String; 8] = [
        &|text| text.replace('\n', "\r"),
        &|text| text.replace('\n', "\r\n"),
        &|text| format!("\u{FEFF}{text}"),
        &|text| text.replace("; print: %double(-4)\n", "").trim_end().into(),
        &|text| text.replace(' ', "\t"),
        &|text| text.replace('\n', "  \n\n"),
        &|text| text.replace("x86_64", "x86_64-unknown-linux-gnu").replace("=false", "=false ; café"),
        &|text| text.replace("(16)", "(0x10)"),
    ];
    for variant in variants {
        assert_eq!(test_file(Arch::X64, &variant(DOUBLE), false).verdict, Verdict::Pass);
        assert!(
            matches!(test_file(Arch::X64, &variant(&wrong), false).verdict, Verdict::Fail(error) if error.to_string().contains("gave 32"))
        );
    }
}

#[test]
fn a_file_that_cannot_run_says_why() {
    let verdict = |from, to| test_file(Arch::Aarch64, &DOUBLE.replace(from, to), false).verdict;
    assert_eq!(verdict("target aarch64", "; target aarch64"), Verdict::Skip);
    assert!(matches!(verdict("iadd", "frobnicate"), Verdict::Unsupported(reason) if reason.contains("`frobnicate`")));
    let reason = "`splat` on i32x8 in %double is not supported";
    assert_eq!(verdict("trapz v1, user1", "v2 = splat.i32x8 v1"), Verdict::Unsupported(reason.into()));
}

#[test]
fn a_near_miss_gets_its_line_its_column_and_a_suggestion() {
    for (from, to, place, words) in [
        ("iadd", "iaad", (9, 10), "did you mean `iadd`?"),
        ("iadd", "IADD", (9, 10), "did you mean `iadd`?"),
        ("v0: i32", "v0: i33", (8, 12), "did you mean `i32`"),
        ("block0", "blok0", (8, 1), "did you mean `block0`?"),
        ("v0, v0", "v0, V0", (9, 19), "did you mean `v0`?"),
        ("function", "functoin", (7, 1), "did you mean `function`?"),
        ("-> i32 {", "-> i32 sytem_v {", (7, 30), "did you mean `system_v`?"),
        ("iadd v0, v0", "icmp stl v0, v0", (9, 15), "`slt`"),
        ("target aarch64", "targt aarch64", (4, 1), "did you mean `target`?"),
        ("aarch64", "aarch46", (4, 8), "did you mean `aarch64`?"),
        ("; run:", "; RUN:", (13, 3), "did you mean `run`?"),
        ("; print:", ";pritn :", (14, 2), "did you mean `print`?"),
        ("v0, v0", "v0 v0", (9, 18), "expected ','"),
        ("v0, v0", "v0, v7", (9, 19), "v7"),
        ("(16)", "(16, 1)", (13, 18), "expected"),
        ("    return v1", "    return", (11, 5), "signature"),
        ("iadd v0, v0", "splat.dt0 v0", (9, 16), "dt0 has to be declared"),
        ("block0", "dt0 = i32*gv0\nblock0", (8, 1), "with a vector type"),
        ("v1", "v4000000000", (9, 5), "add up to over"),
    ] {
        for text in [DOUBLE.replace(from, to), DOUBLE.replace(from, to).replace('\n', "\r\n").replace(' ', "\t")] {
            let Verdict::Fail(Error::Text(error)) = test_file(Arch::Aarch64, &text, false).verdict else {
                panic!("{to}")
            };
            assert!((error.line(), error.column()) == place && error.message().contains(words), "{to}: {error}");
        }
    }
}

#[test]
#[ignore = "needs qemu"]
fn the_instructions_without_an_interpreter_give_their_defined_results() {
    for arch in ARCHES {
        assert_eq!(test_file(arch, include_str!("../files/portable.clif"), false).verdict, Verdict::Pass, "{arch:?}");
    }
    assert_eq!(test_file(Arch::X64, include_str!("../files/x86.clif"), false).verdict, Verdict::Pass);
}

#[test]
fn a_name_stands_for_one_function() {
    let error = |text: &str| compile(targets()[0], text).unwrap_err().to_string();
    assert_eq!(error(&function("", "return").repeat(2)), "two functions are named %f");
    assert!(error(&function("fn0 = userextname3()", "call fn0()\nreturn")).contains("userextname3 is not declared"));
    // Without FMA, the backend calls the library function of this name.
    let namesake = "function %FmaF32(f32) -> f32 {\nblock0(v0: f32):\nv1 = fma v0, v0, v0\nreturn v1\n}";
    assert_eq!(compile(targets()[0], namesake).unwrap().symbols(), ["%FmaF32"]);
}

#[test]
#[ignore = "needs qemu"]
fn a_run_line_calls_the_function_that_it_names() {
    let with = |line: &str| {
        let other = "function %same(i32) -> i32 {\nblock0(v0: i32):\nreturn v0\n}";
        test_file(Arch::Aarch64, &format!("{DOUBLE}; run: %same(3) == 3\n{other}\n; run: {line}"), false).verdict
    };
    assert_eq!(with("%double(3) == 6"), Verdict::Pass);
    for (line, words) in [("%double(3) == 3", "gave 6"), ("%sane(3) == 3", "did you mean `%same`?")] {
        assert!(matches!(with(line), Verdict::Fail(error) if error.to_string().contains(words)), "{line}");
    }
}

#[test]
#[ignore = "needs qemu"]
fn a_setting_that_changes_results_is_obeyed_or_refused() {
    let text = |setting: &str| {
        format!(
            "test run\nset {setting}\ntarget x86_64\ntarget aarch64\ntarget riscv64
             function %f(i32) -> i32 {{
             block0(v0: i32):
                 v1 = bitcast.f32 v0
                 v2 = fadd v1, v1
                 v3 = bitcast.i32 v2
                 return v3
             }}
             ; run: %f(0xffc00123) == 0x7fc00000
             ; run: %f(0x3f800000) == 0x40000000"
        )
    };
    for arch in ARCHES {
        assert_eq!(test_file(arch, &text("enable_nan_canonicalization=true"), false).verdict, Verdict::Pass);
    }
    for (setting, words) in [("opt_level=none", "gave"), ("enable_nan_canonicalisation", "did you mean")] {
        let verdict = test_file(Arch::X64, &text(setting), false).verdict;
        assert!(matches!(&verdict, Verdict::Fail(error) if error.to_string().contains(words)), "{verdict:?}");
    }
}

#[test]
#[ignore = "needs qemu"]
fn a_function_can_have_more_vector_results_than_there_are_registers() {
    let list = |item: &dyn Fn(usize) -> String| (1..=40).map(item).collect::<Vec<_>>().join(", ");
    let sums: String = (1..=40).map(|n| format!("v{n} = iadd v{}, v0\n", n - 1)).collect();
    let text = format!(
        "test run\ntarget x86_64\ntarget aarch64\ntarget riscv64 has_v
         function %f(i64x2) -> {} {{\nblock0(v0: i64x2):\n{sums}return {}\n}}\n; run: %f([1 2]) == [{}]",
        list(&|_| "i64x2".into()),
        list(&|n| format!("v{n}")),
        list(&|n| format!("[{} {}]", n + 1, 2 * n + 2)),
    );
    ARCHES.into_iter().for_each(|arch| assert_eq!(test_file(arch, &text, false).verdict, Verdict::Pass, "{arch:?}"));
}

#[test]
fn a_long_chain_of_aliases_is_resolved_and_in_text_has_a_limit() {
    let chain = |length: usize| {
        let aliases: String = (2..length + 2).map(|n| format!("v{n} -> v{}\n", n - 1)).collect();
        function("", &format!("{aliases}store v{}, v0\nreturn", length + 1))
    };
    let direct = compile(targets()[0], &chain(0)).unwrap();
    assert_eq!(compile(targets()[0], &chain(1500)).unwrap().code().bytes(), direct.code().bytes());
    assert!(opsmith_backend::parse(&chain(1024)).is_ok());
    assert!(opsmith_backend::parse(&chain(1025)).unwrap_err().to_string().contains("1024 are the most"));
}

/// Values times blocks exceeds the allocators' limit, so some values are kept in memory.
#[test]
#[ignore = "needs qemu"]
fn thousands_of_values_live_across_thousands_of_blocks() {
    const COUNT: usize = 4500;
    let lines = |line: &dyn Fn(usize) -> String| (1..=COUNT).map(line).collect::<Vec<_>>().join("\n");
    let text = format!(
        "test run\ntarget x86_64\ntarget aarch64\ntarget riscv64
         function %f(i64) -> i64 {{\nblock0(v0: i64):\n{}\njump block1\n{}\nblock{end}:\n{}\nreturn v{}\n}}\n; run: %f(1) == {}",
        lines(&|n| format!("v{n} = iadd v{}, v0", n - 1)),
        lines(&|n| format!("block{n}:\nbrif v0, block{}, block{}", n + 1, (n + 2).min(COUNT + 1))),
        lines(&|n| format!("v{} = iadd v{}, v{n}", COUNT + n, COUNT + n - 1)),
        2 * COUNT,
        COUNT + 1 + (2..COUNT + 2).sum::<usize>(),
        end = COUNT + 1,
    );
    ARCHES.into_iter().for_each(|arch| assert_eq!(test_file(arch, &text, false).verdict, Verdict::Pass, "{arch:?}"));
}
