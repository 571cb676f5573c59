//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::{Bare, Outlined};
use opsmith_core::{Access, Register, RegisterClass, RegisterSet};

use crate::architecture::X64;
use crate::body::{Body, INDEX, Scalars};
use crate::inst::Inst;
use crate::memory::NO_INDEX;
use crate::reference::Reference;
use crate::registers::FIRST_16;

#[derive(Clone, Copy)]
pub struct Outline(Scalars);

impl Outlined for X64 {
    type Outline = Outline;

    const ORDINARY: [(RegisterClass, RegisterSet); 2] = [
        (RegisterClass::General, RegisterSet((FIRST_16 & !(1 << NO_INDEX)) as u64)),
        (RegisterClass::Vector, RegisterSet(FIRST_16 as u64)),
    ];

    /// The default flags of `ccmp` lie where a register would.
    #[inline]
    fn outline<R: Register>(body: &Body<R>) -> Option<Outline> {
        body.form().signature().default_flags().is_none().then_some(Outline(body.scalars))
    }

    #[inline]
    fn fill<R: Register>(Outline(scalars): Outline) -> Body<R> {
        Body { registers: [R::from_number(RegisterClass::General, 0); _], scalars }
    }

    #[inline]
    fn to_bare(Outline(scalars): Outline) -> Option<Bare> {
        (scalars.reference() == Reference::NONE).then(|| scalars.to_bare())
    }

    #[inline]
    fn from_bare(bare: Bare) -> Outline {
        Outline(Scalars::from_bare(bare))
    }

    #[inline(always)]
    fn visit_ordinary<R: Register>(body: &Body<R>, mut each: impl FnMut(R, Access)) -> bool {
        body.visit_ordinary(body.form().rules(), |slot, access| each(body.registers[slot], access))
    }

    #[inline]
    fn with_ordinary<R: Register>(outline: Outline, registers: &[R]) -> Option<Inst<R>> {
        let (blank, mut rest) = (Self::fill::<R>(outline), registers.iter());
        let (mut body, mut are_ordinary) = (blank, true);
        if body.has_memory() {
            body.registers[INDEX] = R::from_number(RegisterClass::General, NO_INDEX);
        }
        blank.visit_ordinary(blank.form().rules(), |slot, _| {
            body.registers[slot] = *rest.next().expect("the list has each operand");
            are_ordinary &= body.has_ordinary_register(slot);
        });
        body.scalars.replace_extended(false);
        (are_ordinary && !body.scalars.reference().is_faulty()).then(|| Inst::from_body(body))
    }
}

opsmith_core::ssa_inst! { isa: X64, inst: Inst, registers: 5, bytes: 40 }
