//! `opsmith clif`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use opsmith_backend::run::{self, Verdict};
use opsmith_backend::{Error, Tier};

use crate::{Arch, Failure, files};

#[derive(Args)]
pub struct Options {
    /// The instruction set
    #[arg(long, ignore_case = true)]
    arch: Arch,
    /// `default`, or `baseline` for the shortest compile time
    #[arg(long, default_value = "default")]
    tier: Tier,
    /// Print each file's assembly before its result
    #[arg(long)]
    listing: bool,
    /// CLIF files with `target` lines and `; run:` comments
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let arch = match options.arch {
        Arch::X64 => run::Arch::X64,
        Arch::Aarch64 => run::Arch::Aarch64,
        Arch::Riscv64 => run::Arch::Riscv64,
    };
    let mut result = Ok(());
    for path in &options.files {
        let name = files::name(Some(path), "<stdin>");
        let (output, word, reason) = match files::read(Some(path)) {
            Ok(bytes) => {
                let report = run::test_file_at(options.tier, arch, &files::decode(&bytes), options.listing);
                let (word, reason) = match report.verdict {
                    Verdict::Pass => ("pass", None),
                    Verdict::Skip => ("skip", None),
                    Verdict::Unsupported(reason) => ("unsupported", Some(format!("note: {name}: {reason}"))),
                    // No file can be tried, so none has failed.
                    Verdict::Fail(Error::Environment(reason)) => return Err(Failure::Input(reason)),
                    Verdict::Fail(Error::Text(error)) => ("fail", Some(format!("error: {name}:{error}"))),
                    Verdict::Fail(reason) => ("fail", Some(format!("error: {name}: {reason}"))),
                };
                (report.output, word, reason)
            }
            Err(Failure::Input(message)) => (String::new(), "fail", Some(format!("error: {message}"))),
            Err(other) => return Err(other),
        };
        files::write(None, |out| writeln!(out, "{output}{word}\t{name}"))?;
        if let Some(reason) = reason {
            // The line above and the exit status still tell.
            let _ = writeln!(io::stderr(), "{reason}");
        }
        if word == "fail" {
            result = Err(Failure::Reported);
        }
    }
    result
}
