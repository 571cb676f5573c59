//! `opsmith gpu`

use std::path::PathBuf;

use clap::{Args, value_parser};
use opsmith_gpu::{Error, Profile, Sm};

use crate::{Failure, files};

#[derive(Args)]
pub struct Options {
    /// The SM: 70, 75, 80, 86, 89, 90, 100 or 120
    #[arg(long, value_name = "N")]
    sm: Sm,
    /// The most registers that PTX may get; the rest is spilled
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..=255))]
    max_registers: Option<u32>,
    /// Write the PTX back on its allocated registers
    #[arg(long, value_name = "OUT.ptx")]
    rewrite: Option<PathBuf>,
    /// Print an array with one object per kernel
    #[arg(long)]
    json: bool,
    /// The register rules: `observed`, or `note` for a stress test with 15 registers
    #[arg(long, value_name = "NAME", default_value = "observed")]
    profile: Profile,
    /// Threads per block, for occupancy [default: the kernel's bound, or 256]
    #[arg(long, value_name = "THREADS", value_parser = value_parser!(u32).range(1..=1024))]
    block_size: Option<u32>,
    /// Shared memory per block beyond what the file declares, for occupancy
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared_memory: u32,
    /// PTX, or the output of `nvdisasm -c -plr -lrm narrow`; `-` is standard input
    file: PathBuf,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let mut assumed = opsmith_gpu::Options::new(options.sm);
    assumed.profile = options.profile.clone();
    assumed.max_registers = options.max_registers;
    assumed.block_size = options.block_size;
    assumed.shared_memory = options.shared_memory;

    let name = files::name(Some(&options.file), "<stdin>");
    let located = |Error { line, column, message, .. }: &Error| {
        let place: String = line.iter().chain(column).map(|number| format!(":{number}")).collect();
        Failure::Input(format!("{name}{place}: {message}"))
    };
    let report = opsmith_gpu::analyse(&files::read(Some(&options.file))?, &assumed).map_err(|error| located(&error))?;
    if let Some(path) = &options.rewrite {
        let refusal = || Failure::Input(format!("{name} is SASS, and only PTX can be rewritten"));
        let text = report.rewritten.as_ref().ok_or_else(refusal)?;
        files::write(Some(path), |out| out.write_all(text.as_bytes()))?;
    }
    files::write(None, |out| if options.json { writeln!(out, "{}", report.json()) } else { write!(out, "{report}") })?;
    report.violations().next().map_or(Ok(()), |violation| Err(located(violation)))
}
