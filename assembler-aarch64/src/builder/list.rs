//! The operands of a call, and what a form does with them.

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{LateOffset, Register, RegisterClass, Target};

use self::Step::*;
use crate::parameter::Parameter;

include!(concat!(env!("OUT_DIR"), "/mappings.rs"));

/// No syntax has more registers and numbers.
pub(super) const MOST_NUMBERS: usize = 8;
/// A virtual register stands among the numbers as this plus its rank, which is above every machine register.
pub(super) const FIRST_RANK: i128 = 1 << u8::BITS;
/// Stands for a virtual register without a rank. It follows no register, and none follows it.
const NO_RANK: i128 = -1;

/// The registers and numbers of a call's operands, in the order of the syntax.
pub struct OperandList<R> {
    /// A floating-point number is its bits.
    pub(super) numbers: [i128; MOST_NUMBERS],
    pub(super) registers: [R; MOST_NUMBERS],
    /// The numbers that each register's Rust type can have. If the parameter allows them all, the check folds away.
    pub(super) possible: [u64; MOST_NUMBERS],
    /// The position in the call of the operand that each belongs to.
    pub(super) positions: [u8; MOST_NUMBERS],
    pub(super) target: Option<(Target, i32)>,
    position: u8,
    len: usize,
}

impl<R: Register> Arguments for OperandList<R> {
    #[inline(always)]
    fn empty() -> Self {
        let registers = [R::from_number(RegisterClass::General, 0); _];
        Self { numbers: [0; _], registers, possible: [0; _], positions: [0; _], target: None, position: 0, len: 0 }
    }

    #[inline(always)]
    fn start(&mut self, position: u8) {
        self.position = position;
    }

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        (self.numbers[self.len], self.positions[self.len]) = (value, self.position);
        self.len += 1;
    }
}

impl<R: Register> OperandList<R> {
    #[inline(always)]
    pub(super) fn register(&mut self, register: R, possible: u64) {
        (self.registers[self.len], self.possible[self.len]) = (register, possible);
        self.integer(match register.to_number() {
            Some(number) => number.into(),
            None => register.to_rank().map_or(NO_RANK, |rank| FIRST_RANK + i128::from(rank)),
        });
    }

    #[inline(always)]
    pub(super) fn target(&mut self, target: Target, addend: i32) {
        self.target = Some((target, addend));
        self.integer(0);
    }

    /// The addend can be too large for an `i32`. It goes among the numbers, so that its range is checked with theirs.
    #[inline(always)]
    pub(super) fn late_offset(&mut self, late: LateOffset, more: i128) {
        self.target = Some((late.into(), 0));
        self.integer(more);
    }

    /// Whether the number at `index` is what a step other than [`Set`] asks for. `parameter` is that of [`Follows`].
    #[inline(always)]
    pub(super) fn meets(&self, index: usize, step: Step, parameter: Option<&Parameter>) -> bool {
        /// The first register and the stride of `{p15, p0}`. Strides are counted modulo 32, but predicates wrap at 16.
        const WRAPPED_PREDICATES: (i128, i128) = (15, 32 - 15);
        const PREDICATES: u64 = u16::MAX as u64;
        let number = self.numbers[index];
        match (step, parameter) {
            (Follows(_, first, offset), Some(parameter)) => {
                number == following(parameter, self.numbers[usize::from(first)], offset)
                    && !(R::VIRTUAL && parameter.is_register() && number == NO_RANK)
            }
            (Is(fixed), _) => number == fixed.into(),
            (IsFloat(fixed), _) => number == f64::from(fixed).to_bits().into(),
            (Stride(stride), _) => {
                number == stride.into()
                    || (self.possible[index - 1] == PREDICATES
                        && (self.numbers[index - 1], number) == WRAPPED_PREDICATES)
            }
            _ => true,
        }
    }
}

/// The register or number that comes `offset` after `first`.
#[inline(always)]
pub(super) fn following(parameter: &Parameter, first: i128, offset: u8) -> i128 {
    match offset {
        0 => first,
        _ if parameter.is_register() && first < FIRST_RANK => parameter.kind.after(first as u8, offset).into(),
        _ => first.saturating_add(offset.into()),
    }
}

/// What a form does with one number of a call.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
pub(crate) enum Step {
    /// It is the argument at this position.
    Set(u8),
    /// It repeats the argument at this position. The other fields are the index of the number that gave that argument,
    /// and what is added to it.
    Follows(u8, u8, u8),
    /// The syntax fixes it to this integer.
    Is(i32),
    /// The syntax fixes it to this floating-point number.
    IsFloat(f32),
    /// It is the distance between the registers of a list.
    Stride(u8),
}

impl Step {
    /// The position of the argument that it is about.
    pub(super) const fn argument(self) -> Option<usize> {
        if let Set(position) | Follows(position, ..) = self { Some(position as usize) } else { None }
    }
}

/// The steps of a choice's mapping, and the code of the condition that is a part of the method's name.
pub(super) const fn mapped(mapping: u16) -> (&'static [Step], Option<u32>) {
    let condition = (mapping as u32 >> CONDITION_SHIFT).checked_sub(1);
    (MAPPINGS[(mapping % (1 << CONDITION_SHIFT)) as usize], condition)
}
