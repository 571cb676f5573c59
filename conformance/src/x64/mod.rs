//! x86-64 in the round trip.

pub mod cases;
mod exceptions;
mod misreadings;
mod spelling;

use arbitrary::Unstructured;
use opsmith_x64::{Error, FormId, Inst};

use crate::{Arch, Encoded, Isa, Oracle, Reading};
pub use exceptions::{EXCEPTIONS, Exception, has_memory, is_evex};
pub use misreadings::{MISREADINGS, Misreading, read};
use spelling::Line;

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

    fn oracle(inst: &Inst) -> Oracle {
        EXCEPTIONS.iter().find(|exception| (exception.applies)(inst)).map_or(Oracle::Capstone, |found| found.oracle)
    }

    fn read(inst: &Inst, code: &[u8], oracle: Oracle) -> Option<Reading> {
        const EVEX: &str = "{evex} ";
        let mut reading = read(oracle, code)?;
        // LLVM leaves the word out for many instructions, so the prefix itself stands in for it.
        if oracle == Oracle::Llvm
            && misreadings::has_evex_prefix(code)
            && !reading.text.starts_with(EVEX)
            && !reading.text.starts_with("{nf}")
            && inst.to_string().starts_with(EVEX)
        {
            reading.text.insert_str(0, EVEX);
        }
        Some(reading)
    }

    fn expected(inst: &Inst, encoded: &Encoded, oracle: Oracle) -> String {
        Line::expected(inst, encoded, oracle).to_string()
    }

    fn respell(inst: &Inst, text: &str, oracle: Oracle) -> String {
        Line::read(inst, text, oracle).to_string()
    }
}
