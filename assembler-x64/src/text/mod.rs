//! The parsers. They know the syntax of operands, and take the instructions from the table.

mod abi;
mod append;
mod bytes;
mod directives;
mod intel;
mod mnemonic;
mod operand;
mod register;
mod relocations;
mod respell;
mod select;

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opsmith_core::internal::text::{Abi, InstructionSyntax, Reader, Shortlists, Target};
use opsmith_core::text::{self, Syntax, TextError};

use crate::features::Feature;
use mnemonic::Mnemonic;
use operand::Operands;

/// Assembles text in LLVM's AT&T syntax.
///
/// ```
/// let code = opsmith_x64::Parser::new().assemble("top: dec %ecx; jnz top")?;
/// assert_eq!(code.bytes(), [0xff, 0xc9, 0x75, 0xfc]);
/// # Ok::<(), opsmith_x64::TextError>(())
/// ```
pub type Parser = text::Parser<X64Syntax<false>>;

/// Assembles text in LLVM's Intel syntax.
///
/// ```
/// let code = opsmith_x64::IntelParser::new().assemble("inc dword ptr [rdi + 4*rcx]")?;
/// assert_eq!(code.bytes(), [0xff, 0x04, 0x8f]);
/// # Ok::<(), opsmith_x64::TextError>(())
/// ```
pub type IntelParser = text::Parser<X64Syntax<true>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Att,
    Intel,
}

impl Dialect {
    /// Rewrites a message from AT&T's notation into this syntax. The message must not quote the source text.
    fn reword(self, message: impl ToString) -> String {
        match self {
            Self::Att => message.to_string(),
            Self::Intel => message.to_string().replace("label(%rip)", "[rip + label]").replace(['%', '$'], ""),
        }
    }
}

/// `INTEL` is the syntax that a text starts in.
#[derive(Clone, Debug)]
pub struct X64Syntax<const INTEL: bool> {
    dialect: Dialect,
    shortlists: Shortlists<u64, select::Candidate>,
}

impl<const INTEL: bool> Default for X64Syntax<INTEL> {
    fn default() -> Self {
        Self { dialect: if INTEL { Dialect::Intel } else { Dialect::Att }, shortlists: Shortlists::default() }
    }
}

impl<const INTEL: bool> Syntax for X64Syntax<INTEL> {
    type Feature = Feature;
}

impl<const INTEL: bool> InstructionSyntax<Feature> for X64Syntax<INTEL> {
    const ABI: &'static Abi = &abi::ABI;
    const DIRECTIVES: &'static [&'static str] = &directives::NAMES;

    fn is_reserved(&self, word: &str) -> bool {
        let name = if self.dialect == Dialect::Intel { Some(word) } else { word.strip_prefix('%') };
        name.is_some_and(register::is_name) || mnemonic::is_reserved(self.dialect, word)
    }

    fn operand_words(&self, _: &str) -> Vec<Cow<'static, str>> {
        let decorations = ["z", "sae", "rn", "rd", "ru", "rz", "dfv", "of", "sf", "zf", "cf"];
        let words: Vec<Cow<'_, str>> = match self.dialect {
            Dialect::Att => register::names().map(|name| ["%", name].concat().into()).collect(),
            Dialect::Intel => register::names().chain(intel::keywords()).map(Cow::from).collect(),
        };
        words.into_iter().chain(decorations.into_iter().chain(abi::SPECIFIERS).map(Cow::from)).collect()
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) -> Result<(), TextError> {
        instruction(self.dialect, &mut self.shortlists, reader, target)
    }

    fn directive(
        &mut self,
        name: &'static str,
        reader: &mut Reader<'_>,
        target: &mut Target<Feature>,
    ) -> Result<(), TextError> {
        directives::read(name, reader, &mut self.dialect, target)
    }
}

fn instruction(
    dialect: Dialect,
    shortlists: &mut Shortlists<u64, select::Candidate>,
    reader: &mut Reader<'_>,
    target: &Target<Feature>,
) -> Result<(), TextError> {
    let Some(mnemonic) = Mnemonic::read(reader, dialect)? else { return Ok(()) };
    let mut operands = Operands::new(dialect, reader.is_object());
    operands.read(reader)?;
    operands.asks_for_wide_address =
        !operands.is_plain && mnemonic.text.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("movabs"));
    if dialect == Dialect::Intel {
        intel::arrange(&mnemonic, &mut operands);
    }
    if mnemonic.clears {
        operands.double(&reader.cursor, mnemonic.offset)?;
    }
    let mut assemble = |mnemonic: &Mnemonic<'_>, operands: &Operands<'_>| {
        let inst = select::select(mnemonic, operands, &target.features, shortlists, &reader.cursor)?;
        operands.check_port(inst.form(), &reader.cursor)?;
        let appended = append::append(inst, mnemonic, operands, reader);
        Ok(appended.map_err(|error| reader.cursor.error_at(mnemonic.offset, error.kind())))
    };
    assemble(&mnemonic, &operands).or_else(|error: TextError| match respell::respell(&mnemonic, &operands) {
        Some((mnemonic, operands)) => assemble(&mnemonic, &operands).map_err(|_| error),
        None => Err(error),
    })?
}
