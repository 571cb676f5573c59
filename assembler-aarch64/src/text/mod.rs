//! The parser. It knows the syntax of operands, and takes the instructions from the table.

mod select;
mod token;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use opsmith_core::internal::Architecture;
use opsmith_core::internal::text::{InstructionSyntax, Reader, Shortlists};
use opsmith_core::text::{self, Syntax, TextError};
use opsmith_core::{Error, Physical};

use crate::architecture::ARCHITECTURE;
use crate::assembler::{load_literal, nops};
use crate::features::Feature;
use crate::immediates::{encode_wide, low_bits};
use crate::inst::{Argument, Inst};
use crate::movprfx::{append_checked, is_movprfx};
use crate::registers::{AnyRegister, FP, LR, RegisterKind, SP_NUMBER};
use crate::table::FormId;
use crate::{Features, forms};
use select::{Mnemonic, Shape};
use token::{Token, Tokens};

/// The DWARF number of v0. A general register has its own number.
const DWARF_V0: u16 = 64;

/// Assembles text in LLVM's syntax.
///
/// ```
/// let code = opsmith_aarch64::Parser::new().assemble("top: subs w0, w0, #1; b.ne top")?;
/// assert_eq!(code.bytes(), [0x00, 0x04, 0x00, 0x71, 0xe1, 0xff, 0xff, 0x54]);
/// # Ok::<(), opsmith_aarch64::TextError>(())
/// ```
pub type Parser = text::Parser<Aarch64Syntax>;

#[derive(Clone, Debug, Default)]
pub struct Aarch64Syntax {
    shortlists: Shortlists<Shape, FormId>,
}

impl Syntax for Aarch64Syntax {
    type Feature = Feature;
}

impl InstructionSyntax<Feature> for Aarch64Syntax {
    const ARCHITECTURE: &'static Architecture = &ARCHITECTURE;
    const COMMENT: &'static str = "//";
    const WORD_BYTES: usize = 4;
    const ALIGN_TAKES_EXPONENT: bool = true;
    const NOPS: fn(&mut [u8]) = nops;
    const ENTRY_CFA: (u16, i32) = (SP_NUMBER as u16, 0);

    fn is_reserved(word: &str) -> bool {
        let mut is_numbered = false;
        token::split_word(word, |token| is_numbered |= !matches!(token, Token::Word(_)));
        let is_keyword = ["za", "zt0", "vl", "mul", "m", "z", "lsl", "lsr", "asr", "ror"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word));
        is_numbered || is_keyword || select::condition(word).is_some()
    }

    fn operand_words(mnemonic: &str) -> Vec<Cow<'static, str>> {
        let keywords = Mnemonic::find(mnemonic).map(|mnemonic| mnemonic.keywords()).unwrap_or_default();
        token::register_names().chain(keywords.into_iter().map(Cow::from)).collect()
    }

    fn dwarf_register(name: &str) -> Option<u16> {
        match (name, name.split_at_checked(1).map(|(letter, digits)| (letter, digits.parse()))?) {
            ("fp", _) => Some(FP.number().into()),
            ("lr", _) => Some(LR.number().into()),
            ("sp" | "wsp", _) => Some(SP_NUMBER.into()),
            (_, ("w" | "x", Ok(number @ ..31))) => Some(number),
            (_, ("b" | "h" | "s" | "d" | "q" | "v", Ok(number @ ..32))) => Some(DWARF_V0 + number),
            _ => None,
        }
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Features) -> Result<(), TextError> {
        let start = reader.cursor.offset();
        let mnemonic = Mnemonic::read(&mut reader.cursor)?;
        let mut tokens = Tokens::new();
        token::read(reader, &mnemonic, &mut tokens)?;
        let result = match tokens[..] {
            [
                (Token::Register(to, 1, 1), _),
                (Token::Mark(','), _),
                (Token::Mark('='), _),
                (Token::Number { value, .. }, _),
            ] if mnemonic.name == "ldr" => {
                let form = if to.kind.class() == RegisterKind::X.class() {
                    <forms::ldr_x_label>::ID
                } else {
                    <forms::ldr_q_label>::ID
                };
                form.features()
                    .check(target)
                    .and_then(|()| reader.buffer.check_no_prefix())
                    .and_then(|()| load(reader, to, value))
            }
            _ => {
                let inst = match mnemonic.select_fast(&tokens, target, &mut self.shortlists) {
                    Some(inst) => inst,
                    None => mnemonic
                        .select(&mut tokens, target, start)
                        .map_err(|(offset, why)| reader.cursor.error_at(offset, why))?,
                };
                match reader.buffer.prefix().is_some() || is_movprfx(inst.form().word()) {
                    true => append_checked(&mut reader.buffer, &inst.form().spec(), inst.body()),
                    false => inst.encode(&mut reader.buffer),
                }
            }
        };
        result.map_err(|error| reader.cursor.error_at(start, error.kind()))
    }
}

/// `ldr x0, =value`: a `movz` if that will do, as in LLVM, or else a literal.
fn load(reader: &mut Reader<'_>, to: AnyRegister<Physical>, value: i128) -> Result<(), Error> {
    let width = 8 * u32::from(to.kind.bytes().unwrap_or(8).min(8));
    if value < -(1 << (width - 1)) || (value < 0 && to.kind == RegisterKind::Q) {
        return Err(Error::invalid(format_args!("the literal {value} does not fit {to}")));
    }
    let bits = if value < 0 { value as u64 & low_bits(width) } else { value as u64 };
    let form = match to.kind {
        RegisterKind::W => Some(<forms::mov_w_wide>::ID),
        RegisterKind::X => Some(<forms::mov_x_wide>::ID),
        _ => None,
    };
    match form.filter(|_| encode_wide(bits).is_some() && bits <= low_bits(width)) {
        Some(form) => {
            Inst::new(form, &[Argument::Register(to), Argument::Immediate(bits as i64)])?.encode(&mut reader.buffer)
        }
        None => load_literal(&mut reader.buffer, to, bits.into()),
    }
}
