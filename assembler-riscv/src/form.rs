//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::internal::{RequirementId, Row, Slot};
use opsmith_core::{Error, Physical, Register, Sink};

use crate::Features;
use crate::architecture::Riscv64;
use crate::body::{Body, Scalars};
use crate::encode::append_known;
use crate::inst::Inst;
use crate::signature::Parameter;
use crate::slots::Fits;
use crate::table::{FormId, Spec};

opsmith_core::form_type! {
    pub struct Form;
    pub struct Id;
    isa: Riscv64, form_id: FormId, body: Body, inst: Inst, features: Features, place: Fits::place;
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E)
}

impl<const N: u16, const POSITION: usize> Slot<N, POSITION> for Riscv64 {
    type Place = Parameter;

    const PLACE: Parameter = FormId(N).place(POSITION);
}

impl<const N: u16> Row<N> for Riscv64 {
    const REQUIREMENT: RequirementId = FormId(N).requirement();
    const SPEC: &'static Spec = &FormId(N).spec();
    const IS_SLOW: bool = FormId(N).has_vtype();

    #[inline(always)]
    fn row_inst<R: Register>(body: Body<R>) -> Inst<R> {
        Inst::classify(body, &const { FormId(N).signature().checks })
    }

    #[inline(always)]
    fn encode_row(body: &Body<Physical>, sink: &mut impl Sink) -> Result<(), Error> {
        let spec = <Self as Row<N>>::SPEC;
        if body.is_annotated() {
            return body.encode_slow(spec, sink);
        }
        // This call only builds an error and does not get the sink, so the caller can keep the sink's length in a
        // register.
        if let Some(violation) = body.violation(&const { FormId(N).signature().checks }) {
            return Err(Body { scalars: Scalars { word: 0, ..body.scalars }, ..*body }.explain(spec, violation));
        }
        append_known(sink, const { FormId(N).word() } | body.scalars.word, const { FormId(N).bytes() });
        if const { FormId(N).has_vtype() } {
            body.note_operands(spec.parameters, sink);
        }
        Ok(())
    }
}
