//! `li`, executed and against `llvm-mc`.

use opsmith_conformance::Faults;
use opsmith_riscv::{forms::*, registers::*, *};

use opsmith_conformance::riscv::cases::*;

const TARGETS: [&str; 7] = ["rv64i", "rv64gc", "rv64i_zba", "rv64i_zbb", "rv64i_zbs", "rv64i_zbkb", "rva23u64_zbkb"];

/// The neighbours of each power of two and of its negative, and 10,000 seeded values of many shapes.
fn constants() -> Vec<i64> {
    let near = [-0x801, -0x800, -0x7FF, -2, -1, 0, 1, 2, 0x7FF, 0x800, 0x801];
    let powers = (0..64).flat_map(|bit| [1_i64 << bit, (1_i64 << bit).wrapping_neg()]);
    let mut random = fastrand::Rng::with_seed(4);
    let seeded = (0..10_000).map(|index| {
        let (word, bits) = (i64::from(random.i32(..)), (0..3).fold(0, |bits, _| bits | 1 << random.u32(..64)));
        match index % 10 {
            0 => word >> random.u32(..32) << random.u32(..48),
            1 => (word ^ bits) >> random.u32(..4),
            2 => word * [3, 5, 9][random.usize(..3)] + (bits & 0x7FF),
            3 => (word >> 20).rotate_left(random.u32(..64)),
            4 => word << 32 | word & 0xFFFF_FFFF,
            5 => (random.u64(..) >> random.u32(..64)) as i64,
            6 => !(word << random.u32(..32)) ^ bits & 0xFFF,
            7 => ((word << 12) as u64 >> random.u32(..33)) as i64,
            _ => random.i64(..),
        }
    });
    powers.flat_map(|power| near.map(|offset| power.wrapping_add(offset))).chain(seeded).collect()
}

#[test]
#[ignore = "needs qemu-user"]
fn li_loads_its_value() {
    let constants = constants();
    for target in TARGETS {
        let mut a = Assembler::new().target(features(target));
        for &value in &constants {
            a.li(A2, value).unwrap();
            a.emit(sd::new(A2, mem(A0))).unwrap();
            a.emit(addi::new(A0, A0, 8)).unwrap();
        }
        a.emit(jalr::new(ZERO, mem(RA))).unwrap();
        let outcome = qemu().run(a.finish().unwrap().bytes(), &vec![0xA5; 8 * constants.len()]);
        for (index, &value) in constants.iter().enumerate() {
            assert_eq!(word_at(&outcome.data, 8 * index), value as u64, "{value:#x} on {target}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn li_gives_the_instructions_that_llvm_gives() {
    let line = |target| constants().into_iter().map(move |value| (target, format!("li a2, {value:#x}")));
    let lines: Vec<_> = TARGETS.map(features).into_iter().flat_map(line).collect();
    let mut faults = Faults::default();
    for ((target, text), theirs) in lines.iter().zip(by_llvm(&lines)) {
        let ours = parse(*target, text);
        faults.require(target, ours.is_ok() && ours == theirs, || format!("{text}: {ours:x?}, LLVM {theirs:x?}"));
    }
    faults.finish();
}
