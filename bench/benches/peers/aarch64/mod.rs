//! Sixteen AArch64 forms in a fixed order, with operands that are read from an array at run time.

mod dynasm;
mod floor;
mod ours;

use crate::race::{INSTRUCTIONS, Report};
use crate::workload::{Encoder, race_words};

/// The operands of one instruction. Each form takes those that it needs.
#[derive(Clone, Copy)]
struct Record {
    a: u8,
    /// Never `a`, so that the two can be loaded as a pair.
    b: u8,
    c: u8,
    shift: u8,
    /// Twelve bits.
    immediate: u16,
    halfword: u16,
    /// A multiple of 8 in the range of a load.
    offset: u16,
    /// A multiple of 8 in the range of a pair.
    pair_offset: i16,
}

/// The records of the sixteen forms.
type Round = [Record; 16];

fn rounds(distinct_records: usize) -> Vec<Round> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut record = || {
        let a = random.u8(..31);
        Record {
            a,
            b: (a + random.u8(1..31)) % 31,
            c: random.u8(..31),
            shift: random.u8(..64),
            immediate: random.u16(..4096),
            halfword: random.u16(..),
            offset: 8 * random.u16(..4096),
            pair_offset: 8 * random.i16(-64..64),
        }
    };
    let distinct: Vec<Round> = (0..distinct_records / 16).map(|_| std::array::from_fn(|_| record())).collect();
    distinct.into_iter().cycle().take(INSTRUCTIONS / 16).collect()
}

pub fn run(report: &mut Report) {
    let encoders: [(_, Encoder<_>); _] =
        [("opsmith", ours::encode), ("floor", floor::encode), ("dynasm", dynasm::encode)];
    race_words(report, "aarch64-random", &rounds(INSTRUCTIONS), encoders);
    race_words(report, "aarch64-repeating", &rounds(64), encoders);
}
