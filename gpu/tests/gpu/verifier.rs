//! The verifier must refuse wrong rewrites, which ptxas would take.

use crate::ptx::{SAMPLE, module};
use crate::{analyse, options};

fn verify(original: &str, rewritten: &str, sm: u16, limit: u32) -> Result<(), String> {
    opsmith_gpu::verify(original.as_bytes(), rewritten.as_bytes(), &options(sm, Some(limit)))
        .map_err(|error| error.message)
}

#[test]
fn no_instruction_of_a_rewrite_can_be_dropped_and_no_register_changed() {
    let rewritten = analyse(SAMPLE, 80, Some(12)).unwrap().rewritten.unwrap();
    assert_eq!(verify(SAMPLE, &rewritten, 80, 12), Ok(()));
    let (mut tried, mut passed) = (0, Vec::new());
    let lines: Vec<_> = rewritten.lines().collect();
    // Moves and spills may be those of a placeholder for an argument, which carries no data.
    let matters = |line: &str| line.contains("%R") && !line.contains(".reg") && !line.contains("opsmith: move");
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| matters(line)) {
        let digits = line.match_indices("%R").map(|(at, _)| at + 2).filter(|&at| line.as_bytes()[at].is_ascii_digit());
        let other =
            |at: usize| format!("{}{}{}", &line[..at], if &line[at..=at] == "2" { 3 } else { 2 }, &line[at + 1..]);
        for changed in digits.map(other).chain([String::new()]) {
            let text = [&lines[..index], &[&changed[..]], &lines[index + 1..]].concat().join("\n");
            tried += 1;
            passed.extend(verify(SAMPLE, &text, 80, 12).is_ok().then(|| format!("{line} -> {changed}")));
        }
    }
    assert!(tried > 80 && passed.is_empty(), "{passed:#?}\n{rewritten}");
}

#[test]
fn each_rule_of_the_model_is_checked() {
    let store = "tcgen05.st.sync.aligned.32x32b.x1.b32";
    let held =
        format!("ld.shared.b32 A, [0]; {store} [A], {{A}}; ld.shared.b32 B, [4]; tcgen05.wait::st.sync.aligned;");
    let cases = [
        ("ld.shared.v2.b32 {A, B}, [0];", [2, 3], [3, 4], "aligned"),
        ("ld.shared.v2.b32 {A, B}, [0];", [2, 3], [2, 4], "consecutive"),
        ("ld.shared.b32 A, [0];", [21, 0], [22, 0], "within a limit of 24"),
        ("ld.shared.b32 A, [0];", [0, 0], [1, 0], "within a limit of 24"),
        ("ld.shared.b32 A, [0]; call outside; st.shared.b32 [0], A;", [16, 0], [15, 0], "does not hold"),
        ("ld.shared.b32 A, [0]; ld.shared.b32 B, [4]; st.shared.b32 [B], A;", [0, 2], [2, 2], "does not hold"),
        (
            "ld.shared.b32 A, [0]; top: st.shared.b32 [0], A; ld.shared.b32 B, [4]; bra top;",
            [0, 2],
            [2, 2],
            "does not hold",
        ),
        (&held, [0, 2], [2, 2], "is overwritten"),
    ];
    for (body, good, bad, cause) in cases {
        let original = module(&body.replace('A', "r0").replace('B', "r1"));
        let on = |[a, b]: [u8; 2]| {
            module(&format!(
                ".reg .b32 %R<32>; {}",
                body.replace('A', &format!("%R{a}")).replace('B', &format!("%R{b}"))
            ))
        };
        assert_eq!(verify(&original, &on(good), 100, 24), Ok(()), "{body}");
        assert!(verify(&original, &on(bad), 100, 24).is_err_and(|fault| fault.contains(cause)), "{body}");
    }
}

#[test]
fn a_branch_must_lead_where_the_originals_does() {
    let rewritten = analyse(SAMPLE, 80, None).unwrap().rewritten.unwrap();
    let moved = rewritten.replace("$L__loop:\n", "").replace("\tsetp.gt", "$L__loop:\n\tsetp.gt");
    assert!(verify(SAMPLE, &moved, 80, 255).is_err_and(|fault| fault.contains("goes on elsewhere")));
}
