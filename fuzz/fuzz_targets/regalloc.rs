//! Allocates registers for random programs, and requires that they pass the checker and compute the right result.

#![cfg_attr(fuzzing, no_main)]

use std::process::Command;
use std::sync::LazyLock;

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::Qemu;
use opsmith_conformance::regalloc::{Program, run_emulated};

/// Every program goes through the checker. Starting qemu costs more than everything else, so only one in eight of the
/// programs that need it is also run.
fn fuzz(data: &[u8]) {
    static HAS_QEMU: LazyLock<bool> = LazyLock::new(|| {
        let is_there = |name| Command::new(name).arg("--version").output().is_ok();
        let has_qemu = is_there("qemu-aarch64") && is_there("qemu-riscv64");
        if !has_qemu {
            eprintln!("warning: without qemu-user, AArch64 and RISC-V programs are checked but not run");
        }
        has_qemu
    });
    let Some((&first, rest)) = data.split_first() else { return };
    let program = Program::new([Arch::X64, Arch::Aarch64, Arch::Riscv64][usize::from(first % 3)], rest);
    let runs: Vec<_> = program.compile().into_iter().map(|compiled| (&program, compiled)).collect();
    if program.arch == Arch::X64 {
        runs.iter().for_each(|(_, compiled)| _ = program.run_natively(compiled));
    } else if data.iter().fold(0, |sum, byte| sum ^ byte) % 8 == 0 && *HAS_QEMU {
        run_emulated(&Qemu::new(program.arch), &runs);
    }
}

opsmith_fuzz::target!(fuzz);
