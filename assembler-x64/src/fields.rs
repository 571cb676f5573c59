//! Where the bits of a register number go.
//!
//! An instruction from its REX, VEX or EVEX prefix to its SIB byte is one 64-bit word, lowest byte first. A register
//! scatters its bits over that word, so a table holds them in place, and one load does the work of several shifts.
//! The word's top byte is never emitted, and carries what the encoder has to know about the registers.

/// A register from 4 to 7 is in ModRM's reg field. As a byte it means ah to bh unless there is a REX prefix.
pub(crate) const REG_4_TO_7: u64 = 1 << 56;
/// The same for the r/m field.
pub(crate) const RM_4_TO_7: u64 = 1 << 57;

/// The value of r/m that announces a SIB byte, which is why rsp and r12 need one as a base.
pub(crate) const SIB_FOLLOWS: u64 = 4;
/// With mod 00 this number means "no base", which is why rbp and r13 always need a displacement.
pub(crate) const NO_BASE: u64 = 5;

/// The ways to address memory from a base: with a displacement that is long, short or zero, from each of sixteen
/// registers.
const BASED: usize = 3 * 16;

/// The entry of `base` in the tables of addresses. Zero is short as well.
#[inline(always)]
pub(crate) fn based(base: u8, is_short: bool, is_zero: bool) -> usize {
    (usize::from(is_short) + usize::from(is_zero)) * 16 + usize::from(base & 15)
}

/// An enum, so that the optimiser knows the range of an entry.
#[derive(Clone, Copy)]
pub(crate) enum DisplacementLen {
    None = 0,
    Short = 1,
    Long = 4,
}

/// What follows ModRM in an address without an index.
#[derive(Clone, Copy)]
pub(crate) struct Tail {
    pub has_sib: bool,
    pub displacement: DisplacementLen,
}

/// By [`based`].
pub(crate) const TAILS: &[Tail; BASED] = &{
    let mut tails = [Tail { has_sib: false, displacement: DisplacementLen::Long }; _];
    let mut entry = 0;
    while entry < BASED {
        let low = entry as u64 % 8;
        let displacement = match entry / 16 {
            0 => DisplacementLen::Long,
            2 if low != NO_BASE => DisplacementLen::None,
            _ => DisplacementLen::Short,
        };
        tails[entry] = Tail { has_sib: low == SIB_FOLLOWS, displacement };
        entry += 1;
    }
    tails
};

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
    pub vvvv: [u64; 32],
    pub index: [u64; 32],
    /// By [`based`], without an index and with one. They turn the register mode of the form's word into theirs.
    pub base: [[u64; BASED]; 2],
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
    // EVEX has a fifth: R' for reg, X for a register in r/m, and V' for vvvv or a vector index.
    let (reg_4, rm_4, index_4) = if matches!(layout, Layout::Evex) { (1 << 12, x, 1 << 27) } else { (0, 0, 0) };
    let (modrm, sib) = (layout.modrm(), layout.modrm() + 8);
    let mut fields = Fields { reg: [0; _], rm: [0; _], vvvv: [0; _], index: [0; _], base: [[0; _]; _] };
    let mut number = 0;
    while number < 32 {
        let (low, bit_3, bit_4) = (number as u64 & 7, number as u64 >> 3 & 1, number as u64 >> 4);
        let is_4_to_7 = (number >> 2 == 1) as u64;
        fields.reg[number] = low << (modrm + 3) | (bit_3 * r) | (bit_4 * reg_4) | (is_4_to_7 * REG_4_TO_7);
        fields.rm[number] = low << modrm | (bit_3 * b) | (bit_4 * rm_4) | (is_4_to_7 * RM_4_TO_7);
        fields.vvvv[number] = (number as u64 & 15) << 19 | (bit_4 * index_4);
        fields.index[number] = low << (sib + 3) | (bit_3 * x) | (bit_4 * index_4);
        number += 1;
    }
    let mut entry = 0;
    while entry < BASED {
        let (low, bit_3) = (entry as u64 % 8, entry as u64 / 8 % 2);
        let mode = match TAILS[entry].displacement {
            DisplacementLen::None => 0,
            DisplacementLen::Short => 1,
            DisplacementLen::Long => 2,
        };
        let base = low << sib | (bit_3 * b) | (mode ^ 3) << (modrm + 6);
        fields.base[0][entry] = base | low << modrm;
        fields.base[1][entry] = base | SIB_FOLLOWS << modrm;
        entry += 1;
    }
    fields
}
