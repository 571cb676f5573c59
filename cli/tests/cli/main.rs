//! The command, run as a user runs it.

mod clif;
mod command;
mod elf;
mod gpu;
mod typed;

use std::io::{Seek, Write};
use std::process::Command;

/// The exit status, standard output and standard error.
fn opsmith(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_opsmith")).args(arguments).stdin(stdin).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
