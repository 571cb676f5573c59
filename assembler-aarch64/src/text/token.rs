//! Splits the operands into the tokens that a form's template is compared with.

use alloc::borrow::Cow;
use alloc::format;

use opsmith_core::internal::text::{ArrayVec, Reader};
use opsmith_core::text::TextError;
use opsmith_core::{Label, Physical};

use super::select::Mnemonic;
use crate::registers::{AnyRegister, RegisterKind, SP_NUMBER, ZR_NUMBER};

/// Far more than any instruction has.
const MOST_TOKENS: usize = 64;
/// The most tokens that one step of the reader adds, as for a list or for `za0h.s`.
const MOST_AT_ONCE: usize = 4;
/// No instruction has a longer list of registers.
const MOST_IN_LIST: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub(super) enum Token<'a> {
    /// A keyword, a name, or an arrangement with its dot.
    Word(&'a str),
    Mark(char),
    /// The first register, how many there are, and their stride.
    Register(AnyRegister, u8, u8),
    Number {
        value: i128,
        is_hex: bool,
    },
    Float(f64),
    Target(Label, i128),
    Tiles(u8),
}

/// Each token with its offset in the source.
pub(super) type Tokens<'a> = ArrayVec<(Token<'a>, usize), { MOST_TOKENS + MOST_AT_ONCE }>;

impl Token<'_> {
    /// What decides which forms can take it: its kind, but not its value or register number. It is never zero.
    #[inline]
    pub fn shape(&self) -> u8 {
        // A mark is its ASCII code, so these use the top bit. An arrangement is hashed; a collision only lengthens
        // a shortlist.
        const REGISTER: u8 = 0x80;
        const ARRANGEMENT: u8 = 0xC0;
        const LOWER_CASE: u8 = 0x20;
        match *self {
            Self::Word(word) if word.starts_with('.') => {
                ARRANGEMENT | word.bytes().fold(0_u8, |hash, byte| hash.wrapping_mul(5).wrapping_add(byte | LOWER_CASE))
            }
            Self::Word(_) => 1,
            Self::Number { .. } | Self::Float(_) => 2,
            Self::Target(..) | Self::Tiles(_) => 3,
            Self::Mark(mark) => mark as u8,
            Self::Register(register, ..) => REGISTER | register.kind as u8,
        }
    }
}

pub(super) fn number<'a>(value: impl Into<i128>) -> Token<'a> {
    Token::Number { value: value.into(), is_hex: false }
}

fn strip<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// A decimal number without leading zeros.
fn index(digits: &str) -> Option<u8> {
    match *digits.as_bytes() {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => Some(10 * (tens - b'0') + (ones - b'0')),
        _ => None,
    }
}

const NAMED: [(&str, RegisterKind, u8); 8] = [
    ("sp", RegisterKind::X, SP_NUMBER),
    ("wsp", RegisterKind::W, SP_NUMBER),
    ("xzr", RegisterKind::X, ZR_NUMBER),
    ("wzr", RegisterKind::W, ZR_NUMBER),
    ("fp", RegisterKind::X, 29),
    ("lr", RegisterKind::X, 30),
    ("ip0", RegisterKind::X, 16),
    ("ip1", RegisterKind::X, 17),
];

/// How many registers of `kind` are named by a letter and a number.
fn numbered_count(kind: RegisterKind) -> u8 {
    match kind {
        RegisterKind::W | RegisterKind::X => 31,
        RegisterKind::P | RegisterKind::PN => 16,
        _ => 32,
    }
}

pub(super) fn register_names() -> impl Iterator<Item = Cow<'static, str>> {
    let kinds = (b'a'..=b'z').filter_map(RegisterKind::of_letter);
    let numbered =
        kinds.flat_map(|kind| (0..numbered_count(kind)).map(move |number| format!("{}{number}", kind.prefix())));
    numbered.map(Cow::from).chain(NAMED.map(|named| named.0.into()))
}

#[inline]
fn register(name: &str) -> Option<AnyRegister> {
    let numbered = || {
        let (kind, digits) = match name.as_bytes() {
            [b'p' | b'P', b'n' | b'N', ..] => (RegisterKind::PN, &name[2..]),
            [b'n' | b'N', ..] | [] => return None,
            [letter, ..] => (RegisterKind::of_letter(letter.to_ascii_lowercase())?, &name[1..]),
        };
        index(digits).filter(|&number| number < numbered_count(kind)).map(|number| (kind, number))
    };
    let named = || NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(name)).map(|named| (named.1, named.2));
    numbered().or_else(named).map(|(kind, number)| AnyRegister { kind, register: Physical(number) })
}

#[inline]
fn split_arrangement(word: &str) -> (&str, &str) {
    word.split_at(word.bytes().position(|byte| byte == b'.').unwrap_or(word.len()))
}

/// Passes on the tokens of one word: `za0h.s` has four.
pub(super) fn split_word<'a>(word: &'a str, mut each: impl FnMut(Token<'a>)) {
    let (name, arrangement) = split_arrangement(word);
    let tile = || strip(name, "za").and_then(|rest| Some((index(rest.trim_end_matches(['h', 'v', 'H', 'V']))?, rest)));
    if let Some(register) = register(name) {
        each(Token::Register(register, 1, 1));
    } else if let Some((tile, rest)) = tile() {
        each(Token::Word("za"));
        each(number(tile));
        Some(rest.trim_start_matches(|digit: char| digit.is_ascii_digit()))
            .filter(|way| !way.is_empty())
            .map(Token::Word)
            .into_iter()
            .for_each(&mut each);
    } else if let Some(index) = strip(name, "c").and_then(index) {
        each(Token::Word("c"));
        each(number(index));
    } else if !name.is_empty() {
        each(Token::Word(name));
    }
    if !arrangement.is_empty() {
        each(Token::Word(arrangement));
    }
}

pub(super) fn read<'a>(
    reader: &mut Reader<'a>,
    mnemonic: &Mnemonic<'a>,
    tokens: &mut Tokens<'a>,
) -> Result<(), TextError> {
    tokens.extend(mnemonic.condition.map(|name| (Token::Word(name), reader.cursor.offset())));
    let mut in_brackets = false;
    while let Some(first) = reader.cursor.peek().filter(|_| !reader.cursor.at_statement_end()) {
        let start = reader.cursor.offset();
        if tokens.len() > MOST_TOKENS {
            return Err(reader.cursor.error_at(start, "there are too many operands"));
        }
        let mut ahead = reader.cursor;
        match first {
            '{' => list(reader, mnemonic, tokens)?,
            ',' | '[' | ']' | '!' | ':' | '=' | '/' | '}' => {
                if ahead.eat('/') && ahead.peek() == Some('*') {
                    return Err(reader.cursor.expected("an operand"));
                }
                reader.cursor.eat(first);
                in_brackets = first == '[' || (in_brackets && first != ']');
                tokens.push((Token::Mark(first), start));
            }
            '#' => {
                reader.cursor.eat('#');
                if reader.cursor.peek() != Some(':') {
                    tokens.push((value(reader)?, start));
                }
            }
            _ if (first.is_ascii_alphabetic() || first == '_')
                && let Some(word) = ahead.word() =>
            {
                let (name, arrangement) = split_arrangement(word);
                if let Some(register) = register(name) {
                    reader.cursor = ahead;
                    tokens.push((Token::Register(register, 1, 1), start));
                    if !arrangement.is_empty() {
                        tokens.push((Token::Word(arrangement), start));
                    }
                    continue;
                }
                let after_colon = matches!(tokens.last(), Some((Token::Mark(':'), _)));
                let is_last = !in_brackets && !matches!(ahead.peek(), Some(',' | '['));
                let is_label =
                    (after_colon && ahead.peek() != Some(':')) || (!after_colon && is_last && mnemonic.takes_label());
                if is_label || reader.is_constant(word) {
                    tokens.push((value(reader)?, start));
                } else {
                    reader.cursor = ahead;
                    split_word(word, |token| tokens.push((token, start)));
                }
            }
            _ => tokens.push((value(reader)?, start)),
        }
    }
    Ok(())
}

fn value<'a>(reader: &mut Reader<'a>) -> Result<Token<'a>, TextError> {
    let start = reader.cursor.offset();
    let mut ahead = reader.cursor;
    let text =
        ahead.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-')).unwrap_or_default();
    let is_hex = strip(text, "0x").is_some();
    let is_decimal =
        text.bytes().find(|byte| !matches!(byte, b'+' | b'-' | b'.')).is_some_and(|first| first.is_ascii_digit());
    if is_decimal
        && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
        && let Ok(float) = text.parse()
    {
        reader.cursor = ahead;
        return Ok(Token::Float(float));
    }
    let value = reader.expression()?;
    match (value.label, value.minus) {
        (None, None) => Ok(Token::Number { value: value.number, is_hex }),
        (Some(label), None) => Ok(Token::Target(label, value.number)),
        _ => Err(reader.cursor.error_at(start, "an instruction cannot subtract a label")),
    }
}

/// Reads a list in braces. Registers become one token between two braces. A set of tiles becomes one token without
/// braces.
fn list<'a>(reader: &mut Reader<'a>, mnemonic: &Mnemonic<'_>, tokens: &mut Tokens<'a>) -> Result<(), TextError> {
    let cursor = &mut reader.cursor;
    let start = cursor.offset();
    cursor.expect('{')?;
    let mut ahead = *cursor;
    let (name, arrangement) = split_arrangement(ahead.word().unwrap_or_default());
    if mnemonic.name == "zero" && (name.is_empty() || strip(name, "za").is_some()) {
        tokens.push((Token::Tiles(tiles(reader)?), start));
        return Ok(());
    }
    tokens.push((Token::Mark('{'), start));
    let Some(first) = register(name) else { return Ok(()) };
    *cursor = ahead;
    let is_range = cursor.peek() == Some('-');
    let (mut last, mut count, mut stride) = (first.register.0, 1, 1);
    while count <= MOST_IN_LIST && cursor.eat(if is_range { '-' } else { ',' }) {
        let offset = cursor.offset();
        let (name, other) = split_arrangement(cursor.word().unwrap_or_default());
        let next = register(name).filter(|next| next.kind == first.kind && other.eq_ignore_ascii_case(arrangement));
        let next =
            next.ok_or_else(|| cursor.error_at(offset, "the registers of a list must be of one kind and arrangement"))?;
        let step = (1..32).find(|&step| first.kind.after(last, step) == next.register.0);
        let step = step.filter(|&step| next.register.0 != last && (count == 1 || step == stride));
        let step = step.ok_or_else(|| cursor.error_at(offset, "the registers of a list must rise in equal steps"))?;
        if is_range {
            count = step + 1;
            break;
        }
        (last, count, stride) = (next.register.0, count + 1, step);
    }
    tokens.push((Token::Register(first, count, stride), start));
    tokens.extend((!arrangement.is_empty()).then_some((Token::Word(arrangement), start)));
    tokens.push((Token::Mark('}'), cursor.offset()));
    cursor.expect('}')
}

/// The 64-bit tiles that make up the listed ones.
fn tiles(reader: &mut Reader<'_>) -> Result<u8, TextError> {
    let cursor = &mut reader.cursor;
    let mut set = 0;
    while !cursor.eat('}') {
        if set != 0 {
            cursor.expect(',')?;
        }
        let before = *cursor;
        let word = cursor.word().unwrap_or_default().to_ascii_lowercase();
        let (name, arrangement) = split_arrangement(if word == "za" { "za0.b" } else { &word });
        let size =
            [".b", ".h", ".s", ".d"].iter().position(|&known| known == arrangement).map(|exponent| 1 << exponent);
        let tile = strip(name, "za").and_then(index).zip(size).filter(|(tile, size)| tile < size);
        let (tile, size): (u8, u8) = tile.ok_or_else(|| before.expected("a tile"))?;
        set = (tile..8).step_by(size.into()).fold(set, |set, tile| set | 1 << tile);
    }
    Ok(set)
}
