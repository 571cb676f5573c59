//! Compiles a program against an assembler that Cargo builds for it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use crate::Arch;

/// How the assembler and the program are built. Only a release build has the fast paths of the mnemonic methods.
#[derive(Clone, Copy)]
pub(super) enum Profile {
    Debug,
    Release,
}

/// The files of the assemblers and of their dependencies, by crate.
type Libraries = HashMap<String, Vec<PathBuf>>;

static LIBRARIES: [LazyLock<Libraries>; 2] = [LazyLock::new(|| build("test")), LazyLock::new(|| build("release"))];

/// Cargo brings the libraries up to date and names them.
fn build(profile: &str) -> Libraries {
    let output = Command::new(env!("CARGO"))
        .args([
            "build",
            "--offline",
            "--all-features",
            "--message-format=json-render-diagnostics",
            "--profile",
            profile,
        ])
        .args(["-p", "opsmith-x64", "-p", "opsmith-aarch64", "-p", "opsmith-riscv"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("Cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let artifact = |message: serde_json::Value| {
        let files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str().map(PathBuf::from));
        Some((message["target"]["name"].as_str()?.to_owned(), files.collect()))
    };
    messages.filter_map(|message| artifact(message.expect("Cargo prints JSON"))).collect()
}

pub(super) fn compile(arch: Arch, profile: Profile, source: &str, folder: &Path, options: &[&str]) -> Output {
    let (name, libraries) =
        (["opsmith_x64", "opsmith_aarch64", "opsmith_riscv"][arch as usize], &LIBRARIES[profile as usize]);
    let header = format!("#![allow(unused)] use {name}::{{registers::*, *}}; ");
    fs::write(folder.join("calls.rs"), header + source).expect("the folder takes a file");
    let library =
        |name| libraries[name].iter().find(|file| file.extension() == Some("rlib".as_ref())).expect("it is built");
    let folders: BTreeSet<_> = libraries.values().flatten().filter_map(|file| file.parent()).collect();
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", ["-Copt-level=0", "-Copt-level=3"][profile as usize], "--out-dir"])
        .args([folder, &folder.join("calls.rs")])
        .args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())))
        .args([name, "opsmith_core"].map(|name| format!("--extern={name}={}", library(name).display())))
        .args(options)
        .output()
        .expect("rustc is installed")
}

/// What the program prints.
pub(super) fn output_of(arch: Arch, profile: Profile, source: &str) -> String {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let compiled = compile(arch, profile, source, folder.path(), &["--error-format=short"]);
    let messages = String::from_utf8_lossy(&compiled.stderr);
    let quoted = messages.lines().take(60).map(|line| {
        let call = line_of(line).and_then(|number| source.lines().nth(number));
        format!("{}\n    {line}\n", call.unwrap_or_default())
    });
    assert!(compiled.status.success(), "the calls do not compile:\n{}", quoted.collect::<String>());

    let output = Command::new(folder.path().join("calls")).output().expect("the program starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("it prints text")
}

/// The index of the line that a message is about.
pub(super) fn line_of(message: &str) -> Option<usize> {
    message.split_once("calls.rs:")?.1.split(':').next()?.parse::<usize>().ok()?.checked_sub(1)
}
