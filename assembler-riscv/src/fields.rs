//! The fields that all 32-bit formats have at the same place, for code that builds or takes apart a word by hand.

pub(crate) const OPCODE: u32 = 0x7F;
pub(crate) const RD_SHIFT: u32 = 7;
pub(crate) const FUNCT3_SHIFT: u32 = 12;
pub(crate) const FUNCT3: u32 = 0b111 << FUNCT3_SHIFT;
pub(crate) const RS1_SHIFT: u32 = 15;
pub(crate) const RS2_SHIFT: u32 = 20;
/// The 12-bit immediate of the I format.
pub(crate) const IMMEDIATE_SHIFT: u32 = 20;
/// A register field, before its shift.
pub(crate) const REGISTER: u32 = 0b11111;

/// The upper 20 bits of `value` for a `lui` or `auipc`. The lower 12 are added as a signed number, so this rounds to
/// the nearest.
pub(crate) const fn upper_part(value: i64) -> u32 {
    ((value + LOW_PART_BIAS) >> 12) as u32 & 0xF_FFFF
}

/// Half the range of the lower 12 bits.
pub(crate) const LOW_PART_BIAS: i64 = 1 << 11;
