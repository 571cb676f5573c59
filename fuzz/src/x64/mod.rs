//! x86-64 in the round trip.

use arbitrary::Unstructured;
use opsmith_x64::{Error, FormId, Inst};

use crate::{Arch, Encoded, Isa, Oracle};

/// The instruction set.
pub struct X64;

impl Isa for X64 {
    const ARCH: Arch = Arch::X64;
    type Form = FormId;
    type Inst = Inst;

    fn forms() -> impl ExactSizeIterator<Item = FormId> {
        FormId::all()
    }

    fn arbitrary(form: FormId, input: &mut Unstructured<'_>) -> arbitrary::Result<Inst> {
        Inst::arbitrary_of(form, input)
    }

    fn encode(inst: &Inst, sink: &mut Encoded) -> Result<(), Error> {
        inst.encode(sink)
    }

    fn oracle(_: &Inst) -> Oracle {
        Oracle::Llvm
    }

    fn expected(inst: &Inst, _: &Encoded, _: Oracle) -> String {
        inst.to_string()
    }

    fn respell(_: &Inst, text: &str, _: Oracle) -> String {
        text.to_owned()
    }
}
