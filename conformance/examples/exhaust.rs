//! The round trip of every instruction of AArch64 or RISC-V, on all cores:
//! `cargo run --release -p opsmith-conformance --example exhaust -- ISA [PREFIX]`. A prefix keeps it to the forms whose names
//! start so. It needs LLVM 22.

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use opsmith_conformance::exhaustive::{Enumerable, instructions};
use opsmith_conformance::roundtrip::check;
use opsmith_conformance::{aarch64::Aarch64, riscv::Riscv};

fn run<I: Enumerable<Form: Sync>>(prefix: &str) -> ExitCode {
    let forms: Vec<_> = I::forms().filter(|form| format!("{form:?}").starts_with(prefix)).collect();
    let [next, round_trips, faults] = [0; 3].map(AtomicUsize::new);
    let work = || {
        while let Some(&form) = forms.get(next.fetch_add(1, Relaxed)) {
            let (mut count, mut wrong) = (0, 0);
            for inst in instructions::<I>(form) {
                count += 1;
                if let Err(fault) = check::<I>(&inst) {
                    wrong += 1;
                    if wrong <= 3 {
                        println!("{fault}");
                    }
                }
            }
            if wrong > 0 {
                println!("{form:?}: {wrong} of {count} are at fault");
            }
            round_trips.fetch_add(count, Relaxed);
            faults.fetch_add(wrong, Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let (round_trips, faults) = (round_trips.into_inner(), faults.into_inner());
    println!("{}: {round_trips} round trips of {} forms, {faults} faults", I::ARCH.name(), forms.len());
    if round_trips > 0 && faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (isa, prefix) = (arguments.next().unwrap_or_default(), arguments.next().unwrap_or_default());
    match isa.as_str() {
        "aarch64" => run::<Aarch64>(&prefix),
        "riscv64" => run::<Riscv>(&prefix),
        _ => {
            eprintln!("usage: exhaust aarch64|riscv64 [PREFIX]");
            ExitCode::from(2)
        }
    }
}
