//! The reader of listings, on one that nvdisasm printed and on ones that break each rule.

use opsmith_gpu::Machine;

use crate::{analyse, line_of};

const SAMPLE: &str = include_str!("samples/scale.sass");

/// A listing of one kernel. Each row is a label, or an instruction and after `;` its marks, such as `^4-7 v2`.
fn listing(sm: u16, rows: &[&str]) -> String {
    let rule = format!("// +{}+\n", "-".repeat(68));
    let digits = |place: usize| (0..64).map(|number| (number / place % 10).to_string()).collect::<String>();
    let mut text = format!(".target sm_{sm}\n.section .text.k,\"ax\"\n{rule}// |{:^68}|\n", "GPR");
    text += &format!("// |   {} |\n// | # {} |\n{rule}.other k,@\"STO_CUDA_ENTRY\"\n", digits(10), digits(1));
    for row in rows.iter().chain(&["EXIT;"]) {
        let Some((code, marks)) = row.split_once(';') else {
            text += &format!(".type {row},@function\n{row}:\n");
            continue;
        };
        let mut cell = [b' '; 64];
        for mark in marks.split_whitespace() {
            let (first, last) = mark[1..].split_once('-').unwrap_or((&mark[1..], &mark[1..]));
            cell[first.parse().unwrap()..=last.parse().unwrap()].fill(mark.as_bytes()[0]);
        }
        text += &format!("/*0000*/ {code} ; // |   {} |\n", str::from_utf8(&cell).unwrap());
    }
    text + &rule
}

fn machine(sm: u16, rows: &[&str]) -> Machine {
    analyse(&listing(sm, rows), sm, None).unwrap().functions.remove(0).machine.unwrap()
}

#[test]
fn each_broken_rule_is_reported_on_its_line() {
    let product = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0; x24-27";
    let cases: [(u16, &[&str], &str); 13] = [
        (80, &["DADD R5, R2, R2; ^5-6 v2-3"], "2 registers from R5, which is no multiple of 2"),
        (80, &["LDS.128 R6, [R2]; ^6-9 v2"], "4 registers from R6, which is no multiple of 4"),
        (75, &["LDG.E.SYS R0, [R3]; ^0 v3-4"], "2 registers from R3"),
        (80, &["LDS.64 R0, [R2]; ^0-1 v2"], "stack pointer"),
        (80, &["HMMA.16816.F32 R4, R8, R2, RZ; ^4-5 v8-11 v2-3"], "shape and types"),
        (90, &["HGMMA.64x8x16.F32 R20, gdesc[UR4], R20, gsb0; x20-23"], "below R24"),
        (90, &[product, "WARPGROUP.DEPBAR.LE gsb0, 0x1;", "MOV R0, R25; ^0 v25"], "touches R25"),
        (90, &["USETMAXREG.DEALLOC.CTAPOOL 0x18;", "MOV R22, RZ; ^22"], "uses R22"),
        (90, &["UTMALDG.2D [UR8], [R2]; v2"], "uniform registers only"),
        (90, &["ULDC.64 UR5, c[0x0][0x0];"], "UR5, which is odd"),
        (90, &["UMOV UR63, URZ;"], "uses UR63"),
        (70, &["MOV R0, UR4; ^0"], "uses UR4"),
        (80, &["ISETP.NE.AND P7, PT, R0, RZ, PT; v0"], "uses P7"),
    ];
    for (sm, rows, cause) in cases {
        let Machine { violations, recoloured, .. } = machine(sm, rows);
        let [violation] = &violations[..] else { panic!("{rows:?}: {violations:?}") };
        assert!(violation.line == Some(8 + rows.len()) && violation.message.contains(cause), "{rows:?}: {violation}");
        assert_eq!(recoloured, None);
    }
    assert_eq!(machine(90, &[product, "WARPGROUP.DEPBAR.LE gsb0, 0x0;", "MOV R0, R25; ^0 v25"]).violations, []);
    let across_call = |read| machine(80, &["CALL.ABS.NOINC `(outside);", read]).violations;
    assert!(across_call("STS [RZ], R32; v32")[0].message.contains("destroys R32"));
    assert_eq!(across_call("STS [RZ], R36; v36"), []);
}

#[test]
fn three_sources_in_one_bank_conflict_unless_one_is_cached() {
    let rows = [
        "FFMA R0, R2.reuse, R4, R6; ^0 v2 v4 v6",
        "FFMA R0, R2, R8, R10; ^0 v2 v8 v10",
        "FFMA R0, R3, R5, R7; ^0 v3 v5 v7",
        "FFMA R0, R2, R3, R4; ^0 v2-4",
        "FFMA R0, R2, R2, R4; ^0 v2 v4",
    ];
    let found = machine(80, &rows);
    assert_eq!((found.bank_conflicts, found.uncached_bank_conflicts), (3, 2));
}

#[test]
fn recolouring_closes_gaps_and_keeps_tuples() {
    let recoloured = |rows: &[&str]| machine(80, rows).recoloured.unwrap();
    assert_eq!(recoloured(&["S2R R40, SR_TID.X; ^40", "S2R R50, SR_TID.Y; ^50", "STS [R40], R50; v40 v50"]), 5);
    assert_eq!(recoloured(&["LDS.128 R40, [RZ]; ^40-43", "STS [RZ], R43; v43"]), 10);
    // The text alone would let R41 pass for a single register, which R0 could be.
    assert_eq!(
        recoloured(&["LDS R40, [RZ]; ^40", "LDS R41, [RZ]; ^41", "IMAD.WIDE R8, R41, 0x4, R40; ^8-9 v40-41"]),
        6
    );
    // The old R9 is live from its load only if the guarded write may leave it.
    let guarded = |read| recoloured(&["LDS R9, [RZ]; ^9", "LDS R8, [RZ]; ^8", "@P0 FADD R9, R8, R8; ^9 v8", read]);
    assert_eq!((guarded("STS [RZ], R9; v9"), guarded("@P0 STS [RZ], R9; v9")), (5, 4));
}

#[test]
fn what_lives_across_a_subroutine_keeps_clear_of_its_registers() {
    let rows = |after| {
        let subroutine =
            ["sub", "LDS R50, [RZ]; ^50", "STS [RZ], R50; v50", "MOV R31, 0x0; ^31", "RET.REL.NODEC R30 `(k); v30-31"];
        let caller = [
            "LDS R40, [RZ]; ^40",
            "LDS R41, [RZ]; ^41",
            "MOV R30, 0x40; ^30",
            "CALL.REL.NOINC `(sub); ^3-15",
            after,
            "EXIT;",
        ];
        machine(80, &[&caller[..], &subroutine].concat()).recoloured.unwrap()
    };
    // The return address takes R2 and R3, and two more values R0 and R4.
    assert_eq!((rows("NOP;"), rows("STS [R40], R41; v40-41")), (6, 7));
}

#[test]
fn a_real_listing_gives_ptxas_s_count_and_the_headroom() {
    let report = analyse(SAMPLE, 80, None).unwrap();
    assert_eq!((report.functions[0].registers, report.violations().count(), &report.rewritten), (14, 0, &None));
    let wide = analyse(&SAMPLE.replace("SHI_REGISTERS=14", "SHI_REGISTERS=70"), 80, None).unwrap().to_string();
    assert!(
        wide.contains("3, limited by registers; 4 need 64 registers, 6 fewer, which recolouring reaches"),
        "{wide}"
    );
}

#[test]
fn a_listing_that_is_cut_short_or_damaged_is_refused_with_its_line() {
    let end = SAMPLE.rfind("-+").unwrap() + 2;
    for length in (0..end).step_by(13).chain(end - 80..end) {
        assert!(analyse(&SAMPLE[..length], 80, None).is_err_and(|error| error.line.is_some()), "{length}");
    }
    for (old, new, cause) in [
        ("FMUL R0, R5", "FMUL R0, R7", "R7, which has no mark"),
        ("@P0 BRA `(.L_x_0)", "@P0 BRA `(.L_x_8)", "which the section lacks"),
        ("@P0 BRA `", "@P0 HOP `", "no branch that the model knows"),
        ("sm_80", "sm_86", "is for sm_86, not sm_80"),
    ] {
        let error = analyse(&SAMPLE.replace(old, new), 80, None).unwrap_err();
        assert!(error.line == line_of(SAMPLE, old) && error.message.contains(cause), "{error}");
    }
    assert!(analyse("\x7fELF", 80, None).unwrap_err().message.contains("nvdisasm"));
}

#[test]
fn an_unknown_opcode_is_refused_unless_its_registers_are_plainly_single() {
    let error = analyse(&listing(80, &["FROB R40; ^40-43"]), 80, None).unwrap_err();
    assert!(error.line.is_some() && error.message.starts_with("`FROB` is unknown"), "{error}");
    assert!(analyse(&listing(80, &["FROB R40; ^40"]), 80, None).is_ok());
}
