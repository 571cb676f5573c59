//! The parsers. They know the syntax of operands, and take the instructions from the table.

mod intel;
mod mnemonic;
mod operand;
mod register;
mod select;

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opsmith_core::internal::text::{InstructionSyntax, Reader, Shortlists};
use opsmith_core::internal::{Architecture, Isa};
use opsmith_core::text::{self, Syntax, TextError};
use opsmith_core::{Error, Fixup, Sink, Target};

use crate::Features;
use crate::architecture::{ARCHITECTURE, X64};
use crate::argument::Argument;
use crate::assembler::{branch_encodings, nops};
use crate::features::Feature;
use crate::inst::Inst;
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

// DWARF register numbers, from the psABI.
const DWARF_RSP: u16 = 7;
const DWARF_RIP: u16 = 16;
const DWARF_XMM0: u16 = 17;
const DWARF_XMM16: u16 = 67;
const DWARF_R16: u16 = 130;

#[derive(Clone, Copy, PartialEq, Eq)]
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

#[derive(Clone, Debug, Default)]
pub struct X64Syntax<const INTEL: bool> {
    shortlists: Shortlists<u64, select::Candidate>,
}

impl<const INTEL: bool> X64Syntax<INTEL> {
    const DIALECT: Dialect = if INTEL { Dialect::Intel } else { Dialect::Att };
}

impl<const INTEL: bool> Syntax for X64Syntax<INTEL> {
    type Feature = Feature;
}

impl<const INTEL: bool> InstructionSyntax<Feature> for X64Syntax<INTEL> {
    const ARCHITECTURE: &'static Architecture = &ARCHITECTURE;
    const COMMENT: &'static str = "#";
    const WORD_BYTES: usize = 2;
    const ALIGN_TAKES_EXPONENT: bool = false;
    const NOPS: fn(&mut [u8]) = nops;
    const ENTRY_CFA: (u16, i32) = (DWARF_RSP, 8);
    const DIRECTIVES: &'static [&'static str] = &[".intel_syntax", ".att_syntax"];

    fn is_reserved(word: &str) -> bool {
        let name = if INTEL { Some(word) } else { word.strip_prefix('%') };
        name.is_some_and(register::is_name) || mnemonic::is_reserved(Self::DIALECT, word)
    }

    fn operand_words(_: &str) -> Vec<Cow<'static, str>> {
        let decorations = ["z", "sae", "rn", "rd", "ru", "rz", "dfv", "of", "sf", "zf", "cf", "plt"].map(Cow::from);
        let words: Vec<Cow<'_, str>> = match Self::DIALECT {
            Dialect::Att => register::names().map(|name| ["%", name].concat().into()).collect(),
            Dialect::Intel => register::names().chain(intel::keywords()).map(Cow::from).collect(),
        };
        words.into_iter().chain(decorations).collect()
    }

    fn dwarf_register(name: &str) -> Option<u16> {
        let numbered = |prefix| name.strip_prefix(prefix).and_then(|digits: &str| digits.parse::<u16>().ok());
        Some(match (numbered("r"), numbered("xmm")) {
            (Some(number @ 8..16), _) => number,
            (Some(number @ 16..32), _) => DWARF_R16 + number - 16,
            (_, Some(number @ ..16)) => DWARF_XMM0 + number,
            (_, Some(number @ 16..32)) => DWARF_XMM16 + number - 16,
            _ if name == "rip" => DWARF_RIP,
            _ => ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"].iter().position(|&it| it == name)? as u16,
        })
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Features) -> Result<(), TextError> {
        let mnemonic = Mnemonic::read(&mut reader.cursor, Self::DIALECT)?;
        let mut operands = Operands::new(Self::DIALECT);
        operands.read(reader)?;
        if INTEL {
            intel::arrange(&mnemonic, &mut operands);
        }
        let inst = select::select(&mnemonic, &operands, target, &mut self.shortlists, &reader.cursor)?;
        operands.check_port(inst.form(), &reader.cursor)?;
        append(inst, mnemonic.waits, reader).map_err(|error| reader.cursor.error_at(mnemonic.offset, error.kind()))
    }

    fn directive(&mut self, name: &str, reader: &mut Reader<'_>) -> Option<Result<(), TextError>> {
        let (cursor, asks_for_intel) = (&mut reader.cursor, name.eq_ignore_ascii_case(".intel_syntax"));
        (asks_for_intel || name.eq_ignore_ascii_case(".att_syntax")).then(|| match (asks_for_intel, INTEL) {
            (true, true) => intel::syntax_directive(cursor),
            (false, false) => Ok(()),
            _ => {
                let syntax = if INTEL { "Intel" } else { "AT&T" };
                let message = format_args!("this text is read in {syntax} syntax, and `{name}` cannot change that");
                Err(cursor.error_at(cursor.offset(), message))
            }
        })
    }
}

fn append(inst: Inst, waits: bool, reader: &mut Reader<'_>) -> Result<(), Error> {
    const WAIT: u8 = 0x9B;
    if waits {
        reader.buffer.data(&[WAIT])?;
    }
    let opcode = inst.form().encoding().last_byte();
    let Some(encodings) = branch_encodings(opcode) else { return X64::append(&inst, &mut reader.buffer) };
    let Some(Argument::Target(target @ Target::Label(label), addend)) = inst.arguments().next() else {
        return X64::append(&inst, &mut reader.buffer);
    };
    reader.buffer.branch(encodings, opcode.into(), label, addend)?;
    // For a linker, the branch takes its longest encoding, which ends in a distance of four bytes.
    reader.if_linked(|sink| {
        let bytes = encodings[encodings.len() - 1].bytes;
        sink.append(&[0; 6][..bytes.into()]);
        let (kind, addend) = (&crate::veneers::BRANCH, i64::from(addend) - 4);
        sink.annotate(None, Some(Fixup { offset: bytes - 4, kind, target, addend }))
    })
}
