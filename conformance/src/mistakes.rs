//! What the compiler says about mistakes in programs that use the glue.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Deserializer, Value};

use crate::calls::without_paths;

const GLUE: &str = "opsmith_regalloc_glue";

fn messages(json: &[u8]) -> impl Iterator<Item = Value> {
    Deserializer::from_slice(json).into_iter().map(|message| message.expect("it is JSON"))
}

/// The glue's metadata, which Cargo brings up to date.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--message-format=json-render-diagnostics", "-p", "opsmith-regalloc-glue"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("Cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let artifact =
        messages(&output.stdout).find(|it| it["reason"] == "compiler-artifact" && it["target"]["name"] == GLUE);
    artifact.and_then(|it| it["filenames"][0].as_str().map(PathBuf::from)).expect("the glue is checked")
});

/// Checks that the compiler refuses each statement, with an error whose text or notes contain the given words. Each is
/// the body of a function with these `parameters`, after `imports`, in which `glue` is the crate.
///
/// # Panics
/// If one is not.
pub fn check_mistakes(imports: &str, parameters: &str, cases: &[(&str, &str)]) {
    let mut source = format!("#![allow(unused)] {imports} ");
    for (index, (statement, _)) in cases.iter().enumerate() {
        source += &format!("fn f{index}({parameters}) -> Result<(), glue::Error> {{ {statement}; Ok(()) }}\n");
    }
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let file = folder.path().join("mistakes.rs");
    fs::write(&file, source).expect("the folder takes a file");
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=json", "--out-dir"])
        .args([folder.path(), &file])
        .arg(format!("-Ldependency={}", LIBRARY.parent().map(Path::display).expect("it is in a folder")))
        .arg(format!("--extern=glue={}", LIBRARY.display()))
        .output()
        .expect("rustc is installed");
    let errors: Vec<_> = messages(&output.stderr).filter(|message| message["level"] == "error").collect();
    let mut faults = crate::Faults::default();
    for (line, (statement, expected)) in (1..).zip(cases) {
        let is_here = |span: &Value| span["is_primary"] == true && span["line_start"] == line;
        let first = errors.iter().find(|error| error["spans"].as_array().is_some_and(|all| all.iter().any(is_here)));
        let text = without_paths(first.and_then(|error| error["rendered"].as_str()).unwrap_or("nothing"));
        faults.require(statement, text.contains(expected), || format!("the compiler says {text}"));
    }
    faults.finish();
}
