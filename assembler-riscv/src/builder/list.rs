//! The operands of a call, and how they go into the body of a form.

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{LateOffset, Register, RegisterClass, Target};

use crate::body::Body;
use crate::memory::Mem;
use crate::options::Rounding;
use crate::signature::{Parameter, ParameterKind};

/// This includes the mask or the rounding mode.
pub(super) const MOST_OPERANDS: usize = 5;

/// The operands of a call, by their positions. A memory operand has a register and a number.
pub struct OperandList<R> {
    pub(super) registers: [R; MOST_OPERANDS],
    /// Integers and offsets, and the bits of the fields that their types have checked.
    pub(super) numbers: [i128; MOST_OPERANDS],
    pub(super) target: Option<Target>,
    pub(super) mask: Option<R>,
    pub(super) rounding: Option<Rounding>,
    position: usize,
}

impl<R: Register> Arguments for OperandList<R> {
    #[inline(always)]
    fn empty() -> Self {
        let registers = [R::from_number(RegisterClass::General, 0); _];
        Self { registers, numbers: [0; _], target: None, mask: None, rounding: None, position: 0 }
    }

    #[inline(always)]
    fn start(&mut self, position: u8) {
        self.position = position.into();
    }

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        self.numbers[self.position] = value;
    }
}

impl<R: Register> OperandList<R> {
    #[inline(always)]
    pub(super) fn register(&mut self, register: R) {
        self.registers[self.position] = register;
    }

    #[inline(always)]
    pub(super) fn memory(&mut self, Mem { base, offset, late }: Mem<R>) {
        self.register(base);
        self.integer(offset.into());
        self.target = late.map(Target::LateOffset);
    }

    /// Puts the operand at `position` into `body`, but for a target. False if it is an integer that no instruction holds.
    #[inline(always)]
    pub(super) fn place(&self, position: usize, parameter: &Parameter, body: &mut Body<R>) -> bool {
        let number = self.numbers[position];
        let rounding = |default| if let Some(rounding) = self.rounding { rounding as u32 } else { default as u32 };
        match parameter.kind {
            ParameterKind::Mask => body.set_mask(parameter, self.mask),
            ParameterKind::Rounding => body.set_field(parameter, rounding(Rounding::Dynamic)),
            ParameterKind::ExactRounding => body.set_field(parameter, rounding(Rounding::NearestEven)),
            ParameterKind::Gpr | ParameterKind::Fpr | ParameterKind::Vr => {
                body.shift_register(parameter, self.registers[position]);
            }
            ParameterKind::Memory => {
                body.shift_register(parameter, self.registers[position]);
                body.set_immediate(parameter, number as i32);
            }
            ParameterKind::Immediate | ParameterKind::Relative => {
                body.set_immediate(parameter, number as i32);
                return number == (number as i32).into();
            }
            _ => body.set_field(parameter, number as u32),
        }
        true
    }
}

/// A [`Mem`] of machine registers in two words: the base with the late offset's index plus one above it, and the offset.
#[derive(Clone, Copy)]
pub(super) struct PackedMem(u64, i32);

impl PackedMem {
    #[inline(always)]
    pub fn new<R: Register>(Mem { base, offset, late }: Mem<R>) -> Self {
        let late = if let Some(late) = late { u64::from(late.index()) + 1 } else { 0 };
        Self(late << u8::BITS | u64::from(base.to_number().unwrap_or(0)), offset)
    }

    #[inline(always)]
    pub fn get<R: Register>(self) -> Mem<R> {
        let late = match (self.0 >> u8::BITS) as u32 {
            0 => None,
            index => Some(LateOffset::from_index(index - 1)),
        };
        Mem { base: R::from_number(RegisterClass::General, self.0 as u8), offset: self.1, late }
    }
}
