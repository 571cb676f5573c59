//! The packed instruction for an allocator that works on SSA form.

use opsmith_core::internal::Outlined;
use opsmith_core::{Register, RegisterClass};

use crate::architecture::X64;
use crate::body::{Body, Scalars};
use crate::inst::Inst;

#[derive(Clone, Copy)]
pub struct Outline(Scalars);

impl Outlined for X64 {
    type Outline = Outline;

    /// The default flags of `ccmp` lie where a register would.
    #[inline]
    fn outline<R: Register>(body: &Body<R>) -> Option<Outline> {
        body.form().signature().default_flags().is_none().then_some(Outline(body.scalars))
    }

    #[inline]
    fn fill<R: Register>(Outline(scalars): Outline) -> Body<R> {
        Body { registers: [R::from_number(RegisterClass::General, 0); _], scalars }
    }
}

opsmith_core::ssa_inst! { isa: X64, inst: Inst, registers: 5, bytes: 40 }
