//! A long run of round trips, shared evenly among the instruction sets and among the forms of each:
//! `cargo run --release -p opsmith-conformance --example sweep -- COUNT`. It needs LLVM 22.

use std::process::ExitCode;

use opsmith_conformance::roundtrip::timed_sweep;
use opsmith_conformance::{Isa, aarch64::Aarch64, riscv::Riscv, x64::X64};

fn run<I: Isa>(least: usize) {
    let forms = I::forms().len();
    let tally = timed_sweep::<I>(least.div_ceil(forms).max(8));
    println!(
        "{}: {} round trips of {forms} forms, {:.0} ns each, {:.1}% outside the oracle",
        I::ARCH.name(),
        tally.count,
        tally.whole.as_secs_f64() * 1e9 / tally.timed as f64,
        100.0 * (1.0 - tally.in_oracle.div_duration_f64(tally.whole)),
    );
}

fn main() -> ExitCode {
    let Some(Ok(count)) = std::env::args().nth(1).map(|count| count.parse::<usize>()) else {
        eprintln!("usage: sweep COUNT");
        return ExitCode::from(2);
    };
    [run::<X64>, run::<Aarch64>, run::<Riscv>].iter().for_each(|run| run(count.div_ceil(3)));
    ExitCode::SUCCESS
}
