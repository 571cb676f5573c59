//! Objects beside those of LLVM and GNU as, programs that are built through us, and the errors of bad texts.

mod contents;
#[cfg(unix)]
mod driver;
mod errors;
mod peers;
#[cfg(unix)]
mod programs;

use std::path::Path;
use std::process::{Command, Output};

/// Runs a command whose words have spaces between them.
fn try_run(folder: &Path, line: &str) -> Output {
    let mut words = line.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    output.unwrap_or_else(|error| panic!("{line}: {error}; scripts/test installs the tools"))
}

/// The output of a command that has to succeed.
fn run(folder: &Path, line: &str) -> String {
    let output = try_run(folder, line);
    assert!(output.status.success(), "{line}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// A new folder whose `bin` has our command under the names that compilers look for.
#[cfg(unix)]
fn folder_with_links() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("bin")).unwrap();
    for name in ["as", "x86_64-linux-gnu-as", "aarch64-linux-gnu-as", "riscv64-linux-gnu-as"] {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_opsmith-as"), folder.path().join("bin").join(name)).unwrap();
    }
    folder
}
