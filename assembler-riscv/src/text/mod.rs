//! The parser of assembly text. It knows the syntax of operands; which instructions there are is the table's matter.

mod operand;
mod pseudo;

use alloc::vec::Vec;

use opsmith_core::text::{self, Reader, Syntax, TextError};
use opsmith_core::{Error, Physical, RegisterClass, Target};

use crate::assembler::nops;
use crate::body::Body;
use crate::registers::T1;
use crate::table::generated::ALIASES;
use crate::{Feature, Features, FormId, Inst};
use operand::Failure;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));
}

/// Assembles text in LLVM's syntax. It compresses if the target can, unless `.option norvc` says otherwise.
///
/// ```
/// let code = opsmith_riscv::Parser::new().assemble("top: addi a0, a0, -1; bnez a0, top")?;
/// assert_eq!(code.bytes(), [0x7d, 0x15, 0x7d, 0xfd]);
/// # Ok::<(), opsmith_riscv::TextError>(())
/// ```
pub type Parser = text::Parser<Rv64>;

#[derive(Clone, Debug, Default)]
pub struct Rv64 {
    keeps_length: bool,
    /// What `.option push` has saved.
    pushed: Vec<bool>,
}

/// No mnemonic is longer.
const LONGEST_MNEMONIC: usize = 24;

impl Syntax for Rv64 {
    type Feature = Feature;

    const COMMENT: &'static str = "#";
    const WORD_BYTES: usize = 4;
    const ALIGN_TAKES_EXPONENT: bool = true;
    const NOPS: fn(&mut [u8]) = nops;
    const ENTRY_CFA: (u16, i32) = (2, 0);

    fn dwarf_register(name: &str) -> Option<u16> {
        let classes = [(RegisterClass::General, 0), (RegisterClass::Float, 32), (RegisterClass::Vector, 96)];
        classes.into_iter().find_map(|(class, first)| Some(first + u16::from(operand::register_number(class, name)?)))
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Features) -> Result<(), TextError> {
        let start = reader.cursor.offset();
        let written = reader.cursor.word().ok_or_else(|| reader.cursor.expected("an instruction"))?;
        let mut letters = [0; LONGEST_MNEMONIC];
        let mnemonic = letters.get_mut(..written.len()).map_or("", |room| {
            room.copy_from_slice(written.as_bytes());
            room.make_ascii_lowercase();
            str::from_utf8(room).unwrap_or_default()
        });
        let compresses = !self.keeps_length && target.contains(Feature::ZCA);
        let mut statement = Statement { reader, target, start, compresses };
        match statement.pseudo(mnemonic).or_else(|| statement.listed(mnemonic)) {
            Some(result) => result.map_err(|failure| failure.into_error(&reader.cursor)),
            None => Err(reader.cursor.error_at(start, format_args!("`{written}` is not an instruction of RV64"))),
        }
    }

    fn directive(&mut self, name: &str, reader: &mut Reader<'_>) -> Option<Result<(), TextError>> {
        name.eq_ignore_ascii_case(".option").then(|| {
            let before = reader.cursor;
            match reader.cursor.word().unwrap_or_default().to_ascii_lowercase().as_str() {
                "rvc" => self.keeps_length = false,
                "norvc" => self.keeps_length = true,
                "push" => self.pushed.push(self.keeps_length),
                "pop" => {
                    let unmatched =
                        || before.error_at(before.offset(), "`.option pop` has no `.option push` before it");
                    self.keeps_length = self.pushed.pop().ok_or_else(unmatched)?;
                }
                // Code is never marked for a linker to relax, and has no global offset table.
                "relax" | "norelax" | "nopic" => {}
                _ => return Err(before.expected("rvc, norvc, push, pop, relax, norelax or nopic")),
            }
            Ok(())
        })
    }
}

/// One instruction on its way into the buffer, with the cursor behind its mnemonic.
struct Statement<'s, 'a> {
    reader: &'s mut Reader<'a>,
    target: &'s Features,
    start: usize,
    compresses: bool,
}

impl<'a> Statement<'_, 'a> {
    /// Takes the first form or alias that the operands fit, or reports the one that they came closest to.
    fn listed(&mut self, mnemonic: &str) -> Option<Result<(), Failure<'a>>> {
        let index = generated::SPELLINGS.binary_search_by_key(&mnemonic, |entry| entry.0).ok()?;
        let (_, first, end) = generated::SPELLINGS[index];
        let operands = self.reader.cursor;
        let mut closest: Option<Failure<'a>> = None;
        for &candidate in &generated::CANDIDATES[first.into()..end.into()] {
            self.reader.cursor = operands;
            match self.candidate(candidate) {
                result @ (Ok(()) | Err(Failure::Final(_))) => return Some(result),
                Err(failure) if closest.as_ref().is_some_and(|best| best.rank() >= failure.rank()) => {}
                Err(failure) => closest = Some(failure),
            }
        }
        closest.map(Err)
    }

    /// The aliases are numbered on from the forms.
    fn candidate(&mut self, index: u16) -> Result<(), Failure<'a>> {
        let alias = usize::from(index).checked_sub(FormId::all().len()).map(|index| &ALIASES[index]);
        let form = alias.map_or(FormId(index), |alias| alias.binding.original);
        let mut operands = self.operands(form, alias.map_or(form.signature().parameters, |alias| alias.written))?;
        if let Some(alias) = alias {
            operands.body = alias.binding.apply(&operands.body, operands.body.word);
        }
        match operands.far {
            Some((label, addend)) => self.append_after_auipc(Inst::from_body(operands.body), label.into(), addend),
            None => self.append(Inst::from_body(operands.body)),
        }
    }

    fn refused(&self, error: Error) -> Failure<'a> {
        Failure::Refused(self.start, error)
    }

    fn admit(&self, inst: &Inst) -> Result<Body<Physical>, Failure<'a>> {
        let checked = inst.form().features().check(self.target).and_then(|()| inst.check());
        checked.map(|()| *inst.body()).map_err(|error| self.refused(error))
    }

    fn append(&mut self, inst: impl Into<Inst>) -> Result<(), Failure<'a>> {
        let inst = inst.into();
        let body = self.admit(&inst)?;
        let is_linked = matches!(body.target.get(), Some(Target::Label(label)) if self.reader.is_linked(label));
        let buffer = &mut self.reader.buffer;
        let result = match body.target.get() {
            _ if is_linked => inst.encode(buffer),
            Some(Target::Label(label)) if body.form.bytes() == 4 => {
                body.relax(buffer, (label, body.immediate), self.compresses, T1)
            }
            _ if self.compresses => inst.compressed(self.target).unwrap_or(inst).encode(buffer),
            _ => inst.encode(buffer),
        };
        result.map_err(|error| self.refused(error))
    }

    fn append_after_auipc(&mut self, low: impl Into<Inst>, target: Target, addend: i32) -> Result<(), Failure<'a>> {
        let low = self.admit(&low.into())?;
        low.encode_after_auipc(&mut self.reader.buffer, target, addend.into()).map_err(|error| self.refused(error))
    }
}
