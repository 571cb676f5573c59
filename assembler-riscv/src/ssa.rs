//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::{Bare, Outlined, PackedTarget};
use opsmith_core::{Access, Register, RegisterClass, RegisterSet, TrapCode};

use crate::architecture::Riscv64;
use crate::body::{Body, Scalars};
use crate::inst::Inst;
use crate::signature::ParameterKind;
use crate::table::FormId;

/// All but zero.
const GENERAL: u32 = !1;

/// The word, the immediate, the form and the trap code.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Outline(u32, i32, FormId, Option<TrapCode>);

impl Outlined for Riscv64 {
    type Outline = Outline;

    const ORDINARY: [(RegisterClass, RegisterSet); 2] =
        [(RegisterClass::General, RegisterSet(GENERAL as u64)), (RegisterClass::Float, RegisterSet(u32::MAX as u64))];

    #[inline]
    fn outline<R: Register>(body: &Body<R>) -> Option<Outline> {
        let Scalars { word, immediate, form, target, trap } = body.scalars;
        (!target.is_some()).then_some(Outline(word, immediate, form, trap))
    }

    #[inline]
    fn fill<R: Register>(Outline(word, immediate, form, trap): Outline) -> Body<R> {
        let scalars = Scalars { word, immediate, form, target: PackedTarget::NONE, trap };
        Body { registers: [R::from_number(RegisterClass::General, 0); _], scalars }
    }

    #[inline]
    fn to_bare(Outline(word, immediate, form, trap): Outline) -> Option<Bare> {
        Some(Bare { words: [word.into(), immediate as u64], key: form.0.into(), trap })
    }

    #[inline]
    fn from_bare(Bare { words: [word, immediate], key, trap }: Bare) -> Outline {
        Outline(word as u32, immediate as i32, FormId(key as u16), trap)
    }

    #[inline(always)]
    fn visit_ordinary<R: Register>(body: &Body<R>, mut each: impl FnMut(R, Access)) -> bool {
        for parameter in body.scalars.form.signature().parameters.iter().filter(|parameter| parameter.has_register()) {
            let lacking = match parameter.kind {
                ParameterKind::Gpr | ParameterKind::Memory => GENERAL & !parameter.allowed,
                ParameterKind::Fpr => !parameter.allowed,
                _ => return false,
            };
            if lacking != 0 || parameter.count != 1 || parameter.apart | parameter.never != 0 {
                return false;
            }
            each(body.registers[usize::from(parameter.slot)], parameter.access);
        }
        true
    }

    #[inline]
    fn with_ordinary<R: Register>(outline: Outline, registers: &[R]) -> Option<Inst<R>> {
        let mut body = Self::fill(outline);
        let signature = body.scalars.form.signature();
        let mut is_valid = signature.checks.admit(body.scalars.immediate);
        for (parameter, &register) in signature.parameters.iter().filter(|it| it.has_register()).zip(registers) {
            is_valid &= register.to_number().is_none_or(|number| parameter.allowed().contains(number));
            body.shift_register(parameter, register);
        }
        is_valid.then(|| Inst::valid(body))
    }
}

opsmith_core::ssa_inst! { isa: Riscv64, inst: Inst, registers: 4, bytes: 32 }
