//! The storage that all forms share.

use opsmith_core::internal::{Field, PackedTarget};
use opsmith_core::{Register, RegisterClass, Target, TrapCode};

use crate::fields::{RD_SHIFT, REGISTER, RS1_SHIFT, RS2_SHIFT};
use crate::memory::Mem;
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;

// The number of register slots `SLOTS`, the slot `MASK` of `v0.t`, and the `MOST_PIECES` that a value's field has.
include!(concat!(env!("OUT_DIR"), "/slots.rs"));

/// The operands of any form. Each machine register is below 32; all else is checked when the body is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Body<R> {
    pub(crate) registers: [R; SLOTS],
    pub(crate) scalars: Scalars,
}

/// Packed, which leaves room for an `Inst`'s tag within 24 bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub(crate) struct Scalars {
    /// The bits of the instruction that its operands give, as far as they are known.
    pub(crate) word: u32,
    /// The whole immediate or offset, so that its range can be checked later. With a target, it is the addend.
    pub(crate) immediate: i32,
    pub(crate) form: FormId,
    pub(crate) target: PackedTarget,
    pub(crate) trap: Option<TrapCode>,
}

/// A register number, shifted into its field. For rd, rs1 and rs2 this is a table look-up, since the encoder is limited
/// by the processor's arithmetic units and not by its loads.
#[inline(always)]
fn in_field(field: Field<1>, number: u8) -> u32 {
    const SHIFTED: &[[u32; 32]; 3] = &{
        let (mut table, mut number) = ([[0; _]; _], 0);
        while number < 32 {
            let bits = number as u32;
            (table[0][number], table[1][number], table[2][number]) =
                (bits << RD_SHIFT, bits << RS1_SHIFT, bits << RS2_SHIFT);
            number += 1;
        }
        table
    };
    match SHIFTED.iter().find(|row| row[31] == field.word_mask() && field.value_mask() == REGISTER) {
        Some(row) => row[usize::from(number % 32)],
        None => field.scatter(number.into()),
    }
}

impl<R: Register> Body<R> {
    /// A form whose arguments are still to be set, each once.
    #[inline(always)]
    pub(crate) fn new(form: FormId) -> Self {
        let mut registers = [R::from_number(RegisterClass::General, 0); SLOTS];
        if R::VIRTUAL {
            for parameter in form.signature().parameters.iter().filter(|parameter| parameter.is_implicit) {
                registers[usize::from(parameter.slot)] = R::from_number(parameter.class(), parameter.first_allowed());
            }
        }
        Self { registers, scalars: Scalars { word: 0, immediate: 0, target: PackedTarget::NONE, form, trap: None } }
    }

    #[inline(always)]
    pub(crate) fn set_register(&mut self, parameter: &Parameter, register: R) {
        self.registers[usize::from(parameter.slot)] = register;
        if !R::VIRTUAL {
            self.scalars.word |= in_field(parameter.register, register.to_number().unwrap_or(0));
        }
    }

    /// As [`set_register`](Self::set_register), with a shift in place of the table. That is less code at a call site.
    #[inline(always)]
    pub(crate) fn shift_register(&mut self, parameter: &Parameter, register: R) {
        self.registers[usize::from(parameter.slot)] = register;
        if !R::VIRTUAL {
            self.scalars.word |= parameter.register.scatter_small(register.to_number().unwrap_or(0));
        }
    }

    #[inline]
    pub(crate) fn register(&self, parameter: &Parameter) -> R {
        if parameter.is_implicit && !R::VIRTUAL {
            return R::from_number(parameter.class(), parameter.first_allowed());
        }
        self.registers[usize::from(parameter.slot)]
    }

    /// Sets a field to a value that is known to fit.
    #[inline(always)]
    pub(crate) fn set_field(&mut self, parameter: &Parameter, value: u32) {
        self.scalars.word |= parameter.value.scatter(value);
    }

    #[inline]
    pub(crate) fn field(&self, parameter: &Parameter) -> u32 {
        parameter.value.gather(self.scalars.word)
    }

    #[inline(always)]
    pub(crate) fn set_immediate(&mut self, parameter: &Parameter, value: i32) {
        self.scalars.immediate = value;
        self.set_field(parameter, value as u32);
    }

    #[inline(always)]
    pub(crate) fn set_target(&mut self, target: Target, addend: i32) {
        (self.scalars.target, self.scalars.immediate) = (PackedTarget::new(target), addend);
    }

    /// Sets the offset or immediate, with its late part or target if it has one.
    #[inline(always)]
    pub(crate) fn set_offset(&mut self, parameter: &Parameter, target: Option<Target>, offset: i32) {
        match target {
            Some(target) => self.set_target(target, offset),
            None => self.set_immediate(parameter, offset),
        }
    }

    #[inline(always)]
    pub(crate) fn set_memory(&mut self, parameter: &Parameter, memory: Mem<R>) {
        self.set_register(parameter, memory.base);
        self.set_offset(parameter, memory.late.map(Target::from), memory.offset);
    }

    /// The bit `vm` is set where there is no mask.
    #[inline(always)]
    pub(crate) fn set_mask(&mut self, parameter: &Parameter, mask: Option<R>) {
        self.set_field(parameter, mask.is_none().into());
        if let Some(mask) = mask {
            self.registers[MASK] = mask;
        }
    }

    #[inline]
    pub(crate) fn is_masked(&self) -> bool {
        self.scalars.form.signature().checks.is_masked(self.scalars.word)
    }

    /// The parameters that have a register in this instruction.
    pub(crate) fn register_parameters(&self) -> impl Iterator<Item = &'static Parameter> + Clone + use<R> {
        let is_masked = self.is_masked();
        let parameters = self.scalars.form.signature().parameters.iter();
        parameters
            .filter(move |parameter| parameter.has_register() && (is_masked || parameter.kind != ParameterKind::Mask))
    }

    #[inline(always)]
    pub(crate) fn set_trap(&mut self, code: TrapCode) {
        self.scalars.trap = Some(code);
    }
}
