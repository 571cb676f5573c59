//! Loads any 64-bit value with few instructions.
//!
//! The basic sequence splits off the low twelve bits and shifts, until `lui` and `addi` can load the rest. Each other
//! strategy loads a related value in that way, and then turns it into the wanted one. The strategies are tried in
//! LLVM's order and win only if they are shorter, so both assemblers give the same instructions.

use opsmith_core::{Register, RegisterClass};

use crate::Features;
use crate::body::Body;
use crate::features::Feature;
use crate::forms::*;
use crate::inst::Inst;
use crate::registers::Gpr;
use crate::table::Spec;

/// The length of the longest basic sequence.
const MOST_OPERATIONS: usize = 8;

/// An instruction on the value so far, which is zero at first.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Upper(i32),
    Add(i32),
    AddWord(i32),
    Left(u32),
    LeftUnsigned(u32),
    Right(u32),
    Rotate(u32),
    Set(u32),
    Clear(u32),
    Invert,
    ZeroExtend,
    /// Copies the lower half into the upper.
    Repeat,
    /// Multiplies by 3, 5 or 9.
    Times(i64),
}

/// `len` keeps counting past the end of the array, so a sequence that is too long loses every comparison.
#[derive(Clone, Copy)]
struct Sequence {
    operations: [Operation; MOST_OPERATIONS],
    len: usize,
}

fn fits(value: i64, bits: u32) -> bool {
    value == low_bits(value, bits)
}

/// Sign-extended.
fn low_bits(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

impl Sequence {
    const EMPTY: Self = Self { operations: [Operation::Invert; _], len: 0 };

    fn then(mut self, operation: Operation) -> Self {
        if let Some(room) = self.operations.get_mut(self.len) {
            *room = operation;
        }
        self.len += 1;
        self
    }

    fn then_add(self, value: i64) -> Self {
        if value == 0 { self } else { self.then(Operation::Add(value as i32)) }
    }

    fn then_each(self, bits: i64, operation: fn(u32) -> Operation) -> Self {
        (0..64).filter(|bit| bits >> bit & 1 != 0).map(operation).fold(self, Self::then)
    }

    /// Takes the other sequence if it applies and is shorter. No other strategy needs fewer than two instructions.
    fn improve(&mut self, applies: bool, other: impl FnOnce() -> Self) {
        if applies && self.len > 2 {
            *self = core::cmp::min_by_key(*self, other(), |sequence| sequence.len);
        }
    }
}

struct Planner {
    zba: bool,
    zbb: bool,
    zbs: bool,
    zbkb: bool,
}

impl Planner {
    fn basic(&self, value: i64) -> Sequence {
        let low = low_bits(value, 12);
        let rest = value.wrapping_sub(low);
        if self.zbs && value.count_ones() == 1 && (value == 0x800 || !fits(value, 32)) {
            return Sequence::EMPTY.then(Operation::Set(value.trailing_zeros()));
        }
        if rest == 0 {
            return Sequence::EMPTY.then(Operation::Add(low as i32));
        }
        if fits(value, 32) {
            let upper = Sequence::EMPTY.then(Operation::Upper((rest >> 12) as i32 & 0xF_FFFF));
            // Just below 2^31 the upper part rounds up to a negative number, and only a 32-bit sum wraps back.
            return if fits(rest, 32) { upper.then_add(low) } else { upper.then(Operation::AddWord(low as i32)) };
        }
        if fits(rest, 32) {
            return self.basic(rest).then_add(low);
        }
        let is_word = |value: i64| fits(value, 32) || self.zba && value >> 32 == 0;
        let mut shift = rest.trailing_zeros();
        // `lui` gives twelve of the zeros for nothing.
        if shift > 12 && !fits(rest >> shift, 12) && is_word(rest >> (shift - 12)) {
            shift -= 12;
        }
        let seed = rest >> shift;
        if !fits(seed, 32) && is_word(seed) {
            return self.basic(low_bits(seed, 32)).then(Operation::LeftUnsigned(shift)).then_add(low);
        }
        self.basic(seed).then(Operation::Left(shift)).then_add(low)
    }

    /// Loads a positive value at the top of the register, where the bits below it are free to be ones or zeros.
    fn shifted_right(&self, value: i64) -> Sequence {
        let zeros = value.leading_zeros();
        let filled = |fill: i64| self.basic(value << zeros | fill).then(Operation::Right(zeros));
        let extended = (self.zba && zeros == 32).then(|| self.basic(low_bits(value, 32)).then(Operation::ZeroExtend));
        let others = [Some(filled(0)), extended].into_iter().flatten();
        others.fold(filled(!(-1 << zeros)), |best, other| if other.len < best.len { other } else { best })
    }

    fn best(&self, value: i64) -> Sequence {
        let mut best = self.basic(value);
        let (low, zeros) = (low_bits(value, 12), value.trailing_zeros());
        if low != 0 && zeros > 0 && best.len >= 2 {
            // At the same length, `c.li` and `c.slli` take fewer bytes.
            let shifted = self.basic(value >> zeros).then(Operation::Left(zeros));
            if shifted.len < best.len || fits(value >> zeros, 6) {
                best = shifted;
            }
        }
        // If the low 13 bits are 0x1000 to 0x17FF, round them up to 0x1800 and subtract the difference afterwards.
        // Splitting off twelve bits then carries upwards, which leaves more trailing zeros.
        best.improve(low != 0 && value & 0x1800 == 0x1000, || {
            self.basic(value.wrapping_add(0x800 - low)).then_add(low - 0x800)
        });
        best.improve(value > 0, || self.shifted_right(value));
        best.improve(value < 0 && best.len > 3, || self.shifted_right(!value).then(Operation::Invert));
        best.improve(self.zbkb && low_bits(value, 32) == value >> 32, || {
            self.basic(value >> 32).then(Operation::Repeat)
        });
        if self.zbs && best.len > 2 {
            let (positive, negative) = (value & 0x7FFF_FFFF, value | -0x8000_0000);
            let start = if positive == 0 { Sequence::EMPTY } else { self.basic(positive) };
            best.improve(true, || start.then_each(value ^ positive, Operation::Set));
            if let [Operation::Add(1), Operation::Left(bit), ..] = best.operations {
                best = best.operations[2..best.len]
                    .iter()
                    .copied()
                    .fold(Sequence::EMPTY.then(Operation::Set(bit)), Sequence::then);
            }
            best.improve(true, || self.basic(negative).then_each(value ^ negative, Operation::Clear));
        }
        let factor =
            |product: i64| [3, 5, 9].into_iter().find(|factor| product % factor == 0 && fits(product / factor, 32));
        if self.zba
            && let Some((factor, rest)) =
                [0, low].into_iter().find_map(|rest| Some((factor(value.wrapping_sub(rest))?, rest)))
        {
            best.improve(true, || {
                self.basic(value.wrapping_sub(rest) / factor).then(Operation::Times(factor)).then_add(rest)
            });
        }
        if let Some(rotation) = rotation_to_twelve_bits(value).filter(|_| self.zbb) {
            best.improve(true, || self.basic(value.rotate_left(rotation)).then(Operation::Rotate(rotation)));
        }
        best
    }
}

/// The left rotation that turns `value` into a negative 12-bit number. That takes a run of more than 52 ones, which
/// must wrap round the ends of the value or cross its middle.
fn rotation_to_twelve_bits(value: i64) -> Option<u32> {
    [0, 32].into_iter().find_map(|turn| {
        let turned = value.rotate_left(turn);
        let (above, below) = (turned.trailing_ones(), turned.leading_ones());
        (above + below > 52 && (above > 0 || turn != 0)).then(|| (64 + turn - above) % 64)
    })
}

/// The instructions that load `value` into `rd` on `target`: at most eight, which use no other register.
pub fn li(rd: Gpr, value: i64, target: &Features) -> impl ExactSizeIterator<Item = Inst> + use<> {
    sequence(rd, value, target).map(|(_, body)| Inst::from_body(body))
}

/// [`li`] for any type of register, and without a use for the tables.
pub(crate) fn sequence<R: Register>(
    rd: Gpr<R>,
    value: i64,
    target: &Features,
) -> impl ExactSizeIterator<Item = (&'static Spec, Body<R>)> + use<R> {
    let [zba, zbb, zbs, zbkb] = [Feature::ZBA, Feature::ZBB, Feature::ZBS, Feature::ZBKB].map(|it| target.contains(it));
    let sequence = Planner { zba, zbb, zbs, zbkb }.best(value);
    let zero = Gpr(R::from_number(RegisterClass::General, 0));
    (0..sequence.len).map(move |index| {
        let rs = if index == 0 { zero } else { rd };
        match sequence.operations[index] {
            Operation::Upper(value) => lui::new(rd, value).erased(),
            Operation::Add(value) => addi::new(rd, rs, value).erased(),
            Operation::AddWord(value) => addiw::new(rd, rs, value).erased(),
            Operation::Left(count) => slli::new(rd, rs, count as i32).erased(),
            Operation::LeftUnsigned(count) => slli_uw::new(rd, rs, count as i32).erased(),
            Operation::Right(count) => srli::new(rd, rs, count as i32).erased(),
            Operation::Rotate(count) => rori::new(rd, rs, count as i32).erased(),
            Operation::Set(bit) => bseti::new(rd, rs, bit as i32).erased(),
            Operation::Clear(bit) => bclri::new(rd, rs, bit as i32).erased(),
            Operation::Invert => xori::new(rd, rs, -1).erased(),
            Operation::ZeroExtend => add_uw::new(rd, rs, zero).erased(),
            Operation::Repeat => pack::new(rd, rs, rs).erased(),
            Operation::Times(3) => sh1add::new(rd, rs, rs).erased(),
            Operation::Times(5) => sh2add::new(rd, rs, rs).erased(),
            Operation::Times(_) => sh3add::new(rd, rs, rs).erased(),
        }
    })
}
