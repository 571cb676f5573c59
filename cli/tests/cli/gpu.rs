//! `opsmith gpu`, as a user runs it.

use std::fs;
use std::process::Command;

const PTX: &str = include_str!("../../../gpu/tests/gpu/samples/scale.ptx");
const SASS: &str = include_str!("../../../gpu/tests/gpu/samples/scale.sass");

/// The exit status, standard output, standard error, and `out.ptx` if it was written.
fn gpu(arguments: &str, input: &str) -> (i32, String, String, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opsmith"));
    let output = command.arg("gpu").args(arguments.split(' ')).arg("in").current_dir(&folder).output().unwrap();
    let [printed, complaint] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), printed, complaint, fs::read_to_string(folder.path().join("out.ptx")).ok())
}

#[test]
fn a_limit_gives_spills_in_the_json_and_the_rewrite() {
    let (status, json, _, rewritten) = gpu("--sm 80 --max-registers 12 --rewrite out.ptx --json", PTX);
    assert!(status == 0 && json.starts_with('[') && json.contains("\"name\": \"scale\""), "{json}");
    assert!(!json.contains("\"spills\": 0") && rewritten.unwrap().contains("st.local.b32"));
    assert!(gpu("--sm sm_90a --profile note --block-size 64", PTX).1.starts_with("sm_90, note rules."));
}

#[test]
fn bad_input_names_its_place_and_writes_nothing() {
    let (status, printed, complaint, rewritten) = gpu("--sm 80 --rewrite out.ptx", &PTX.replace("add.f32", "zzz.f32"));
    assert_eq!((status, printed.as_str(), rewritten), (1, "", None));
    assert!(complaint.starts_with("error: in:10:2: `zzz.f32` is unknown"), "{complaint}");
    assert_eq!(gpu("--sm 80 --rewrite out.ptx", SASS).0, 1);
    assert_eq!((gpu("--sm 61", PTX).0, gpu("--sm 80 --max-registers 0", PTX).0), (2, 2));
}

#[test]
fn a_broken_rule_fails_after_the_report() {
    assert_eq!(gpu("--sm 80", SASS).0, 0);
    let (status, printed, complaint, _) = gpu("--sm 80", &SASS.replace("LDG.E.128 R4", "LDG.E.128 R6"));
    assert!(status == 1 && printed.contains("breaks a rule") && complaint.contains("no multiple of 4"), "{complaint}");
}
