//! The struct behind every type in [`forms`](crate::forms).

use opsmith_core::{Error, Physical, Register, Sink};

use crate::architecture::ARCHITECTURE;
use crate::body::{Body, Extra, clash, refusal};
use crate::slots::Fits;
use crate::{Features, FormId, Inst};

opsmith_core::form_type! {
    ()
    (0 first: A)
    (0 first: A, 1 second: B)
    (0 first: A, 1 second: B, 2 third: C)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E)
    (0 first: A, 1 second: B, 2 third: C, 3 fourth: D, 4 fifth: E, 5 sixth: F)
}

impl<R: Register> Body<R> {
    #[inline(always)]
    fn into_inst<const N: u16>(self) -> Inst<R> {
        Inst::with_distinct(self, const { FormId(N).signature().distinct })
    }
}

impl Body<Physical> {
    #[inline(always)]
    fn encode_form<const N: u16>(&self, sink: &mut impl Sink) -> Result<(), Error> {
        // The errors are returned here, so that the optimiser sees that their paths never join the plain one again.
        if let Extra::Refused { position, unsigned, value } = self.scalars.extra {
            return Err(refusal(FormId(N), position, unsigned, i64::from_le_bytes(value)));
        }
        if let Some((later, earlier)) = self.clash(const { FormId(N).signature().distinct }) {
            return Err(clash(FormId(N), (later, earlier), self.registers[later]));
        }
        if !self.is_plain(0) {
            return Self { registers: self.registers, scalars: self.scalars }.encode_checked(sink);
        }
        sink.append_word(const { FormId(N).word() } | self.scalars.fields);
        Ok(())
    }
}
