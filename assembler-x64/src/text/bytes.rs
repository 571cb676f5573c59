//! Changes to an encoded instruction that only text asks for: prefixes as words, and longer encodings.

use opsmith_core::internal::text::{ArrayVec, Encoded};

use crate::check::{MAX_BYTES, TOO_LONG};
use crate::word::{ESCAPE, EVEX, REX, REX2, VEX2, VEX3};

pub(super) const OPERAND_SIZE: u8 = 0x66;
pub(super) const ADDRESS_SIZE: u8 = 0x67;
pub(super) const LOCK: u8 = 0xF0;
pub(super) const REPNE: u8 = 0xF2;
pub(super) const REP: u8 = 0xF3;
/// By the number of the segment register.
pub(super) const SEGMENTS: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];

/// What a statement asks of the encoding, beyond its form.
#[derive(Clone, Default)]
pub(super) struct Prefixes {
    /// Legacy prefixes, in their order.
    pub legacy: ArrayVec<u8, { MAX_BYTES as usize }>,
    /// A REX prefix, whose bits are added to those of the operands.
    pub rex: Option<u8>,
    /// `{rex2}`
    pub has_rex2: bool,
    /// `{vex3}`
    pub has_vex3: bool,
    /// `{disp8}` or `{disp32}`, in bytes.
    pub displacement: Option<u8>,
}

impl Prefixes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.legacy.is_empty() && self.rex.is_none() && !self.has_rex2 && !self.has_vex3 && self.displacement.is_none()
    }

    pub fn add(&mut self, byte: u8) -> Result<(), &'static str> {
        match is_rex(byte) {
            true => *self.rex.get_or_insert(byte) |= byte,
            false => self.legacy.try_push(byte).map_err(|_| TOO_LONG)?,
        }
        Ok(())
    }

    /// Changes an instruction. One that has ah to bh cannot get a REX prefix.
    pub fn apply(&self, encoded: &mut Encoded, has_high_byte: bool, is_extendable: bool) -> Result<(), &'static str> {
        let bytes = &mut encoded.bytes;
        let Anatomy { start, prefix_len, is_vex, .. } = Anatomy::of(bytes);
        let wants_rex = self.rex.is_some() || self.has_rex2;
        if is_vex && (wants_rex || self.legacy.iter().any(|byte| [OPERAND_SIZE, LOCK, REPNE, REP].contains(byte))) {
            return Err("this prefix cannot go with a VEX or EVEX encoding");
        }
        if wants_rex && has_high_byte {
            return Err("ah, ch, dh and bh cannot go with a REX prefix");
        }
        if wants_rex && prefix_len == 0 {
            bytes.insert(start, REX);
        }
        if let Some(rex) = self.rex {
            bytes[start + usize::from(prefix_len == 2)] |= rex & !REX;
        }
        if self.has_rex2 && prefix_len < 2 {
            let is_escaped = bytes[start + 1] == ESCAPE;
            if !is_extendable || is_escaped && matches!(bytes[start + 2], 0x38 | 0x3A) {
                return Err("this instruction has no REX2 encoding");
            }
            // REX2 has the map in its top bit, in the place of the escape byte.
            let payload = u8::from(is_escaped) << 7 | bytes[start] & !REX;
            bytes.drain(start..=start + usize::from(is_escaped));
            [payload, REX2].into_iter().for_each(|byte| bytes.insert(start, byte));
        }
        if self.has_vex3 && bytes[start] == VEX2 as u8 {
            /// No X, no B, and the map 0F, which the two-byte prefix implies.
            const IMPLIED: u8 = 0b0110_0001;
            const R: u8 = 0x80;
            let second = bytes[start + 1];
            (bytes[start], bytes[start + 1]) = (VEX3 as u8, second & R | IMPLIED);
            bytes.insert(start + 2, second & !R);
        }
        if bytes.len() + self.legacy.len() > MAX_BYTES.into() {
            return Err(TOO_LONG);
        }
        // An address needs its size only once.
        let has_address_size = bytes[..start].contains(&ADDRESS_SIZE);
        for &byte in self.legacy.iter().rev().filter(|&&byte| byte != ADDRESS_SIZE || !has_address_size) {
            bytes.insert(0, byte);
        }
        Ok(())
    }
}

/// The map in the second byte of EVEX, and that of the instructions that APX has promoted.
const EVEX_MAP: u8 = 0b111;
const APX_MAP: u8 = 4;

fn is_rex(byte: u8) -> bool {
    byte & 0xF0 == REX
}

/// Where the parts of an instruction lie.
pub(super) struct Anatomy {
    /// The length of the legacy prefixes.
    pub start: usize,
    /// The length of the REX, REX2, VEX or EVEX prefix.
    pub prefix_len: usize,
    is_vex: bool,
    /// Whether it has VEX or EVEX and is none of APX's instructions for general registers.
    pub is_vector: bool,
    /// Where the ModRM byte is, if there is one.
    pub modrm: usize,
    /// The opcode and the ModRM byte of an instruction in the first map.
    plain: Option<(u8, u8)>,
}

impl Anatomy {
    pub fn of(bytes: &[u8]) -> Self {
        let is_legacy =
            |byte: &&u8| matches!(**byte, OPERAND_SIZE | ADDRESS_SIZE | LOCK | REPNE | REP) || SEGMENTS.contains(byte);
        let start = bytes.iter().take_while(is_legacy).count().min(bytes.len() - 1);
        let (prefix_len, is_vex) = match u64::from(bytes[start]) {
            VEX2 => (2, true),
            VEX3 => (3, true),
            EVEX => (4, true),
            _ if bytes[start] == REX2 => (2, false),
            _ => (usize::from(is_rex(bytes[start])), false),
        };
        let (opcode_len, plain) = match bytes[start + prefix_len..] {
            _ if is_vex || prefix_len == 2 && bytes[start + 1] >> 7 == 1 => (1, None),
            [ESCAPE, 0x38 | 0x3A, ..] => (3, None),
            [ESCAPE, ..] => (2, None),
            [opcode, modrm, ..] => (1, Some((opcode, modrm))),
            _ => (1, None),
        };
        let is_vector = is_vex && !(prefix_len == 4 && bytes[start + 1] & EVEX_MAP == APX_MAP);
        Self { start, prefix_len, is_vex, is_vector, modrm: start + prefix_len + opcode_len, plain }
    }

    /// Whether the psABI lets a linker replace its load from the global offset table.
    pub fn is_relaxable(&self) -> bool {
        const MOV: u8 = 0x8B;
        const TEST: u8 = 0x85;
        /// With the digits 2 and 4, `call` and `jmp`.
        const INDIRECT: u8 = 0xFF;
        /// `add` to `cmp` into a register are 00xxx011.
        const ARITHMETIC: (u8, u8) = (0b1100_0111, 0b0000_0011);
        self.start == 0
            && self.plain.is_some_and(|(opcode, modrm)| match opcode {
                INDIRECT => matches!(modrm >> 3 & 7, 2 | 4) && self.prefix_len == 0,
                _ => matches!(opcode, MOV | TEST) || opcode & ARITHMETIC.0 == ARITHMETIC.1,
            })
    }
}
