//! Branches that grow until they reach.

use core::ops::RangeInclusive;

use opsmith_core::internal::{BranchEncoding, Veneer, refuse};
use opsmith_core::{Error, FixupKind, Flow};

use crate::fixups::{PAGES, WORDS_9, WORDS_14, WORDS_19, WORDS_26};
use crate::registers::{LR, X};

pub(crate) const JUMP: u32 = 0x1400_0000;
const LINK: u32 = 1 << 31;
/// Bits 5 to 9 of every branch belong to its distance, so the payload can keep the scratch register there.
const SCRATCH_SHIFT: u32 = 5;
const SCRATCH: u32 = 31 << SCRATCH_SHIFT;
const FAR_BYTES: u8 = 12;
const ANYWHERE: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

fn put(code: &mut [u8], word: u32, kind: &FixupKind, distance: i64) -> Result<(), Error> {
    code[..4].copy_from_slice(&word.to_le_bytes());
    kind.patch(code, 0, distance.into())
}

/// Fills `code`, which lies at `offset`, with a `b` or `bl`, or past their reach with a jump through the scratch register.
fn jump(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error> {
    if code.len() == 4 {
        return put(code, payload, &WORDS_26, distance);
    }
    if distance % 4 != 0 {
        return Err(refuse::misaligned("branch distance", distance.into(), 4));
    }
    let (scratch, target) = ((payload & SCRATCH) >> SCRATCH_SHIFT, offset as i64 + distance);
    let words = [
        0x9000_0000 | scratch,                                                // adrp scratch, target
        0x9100_0000 | (target as u32 & 0xFFF) << 10 | scratch << 5 | scratch, // add scratch, scratch, :lo12:target
        0xD61F_0000 | (payload & LINK) >> 10 | scratch << 5,                  // br scratch, or blr
    ];
    code.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    PAGES.patch(code, offset as u64, target.into())
}

/// The opposite branch over a jump.
fn inverted(code: &mut [u8], opposite: u32, kind: &FixupKind, distance: i64, offset: usize) -> Result<(), Error> {
    put(code, opposite, kind, code.len() as i64)?;
    jump(&mut code[4..], JUMP | opposite & SCRATCH, distance - 4, offset + 4)
}

/// Not every `cb<cc>` has an opposite, so it goes to a jump that the other case passes.
fn over_two_jumps(code: &mut [u8], payload: u32, distance: i64, offset: usize) -> Result<(), Error> {
    let len = code.len() as i64;
    put(code, payload, &WORDS_9, 8)?;
    put(&mut code[4..8], JUMP, &WORDS_26, len - 4)?;
    jump(&mut code[8..], JUMP | payload & SCRATCH, distance - 8, offset + 8)
}

const fn reach(bits: u32, from: i64) -> RangeInclusive<i64> {
    from - (2 << bits)..=from + (2 << bits) - 4
}

macro_rules! conditional {
    ($kind:ident, $bits:literal, $before:literal, $long:expr) => {
        [
            BranchEncoding {
                bytes: 4,
                reach: reach($bits, 0),
                is_paged: false,
                write: |code, word, distance, _| put(code, word, &$kind, distance),
            },
            BranchEncoding { bytes: $before + 4, reach: reach(26, $before), is_paged: false, write: $long },
            BranchEncoding { bytes: $before + FAR_BYTES, reach: ANYWHERE, is_paged: true, write: $long },
        ]
    };
}

// The last encoding of each needs a scratch register.
static ALWAYS: [BranchEncoding; 2] = [
    BranchEncoding { bytes: 4, reach: reach(26, 0), is_paged: false, write: jump },
    BranchEncoding { bytes: FAR_BYTES, reach: ANYWHERE, is_paged: true, write: jump },
];
static ON_FLAGS: [BranchEncoding; 3] =
    conditional!(WORDS_19, 19, 4, |code, word, to, at| inverted(code, word ^ 1, &WORDS_19, to, at));
static ON_ZERO: [BranchEncoding; 3] =
    conditional!(WORDS_19, 19, 4, |code, word, to, at| inverted(code, word ^ 1 << 24, &WORDS_19, to, at));
static ON_BIT: [BranchEncoding; 3] =
    conditional!(WORDS_14, 14, 4, |code, word, to, at| inverted(code, word ^ 1 << 24, &WORDS_14, to, at));
static ON_COMPARISON: [BranchEncoding; 3] = conditional!(WORDS_9, 9, 8, over_two_jumps);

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

/// The encodings and payload of the branch `word`, whose distance is still zero. `scratch` is what the user has lent.
#[inline]
pub(crate) fn encodings(word: u32, scratch: Option<X>) -> Option<(&'static [BranchEncoding], u32)> {
    let (encodings, word, scratch): (&'static [_], _, _) = match word >> 24 {
        // al and nv both always hold, so neither is the other's opposite.
        0x54 if word & 14 == 14 => (&ALWAYS, JUMP, scratch),
        0x54 => (&ON_FLAGS, word, scratch),
        0x14 => (&ALWAYS, word, scratch),
        // A call changes x30 anyway.
        0x94 => (&ALWAYS, word, Some(LR)),
        0x34 | 0x35 | 0xB4 | 0xB5 => (&ON_ZERO, word, scratch),
        0x36 | 0x37 | 0xB6 | 0xB7 => (&ON_BIT, word, scratch),
        0x74 | 0x75 | 0xF4 | 0xF5 => (&ON_COMPARISON, word, scratch),
        _ => return None,
    };
    let number = scratch.map_or(0, |register| u32::from(register.number()));
    Some((&encodings[..encodings.len() - usize::from(scratch.is_none())], word | number << SCRATCH_SHIFT))
}
