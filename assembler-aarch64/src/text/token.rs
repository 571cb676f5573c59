//! Splits the operands into the tokens that a form's template is compared with.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use opsmith_core::Physical;
use opsmith_core::internal::text::{ArrayVec, HashMap, Reader, Value};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;

use super::operators::{OPERATORS, Operator};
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
    /// The value of the statement's [`Reference`].
    Target,
    Tiles(u8),
}

/// Each token with its offset in the source.
pub(super) type Tokens<'a> = ArrayVec<(Token<'a>, usize), { MOST_TOKENS + MOST_AT_ONCE }>;

/// The one operand of a statement that has a symbol or an operator.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub value: Value,
    pub operator: Option<&'static (&'static str, Operator)>,
    /// Whether it stands where the instruction takes a label.
    pub is_label: bool,
}

/// The names that `.req` has given to registers, in lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct Aliases(HashMap<String, AnyRegister>);

impl Aliases {
    /// The register that has this name, of its own or by `.req`.
    #[inline]
    pub fn register(&self, name: &str) -> Option<AnyRegister> {
        register(name).or_else(|| if self.0.is_empty() { None } else { self.find(name) })
    }

    fn find(&self, name: &str) -> Option<AnyRegister> {
        let has_capital = name.bytes().any(|byte| byte.is_ascii_uppercase());
        if has_capital { self.0.get(&name.to_ascii_lowercase()) } else { self.0.get(name) }.copied()
    }

    pub fn add(&mut self, name: &str, register: AnyRegister) -> Result<(), &'static str> {
        match self.register(name) {
            Some(other) if other != register => return Err("already names another register"),
            _ => self.0.insert(name.to_ascii_lowercase(), register),
        };
        Ok(())
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(&name.to_ascii_lowercase());
    }
}

impl Token<'_> {
    /// The value of a number, or of the statement's reference.
    pub fn value(self, reference: Option<Reference>) -> Option<Value> {
        match (self, reference) {
            (Self::Number { value, .. }, None) => Some(Value::number(value)),
            (Self::Target, Some(Reference { value, operator: None, .. })) => Some(value),
            _ => None,
        }
    }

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
            Self::Target | Self::Tiles(_) => 3,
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

const NAMED: [(&str, RegisterKind, u8); 10] = [
    ("sp", RegisterKind::X, SP_NUMBER),
    ("wsp", RegisterKind::W, SP_NUMBER),
    ("xzr", RegisterKind::X, ZR_NUMBER),
    ("wzr", RegisterKind::W, ZR_NUMBER),
    ("x31", RegisterKind::X, ZR_NUMBER),
    ("w31", RegisterKind::W, ZR_NUMBER),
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
    aliases: &Aliases,
    tokens: &mut Tokens<'a>,
) -> Result<Option<Reference>, TextError> {
    tokens.extend(mnemonic.condition.map(|name| (Token::Word(name), reader.cursor.offset())));
    let (mut in_brackets, mut reference) = (false, None);
    while !reader.cursor.at_statement_end() {
        let (start, first) = (reader.cursor.offset(), reader.cursor.byte());
        if tokens.len() > MOST_TOKENS {
            return Err(reader.cursor.error_at(start, "there are too many operands"));
        }
        let mut ahead = reader.cursor;
        match first {
            b'{' => {
                list(reader, mnemonic, aliases, tokens)?;
                continue;
            }
            b':' if matches!(tokens.last(), None | Some((Token::Mark(','), _))) => {}
            b',' | b'[' | b']' | b'!' | b':' | b'=' | b'/' | b'}' => {
                if first == b'/' && ahead.eat('/') && ahead.byte() == b'*' {
                    return Err(reader.cursor.expected("an operand"));
                }
                reader.cursor.eat(first.into());
                in_brackets = first == b'[' || (in_brackets && first != b']');
                tokens.push((Token::Mark(first.into()), start));
                continue;
            }
            b'#' => drop(reader.cursor.eat('#')),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' if let Some(word) = ahead.word() => {
                let (name, arrangement) = split_arrangement(word);
                let is_last = !in_brackets && !matches!(ahead.byte(), b',' | b'[');
                let is_literal = matches!(tokens.last(), Some((Token::Mark('='), _)));
                if let Some(register) = aliases.register(name)
                    && !is_literal
                    // The target of a branch can have the name of a register.
                    && !(is_last && matches!(mnemonic.name, "b" | "bl" | "b." | "adr" | "adrp" | "cbz" | "cbnz" | "tbz" | "tbnz"))
                {
                    reader.cursor = ahead;
                    tokens.push((Token::Register(register, 1, 1), start));
                    if !arrangement.is_empty() {
                        tokens.push((Token::Word(arrangement), start));
                    }
                    continue;
                }
                let is_label = is_last && mnemonic.takes_label() || is_literal;
                // In `lsl -1`, a keyword comes before a sign.
                let is_term =
                    ahead.at_operator() && !matches!(ahead.byte(), b'!' | b'/') && !mnemonic.has_keyword(word);
                if !is_label && !is_term && !reader.is_constant(word) {
                    reader.cursor = ahead;
                    split_word(word, |token| tokens.push((token, start)));
                    continue;
                }
            }
            _ => {}
        }
        let operator = if reader.cursor.eat(':') { Some(operator(reader)?) } else { None };
        let (token, value) = number_or_symbol(reader)?;
        if operator.is_none() && !matches!(token, Token::Target) {
            tokens.push((token, start));
            continue;
        }
        let is_label = operator.map_or_else(
            || !in_brackets && reader.cursor.at_statement_end() && mnemonic.takes_label(),
            |it| it.1.is_relative(),
        );
        // The offset of a load that writes its base back is no label.
        let is_label = is_label && !tokens.iter().any(|token| matches!(token.0, Token::Mark(']')));
        if reference.replace(Reference { value, operator, is_label }).is_some() {
            return Err(reader
                .cursor
                .error_at(start, "only one operand can have a symbol that is no constant defined above"));
        }
        tokens.push((if operator.is_some() && !is_label { number(0) } else { Token::Target }, start));
    }
    Ok(reference)
}

/// The rest of `:lo12:`.
fn operator(reader: &mut Reader<'_>) -> Result<&'static (&'static str, Operator), TextError> {
    let (before, name) = (reader.cursor, reader.cursor.word().unwrap_or_default());
    let found = OPERATORS.find(name).ok_or_else(|| {
        before.error(format_args!("`:{name}:` is not a supported operator{}", did_you_mean(name, OPERATORS.all())))
    })?;
    reader.cursor.expect(':').map(|()| found)
}

#[inline]
fn number_or_symbol<'a>(reader: &mut Reader<'a>) -> Result<(Token<'a>, Value), TextError> {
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
        return Ok((Token::Float(float), Value::number(0)));
    }
    let value = reader.expression()?;
    Ok((value.as_number().map_or(Token::Target, |value| Token::Number { value, is_hex }), value))
}

/// Reads a list in braces. Registers become one token between two braces. A set of tiles becomes one token without
/// braces.
fn list<'a>(
    reader: &mut Reader<'a>,
    mnemonic: &Mnemonic<'_>,
    aliases: &Aliases,
    tokens: &mut Tokens<'a>,
) -> Result<(), TextError> {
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
    let Some(first) = aliases.register(name) else { return Ok(()) };
    *cursor = ahead;
    let is_range = cursor.peek() == Some('-');
    let (mut last, mut count, mut stride) = (first.register.0, 1, 1);
    while count <= MOST_IN_LIST && cursor.eat(if is_range { '-' } else { ',' }) {
        let offset = cursor.offset();
        let (name, other) = split_arrangement(cursor.word().unwrap_or_default());
        let next =
            aliases.register(name).filter(|next| next.kind == first.kind && other.eq_ignore_ascii_case(arrangement));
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
