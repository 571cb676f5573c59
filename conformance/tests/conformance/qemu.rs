//! The runner itself, on code from `llvm-mc`.

#![cfg(unix)]

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::{Call, Ending, Qemu, Trial, Verdict};
use opsmith_core::Access;

/// Functions that set `data[1]` to `data[0] + 1` and ruin the stack pointer, that are illegal, that break, and that
/// read `data[len]`.
const ENTRIES: [usize; 4] = [0, 20, 24, 28];

fn machines() -> [(Qemu, Vec<u8>); 2] {
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let aarch64 = [0x39400002, 0x11000442, 0x39000402, 0x9100005f, 0xd65f03c0, 0, 0xd4200000, 0x38616802, 0xd65f03c0];
    let riscv = [0x54603, 0x160613, 0xc500a3, 0x60113, 0x8067, 0xc0001073, 0x100073, 0xb50533, 0x54603, 0x8067];
    [(Qemu::new(Arch::Aarch64), bytes(&aarch64)), (Qemu::new(Arch::Riscv64), bytes(&riscv))]
}

#[test]
#[ignore = "needs qemu-user"]
fn a_signal_ends_only_its_own_call() {
    use Ending::*;
    for (qemu, code) in machines() {
        let calls: Vec<_> = ENTRIES.repeat(500).into_iter().map(|entry| Call { entry, data: vec![7, 0, 9] }).collect();
        let outcomes = qemu.run_each(&code, &calls);
        let endings: Vec<_> = outcomes.iter().map(|outcome| outcome.ending).collect();
        assert_eq!(endings, [Returned, IllegalInstruction, Breakpoint, BadAccess].repeat(500));
        assert_eq!(outcomes[1996].data, [7, 8, 9]);
        assert_eq!(outcomes[1997].data, [7, 0, 9]);
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn an_effect_that_is_not_declared_is_found() {
    let trial = |entry, accesses: &[(usize, Access)]| {
        let mut trial = Trial::new(entry, vec![1, 10, 20], vec![3, 30, 40]);
        accesses.iter().for_each(|&(offset, access)| trial.declare(offset..offset + 1, access));
        trial
    };
    let (input, output) = ((0, Access::Read), (1, Access::Write));
    let trials = [trial(0, &[input, output]), trial(0, &[input]), trial(0, &[output]), trial(ENTRIES[1], &[])];
    for (qemu, code) in machines() {
        let illegal = Verdict::DidNotRun(Ending::IllegalInstruction);
        let expected = [Verdict::Holds, Verdict::UndeclaredWrite(1), Verdict::UndeclaredRead(1), illegal];
        assert_eq!(qemu.check_effects(&code, &trials), expected);
    }
}
