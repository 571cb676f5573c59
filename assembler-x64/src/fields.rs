//! Where the bits of a register number go.
//!
//! A register number is scattered over several fields of the [word](crate::word). These tables hold its bits already in
//! place, so one load does the work of several shifts.

use crate::word::{
    EVEX_R_PRIME, EVEX_V_PRIME, MOD_REGISTER, MOD_SHIFT, NO_BASE, REG_4_TO_7, REG_SHIFT, REX_B, RM_4_TO_7, SIB_FOLLOWS,
    VEX_B, VVVV_SHIFT,
};

/// The tables of addresses have an entry for each of 16 bases with each kind of displacement: long, short, then zero.
const BASED: usize = 3 * 16;

/// The index into the tables of addresses. `is_short` is also true for a displacement of zero.
#[inline(always)]
pub(crate) fn based(base: u8, is_short: bool, is_zero: bool) -> usize {
    (usize::from(is_short) + usize::from(is_zero)) * 16 + usize::from(base & 15)
}

/// The bytes of a displacement. It is an enum so that the optimiser knows the range of what it loads.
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

/// Indexed by [`based`].
const TAILS: [Tail; BASED] = {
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

/// Which row of the diagram of the [word](crate::word) applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Legacy0,
    Legacy1,
    Legacy2,
    Legacy3,
    Vex,
    Evex,
}

/// For each field and register number, the bits to XOR into the form's word. XOR also sets the fields that VEX and EVEX
/// store inverted.
pub(crate) struct Fields {
    pub reg: [u64; 32],
    pub rm: [u64; 32],
    pub vvvv: [u64; 32],
    pub index: [u64; 32],
    /// Indexed by whether there is an index register, then by [`based`]. An entry also changes mod from the form's
    /// register mode.
    pub base: [[u64; BASED]; 2],
    /// Indexed by [`based`]. Each layout has a copy, so that one pointer reaches all that an instruction looks up.
    pub tails: [Tail; BASED],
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
        // Constants rather than statics, so that a register that is a constant folds away in other crates too.
        const ALL: [&Fields; 6] =
            [&fields(Legacy0), &fields(Legacy1), &fields(Legacy2), &fields(Legacy3), &fields(Vex), &fields(Evex)];
        ALL[self as usize]
    }
}

const fn fields(layout: Layout) -> Fields {
    // The bits R, X and B extend a number to four bits.
    let b: u64 = if matches!(layout, Layout::Vex | Layout::Evex) { VEX_B } else { REX_B };
    let (x, r) = (b << 1, b << 2);
    // EVEX has a fifth: R' for reg, X for a register in r/m, and V' for vvvv or a vector index.
    let (reg_4, rm_4, index_4) =
        if matches!(layout, Layout::Evex) { (EVEX_R_PRIME, x, EVEX_V_PRIME) } else { (0, 0, 0) };
    let (modrm, sib) = (layout.modrm(), layout.modrm() + 8);
    let mut fields = Fields { reg: [0; _], rm: [0; _], vvvv: [0; _], index: [0; _], base: [[0; _]; _], tails: TAILS };
    let mut number = 0;
    while number < 32 {
        let (low, bit_3, bit_4) = (number as u64 & 7, number as u64 >> 3 & 1, number as u64 >> 4);
        let is_4_to_7 = (number >> 2 == 1) as u64;
        fields.reg[number] = low << (modrm + REG_SHIFT) | (bit_3 * r) | (bit_4 * reg_4) | (is_4_to_7 * REG_4_TO_7);
        fields.rm[number] = low << modrm | (bit_3 * b) | (bit_4 * rm_4) | (is_4_to_7 * RM_4_TO_7);
        fields.vvvv[number] = (number as u64 & 15) << VVVV_SHIFT | (bit_4 * index_4);
        fields.index[number] = low << (sib + REG_SHIFT) | (bit_3 * x) | (bit_4 * index_4);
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
        let base = low << sib | (bit_3 * b) | (mode ^ MOD_REGISTER) << (modrm + MOD_SHIFT);
        fields.base[0][entry] = base | low << modrm;
        fields.base[1][entry] = base | SIB_FOLLOWS << modrm;
        entry += 1;
    }
    fields
}
