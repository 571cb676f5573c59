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

    /// `opcode` has `len` bytes before ModRM. `w` is REX.W, without which the prefix may be left out.
    #[inline(always)]
    fn head(&mut self, w: bool, rxb: u64, opcode: u64, len: u64, rest: u64, rest_len: u64) {
        let body = opcode | rest << (8 * len);
        if w {
            self.put(0x48 | rxb | body << 8, 1 + len + rest_len);
        } else {
            self.put(0x40 | rxb, u64::from(rxb != 0));
            self.put(body, len + rest_len);
        }
    }

    #[inline(always)]
    fn registers(&mut self, w: bool, opcode: u64, len: u64, reg: u8, rm: u8) {
        let (reg, rm) = (u64::from(reg), u64::from(rm));
        self.head(w, reg >> 3 << 2 | rm >> 3, opcode, len, modrm(reg, rm), 1);
    }

    #[inline(always)]
    fn memory(&mut self, w: bool, opcode: u64, len: u64, record: &Record, is_indexed: bool) {
        let [reg, base, index, shift] = [record.a, record.b, record.c, record.shift].map(u64::from);
        let is_long = u64::from(i32::from(record.displacement as i8) != record.displacement);
        let is_present = u64::from((record.displacement != 0) | (base & 7 == 5));
        let (x, tail, tail_len) = if is_indexed {
            (index >> 3 << 1, 4 | (shift << 6 | (index & 7) << 3 | base & 7) << 8, 2)
        } else {
            (0, base & 7 | 0x24_00, 1 + u64::from(base & 7 == 4))
        };
        self.head(
            w,
            reg >> 3 << 2 | x | base >> 3,
            opcode,
            len,
            (is_present + is_long) << 6 | (reg & 7) << 3 | tail,
            tail_len,
        );
        self.put((record.displacement as u32).into(), is_present + 3 * is_long);
    }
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
        out.registers(true, 0x89, 1, r[0].b, r[0].a);
        out.memory(true, 0x8B, 1, &r[1], false);
        out.memory(true, 0x89, 1, &r[2], true);
        out.registers(true, 0x03, 1, r[3].a, r[3].b);
        let [a, ..] = numbers(4);
        out.head(true, a >> 3, 0x81, 1, modrm(0, a) | immediate(4) << 8, 5);
        out.memory(true, 0x8D, 1, &r[5], true);
        out.registers(true, 0x39, 1, r[6].b, r[6].a);
        out.registers(true, 0xAF_0F, 2, r[7].a, r[7].b);
        let [a, ..] = numbers(8);
        out.head(true, a >> 3, 0xC1, 1, modrm(4, a) | (immediate(8) & 63) << 8, 2);
        out.memory(false, 0xB6_0F, 2, &r[9], false);
        let [a, ..] = numbers(10);
        out.head(false, a >> 3, 0xB8 | a & 7, 1, immediate(10), 4);
        out.registers(false, 0x31, 1, r[11].b, r[11].a);
        out.put(0xF2, 1);
        out.memory(false, 0x10_0F, 2, &r[12], false);
        out.put(0xF2, 1);
        out.registers(false, 0x58_0F, 2, r[13].a, r[13].b);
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
