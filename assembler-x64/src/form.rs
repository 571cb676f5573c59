//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::internal::{RequirementId, Row, Slot};
use opsmith_core::{Error, Physical, Register, Sink};

use crate::Features;
use crate::architecture::X64;
use crate::body::Body;
use crate::encode::{Shape, encode_constant};
use crate::inst::Inst;
use crate::slots::{Fits, Place};
use crate::table::{FormId, Spec};

opsmith_core::form_type! {
    pub struct Form;
    pub struct Id;
    isa: X64, form_id: FormId, body: Body, inst: Inst, features: Features, place: Fits::place;
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
}

impl<const N: u16, const POSITION: usize> Slot<N, POSITION> for X64 {
    type Place = Place;

    const PLACE: Place =
        Place { index: FormId(N).place(POSITION), has_room_for_stamp: FormId(N).encoding().has_room_for_stamp() };
}

impl<const N: u16> Row<N> for X64 {
    const REQUIREMENT: RequirementId = FormId(N).requirement();
    const SPEC: &'static Spec = &FormId(N).spec();

    #[inline(always)]
    fn row_inst<R: Register>(body: Body<R>) -> Inst<R> {
        Inst::with_shape(Shape::of(&body, &const { *FormId(N).encoding() }), body)
    }

    #[inline(always)]
    fn encode_row(body: &Body<Physical>, sink: &mut impl Sink) -> Result<(), Error> {
        encode_constant(body, <Self as Row<N>>::SPEC, sink)
    }
}
