//! The fuzz targets as ordinary programs.

use std::process::{Command, Output};

/// Each with a number of inputs that it gets through in a few seconds.
const TARGETS: &[(&str, &str)] = &[
    #[cfg(feature = "clif")]
    (env!("CARGO_BIN_EXE_clif"), "3000"),
    (env!("CARGO_BIN_EXE_regalloc"), "100"),
    (env!("CARGO_BIN_EXE_roundtrip"), "100000"),
    (env!("CARGO_BIN_EXE_text"), "100000"),
];

fn run(target: &str, arguments: &[&str]) -> Output {
    Command::new(target).args(arguments).output().unwrap()
}

#[test]
fn each_target_passes_on_seeded_input() {
    for (target, count) in TARGETS {
        let output = run(target, &["--seeded", count]);
        assert!(output.status.success(), "{target}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn each_target_replays_files_and_refuses_a_missing_one() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    for (target, _) in TARGETS {
        assert_eq!(run(target, &[empty.path().to_str().unwrap()]).stdout, b"passed: 1\n");
        assert_eq!(run(target, &["no-such-file"]).status.code(), Some(1));
        assert_eq!(run(target, &["--seeded", "many"]).status.code(), Some(2));
    }
}
