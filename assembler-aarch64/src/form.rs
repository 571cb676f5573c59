//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::internal::{RequirementId, Row, Slot};
use opsmith_core::{Error, Physical, Register, Sink};

use crate::Features;
use crate::architecture::Aarch64;
use crate::body::{Body, Extra, clash, refusal};
use crate::inst::Inst;
use crate::movprfx::is_movprfx;
use crate::parameter::Parameter;
use crate::signature::Distinct;
use crate::slots::Fits;
use crate::table::{FormId, Spec};

opsmith_core::form_type! {
    pub struct Form;
    pub struct Id;
    isa: Aarch64, form_id: FormId, body: Body, inst: Inst, features: Features, place: Fits::place;
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E, 5 sixth: F)
}

impl<const N: u16, const POSITION: usize> Slot<N, POSITION> for Aarch64 {
    type Place = Parameter;

    const PLACE: Parameter = FormId(N).place(POSITION);
}

impl<const N: u16> Row<N> for Aarch64 {
    const REQUIREMENT: RequirementId = FormId(N).requirement();
    const SPEC: &'static Spec = &FormId(N).spec();
    const IS_SLOW: bool = is_movprfx(FormId(N).word());

    #[inline(always)]
    fn row_inst<R: Register>(body: Body<R>) -> Inst<R> {
        Inst::with_distinct(body, const { FormId(N).signature().distinct })
    }

    #[inline(always)]
    fn encode_row(body: &Body<Physical>, sink: &mut impl Sink) -> Result<(), Error> {
        // The errors are returned here and not by the slow path, so the optimiser sees that they never rejoin the fast
        // path.
        let spec = <Self as Row<N>>::SPEC;
        if let Extra::Refused { position, unsigned, value } = body.scalars.extra {
            return Err(refusal(spec, position, unsigned, i64::from_le_bytes(value)));
        }
        if let Some((later, earlier)) = body.clash(const { FormId(N).signature().distinct }) {
            return Err(clash(spec, (later, earlier), body.registers[later], &|position| position));
        }
        if !body.is_fast(Distinct::NONE) {
            return Body { registers: body.registers, scalars: body.scalars }.encode_slow(spec, sink);
        }
        sink.append_word(const { FormId(N).word() } | body.scalars.fields);
        Ok(())
    }
}
