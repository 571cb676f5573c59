//! The sixteen forms alone, by hand, with no check but one of the capacity for each round.

use super::{Record, Round};
use crate::workload::append_words;

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let two = |r: &Record| u32::from(r.a) | u32::from(r.b) << 5;
    let three = |r: &Record| two(r) | u32::from(r.c) << 16;
    let offset = |r: &Record| two(r) | u32::from(r.offset) << 7;
    for r in rounds {
        let shift = u32::from(r[12].shift);
        let pair = u32::from(r[8].a) | u32::from(r[8].b) << 10 | u32::from(r[8].c) << 5;
        append_words! { code, [
            0x8B00_0000 | three(&r[0]),
            0x9100_0000 | two(&r[1]) | u32::from(r[1].immediate) << 10,
            0xCB00_0000 | three(&r[2]) | u32::from(r[2].shift) << 10,
            0x4A00_0000 | three(&r[3]),
            0xD280_0000 | u32::from(r[4].a) | u32::from(r[4].halfword) << 5,
            0xEB00_001F | u32::from(r[5].a) << 5 | u32::from(r[5].b) << 16,
            0xF940_0000 | offset(&r[6]),
            0xF900_0000 | offset(&r[7]),
            0xA940_0000 | pair | (r[8].pair_offset as u32 & 0x3F8) << 12,
            0xB860_7800 | three(&r[9]),
            0x9B00_7C00 | three(&r[10]),
            0x9A80_B000 | three(&r[11]),
            0xD340_0000 | two(&r[12]) | (shift.wrapping_neg() & 63) << 16 | (63 - shift) << 10,
            0xFD40_0000 | offset(&r[13]),
            0x1E60_2800 | three(&r[14]),
            0x4E20_CC00 | three(&r[15]),
        ] }
    }
}
