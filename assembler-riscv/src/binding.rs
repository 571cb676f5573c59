//! Aliases and compressed forms. Each stands for an original instruction with some of its operands fixed.

use opsmith_core::internal::PackedTarget;
use opsmith_core::{Physical, Register};

use crate::body::{Body, SLOTS};
use crate::signature::Parameter;
use crate::table::FormId;
use crate::table::generated::EXPANSIONS;

/// Where a register of the original comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Unused,
    Slot(u8),
    Number(u8),
}

/// Makes an instruction of the form `original` from the operands of an alias or of a compressed form.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub original: FormId,
    pub registers: [Origin; SLOTS],
    /// The original's immediate, if the binding fixes it.
    pub immediate: Option<i32>,
    /// The fields that the binding fixes, other than registers and the immediate, and their values.
    pub mask: u32,
    pub bits: u32,
    /// The operands that must not be zero for the binding to be chosen: a bit for each slot of the original, and above
    /// those one for its immediate.
    pub nonzero: u8,
}

pub(crate) struct Alias {
    pub mnemonic: &'static str,
    /// Parameters of the original, or parts of them.
    pub written: &'static [Parameter],
    pub binding: Binding,
}

impl Binding {
    /// If the alias or compressed form can stand for `original`, its registers by slot.
    #[inline]
    pub fn invert<R: Register>(&self, original: &Body<R>) -> Option<[Option<R>; SLOTS]> {
        let known = (original.scalars.target == PackedTarget::NONE).then_some(original.scalars.immediate);
        if original.scalars.word & self.mask != self.bits
            || self.immediate.is_some_and(|immediate| known != Some(immediate))
            || self.nonzero >> SLOTS != 0 && known == Some(0)
        {
            return None;
        }
        let mut found = [None; SLOTS];
        for (slot, (origin, &register)) in self.registers.iter().zip(&original.registers).enumerate() {
            let number = register.to_number();
            let agrees = match *origin {
                Origin::Unused => true,
                Origin::Number(wanted) => number == Some(wanted),
                Origin::Slot(from) => found[usize::from(from)]
                    .replace(register)
                    .is_none_or(|earlier: R| number.is_some() && earlier.to_number() == number),
            };
            if !agrees || self.nonzero >> slot & 1 != 0 && number == Some(0) {
                return None;
            }
        }
        Some(found)
    }

    /// The original instruction, which has `parameters`, for the operands in `given`. `fields` has the encoded operands
    /// that are neither registers nor the immediate.
    pub fn apply<R: Register>(&self, parameters: &[Parameter], given: &Body<R>, fields: u32) -> Body<R> {
        let mut body = Body::new(self.original);
        (body.scalars.word, body.scalars.trap) = (fields | self.bits, given.scalars.trap);
        parameters.iter().for_each(|parameter| self.apply_to(parameter, given, &mut body));
        body
    }

    #[inline(always)]
    pub fn apply_to<R: Register>(&self, parameter: &Parameter, given: &Body<R>, body: &mut Body<R>) {
        match self.registers[usize::from(parameter.slot)] {
            Origin::Slot(from) if parameter.has_register() => {
                body.shift_register(parameter, given.registers[usize::from(from)]);
            }
            Origin::Number(number) if parameter.has_register() => {
                body.shift_register(parameter, R::from_number(parameter.class(), number));
            }
            _ => {}
        }
        if parameter.has_immediate() {
            body.set_offset(parameter, given.scalars.target.get(), self.immediate.unwrap_or(given.scalars.immediate));
        }
    }
}

impl Body<Physical> {
    pub(crate) fn expanded(&self) -> Option<Self> {
        EXPANSIONS
            .iter()
            .find(|(form, _)| *form == self.scalars.form)
            .map(|(_, binding)| binding.apply(binding.original.signature().parameters, self, 0))
    }
}
