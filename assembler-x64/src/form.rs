//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::{Error, Physical, Register, Sink};

use crate::architecture::ARCHITECTURE;
use crate::body::Body;
use crate::encode::{Shape, encode_constant};
use crate::slots::Fits;
use crate::{Features, FormId, Inst};

opsmith_core::form_type! {
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
}

impl<R: Register> Body<R> {
    #[inline(always)]
    fn into_inst<const N: u16>(self) -> Inst<R> {
        Inst::with_shape(Shape::of(&self, &const { *FormId(N).encoding() }), self)
    }
}

impl Body<Physical> {
    #[inline(always)]
    fn encode_form<const N: u16>(&self, sink: &mut impl Sink) -> Result<(), Error> {
        encode_constant(self, &const { *FormId(N).encoding() }, sink)
    }
}
