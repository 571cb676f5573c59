//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::{Bare, Outlined};
use opsmith_core::{Access, Register, RegisterClass, RegisterSet, TrapCode};

use crate::architecture::Aarch64;
use crate::body::{Body, Extra, Scalars};
use crate::inst::Inst;
use crate::signature::Distinct;
use crate::table::FormId;

/// x0 to x30, and v0 to v31.
const GENERAL: u64 = (1 << 31) - 1;
const VECTORS: u64 = (1 << 32) - 1;

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Outline(u32, FormId, Option<TrapCode>);

impl Outlined for Aarch64 {
    type Outline = Outline;

    const ORDINARY: [(RegisterClass, RegisterSet); 2] =
        [(RegisterClass::General, RegisterSet(GENERAL)), (RegisterClass::Vector, RegisterSet(VECTORS))];

    #[inline]
    fn outline<R: Register>(body: &Body<R>) -> Option<Outline> {
        let Scalars { fields, form, trap, extra } = body.scalars;
        (extra == Extra::None).then_some(Outline(fields, form, trap))
    }

    #[inline]
    fn fill<R: Register>(Outline(fields, form, trap): Outline) -> Body<R> {
        let scalars = Scalars { fields, form, trap, extra: Extra::None };
        Body { registers: [R::from_number(RegisterClass::General, 0); _], scalars }
    }

    #[inline]
    fn to_bare(Outline(fields, form, trap): Outline) -> Option<Bare> {
        Some(Bare { words: [fields.into(), 0], key: form.0.into(), trap })
    }

    #[inline]
    fn from_bare(Bare { words: [fields, _], key, trap }: Bare) -> Outline {
        Outline(fields as u32, FormId(key as u16), trap)
    }

    #[inline(always)]
    fn visit_ordinary<R: Register>(body: &Body<R>, mut each: impl FnMut(R, Access)) -> bool {
        for parameter in body.form().operands().filter(|parameter| parameter.is_register()) {
            let is_general = parameter.kind.class() == RegisterClass::General;
            if !parameter.allowed & if is_general { GENERAL } else { VECTORS } != 0 || parameter.count != 1 {
                return false;
            }
            each(body.registers[usize::from(parameter.place)], parameter.access);
        }
        !body.form().signature().distinct.is_some()
    }

    #[inline]
    fn with_ordinary<R: Register>(outline: Outline, registers: &[R]) -> Option<Inst<R>> {
        let mut body = Self::fill(outline);
        let parameters = body.form().operands().filter(|parameter| parameter.is_register());
        for (parameter, &register) in parameters.zip(registers) {
            body.set_register(parameter, register, true);
        }
        ({ body.scalars.extra } == Extra::None).then(|| Inst::with_distinct(body, Distinct::NONE))
    }
}

opsmith_core::ssa_inst! { isa: Aarch64, inst: Inst, registers: 4, bytes: 24 }
