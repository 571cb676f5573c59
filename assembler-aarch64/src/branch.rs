//! Branches that grow until they reach.

use opsmith_core::{BranchStep, Error, FixupKind};

use crate::fixups::{WORDS_9, WORDS_14, WORDS_19, WORDS_26};

pub(crate) const JUMP: u32 = 0x1400_0000;
const LINK: u32 = 1 << 31;
const FAR_BYTES: u8 = 20;
const ANYWHERE: core::ops::RangeInclusive<i64> = i32::MIN as i64 + 16..=i32::MAX as i64;

fn put(code: &mut [u8], word: u32, kind: &FixupKind, distance: i64) -> Result<(), Error> {
    code[..4].copy_from_slice(&word.to_le_bytes());
    kind.patch(code, 0, distance.into())
}

/// Fills `code` with a `b` or `bl`, or past their reach with the veneer that a linker would add, which may change
/// x16 and x17 as the procedure call standard allows.
fn jump(code: &mut [u8], word: u32, distance: i64) -> Result<(), Error> {
    if code.len() == 4 {
        return put(code, word, &WORDS_26, distance);
    }
    if distance % 4 != 0 {
        return Err(Error::invalid(format_args!("branch distance {distance} is no multiple of 4")));
    }
    let [low, high] = [distance as u32 & 0xFFFF, distance as u32 >> 16];
    let words = [
        0x1000_0010,                       // adr x16, .
        0x5280_0011 | low << 5,            // movz w17, low
        0x72A0_0011 | high << 5,           // movk w17, high, lsl 16
        0x8B31_C210,                       // add x16, x16, w17, sxtw
        0xD61F_0200 | (word & LINK) >> 10, // br x16, or blr
    ];
    code.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    Ok(())
}

/// The opposite branch over a jump.
fn inverted(code: &mut [u8], opposite: u32, kind: &FixupKind, distance: i64) -> Result<(), Error> {
    put(code, opposite, kind, code.len() as i64)?;
    jump(&mut code[4..], JUMP, distance - 4)
}

/// Not every `cb<cc>` has an opposite, so it goes to a jump that the other case passes.
fn detour(code: &mut [u8], word: u32, distance: i64) -> Result<(), Error> {
    let len = code.len() as i64;
    put(code, word, &WORDS_9, 8)?;
    jump(&mut code[4..8], JUMP, len - 4)?;
    jump(&mut code[8..], JUMP, distance - 8)
}

const fn reach(bits: u32, from: i64) -> core::ops::RangeInclusive<i64> {
    from - (2 << bits)..=from + (2 << bits) - 4
}

macro_rules! conditional {
    ($kind:ident, $bits:literal, $before:literal, $long:expr) => {
        [
            BranchStep {
                bytes: 4,
                reach: reach($bits, 0),
                write: |code, word, distance| put(code, word, &$kind, distance),
            },
            BranchStep { bytes: $before + 4, reach: reach(26, $before), write: $long },
            BranchStep { bytes: $before + FAR_BYTES, reach: ANYWHERE, write: $long },
        ]
    };
}

static ALWAYS: [BranchStep; 2] = [
    BranchStep { bytes: 4, reach: reach(26, 0), write: jump },
    BranchStep { bytes: FAR_BYTES, reach: ANYWHERE, write: jump },
];
static ON_FLAGS: [BranchStep; 3] =
    conditional!(WORDS_19, 19, 4, |code, word, to| inverted(code, word ^ 1, &WORDS_19, to));
static ON_ZERO: [BranchStep; 3] =
    conditional!(WORDS_19, 19, 4, |code, word, to| inverted(code, word ^ 1 << 24, &WORDS_19, to));
static ON_BIT: [BranchStep; 3] =
    conditional!(WORDS_14, 14, 4, |code, word, to| inverted(code, word ^ 1 << 24, &WORDS_14, to));
static ON_COMPARISON: [BranchStep; 3] = conditional!(WORDS_9, 9, 8, detour);

/// The steps and payload of the branch `word`, whose distance is still zero.
#[inline]
pub(crate) fn steps(word: u32) -> Option<(&'static [BranchStep], u32)> {
    Some(match word >> 24 {
        // al and nv both always hold, so neither is the other's opposite.
        0x54 if word & 14 == 14 => (&ALWAYS, JUMP),
        0x54 => (&ON_FLAGS, word),
        0x14 | 0x94 => (&ALWAYS, word),
        0x34 | 0x35 | 0xB4 | 0xB5 => (&ON_ZERO, word),
        0x36 | 0x37 | 0xB6 | 0xB7 => (&ON_BIT, word),
        0x74 | 0x75 | 0xF4 | 0xF5 => (&ON_COMPARISON, word),
        _ => return None,
    })
}
