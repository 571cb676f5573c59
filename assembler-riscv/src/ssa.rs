//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::{Outlined, PackedTarget};
use opsmith_core::{Register, RegisterClass, TrapCode};

use crate::architecture::Riscv64;
use crate::body::{Body, Scalars};
use crate::inst::Inst;
use crate::table::FormId;

/// The immediate is left out, as the word has its bits.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Outline(u32, FormId, Option<TrapCode>);

fn immediate_in(word: u32, form: FormId) -> i32 {
    let Some(parameter) = form.signature().parameters.iter().find(|parameter| parameter.has_immediate()) else {
        return 0;
    };
    let above = if parameter.values.min < 0 { parameter.value.value_mask().leading_zeros() } else { 0 };
    (parameter.value.gather(word) << above).cast_signed() >> above
}

impl Outlined for Riscv64 {
    type Outline = Outline;

    #[inline]
    fn outline<R: Register>(body: &Body<R>) -> Option<Outline> {
        let Scalars { word, immediate, form, target, trap } = body.scalars;
        (!target.is_some() && immediate == immediate_in(word, form)).then_some(Outline(word, form, trap))
    }

    #[inline]
    fn fill<R: Register>(Outline(word, form, trap): Outline) -> Body<R> {
        let scalars = Scalars { word, immediate: immediate_in(word, form), form, target: PackedTarget::NONE, trap };
        Body { registers: [R::from_number(RegisterClass::General, 0); _], scalars }
    }
}

opsmith_core::ssa_inst! { isa: Riscv64, inst: Inst, registers: 4, bytes: 24 }
