//! Loads any 64-bit value with few instructions.
//!
//! The plain way takes twelve bits off the low end and shifts, until `lui` and `addi` can load the rest. Each other
//! way loads a related value like that and then turns it into the one that is wanted. They are tried in LLVM's order
//! and win only if they are shorter, so both assemblers give the same instructions.

use crate::Features;
use crate::features::Feature;
use crate::forms::*;
use crate::inst::Inst;
use crate::registers::{Gpr, ZERO};

/// The plain way needs no more.
const MOST_STEPS: usize = 8;

/// An instruction on the value so far, which is zero at first.
#[derive(Clone, Copy, PartialEq)]
enum Step {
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

/// `len` goes on counting past the room, so that a recipe that is too long loses every comparison.
#[derive(Clone, Copy)]
struct Recipe {
    steps: [Step; MOST_STEPS],
    len: usize,
}

fn fits(value: i64, bits: u32) -> bool {
    value == low_bits(value, bits)
}

/// Sign-extended.
fn low_bits(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

impl Recipe {
    const EMPTY: Self = Self { steps: [Step::Invert; _], len: 0 };

    fn then(mut self, step: Step) -> Self {
        if let Some(room) = self.steps.get_mut(self.len) {
            *room = step;
        }
        self.len += 1;
        self
    }

    fn then_add(self, value: i64) -> Self {
        if value == 0 { self } else { self.then(Step::Add(value as i32)) }
    }

    fn then_each(self, bits: i64, step: fn(u32) -> Step) -> Self {
        (0..64).filter(|bit| bits >> bit & 1 != 0).map(step).fold(self, Self::then)
    }

    /// Changes to the other way if it is shorter. Two instructions are as short as any way but the plain one gets.
    fn improve(&mut self, applies: bool, other: impl FnOnce() -> Self) {
        if applies && self.len > 2 {
            *self = core::cmp::min_by_key(*self, other(), |recipe| recipe.len);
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
    fn plain(&self, value: i64) -> Recipe {
        let low = low_bits(value, 12);
        let rest = value.wrapping_sub(low);
        if self.zbs && value.count_ones() == 1 && (value == 0x800 || !fits(value, 32)) {
            return Recipe::EMPTY.then(Step::Set(value.trailing_zeros()));
        }
        if rest == 0 {
            return Recipe::EMPTY.then(Step::Add(low as i32));
        }
        if fits(value, 32) {
            let upper = Recipe::EMPTY.then(Step::Upper((rest >> 12) as i32 & 0xF_FFFF));
            // Just below 2^31 the upper part rounds up to a negative number, and only a 32-bit sum wraps back.
            return if fits(rest, 32) { upper.then_add(low) } else { upper.then(Step::AddWord(low as i32)) };
        }
        if fits(rest, 32) {
            return self.plain(rest).then_add(low);
        }
        let is_word = |value: i64| fits(value, 32) || self.zba && value >> 32 == 0;
        let mut shift = rest.trailing_zeros();
        // `lui` gives twelve of the zeros for nothing.
        if shift > 12 && !fits(rest >> shift, 12) && is_word(rest >> (shift - 12)) {
            shift -= 12;
        }
        let seed = rest >> shift;
        if !fits(seed, 32) && is_word(seed) {
            return self.plain(low_bits(seed, 32)).then(Step::LeftUnsigned(shift)).then_add(low);
        }
        self.plain(seed).then(Step::Left(shift)).then_add(low)
    }

    /// Loads a positive value at the top of the register, where the bits below it are free to be ones or zeros.
    fn shifted_right(&self, value: i64) -> Recipe {
        let zeros = value.leading_zeros();
        let filled = |fill: i64| self.plain(value << zeros | fill).then(Step::Right(zeros));
        let extended = (self.zba && zeros == 32).then(|| self.plain(low_bits(value, 32)).then(Step::ZeroExtend));
        let others = [Some(filled(0)), extended].into_iter().flatten();
        others.fold(filled(!(-1 << zeros)), |best, other| if other.len < best.len { other } else { best })
    }

    fn best(&self, value: i64) -> Recipe {
        let mut best = self.plain(value);
        let (low, zeros) = (low_bits(value, 12), value.trailing_zeros());
        if low != 0 && zeros > 0 && best.len >= 2 {
            // At the same length, `c.li` and `c.slli` take fewer bytes.
            let shifted = self.plain(value >> zeros).then(Step::Left(zeros));
            if shifted.len < best.len || fits(value >> zeros, 6) {
                best = shifted;
            }
        }
        // A low part of 0x1000 to 0x17FF is 0x1800 less something, and that carries into a longer run of zeros.
        best.improve(low != 0 && value & 0x1800 == 0x1000, || {
            self.plain(value.wrapping_add(0x800 - low)).then_add(low - 0x800)
        });
        best.improve(value > 0, || self.shifted_right(value));
        best.improve(value < 0 && best.len > 3, || self.shifted_right(!value).then(Step::Invert));
        best.improve(self.zbkb && low_bits(value, 32) == value >> 32, || self.plain(value >> 32).then(Step::Repeat));
        if self.zbs && best.len > 2 {
            let (positive, negative) = (value & 0x7FFF_FFFF, value | -0x8000_0000);
            let start = if positive == 0 { Recipe::EMPTY } else { self.plain(positive) };
            best.improve(true, || start.then_each(value ^ positive, Step::Set));
            if let [Step::Add(1), Step::Left(bit), ..] = best.steps {
                best = best.steps[2..best.len].iter().copied().fold(Recipe::EMPTY.then(Step::Set(bit)), Recipe::then);
            }
            best.improve(true, || self.plain(negative).then_each(value ^ negative, Step::Clear));
        }
        let factor =
            |product: i64| [3, 5, 9].into_iter().find(|factor| product % factor == 0 && fits(product / factor, 32));
        if self.zba
            && let Some((factor, rest)) =
                [0, low].into_iter().find_map(|rest| Some((factor(value.wrapping_sub(rest))?, rest)))
        {
            best.improve(true, || {
                self.plain(value.wrapping_sub(rest) / factor).then(Step::Times(factor)).then_add(rest)
            });
        }
        if let Some(rotation) = rotation_to_twelve_bits(value).filter(|_| self.zbb) {
            best.improve(true, || self.plain(value.rotate_left(rotation)).then(Step::Rotate(rotation)));
        }
        best
    }
}

/// The left rotation that brings a run of more than 52 ones to the top. Such a run crosses an end or the middle.
fn rotation_to_twelve_bits(value: i64) -> Option<u32> {
    [0, 32].into_iter().find_map(|turn| {
        let turned = value.rotate_left(turn);
        let (above, below) = (turned.trailing_ones(), turned.leading_ones());
        (above + below > 52 && (above > 0 || turn != 0)).then(|| (64 + turn - above) % 64)
    })
}

/// The instructions that load `value` into `rd` on `target`: at most eight, which use no other register.
pub fn li(rd: Gpr, value: i64, target: &Features) -> impl ExactSizeIterator<Item = Inst> + use<> {
    let [zba, zbb, zbs, zbkb] = [Feature::ZBA, Feature::ZBB, Feature::ZBS, Feature::ZBKB].map(|it| target.contains(it));
    let recipe = Planner { zba, zbb, zbs, zbkb }.best(value);
    (0..recipe.len).map(move |index| {
        let rs = if index == 0 { ZERO } else { rd };
        match recipe.steps[index] {
            Step::Upper(value) => lui::new(rd, value).into(),
            Step::Add(value) => addi::new(rd, rs, value).into(),
            Step::AddWord(value) => addiw::new(rd, rs, value).into(),
            Step::Left(count) => slli::new(rd, rs, count as i32).into(),
            Step::LeftUnsigned(count) => slli_uw::new(rd, rs, count as i32).into(),
            Step::Right(count) => srli::new(rd, rs, count as i32).into(),
            Step::Rotate(count) => rori::new(rd, rs, count as i32).into(),
            Step::Set(bit) => bseti::new(rd, rs, bit as i32).into(),
            Step::Clear(bit) => bclri::new(rd, rs, bit as i32).into(),
            Step::Invert => xori::new(rd, rs, -1).into(),
            Step::ZeroExtend => add_uw::new(rd, rs, ZERO).into(),
            Step::Repeat => pack::new(rd, rs, rs).into(),
            Step::Times(3) => sh1add::new(rd, rs, rs).into(),
            Step::Times(5) => sh2add::new(rd, rs, rs).into(),
            Step::Times(_) => sh3add::new(rd, rs, rs).into(),
        }
    })
}
