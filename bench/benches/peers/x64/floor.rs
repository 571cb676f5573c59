//! The baseline: an encoder for these sixteen forms alone, with no checks and no branches. It makes room once a round.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use super::{Record, Round};

/// No instruction here is longer than ten bytes, and a store hangs over by less than eight.
const ROUND_BYTES: usize = 16 * 10 + 8;

/// Points into room for the rest of a round.
struct Cursor(*mut u8);

impl Cursor {
    #[inline(always)]
    fn put(&mut self, bits: u64, len: u64) {
        // SAFETY: `encode` has reserved `ROUND_BYTES`.
        unsafe {
            self.0.cast::<u64>().write_unaligned(bits.to_le());
            self.0 = self.0.add(len as usize);
        }
    }

    /// `word` starts with REX, which is left out if it has no bit set.
    #[inline(always)]
    fn legacy(&mut self, w: bool, word: u64, len: u64) {
        let has_rex = w || word & 0x0F != 0;
        self.put(select_unpredictable(has_rex, word, word >> 8), len + u64::from(has_rex));
    }

    /// `opcode` has `LEN` bytes, and the instruction `more` after ModRM.
    #[inline(always)]
    fn registers<const LEN: u64>(&mut self, w: bool, opcode: u64, reg: u8, rm: u8, immediate: u64, more: u64) {
        let fixed = 0x40 | u64::from(w) << 3 | opcode << 8 | (0xC0 | immediate << 8) << (8 + 8 * LEN);
        self.legacy(w, fixed | bits::<LEN, REG>(reg) | bits::<LEN, RM>(rm), LEN + 1 + more);
    }

    #[inline(always)]
    fn memory<const LEN: u64>(&mut self, w: bool, opcode: u64, record: &Record, is_indexed: bool) {
        let is_long = u64::from(i32::from(record.displacement as i8) != record.displacement);
        let is_present = u64::from((record.displacement != 0) | (record.b & 7 == 5));
        let (address, sib_len) = if is_indexed {
            let scale = u64::from(record.shift) << (22 + 8 * LEN);
            (bits::<LEN, SIB_BASE>(record.b) | bits::<LEN, INDEX>(record.c) | 4 << (8 + 8 * LEN) | scale, 1)
        } else {
            (bits::<LEN, RM>(record.b) | 0x24 << (16 + 8 * LEN), u64::from(record.b & 7 == 4))
        };
        let word = 0x40 | u64::from(w) << 3 | opcode << 8 | (is_present + is_long) << (14 + 8 * LEN);
        self.legacy(w, word | address | bits::<LEN, REG>(record.a), LEN + 1 + sib_len);
        self.put((record.displacement as u32).into(), is_present + 3 * is_long);
    }
}

/// A field as its bit in REX, and above that its position from the start of ModRM.
const RM: u64 = 0x0_1;
const REG: u64 = 0x3_4;
const SIB_BASE: u64 = 0x8_1;
const INDEX: u64 = 0xB_2;

/// The bits of a register in a word that has REX, `LEN` bytes of opcode, ModRM and SIB.
#[inline(always)]
fn bits<const LEN: u64, const FIELD: u64>(number: u8) -> u64 {
    let table = &const {
        let (mut table, mut number) = ([0; 256], 0);
        while number < 16 {
            table[number as usize] = (number & 7) << (8 + 8 * LEN + (FIELD >> 4)) | ((number >> 3) * (FIELD & 15));
            number += 1;
        }
        table
    };
    table[usize::from(number)]
}

#[inline(always)]
fn modrm(reg: u64, rm: u64) -> u64 {
    0xC0 | (reg & 7) << 3 | rm & 7
}

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    for r in rounds {
        code.reserve(ROUND_BYTES);
        let mut out = Cursor(code.spare_capacity_mut().as_mut_ptr().cast());
        let immediate = |index: usize| u64::from(r[index].immediate as u32);
        let numbers = |index: usize| [r[index].a, r[index].b, r[index].c].map(u64::from);
        out.registers::<1>(true, 0x89, r[0].b, r[0].a, 0, 0);
        out.memory::<1>(true, 0x8B, &r[1], false);
        out.memory::<1>(true, 0x89, &r[2], true);
        out.registers::<1>(true, 0x03, r[3].a, r[3].b, 0, 0);
        out.registers::<1>(true, 0x81, 0, r[4].a, immediate(4), 4);
        out.memory::<1>(true, 0x8D, &r[5], true);
        out.registers::<1>(true, 0x39, r[6].b, r[6].a, 0, 0);
        out.registers::<2>(true, 0xAF_0F, r[7].a, r[7].b, 0, 0);
        out.registers::<1>(true, 0xC1, 4, r[8].a, immediate(8) & 63, 1);
        out.memory::<2>(false, 0xB6_0F, &r[9], false);
        out.legacy(false, 0xB8_40 | bits::<0, RM>(r[10].a) | immediate(10) << 16, 5);
        out.registers::<1>(false, 0x31, r[11].b, r[11].a, 0, 0);
        out.put(0xF2, 1);
        out.memory::<2>(false, 0x10_0F, &r[12], false);
        out.put(0xF2, 1);
        out.registers::<2>(false, 0x58_0F, r[13].a, r[13].b, 0, 0);
        let [a, b, c] = numbers(14);
        let tail = (0x7C ^ b << 3) | 0x58_00 | modrm(a, c) << 16;
        let (short, long) = (0xC5 | (tail | (!a & 8) << 4) << 8, 0x41_C4 | (!a & 8) << 12 | tail << 16);
        out.put(select_unpredictable(c < 8, short, long), 4 + (c >> 3));
        let [a, b, c] = numbers(15);
        out.put(0xB8_48_7D_F2_62 ^ ((a & 8) << 12 | (c & 8) << 10 | b << 19) | modrm(a, c) << 40, 6);
        // SAFETY: every byte up to the cursor has been written.
        unsafe { code.set_len(out.0.offset_from_unsigned(code.as_ptr())) };
    }
}
