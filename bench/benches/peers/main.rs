//! Opsmith beside its peers, in one process: `cargo bench -p opsmith-bench -- NAME`. `docs/performance.md` has the
//! rules and the figures.

mod aarch64;
#[cfg(target_arch = "x86_64")]
mod clif;
mod dynasm_sink;
mod jit;
#[cfg(target_arch = "x86_64")]
mod loading;
mod race;
mod regalloc;
mod riscv;
mod text;
mod vsetvli;
mod workload;
mod x64;

use std::path::PathBuf;
use std::process::ExitCode;

use race::Report;

type Benchmark = fn(&mut Report);

/// A name on the command line selects every benchmark whose name contains it.
const BENCHMARKS: &[(&str, Benchmark)] = &[
    #[cfg(target_arch = "x86_64")]
    ("clif", clif::run),
    ("encode-aarch64", aarch64::run),
    ("encode-x64", x64::run), //
    ("encode-builder", x64::run_builder),
    ("encode-riscv64", riscv::run),
    ("jit-x64", jit::run_x64),
    ("jit-aarch64", jit::run_aarch64),
    ("jit-riscv64", jit::run_riscv64),
    #[cfg(target_arch = "x86_64")]
    ("jit-load", loading::run_load),
    #[cfg(target_arch = "x86_64")]
    ("jit-patch", loading::run_patch),
    ("vsetvli", vsetvli::run),
    ("regalloc", regalloc::run),
    #[cfg(target_arch = "x86_64")]
    ("shapes", clif::shapes::run),
    ("text", text::run),
];

/// The arguments that are paths. Cargo starts a benchmark in its own package, so they count from where the shell is.
fn files() -> Vec<PathBuf> {
    let here = PathBuf::from(std::env::var_os("PWD").unwrap_or_default());
    std::env::args().skip(1).filter(|argument| argument.contains(['.', '/'])).map(|path| here.join(path)).collect()
}

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| name.contains(wanted));
    if !BENCHMARKS.iter().any(|(name, _)| is_wanted(name)) {
        let known: Vec<_> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("error: no such benchmark; there are {}", known.join(", "));
        return ExitCode::from(2);
    }
    let mut report = Report::default();
    BENCHMARKS.iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, run)| run(&mut report));
    report.print_ratios();
    ExitCode::SUCCESS
}
