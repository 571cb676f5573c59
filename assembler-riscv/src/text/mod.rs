//! The parser. It knows the syntax of operands, and takes the instructions from the table.

mod operand;
mod pseudo;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use opsmith_core::internal::Architecture;
use opsmith_core::internal::text::{InstructionSyntax, Names, Reader};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::{self, Syntax, TextError};
use opsmith_core::{Error, Physical, RegisterClass, Target};

use crate::Features;
use crate::architecture::ARCHITECTURE;
use crate::assembler::nops;
use crate::binding::Binding;
use crate::body::Body;
use crate::branch::relax;
use crate::features::Feature;
use crate::inst::Inst;
use crate::registers::SP;
use crate::signature::Parameter;
use crate::table::FormId;
use crate::table::generated::ALIASES;
use operand::Failure;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));
}

/// Assembles text in LLVM's syntax. It compresses as far as the target can, or without one `rv64gc`, unless
/// `.option norvc` says otherwise.
///
/// ```
/// let code = opsmith_riscv::Parser::new().assemble("top: addi a0, a0, -1; bnez a0, top")?;
/// assert_eq!(code.bytes(), [0x7d, 0x15, 0x7d, 0xfd]);
/// # Ok::<(), opsmith_riscv::TextError>(())
/// ```
pub type Parser = text::Parser<Riscv64Syntax>;

#[derive(Clone, Debug)]
pub struct Riscv64Syntax {
    /// `rv64gc`, which compressions and expansions are chosen from if there is no target.
    common: Features,
    is_norvc: bool,
    /// What `.option push` has saved.
    pushed: Vec<bool>,
}

impl Default for Riscv64Syntax {
    fn default() -> Self {
        use Feature::{A, C, D, M, ZICSR, ZIFENCEI};
        let common = [M, A, D, C, ZICSR, ZIFENCEI, Feature::ZCD].into_iter().collect();
        Self { common, is_norvc: false, pushed: Vec::new() }
    }
}

static MNEMONICS: Names<(u16, u16), 4096> = Names::new(&generated::SPELLINGS);

const OPTIONS: [&str; 7] = ["rvc", "norvc", "push", "pop", "relax", "norelax", "nopic"];

impl Syntax for Riscv64Syntax {
    type Feature = Feature;
}

impl InstructionSyntax<Feature> for Riscv64Syntax {
    const ARCHITECTURE: &'static Architecture = &ARCHITECTURE;
    const COMMENT: &'static str = "#";
    const WORD_BYTES: usize = 4;
    const ALIGN_TAKES_EXPONENT: bool = true;
    const NOPS: fn(&mut [u8]) = nops;
    const ENTRY_CFA: (u16, i32) = (SP.number() as u16, 0);
    const DIRECTIVES: &'static [&'static str] = &[".option"];

    fn is_reserved(word: &str) -> bool {
        operand::is_register(word)
    }

    fn operand_words(mnemonic: &str) -> Vec<Cow<'static, str>> {
        let parameters = candidates(mnemonic).unwrap_or_default().iter().flat_map(|&index| candidate(index).2);
        let mut kinds: Vec<_> = parameters.map(|parameter| parameter.kind).collect();
        kinds.dedup();
        operand::register_names().chain(kinds.into_iter().flat_map(operand::keywords).map(Cow::from)).collect()
    }

    fn dwarf_register(name: &str) -> Option<u16> {
        // Each class with the DWARF number of its register 0, from the psABI.
        let classes = [(RegisterClass::General, 0), (RegisterClass::Float, 32), (RegisterClass::Vector, 96)];
        classes.into_iter().find_map(|(class, first)| Some(first + u16::from(operand::register_number(class, name)?)))
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Features) -> Result<(), TextError> {
        let start = reader.cursor.offset();
        let written = reader.cursor.word().ok_or_else(|| reader.cursor.expected("an instruction"))?;
        let named = if reader.has_target { target } else { &self.common };
        let compresses = !self.is_norvc && named.contains(Feature::ZCA);
        let mut statement = Statement { reader, target, named, start, compresses };
        match statement.pseudo(written).or_else(|| statement.listed(written)) {
            Some(result) => result.map_err(|failure| failure.into_error(&reader.cursor)),
            None => {
                let near = did_you_mean(written, MNEMONICS.all().chain(pseudo::NAMES.all()));
                Err(reader.cursor.error_at(start, format_args!("`{written}` is not an instruction of RV64{near}")))
            }
        }
    }

    fn directive(&mut self, name: &str, reader: &mut Reader<'_>) -> Option<Result<(), TextError>> {
        name.eq_ignore_ascii_case(".option").then(|| {
            let before = reader.cursor;
            match reader.cursor.word().unwrap_or_default().to_ascii_lowercase().as_str() {
                "rvc" => self.is_norvc = false,
                "norvc" => self.is_norvc = true,
                "push" => self.pushed.push(self.is_norvc),
                "pop" => {
                    let unmatched =
                        || before.error_at(before.offset(), "`.option pop` has no `.option push` before it");
                    self.is_norvc = self.pushed.pop().ok_or_else(unmatched)?;
                }
                // Code is never marked for a linker to relax, and has no global offset table.
                "relax" | "norelax" | "nopic" => {}
                other => {
                    let near = did_you_mean(other, OPTIONS);
                    return Err(match near.is_empty() {
                        true => before.expected(format_args!("one of {}", OPTIONS.join(", "))),
                        false => before.error_at(before.offset(), format_args!("there is no option `{other}`{near}")),
                    });
                }
            }
            Ok(())
        })
    }
}

#[inline]
fn candidates(mnemonic: &str) -> Option<&'static [u16]> {
    MNEMONICS.find(mnemonic).map(|&(_, (first, end))| &generated::CANDIDATES[first.into()..end.into()])
}

/// For an entry of `CANDIDATES`: its form, its binding if it is an alias, and the operands as they are written. The
/// aliases are numbered after the forms.
#[inline]
fn candidate(index: u16) -> (FormId, Option<&'static Binding>, &'static [Parameter]) {
    match usize::from(index).checked_sub(FormId::all().len()).map(|index| &ALIASES[index]) {
        Some(alias) => (alias.binding.original, Some(&alias.binding), alias.written),
        None => (FormId(index), None, FormId(index).signature().parameters),
    }
}

/// One instruction on its way into the buffer, with the cursor behind its mnemonic.
struct Statement<'s, 'a> {
    reader: &'s mut Reader<'a>,
    /// What is accepted.
    target: &'s Features,
    /// What compressions and expansions are chosen from.
    named: &'s Features,
    start: usize,
    compresses: bool,
}

impl<'a> Statement<'_, 'a> {
    /// Takes the first form or alias that the operands fit, or reports the one that they came closest to.
    fn listed(&mut self, mnemonic: &str) -> Option<Result<(), Failure<'a>>> {
        let operands = self.reader.cursor;
        let mut closest: Option<Failure<'a>> = None;
        for &candidate in candidates(mnemonic)? {
            self.reader.cursor = operands;
            match self.candidate(candidate) {
                result @ (Ok(()) | Err(Failure::Final(_))) => return Some(result),
                Err(failure) if closest.as_ref().is_some_and(|best| best.rank() >= failure.rank()) => {}
                Err(failure) => closest = Some(failure),
            }
        }
        closest.map(Err)
    }

    fn candidate(&mut self, index: u16) -> Result<(), Failure<'a>> {
        let (form, binding, written) = candidate(index);
        let mut operands = self.operands(form, written)?;
        if let Some(binding) = binding {
            operands.body =
                binding.apply(binding.original.signature().parameters, &operands.body, operands.body.scalars.word);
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
        let checked = inst.check_available(self.target).and_then(|()| inst.check());
        checked.map(|()| *inst.body()).map_err(|error| self.refused(error))
    }

    fn append(&mut self, inst: impl Into<Inst>) -> Result<(), Failure<'a>> {
        let inst = inst.into();
        let body = self.admit(&inst)?;
        let buffer = &mut self.reader.buffer;
        let result = match body.scalars.target.get() {
            Some(Target::Label(label)) if body.scalars.form.bytes() == 4 => {
                let relaxed = relax(body.bits(), buffer, (label, body.scalars.immediate), self.compresses, None);
                relaxed.and_then(|()| self.reader.if_linked(|sink| inst.encode(sink)))
            }
            _ if self.compresses => inst.compressed(self.named).unwrap_or(inst).encode(buffer),
            _ => inst.encode(buffer),
        };
        result.map_err(|error| self.refused(error))
    }

    fn append_after_auipc(&mut self, low: impl Into<Inst>, target: Target, addend: i32) -> Result<(), Failure<'a>> {
        let low = self.admit(&low.into())?;
        low.encode_after_auipc(&low.scalars.form.spec(), &mut self.reader.buffer, target, addend.into())
            .map_err(|error| self.refused(error))
    }
}
