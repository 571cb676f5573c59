//! Where the bits of a register number go.
//!
//! An instruction from its REX, VEX or EVEX prefix to its SIB byte is one 64-bit word, lowest byte first. A register
//! scatters its bits over that word, so a table holds them in place, and one load does the work of several shifts.
//! The word's top byte is never emitted, and carries what the encoder has to know about the registers.

/// A register from 4 to 7 is in ModRM's reg field. As a byte it means ah to bh unless there is a REX prefix.
pub(crate) const REG_4_TO_7: u64 = 1 << 56;
/// The same for the r/m field.
pub(crate) const RM_4_TO_7: u64 = 1 << 57;
/// The base is rbp or r13, whose number with mod 00 means "no base", so that it needs a displacement.
pub(crate) const NEEDS_DISPLACEMENT: u64 = 1 << 58;
pub(crate) const HAS_SIB: u64 = 1 << 63;

/// The value of r/m that announces a SIB byte, which is why rsp and r12 need one as a base.
pub(crate) const SIB_FOLLOWS: u64 = 4;
pub(crate) const NO_BASE: u64 = 5;

/// How a word is laid out. The legacy ones start with REX, and differ in the number of bytes between it and ModRM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Legacy0,
    Legacy1,
    Legacy2,
    Legacy3,
    Vex,
    Evex,
}

/// By register number, the bits that it sets. VEX and EVEX store their prefix bits inverted, which XOR with the
/// form's word takes care of.
pub(crate) struct Fields {
    pub reg: [u64; 32],
    pub rm: [u64; 32],
    /// Without an index, and with one.
    pub base: [[u64; 32]; 2],
    pub index: [u64; 32],
    /// The lowest bit of mod.
    pub mod_unit: u64,
}

impl Layout {
    /// The position of ModRM, in bits.
    #[inline(always)]
    pub const fn modrm(self) -> u32 {
        match self {
            Self::Vex => 32,
            Self::Evex => 40,
            legacy => 8 * (legacy as u32 + 1),
        }
    }

    #[inline(always)]
    pub fn fields(self) -> &'static Fields {
        use Layout::*;
        // A constant rather than a static, so that a register that is a constant folds away in other crates too.
        const ALL: &[Fields; 6] =
            &[fields(Legacy0), fields(Legacy1), fields(Legacy2), fields(Legacy3), fields(Vex), fields(Evex)];
        &ALL[self as usize]
    }
}

const fn fields(layout: Layout) -> Fields {
    // The bits R, X and B extend a number to four bits.
    let b: u64 = if matches!(layout, Layout::Vex | Layout::Evex) { 1 << 13 } else { 1 };
    let (x, r) = (b << 1, b << 2);
    // EVEX has a fifth: R' for reg, X for a register in r/m, and V' for a vector index.
    let (reg_4, rm_4, index_4) = if matches!(layout, Layout::Evex) { (1 << 12, x, 1 << 27) } else { (0, 0, 0) };
    let (modrm, sib) = (layout.modrm(), layout.modrm() + 8);
    let mut fields =
        Fields { reg: [0; 32], rm: [0; 32], base: [[0; 32]; 2], index: [0; 32], mod_unit: 1 << (modrm + 6) };
    let mut number = 0;
    while number < 32 {
        let (low, bit_3, bit_4) = (number as u64 & 7, number as u64 >> 3 & 1, number as u64 >> 4);
        let is_4_to_7 = (number >> 2 == 1) as u64;
        fields.reg[number] = low << (modrm + 3) | (bit_3 * r) | (bit_4 * reg_4) | (is_4_to_7 * REG_4_TO_7);
        fields.rm[number] = low << modrm | (bit_3 * b) | (bit_4 * rm_4) | (is_4_to_7 * RM_4_TO_7);
        let base = low << sib | (bit_3 * b) | if low == NO_BASE { NEEDS_DISPLACEMENT } else { 0 };
        fields.base[0][number] = base | low << modrm | if low == SIB_FOLLOWS { HAS_SIB } else { 0 };
        fields.base[1][number] = base | SIB_FOLLOWS << modrm | HAS_SIB;
        fields.index[number] = low << (sib + 3) | (bit_3 * x) | (bit_4 * index_4);
        number += 1;
    }
    fields
}
