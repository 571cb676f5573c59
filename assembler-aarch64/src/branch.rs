//! The encodings that branch relaxation chooses from.
//!
//! A branch's payload is its word without the distance, plus the number of the scratch register.

use core::ops::RangeInclusive;

use opsmith_core::internal::{BranchEncoding, Veneer, refuse};
use opsmith_core::{Error, FixupKind, Flow};

use crate::fixups::{PAGES, WORDS_9, WORDS_14, WORDS_19, WORDS_26};
use crate::immediates::IMM12;
use crate::registers::{LR, X};

/// `b`, and the bit that makes it `bl`.
pub(crate) const JUMP: u32 = 0x1400_0000;
const LINK: u32 = 1 << 31;
/// `br x0`, and how far right [`LINK`] moves to make it `blr`.
pub(crate) const JUMP_TO_REGISTER: u32 = 0xD61F_0000;
const LINK_TO_BLR: u32 = 10;
/// `adrp x0, .` and `add x0, x0, #0`.
const ADRP: u32 = 0x9000_0000;
const ADD: u32 = 0x9100_0000;
pub(crate) const RN_SHIFT: u32 = 5;
const IMM12_SHIFT: u32 = 10;
/// The bit that inverts the condition of `b.cond`, and the one that inverts `cbz` and `tbz`.
const INVERT_CONDITION: u32 = 1;
const INVERT_TEST: u32 = 1 << 24;
/// The bits that are set in the conditions al and nv.
const ALWAYS_HOLDS: u32 = 0b1110;
/// Bits 5 to 9 of every branch belong to its distance, so the payload can keep the scratch register there.
const SCRATCH_SHIFT: u32 = 5;
const SCRATCH: u32 = 31 << SCRATCH_SHIFT;
/// Where the distance of a conditional branch starts.
const CONDITIONAL_SHIFT: u32 = 5;
/// The width of the distance of `b` and `bl`.
const JUMP_BITS: u32 = 26;
/// The length of a branch that reaches by itself.
pub(crate) const WORD_BYTES: u8 = 4;
/// `adrp`, `add` and `br`.
const FAR_BYTES: u8 = 12;
const ANYWHERE: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

/// Writes a branch that reaches by itself. The kinds of branch come in no predictable order, so they share this
/// function, and it does not branch on which it has.
fn near(code: &mut [u8], payload: u32, distance: i64, _: usize) -> Result<(), Error> {
    /// The bits of the distance, by the top byte of a branch.
    static FIELDS: [u32; 1 << u8::BITS] = {
        let (mut fields, mut top) = ([0; _], 0);
        while top < fields.len() {
            if let Some(([first, ..], _)) = encodings((top as u32) << 24, None) {
                let words = (*first.reach.end() - *first.reach.start()) as u32 / 4;
                fields[top] = if words == (1 << JUMP_BITS) - 1 { words } else { words << CONDITIONAL_SHIFT };
            }
            top += 1;
        }
        fields
    };
    if distance % 4 != 0 {
        return Err(misaligned(distance));
    }
    let field = FIELDS[payload as usize >> 24];
    let bits = ((distance >> 2) as u32) << field.trailing_zeros();
    code.copy_from_slice(&(payload & !field | bits & field).to_le_bytes());
    Ok(())
}

#[cold]
#[inline(never)]
fn misaligned(distance: i64) -> Error {
    refuse::misaligned("branch distance", distance.into(), 4)
}

fn put(code: &mut [u8], word: u32, kind: &FixupKind, distance: i64) -> Result<(), Error> {
    code[..4].copy_from_slice(&word.to_le_bytes());
    kind.patch(code, 0, distance.into())
}

/// Fills `code`, which lies at `offset`, with a `b` or `bl`, or if it is longer, with a jump through the scratch
/// register.
fn jump(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error> {
    if code.len() == 4 {
        return put(code, payload, &WORDS_26, distance);
    }
    if distance % 4 != 0 {
        return Err(misaligned(distance));
    }
    let (scratch, target) = ((payload & SCRATCH) >> SCRATCH_SHIFT, offset as i64 + distance);
    let words = [
        ADRP | scratch,
        ADD | (target as u32 & IMM12 as u32) << IMM12_SHIFT | scratch << RN_SHIFT | scratch,
        JUMP_TO_REGISTER | (payload & LINK) >> LINK_TO_BLR | scratch << RN_SHIFT,
    ];
    code.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    PAGES.patch(code, offset as u64, target.into())
}

/// The opposite branch over a jump.
fn inverted(code: &mut [u8], opposite: u32, kind: &FixupKind, distance: i64, offset: usize) -> Result<(), Error> {
    put(code, opposite, kind, code.len() as i64)?;
    jump(&mut code[4..], JUMP | opposite & SCRATCH, distance - 4, offset + 4)
}

/// Not every `cb<cc>` has an opposite. So it keeps its condition and branches to a far jump, and a short jump in
/// between skips that one.
fn over_two_jumps(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error> {
    let len = code.len() as i64;
    put(code, payload, &WORDS_9, 8)?;
    put(&mut code[4..8], JUMP, &WORDS_26, len - 4)?;
    jump(&mut code[8..], JUMP | payload & SCRATCH, distance - 8, offset + 8)
}

/// The reach of a signed field of `bits` bits that counts words, in an instruction at offset `from`.
const fn reach(bits: u32, from: i64) -> RangeInclusive<i64> {
    from - (2 << bits)..=from + (2 << bits) - 4
}

macro_rules! conditional {
    ($bits:literal, $before:literal, $long:expr) => {
        [
            BranchEncoding { bytes: 4, reach: reach($bits, 0), is_paged: false, write: near },
            BranchEncoding { bytes: $before + 4, reach: reach(JUMP_BITS, $before), is_paged: false, write: $long },
            BranchEncoding { bytes: $before + FAR_BYTES, reach: ANYWHERE, is_paged: true, write: $long },
        ]
    };
}

// The last encoding of each needs a scratch register.
static ALWAYS: [BranchEncoding; 2] = [
    BranchEncoding { bytes: 4, reach: reach(JUMP_BITS, 0), is_paged: false, write: near },
    BranchEncoding { bytes: FAR_BYTES, reach: ANYWHERE, is_paged: true, write: jump },
];
static ON_FLAGS: [BranchEncoding; 3] =
    conditional!(19, 4, |code, word, to, at| inverted(code, word ^ INVERT_CONDITION, &WORDS_19, to, at));
static ON_ZERO: [BranchEncoding; 3] =
    conditional!(19, 4, |code, word, to, at| inverted(code, word ^ INVERT_TEST, &WORDS_19, to, at));
static ON_BIT: [BranchEncoding; 3] =
    conditional!(14, 4, |code, word, to, at| inverted(code, word ^ INVERT_TEST, &WORDS_14, to, at));
static ON_COMPARISON: [BranchEncoding; 3] = conditional!(9, 8, over_two_jumps);

pub(crate) static VENEER: Veneer = Veneer {
    jump: ALWAYS.split_at(1).0,
    payload: JUMP,
    flow: |payload| match payload & !SCRATCH {
        JUMP => Flow::Jump,
        word if word == JUMP | LINK => Flow::Call,
        _ => Flow::Branch,
    },
    advice: "lend it a register with `set_scratch`",
};

/// Whether `word` is a branch that has [`encodings`].
#[cfg(feature = "builder")]
pub(crate) const fn is_branch(word: u32) -> bool {
    encodings(word, None).is_some()
}

/// The encodings and payload of the branch `word`, whose distance is still zero. `scratch` is what the user has lent.
#[inline(always)]
pub(crate) const fn encodings(word: u32, scratch: Option<X>) -> Option<(&'static [BranchEncoding], u32)> {
    // A branch is told by its top byte. Where there are four values, they are the two widths of it and of its opposite.
    const B: u32 = JUMP >> 24;
    const BL: u32 = (JUMP | LINK) >> 24;
    const B_COND: u32 = 0x54;
    let (encodings, word, scratch): (&'static [_], _, _) = match word >> 24 {
        // al and nv both always hold, so neither is the other's opposite.
        B_COND if word & ALWAYS_HOLDS == ALWAYS_HOLDS => (&ALWAYS, JUMP, scratch),
        B_COND => (&ON_FLAGS, word, scratch),
        B => (&ALWAYS, word, scratch),
        // A call changes x30 anyway.
        BL => (&ALWAYS, word, Some(LR)),
        // cbz
        0x34 | 0x35 | 0xB4 | 0xB5 => (&ON_ZERO, word, scratch),
        // tbz
        0x36 | 0x37 | 0xB6 | 0xB7 => (&ON_BIT, word, scratch),
        // cb<cc>
        0x74 | 0x75 | 0xF4 | 0xF5 => (&ON_COMPARISON, word, scratch),
        _ => return None,
    };
    let number = if let Some(register) = scratch { register.number() as u32 } else { 0 };
    Some((encodings.split_at(encodings.len() - scratch.is_none() as usize).0, word | number << SCRATCH_SHIFT))
}
