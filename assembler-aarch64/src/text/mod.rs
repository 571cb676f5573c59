//! The parser. It knows the syntax of operands, and takes the instructions from the table.

mod abi;
mod directives;
mod late;
mod operators;
mod relocations;
mod respell;
mod select;
pub mod targets;
mod token;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Abi, Encoded, InstructionSyntax, Reader, Shortlists, Target, Value};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::{self, Syntax, TextError};
use opsmith_core::{Error, Physical, Sink, Symbol};

use crate::assembler::{literal_load, load_literal};
use crate::features::Feature;
use crate::immediates::{encode_wide, low_bits};
use crate::inst::{Argument, Inst};
use crate::movprfx::{append_checked, is_movprfx};
use crate::registers::{AnyRegister, RegisterKind};
use crate::table::FormId;
use crate::{Features, forms};
use abi::Class;
use directives::Attributes;
use select::{Mnemonic, Shape};
use token::{Aliases, Reference, Token, Tokens};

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
    aliases: Aliases,
    attributes: Vec<Attributes>,
}

impl Syntax for Aarch64Syntax {
    type Feature = Feature;
}

impl InstructionSyntax<Feature> for Aarch64Syntax {
    const ABI: &'static Abi = &abi::ABI;
    const DIRECTIVES: &'static [&'static str] = &directives::NAMES;

    fn is_reserved(&self, word: &str) -> bool {
        let mut is_numbered = false;
        token::split_word(word, |token| is_numbered |= !matches!(token, Token::Word(_)));
        let is_keyword = ["za", "zt0", "vl", "mul", "m", "z", "lsl", "lsr", "asr", "ror"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word));
        is_numbered || is_keyword || select::condition(word).is_some() || self.aliases.register(word).is_some()
    }

    fn operand_words(&self, mnemonic: &str) -> Vec<Cow<'static, str>> {
        let keywords = Mnemonic::find(mnemonic).map(|mnemonic| mnemonic.keywords()).unwrap_or_default();
        token::register_names().chain(keywords.into_iter().chain(operators::OPERATORS.all()).map(Cow::from)).collect()
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) -> Result<(), TextError> {
        let (start, target) = (reader.cursor.offset(), &target.features);
        let mnemonic = Mnemonic::read(&mut reader.cursor)?;
        let mut tokens = Tokens::new();
        let reference = token::read(reader, &mnemonic, &self.aliases, &mut tokens)?;
        let result = match (&tokens[..], reference) {
            (&[(Token::Register(to, 1, 1), _), (Token::Mark(','), _), (Token::Mark('='), _), (literal, _)], _)
                if mnemonic.name == "ldr"
                    && let Some(value) = literal.value(reference) =>
            {
                load(reader, to, value, target)
            }
            (_, Some(Reference { value, is_label: false, operator: None })) => {
                defer(reader, &mnemonic, &tokens, value, target)
            }
            _ => {
                let inst = match mnemonic.select_fast(&tokens, target, &mut self.shortlists) {
                    Some(inst) => inst,
                    None => match mnemonic.select(&mut tokens.clone(), target, start) {
                        Ok(inst) => inst,
                        Err(_) if let Some(inst) = respelled(&mnemonic, &tokens, target) => inst,
                        Err(_)
                            if reference.is_none()
                                && let Some(value) = self.later_constant(reader, &mnemonic, &mut tokens) =>
                        {
                            return defer(reader, &mnemonic, &tokens, value, target)
                                .map_err(|error| reader.refuse(error.kind()));
                        }
                        Err((offset, why)) => return Err(reader.cursor.error_at(offset, why)),
                    },
                };
                let buffer = reader.buffer();
                match reference {
                    Some(reference) => append_with_field(reader, inst, reference),
                    None if buffer.prefix().is_some() || is_movprfx(inst.form().word()) => {
                        append_checked(buffer, &inst.form().spec(), inst.body())
                    }
                    None => inst.encode(buffer),
                }
            }
        };
        result.map_err(|error| reader.cursor.error_at(start, error.kind()))
    }

    fn directive(
        &mut self,
        name: &'static str,
        reader: &mut Reader<'_>,
        target: &mut Target<Feature>,
    ) -> Result<(), TextError> {
        self.read_directive(name, reader, target)
    }

    fn name_register(&mut self, name: &str, reader: &mut Reader<'_>) -> Result<(), TextError> {
        let (before, word) = (reader.cursor, reader.cursor.word());
        let register =
            word.and_then(|word| self.aliases.register(word)).ok_or_else(|| before.expected("a register"))?;
        self.aliases.add(name, register).map_err(|reason| reader.refuse(format_args!("`{name}` {reason}")))
    }

    fn end(&mut self, reader: &mut Reader<'_>, _: &Target<Feature>) {
        self.write_attributes(reader);
    }
}

impl Aarch64Syntax {
    /// The value of a last operand that is a name without `#` and looks like no register or keyword. Its token becomes
    /// a [`Token::Target`].
    #[cold]
    fn later_constant<'a>(
        &self,
        reader: &mut Reader<'a>,
        mnemonic: &Mnemonic<'_>,
        tokens: &mut Tokens<'a>,
    ) -> Option<Value> {
        let (token, offset) = tokens.iter_mut().rfind(|token| !matches!(token.0, Token::Mark(']' | '!')))?;
        let Token::Word(name) = *token else { return None };
        let words = self.operand_words(mnemonic.name);
        let is_typo =
            || !reader.cursor.is_ahead(name) && !did_you_mean(name, words.iter().map(|word| &**word)).is_empty();
        let is_keyword = self.is_reserved(name) || words.iter().any(|word| word.eq_ignore_ascii_case(name));
        if name.starts_with('.')
            || is_keyword
            || mnemonic.condition.is_some()
            || mnemonic.takes_system_register()
            || is_typo()
        {
            return None;
        }
        *token = Token::Target;
        reader.look_up(name, *offset).ok()
    }
}

#[cold]
fn respelled(mnemonic: &Mnemonic<'_>, tokens: &Tokens<'_>, target: &Features) -> Option<Inst> {
    mnemonic.select(&mut respell::respell(mnemonic.name, tokens)?, target, 0).ok()
}

/// Leaves room for an instruction that is chosen when `value` is known.
fn defer(
    reader: &mut Reader<'_>,
    mnemonic: &Mnemonic<'_>,
    tokens: &Tokens<'_>,
    value: Value,
    target: &Features,
) -> Result<(), Error> {
    reader.buffer().check_no_prefix()?;
    if mnemonic.condition.is_some() || reader.specifier(value).is_some() {
        return Err(Error::invalid("this operand cannot be a symbol"));
    }
    reader.encode_later(value, late::encoder(mnemonic.name, tokens, *target));
    reader.buffer().append_word(0);
    Ok(())
}

fn append_with_field(reader: &mut Reader<'_>, inst: Inst, reference: Reference) -> Result<(), Error> {
    reader.buffer().check_no_prefix()?;
    let mut encoded = Encoded::default();
    inst.encode(&mut encoded)?;
    let (word, label) = (inst.body().word(), encoded.fixup.map(|fixup| fixup.kind));
    let applied = match reference.operator {
        Some((_, operator)) => operator.apply(word, label),
        None => label.map(|kind| (Class::of(word).field(kind), word)),
    };
    let name = reference.operator.map_or("", |operator| operator.0);
    let (field, word) =
        applied.ok_or_else(|| Error::invalid(format_args!("`:{name}:` cannot go with this instruction")))?;
    if let Some(other) = reader.specifier(reference.value).filter(|&specifier| specifier != "plt") {
        return Err(Error::invalid(format_args!("`@{other}` goes only with data")));
    }
    encoded.bytes.copy_from_slice(&word.to_le_bytes());
    reader.add_field(0, field, reference.value);
    reader.append(&encoded);
    Ok(())
}

/// `ldr x0, =value`: a `movz` if that will do, as in LLVM, or else a literal.
fn load(reader: &mut Reader<'_>, to: AnyRegister<Physical>, value: Value, target: &Features) -> Result<(), Error> {
    let (load, bytes) = literal_load(to)?;
    load.form().features().check(target)?;
    reader.buffer().check_no_prefix()?;
    let Some(value) = value.as_number() else {
        if to.kind == RegisterKind::Q {
            return Err(Error::invalid("a literal of 16 bytes has to be a number that is defined above"));
        }
        let load = Inst::new(load.form(), &[Argument::Register(to), Argument::Target(Symbol::new(0)?.into(), 0)])?;
        let value = reader.literal_address(value, bytes as usize);
        return append_with_field(reader, load, Reference { value, operator: None, is_label: true });
    };
    let width = 8 * bytes.min(8);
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
            Inst::new(form, &[Argument::Register(to), Argument::Immediate(bits as i64)])?.encode(reader.buffer())
        }
        None => reader.with_literal(|buffer| load_literal(buffer, to, bits.into())),
    }
}
