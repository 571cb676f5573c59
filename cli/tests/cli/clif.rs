//! `opsmith clif`

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::process::Command;

const FILE: &str = "test run
target x86_64
function %next(i32) -> i32 {
block0(v0: i32):
    v1 = iconst.i32 3
    v2 = bor v0, v1
    return v2
}
; run: %next(4) == 7
";

/// The exit status, the standard output and the standard error.
fn clif(arguments: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, from, to) in
        [("a", "", ""), ("b", "x86_64", "s390x"), ("c", "return", "v3 = splat.i32x8 v0\nreturn"), ("d", "== 7", "== 8")]
    {
        fs::write(folder.path().join(name), FILE.replace(from, to)).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_opsmith"));
    let output = command.current_dir(&folder).args(["clif", "--arch", "x64"]).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, errors)
}

#[test]
fn each_file_gets_a_line_and_only_a_failure_changes_the_status() {
    let note = "note: c: `splat` on i32x8 in %next is not supported\n";
    assert_eq!(clif(&["a", "b", "c"]), (Some(0), "pass\ta\nskip\tb\nunsupported\tc\n".into(), note.into()));
    let (status, out, errors) = clif(&["d", "missing", "a"]);
    assert_eq!((status, &*out), (Some(1), "fail\td\nfail\tmissing\npass\ta\n"));
    assert!(errors.contains("d: `run: %next(4) == 8` gave 7") && errors.contains("missing"), "{errors}");
    assert_eq!(clif(&[]).0, Some(2));
}

#[test]
fn the_listing_comes_before_the_result() {
    let (_, out, _) = clif(&["--listing", "a"]);
    assert!(out.contains("orl $3, ") && out.ends_with("\npass\ta\n"), "{out}");
}

#[test]
fn a_tier_is_chosen_by_its_name() {
    assert_eq!(clif(&["--tier", "baseline", "a", "d"]).1, "pass\ta\nfail\td\n");
    let (status, _, errors) = clif(&["--tier", "basline", "a"]);
    assert!(status == Some(2) && errors.contains("baseline"), "{errors}");
}
