//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::{Error, Physical, Register, Sink};

use crate::architecture::ARCHITECTURE;
use crate::body::{Body, Scalars};
use crate::encode::append_known;
use crate::slots::Fits;
use crate::{Features, FormId, Inst};

opsmith_core::form_type! {
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E)
}

impl<R: Register> Body<R> {
    #[inline(always)]
    fn into_inst<const N: u16>(self) -> Inst<R> {
        Inst::classify(self, &const { FormId(N).signature().checks })
    }
}

impl Body<Physical> {
    #[inline(always)]
    fn encode_form<const N: u16>(&self, sink: &mut impl Sink) -> Result<(), Error> {
        if self.is_annotated() {
            return self.encode_general(sink);
        }
        // A path that can only fail lets the caller keep the sink's length in a register.
        if let Some(violation) = self.violation(&const { FormId(N).signature().checks }) {
            return Err(Self { scalars: Scalars { word: 0, ..self.scalars }, ..*self }.explain(violation));
        }
        append_known(sink, const { FormId(N).word() } | self.scalars.word, const { FormId(N).bytes() });
        if const { FormId(N).has_vtype() } {
            self.note_operands(sink);
        }
        Ok(())
    }
}
