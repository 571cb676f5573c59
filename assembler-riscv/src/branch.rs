//! The encodings that branch relaxation chooses from.
//!
//! A branch's payload is its 32-bit word without the distance, plus the number of the register for `auipc`.

use core::hint::select_unpredictable;
use core::ops::{Not, Range, RangeInclusive};

use opsmith_core::internal::{BranchEncoding, RequirementId, Tail, Veneer, refuse};
use opsmith_core::{Buffer, Error, Flow, Label, Physical};

use crate::Features;
use crate::body::Body;
use crate::encode::{B_TYPE, CB_TYPE, CJ_TYPE, J_TYPE, PAIR_MAX, PAIR_MIN, patch_pair};
use crate::features::Feature;
use crate::fields::{FUNCT3_SHIFT, OPCODE, RD_SHIFT, REGISTER, RS1_SHIFT, RS2_SHIFT};
use crate::forms::{auipc, beq, bge, bgeu, blt, bltu, bne, c_beqz, c_j, jal, jalr};
use crate::registers::{Gpr, T1, T2};
use crate::signature::Parameter;
use crate::table::FormId;

/// How a branch compares its two registers. `!condition` is its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `beq`
    Equal,
    /// `bne`
    NotEqual,
    /// `blt`: signed less.
    Less,
    /// `bge`: signed greater or equal.
    GreaterOrEqual,
    /// `bltu`: unsigned less.
    Below,
    /// `bgeu`: unsigned greater or equal.
    AboveOrEqual,
    /// `bgt`: signed greater.
    Greater,
    /// `ble`: signed less or equal.
    LessOrEqual,
    /// `bgtu`: unsigned greater.
    Above,
    /// `bleu`: unsigned less or equal.
    BelowOrEqual,
}

impl Condition {
    /// Each next to its opposite.
    #[rustfmt::skip]
    pub const ALL: [Self; 10] = {
        use Condition::*;
        [Equal, NotEqual, Less, GreaterOrEqual, Below, AboveOrEqual, Greater, LessOrEqual, Above, BelowOrEqual]
    };

    /// The forms of the first six conditions. The other four use the last four of these, with the registers exchanged.
    #[doc(hidden)]
    pub const FORMS: [FormId; 6] = [<beq>::ID, <bne>::ID, <blt>::ID, <bge>::ID, <bltu>::ID, <bgeu>::ID];

    /// What the mnemonic of its branch has after the `b`.
    pub fn suffix(self) -> &'static str {
        ["eq", "ne", "lt", "ge", "ltu", "geu", "gt", "le", "gtu", "leu"][self as usize]
    }

    /// The branch without its target, and its word.
    #[inline]
    pub(crate) fn branch(self, left: Gpr, right: Gpr) -> (Body<Physical>, u32) {
        const WORDS: [u32; 6] = {
            let (mut words, mut index) = ([0; _], 0);
            while index < words.len() {
                words[index] = Condition::FORMS[index].word();
                index += 1;
            }
            words
        };
        let (index, rs1, rs2) = match self as usize {
            index @ ..6 => (index, left, right),
            index => (index - 4, right, left),
        };
        let (_, mut body) = beq::new(rs1, rs2, 0).erased();
        body.scalars.form = Self::FORMS[index];
        (body, WORDS[index] | body.scalars.word)
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// The low bit of a branch's `funct3` inverts it. In `c.beqz` that bit lies one higher.
const INVERT: u32 = 1 << FUNCT3_SHIFT;
/// The bit of `funct3` that the branches on an order have, and `beq` and `bne` lack.
const ORDERS: u32 = 0b100 << FUNCT3_SHIFT;
/// The words of the forms, as constants so that the table is not linked for them.
const JAL: u32 = <jal>::ID.word();
const JALR: u32 = <jalr>::ID.word();
const AUIPC: u32 = <auipc>::ID.word();
const C_J: u32 = <c_j>::ID.word();
const C_BEQZ: u32 = <c_beqz>::ID.word();
/// The highest five bits of a branch or `jal` belong to its distance, so the payload can keep the register there.
const SCRATCH_SHIFT: u32 = 27;
/// The registers that the three-bit fields of compressed instructions can name, by their low bits.
const COMPRESSIBLE: Range<u8> = 8..16;

#[inline(always)]
fn put(code: &mut [u8], word: u32, format: &Parameter, distance: i64) -> Result<(), Error> {
    let is_valid = distance % 2 == 0 && reach(*format, 0).contains(&distance);
    let word =
        word | format.value.scatter(if is_valid { distance as i32 } else { format.check_value(distance)? } as u32);
    code.copy_from_slice(&word.to_le_bytes()[..code.len()]);
    Ok(())
}

fn instruction(payload: u32) -> u32 {
    payload & !(u32::MAX << SCRATCH_SHIFT)
}

/// Writes a conditional branch as long as `code`. A compressed one compares with zero, so ORing both register fields
/// gives the other register.
#[inline(always)]
fn conditional(code: &mut [u8], payload: u32, distance: i64) -> Result<(), Error> {
    if code.len() == 4 {
        return put(code, instruction(payload), &B_TYPE, distance);
    }
    let register = (payload >> RS1_SHIFT | payload >> RS2_SHIFT) & 0b111;
    put(code, C_BEQZ | (payload & INVERT) << 1 | register << RD_SHIFT, &CB_TYPE, distance)
}

/// Writes a jump as long as `code`: `c.j`, `jal`, or `auipc` and `jalr`.
#[inline(always)]
fn unconditional(code: &mut [u8], payload: u32, distance: i64) -> Result<(), Error> {
    match code.len() {
        2 => put(code, C_J, &CJ_TYPE, distance),
        4 => put(code, instruction(payload), &J_TYPE, distance),
        _ => {
            check_even(distance)?;
            let (link, scratch) = (payload & REGISTER << RD_SHIFT, payload >> SCRATCH_SHIFT);
            code[..4].copy_from_slice(&(AUIPC | scratch << RD_SHIFT).to_le_bytes());
            code[4..].copy_from_slice(&(JALR | scratch << RS1_SHIFT | link).to_le_bytes());
            patch_pair(code, &crate::encode::I_TYPE, distance);
            Ok(())
        }
    }
}

/// Writes a branch or `jal` of four bytes that is in reach. The two come in no predictable order, so they share this
/// function, and it does not branch on which it has.
fn near(code: &mut [u8], payload: u32, distance: i64, _: usize) -> Result<(), Error> {
    let (of_jump, of_branch) = (J_TYPE.value.scatter(distance as u32), B_TYPE.value.scatter(distance as u32));
    let word = instruction(payload) | select_unpredictable(payload & OPCODE == JAL, of_jump, of_branch);
    code.copy_from_slice(&word.to_le_bytes());
    check_even(distance)
}

#[inline(always)]
fn check_even(distance: i64) -> Result<(), Error> {
    if distance % 2 == 0 { Ok(()) } else { Err(refuse::misaligned("branch distance", distance.into(), 2)) }
}

/// The opposite branch, of `FIRST` bytes, over a jump.
fn inverted<const FIRST: usize>(code: &mut [u8], payload: u32, distance: i64) -> Result<(), Error> {
    let past_the_jump = code.len() as i64;
    let (branch, jump) = code.split_at_mut(FIRST);
    conditional(branch, payload ^ INVERT, past_the_jump)?;
    unconditional(jump, payload - instruction(payload) + JAL, distance - FIRST as i64)
}

const fn reach(format: Parameter, from: i64) -> RangeInclusive<i64> {
    format.values.min as i64 + from..=format.values.max as i64 + from
}

macro_rules! encoding {
    ($bytes:literal, $reach:expr, $write:expr) => {
        BranchEncoding {
            bytes: $bytes,
            reach: $reach,
            is_paged: false,
            write: |code, payload, to, _| $write(code, payload, to),
        }
    };
}

const NEAR_JUMP: BranchEncoding = BranchEncoding { bytes: 4, reach: reach(J_TYPE, 0), is_paged: false, write: near };
const NEAR_BRANCH: BranchEncoding = BranchEncoding { reach: reach(B_TYPE, 0), ..NEAR_JUMP };

// The last encoding of each needs a scratch register.
static JUMP: [BranchEncoding; 3] =
    [encoding!(2, reach(CJ_TYPE, 0), unconditional), NEAR_JUMP, encoding!(8, PAIR_MIN..=PAIR_MAX, unconditional)];
static BRANCH: [BranchEncoding; 3] = [
    NEAR_BRANCH,
    encoding!(8, reach(J_TYPE, 4), inverted::<4>),
    encoding!(12, PAIR_MIN + 4..=PAIR_MAX + 4, inverted::<4>),
];
static COMPRESSED_BRANCH: [BranchEncoding; 4] = [
    encoding!(2, reach(CB_TYPE, 0), conditional),
    NEAR_BRANCH,
    encoding!(6, reach(J_TYPE, 2), inverted::<2>),
    encoding!(10, PAIR_MIN + 2..=PAIR_MAX + 2, inverted::<2>),
];

pub(crate) static VENEER: Veneer = Veneer {
    jump: &[NEAR_JUMP],
    payload: JAL,
    flow: |payload| match instruction(payload) {
        word if word == JAL => Flow::Jump,
        word if word & OPCODE == JAL => Flow::Call,
        _ => Flow::Branch,
    },
    advice: "lend it a register with `set_scratch`, or in text go through `jump label, register`",
};

/// The encodings and the payload of the 32-bit branch or `jal` that has this `word`, and what they need. Beyond 1 MiB
/// they use the link register or `scratch`, or without either, veneers.
#[inline(always)]
pub(crate) fn encodings(
    word: u32,
    compresses: bool,
    scratch: Option<Gpr>,
) -> ((&'static [BranchEncoding], u32), Option<RequirementId>) {
    let [rd, rs1, rs2] =
        [(word >> RD_SHIFT) as u8 % 32, (word >> RS1_SHIFT) as u8 % 32, (word >> RS2_SHIFT) as u8 % 32];
    let is_jump = word & OPCODE == JAL;
    let is_short = compresses
        && match is_jump {
            true => rd == 0,
            false => word & ORDERS == 0 && rs1.min(rs2) == 0 && COMPRESSIBLE.contains(&(rs1 | rs2)),
        };
    let encodings: &'static [_] = match (is_jump, is_short) {
        (true, _) => &JUMP[usize::from(!is_short)..],
        (false, true) => &COMPRESSED_BRANCH,
        (false, false) => &BRANCH,
    };
    let scratch = if is_jump && rd != 0 { Some(rd) } else { scratch.map(Gpr::number) };
    let payload = word | u32::from(scratch.unwrap_or(0)) << SCRATCH_SHIFT;
    let usable = if scratch.is_some() { encodings } else { encodings.split_last().map_or(encodings, |(_, rest)| rest) };
    ((usable, payload), is_short.then_some(const { <c_j>::ID.requirement() }))
}

/// The fast path of [`relax`].
#[inline(always)]
pub(crate) fn try_relax(word: u32, buffer: &mut Buffer, label: Label, scratch: Option<Gpr>) -> Option<Tail<'_>> {
    let (encodings, requirement) = encodings(word, buffer.compresses(), scratch);
    buffer.try_branch(requirement, encodings, if requirement.is_some() { 2 } else { 4 }, (label, 0))
}

/// Appends the branch of [`encodings`]. Branch relaxation picks the shortest that reaches the label plus the addend.
#[inline]
pub(crate) fn relax(
    word: u32,
    buffer: &mut Buffer,
    (label, addend): (Label, i32),
    compresses: bool,
    scratch: Option<Gpr>,
) -> Result<(), Error> {
    let ((encodings, payload), requirement) = encodings(word, compresses, scratch);
    buffer.branch(encodings, payload, label, addend)?;
    requirement.into_iter().for_each(|id| buffer.require(id));
    Ok(())
}

/// The register that the psABI gives to `tail`. With Zicfilp it is t2, since a jump through t2 needs no landing pad.
/// `Features::all()` does not count as asking for Zicfilp.
pub(crate) fn tail_register(target: &Features) -> Gpr {
    if target.contains(Feature::ZICFILP) && *target != Features::all() { T2 } else { T1 }
}
