//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::Outlined;
use opsmith_core::{Register, RegisterClass, TrapCode};

use crate::architecture::Aarch64;
use crate::body::{Body, Extra, Scalars};
use crate::inst::Inst;
use crate::table::FormId;

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Outline(u32, FormId, Option<TrapCode>);

impl Outlined for Aarch64 {
    type Outline = Outline;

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
}

opsmith_core::ssa_inst! { isa: Aarch64, inst: Inst, registers: 4, bytes: 24 }
