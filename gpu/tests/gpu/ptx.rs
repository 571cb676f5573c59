//! The PTX reader and the model's rules, on small kernels whose counts can be worked out on paper.

use opsmith_gpu::{Function, Profile};

use crate::{analyse, line_of, options};

pub const SAMPLE: &str = include_str!("samples/scale.ptx");

/// A kernel with this body, after a device function that it may call.
pub fn module(body: &str) -> String {
    let head = ".version 8.8\n.target sm_70\n.address_size 64\n.extern .func outside();\n.entry k() {\n";
    format!("{head}.reg .b32 r<300>; .reg .b64 l<9>; .reg .pred p<20>;\n{body}\nret;\n}}\n")
}

fn kernel(body: &str, sm: u16, limit: Option<u32>) -> Function {
    analyse(&module(body), sm, limit).unwrap().functions.remove(0)
}

/// Loads `count` values, does `between`, and stores them.
pub fn keeping(count: usize, between: &str) -> String {
    let each = |line: &str| (0..count).map(|index| line.replace('#', &index.to_string())).collect::<String>();
    each("ld.shared.b32 r#, [#];\n") + between + "\n" + &each("st.shared.b32 [#], r#;\n")
}

#[test]
fn the_count_adds_the_stack_pointer_and_two_to_the_values() {
    for (values, registers) in [(0, 4), (1, 4), (2, 5), (30, 33), (252, 255)] {
        let kernel = kernel(&keeping(values, ""), 80, None);
        assert_eq!((kernel.registers, kernel.peak.registers, kernel.spills), (registers, values as u32, 0));
    }
    assert_eq!(kernel(&keeping(253, ""), 80, None).spills, 1);
}

#[test]
fn a_limit_spills_what_does_not_fit() {
    let limited = kernel(&keeping(30, ""), 80, Some(24));
    assert_eq!((limited.registers, limited.spills, limited.reloads, limited.peak.registers), (24, 9, 9, 30));
    let mut note = options(80, None);
    note.profile = Profile::NOTE;
    let report = opsmith_gpu::analyse(module(&keeping(30, "")).as_bytes(), &note).unwrap();
    assert_eq!((report.functions[0].registers, report.functions[0].spills), (15, 15));
}

#[test]
fn a_kernels_own_bounds_are_limits() {
    // 1,024 threads leave 64 registers to each, and two such blocks 32.
    for (bound, registers) in [(".maxnreg 40", 40), (".maxntid 32, 32", 64), (".reqntid 1024 .minnctapersm 2", 32)] {
        let source = module(&keeping(100, "")).replace("k() {", &format!("k() {bound} {{"));
        assert_eq!(analyse(&source, 80, None).unwrap().functions[0].registers, registers, "{bound}");
    }
}

#[test]
fn the_peak_names_its_line_and_values() {
    let body = "ld.shared.b64 l1, [0];\nld.shared.b32 r7, [8];\nld.shared.b32 r8, [12];\nadd.s32 r7, r7, r8;\nst.b32 [l1], r7;";
    let peak = kernel(body, 80, None).peak;
    assert_eq!((Some(peak.line), peak.registers), (line_of(&module(body), "r8, [12]"), 4));
    assert_eq!(peak.values, ["l1", "r7", "r8"]);
}

#[test]
fn values_across_a_call_take_the_saved_registers() {
    // R2 and R16 to R31 without the return address hold 15 values, and R36 the next.
    assert_eq!(kernel(&keeping(15, "call outside;"), 80, None).registers, 34);
    assert_eq!(kernel(&keeping(16, "call outside;"), 80, None).registers, 39);
    let mut note = options(80, Some(64));
    note.profile = Profile::NOTE;
    let report = opsmith_gpu::analyse(module(&keeping(10, "call outside;")).as_bytes(), &note).unwrap();
    assert_eq!((report.functions[0].registers, report.functions[0].spills), (32, 2));
}

#[test]
fn the_eighth_predicate_goes_to_a_general_register() {
    let body = |count| {
        let each = |line: &str| (0..count).map(|index: u32| line.replace('#', &index.to_string())).collect::<String>();
        format!("ld.shared.b32 r0, [0];\n{}{}", each("setp.eq.s32 p#, r0, #;\n"), each("@p# st.shared.b32 [#], r0;\n"))
    };
    let counts =
        |count| [kernel(&body(count), 80, None)].map(|found| (found.predicates, found.predicate_spills, found.spills));
    assert_eq!((counts(7), counts(8)), ([(7, 0, 0)], [(7, 1, 0)]));
}

#[test]
fn an_asynchronous_operation_holds_its_registers_until_the_wait() {
    let store = "ld.shared.v4.b32 {r20, r21, r22, r23}, [0];\ntcgen05.st.sync.aligned.32x32b.x4.b32 [r30], {r20, r21, r22, r23};";
    let wait = "tcgen05.wait::st.sync.aligned;";
    assert_eq!(kernel(&format!("{store}\n{wait}\n{}", keeping(10, "")), 100, None).peak.registers, 10);
    assert_eq!(kernel(&format!("{store}\n{}\n{wait}", keeping(10, "")), 100, None).peak.registers, 14);
}

#[test]
fn a_wait_leaves_the_latest_groups_in_flight() {
    let product = |a: u32| {
        let list = format!("{{r{a}, r{}, r{}, r{}}}", a + 1, a + 2, a + 3);
        let name = "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16";
        format!(
            "ld.shared.v4.b32 {list}, [0];\n{name} {{r90, r91}}, {list}, 0, 0, 1, 1, 0;\nwgmma.commit_group.sync.aligned;\n"
        )
    };
    for (pending, held) in [(0, 0), (1, 2 + 4), (2, 2 + 8)] {
        let wait = |pending| format!("wgmma.wait_group.sync.aligned {pending};\n");
        let body = product(40) + &product(44) + &wait(pending) + &keeping(20, "") + &wait(0);
        assert_eq!(kernel(&body, 90, None).peak.registers, 20 + held);
    }
    // ptxas, too, asks for 28 registers here: the accumulator starts at R24.
    assert_eq!(kernel(&product(40), 90, None).registers, 28);
}

#[test]
fn bad_instructions_are_refused_with_their_line() {
    let cases = [
        ("frob.b32 r0, r1;", "`frob.b32` is unknown, so its operands cannot be classified"),
        ("mbarrier.frob.b64 l0, [r1];", "is unknown"),
        ("add.s32 r0, r1;", "takes 3 operands, not 2"),
        ("add.s32 r0, r1, r300;", "`r300` is not declared"),
        ("add.s32 r0, r1, r01;", "`r01` is not declared"),
        ("add.s32 5, r1, r2;", "must be a register"),
        ("add.s32 r0, , r2;", "empty operand"),
        ("add.s32 r0, r1, r2\nadd.s32 r0, r1, r2;", "expected `,` or `;` after `r2`"),
        ("ld.b32 r0, [l0;", "expected `]`"),
        ("@r0 ret;", "must be a predicate"),
        ("bra nowhere;", "`nowhere` is not declared"),
        ("{ inner: } bra inner;", "`inner` is not declared"),
        ("{ .reg .b32 own; } mov.b32 r0, own;", "`own` is not declared"),
        ("twice: twice:", "defined twice"),
        ("wgmma.fence.sync.aligned;", "needs sm_90, not sm_80"),
        ("elect.sync r0|p0, -1;", "needs sm_90 or later, not sm_80"),
        ("mov.u32 r0, %clusterid.x;", "needs sm_90 or later"),
        ("ldmatrix.sync.aligned.m8n8.x4.b16 {r0, r1}, [l0];", "takes 4 registers as operand 1, not 2"),
        ("mma.sync.aligned.row.col.f16.f16.f16.f16 {r0}, {r1}, {r2}, {r3};", "lacks its shape"),
        ("#include <stdio.h>", "preprocessor"),
    ];
    for (body, cause) in cases {
        let error = analyse(&module(body), 80, None).unwrap_err();
        assert!(error.line == Some(7) && error.message.contains(cause), "{body}: {error}");
    }
}

#[test]
fn a_near_miss_gets_its_column_and_a_suggestion() {
    let error = analyse(&module("  @p0 slep.b32 r0, r1, r2, p1;"), 80, None).unwrap_err();
    assert!(error.column == Some(7) && error.message.ends_with("did you mean `selp`?"), "{error:?}");
}

#[test]
fn a_file_cut_inside_a_function_is_refused() {
    let end_of_first = SAMPLE.find("}\n").unwrap() + 1..=SAMPLE.find(".visible").unwrap();
    for length in (0..SAMPLE.len() - 1).filter(|length| !end_of_first.contains(length)) {
        let error = analyse(&SAMPLE[..length], 80, None).err().unwrap_or_else(|| panic!("{}", &SAMPLE[..length]));
        assert!(error.line.is_some());
    }
    let error = analyse(&SAMPLE[..SAMPLE.find("add.s64").unwrap() + 9], 80, None).unwrap_err();
    assert_eq!(error.line, line_of(SAMPLE, "add.s64"));
}

#[test]
fn line_ends_spacing_and_a_byte_order_mark_make_no_difference() {
    let clean = analyse(SAMPLE, 80, None).unwrap().json();
    let spaced = SAMPLE.replace('\t', "  ").replace(", ", " , ").replace(".reg .", ".reg.");
    for variant in [SAMPLE.replace('\n', "\r\n"), SAMPLE.replace('\n', "\r"), format!("\u{FEFF}{SAMPLE}"), spaced] {
        assert_eq!(analyse(&variant, 80, None).unwrap().json(), clean);
    }
}

#[test]
fn json_has_an_object_for_each_kernel_and_says_whose_counts_they_are() {
    let report = analyse(SAMPLE, 80, None).unwrap();
    let json: serde_json::Value = serde_json::from_str(&report.json()).unwrap();
    let [kernel] = &json.as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(
        (&kernel["name"], &kernel["spills"], &kernel["counted_by"]),
        (&"scale".into(), &0.into(), &"model".into())
    );
    assert_eq!((&kernel["callees"][0], &kernel["occupancy"]["shared_memory"]), (&"twice".into(), &512.into()));
    assert!(kernel["registers"].as_u64() >= Some(24), "the return address is in R20 and R21");
    assert!(report.to_string().contains("the model's, not a prediction"));
}

#[test]
fn a_rewrite_is_for_the_chosen_sm_and_can_be_rewritten() {
    let once = analyse(&SAMPLE.replace("8.8", "9.0"), 70, Some(12)).unwrap().rewritten.unwrap();
    assert!(once.contains(".version 8.8\n.target sm_70\n") && once.contains("opsmith0_spills"));
    assert!(analyse(&once, 70, Some(10)).unwrap().rewritten.unwrap().contains("opsmith1_spills"));
}

#[test]
fn vector_registers_are_their_elements() {
    let body = ".reg .v4 .f32 v;\nld.shared.v4.f32 v, [0];\nadd.f32 v.x, v.y, v.w;\nst.shared.v4.f32 [0], v;";
    let rewritten = analyse(&module(body), 80, None).unwrap().rewritten.unwrap();
    assert!(rewritten.contains("{%R4, %R5, %R6, %R7}, [0];\n\tadd.f32 %R4, %R5, %R7;"), "{rewritten}");
}

#[test]
fn a_near_miss_gets_its_line_its_column_and_a_suggestion() {
    const TEXT: &str = ".version 8.0\n.target sm_80\n.visible .entry k() {\n  .reg .b32 %r<12>, total;\nagain:\n  \
        mov.b32 %r10, %tid.x;\n  add.s32 total, %r10, 1;\n  bra again;\n}\n";
    assert!(analyse(TEXT, 80, None).is_ok());
    for (from, to, place, meant) in [
        (".version", ".verison", (1, 1), ".version"),
        (".target", ".TARGET", (2, 1), ".target"),
        (".entry", ".entyr", (3, 10), ".entry"),
        (".reg", ".rge", (4, 3), ".reg"),
        ("%tid", "%tdi", (6, 17), "%tid"),
        ("add.s32", "ADD.s32", (7, 3), "add"),
        ("s32 total", "s32 totl", (7, 11), "total"),
        ("%r10, 1", "%R10, 1", (7, 18), "%r10"),
        ("bra again", "bra agian", (8, 7), "again"),
    ] {
        let error = analyse(&TEXT.replace(from, to), 80, None).unwrap_err();
        let is_right = error.line.zip(error.column) == Some(place) && error.message.ends_with(&format!("`{meant}`?"));
        assert!(is_right, "{to}: {error}");
    }
}
