//! A baseline JIT for a small register VM, with the mnemonic methods and with dynasm. `bench/templates` has its
//! templates.

mod compilers;
mod decode;
mod program;
mod verify;

use std::hint::black_box;

use opsmith_core::{Code, Error, Label};

use crate::race::Report;
use compilers::{Compiled, aarch64, riscv64, x64};
use program::{Bytecodes, Function, Mix};

const MIXED: Mix = Mix { chosen: 0.5, linking: 0.0 };

/// The end of each workload's name, and its program.
const WORKLOADS: [(&str, Mix); 4] = [
    ("", MIXED),
    ("-named", Mix { chosen: 0.0, ..MIXED }),
    ("-chosen", Mix { chosen: 1.0, ..MIXED }),
    ("-calls", Mix { linking: 0.25, ..MIXED }),
];

struct Isa {
    name: &'static str,
    bytecodes: Bytecodes,
    /// The registers that the VM leaves free.
    allocatable: &'static [u8],
    decode: verify::Decode,
}

pub fn run_x64(report: &mut Report) {
    let allocatable = &[0, 1, 2, 3, 6, 7, 8, 9, 10, 12, 13];
    let isa = Isa { name: "x64", bytecodes: x64::BYTECODES, allocatable, decode: decode::x64 };
    for workload in WORKLOADS {
        race(report, &isa, workload, x64::opsmith::compiler("x86-64-v3"), x64::dynasm::compiler());
    }
}

pub fn run_aarch64(report: &mut Report) {
    let allocatable = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let isa = Isa { name: "aarch64", bytecodes: aarch64::BYTECODES, allocatable, decode: decode::aarch64 };
    for workload in WORKLOADS {
        race(report, &isa, workload, aarch64::opsmith::compiler("armv8.2-a"), aarch64::dynasm::compiler());
    }
}

pub fn run_riscv64(report: &mut Report) {
    let allocatable = &[5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30];
    let isa = Isa { name: "riscv64", bytecodes: riscv64::BYTECODES, allocatable, decode: decode::riscv64 };
    for workload in WORKLOADS {
        race(report, &isa, workload, riscv64::opsmith::compiler("rv64g"), riscv64::dynasm::compiler());
    }
    // dynasm does not compress, so its work stays the same.
    race(report, &isa, ("-compressed", MIXED), riscv64::opsmith::compiler("rv64gc"), riscv64::dynasm::compiler());
}

fn race(
    report: &mut Report,
    isa: &Isa,
    (variant, mix): (&str, Mix),
    mut ours: impl FnMut(&Function) -> Result<(Code, Label), Error>,
    mut theirs: impl FnMut(&Function) -> Compiled,
) {
    let workload = format!("{}-jit{variant}{}", isa.name, if cfg!(debug_assertions) { "-debug" } else { "" });
    let program = program::generate(isa.bytecodes, mix, isa.allocatable);
    let mut ours = |function| ours(function).expect("the operands are valid");

    let our_code: Vec<_> = program.iter().map(&mut ours).map(verify::compiled).collect();
    let their_code: Vec<_> = program.iter().map(&mut theirs).collect();
    let instructions = verify::same_instructions(&workload, isa.decode, &our_code, &their_code);

    let mut run_ours = || black_box(&program).iter().for_each(|function| drop(black_box(ours(function))));
    let mut run_theirs = || black_box(&program).iter().for_each(|function| drop(black_box(theirs(function))));
    report.race(&workload, instructions, &mut [("opsmith", &mut run_ours), ("dynasm", &mut run_theirs)]);
}
