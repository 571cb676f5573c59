//! Finds the form whose template the tokens match.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use opsmith_core::text::{Cursor, TextError};
use opsmith_core::{Error, Physical};

use super::token::{Token, Tokens, split_word};
use crate::codec::Codec;
use crate::names::CONDITION_SYNONYMS;
use crate::registers::{AnyRegister, RegisterKind};
use crate::signature::Mention;
use crate::system_register::{READ, WRITE};
use crate::{Argument, Features, FloatImm, FormId, Inst, Parameter, SystemRegister};

include!(concat!(env!("OUT_DIR"), "/spellings.rs"));

/// The offset in the source, and the reason.
type Refusal = (usize, String);

pub(super) struct Mnemonic<'a> {
    pub name: &'static str,
    /// The `eq` of `b.eq`.
    pub condition: Option<&'a str>,
    forms: &'static [u16],
}

fn code(names: &[(&str, u8)], word: &str) -> Option<i64> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, code)| code.into())
}

fn condition(word: &str) -> Option<i64> {
    code(Codec::Condition.names(), word).or_else(|| code(CONDITION_SYNONYMS, word))
}

impl<'a> Mnemonic<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self, TextError> {
        let start = cursor.offset();
        let word = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        let find = |text: &str, condition| {
            let lower = || text.bytes().map(|byte| byte.to_ascii_lowercase());
            let (name, start, end) =
                SPELLINGS[SPELLINGS.binary_search_by(|entry| entry.0.bytes().cmp(lower())).ok()?];
            Some(Self { name, condition, forms: &CANDIDATES[start.into()..end.into()] })
        };
        let conditional = |stem, suffix| condition(suffix).and_then(|_| find(stem, Some(suffix)));
        let found = match word.find('.') {
            Some(dot) => conditional(&word[..=dot], &word[dot + 1..]),
            None => find(word, None)
                .or_else(|| conditional("b.", word.strip_prefix(['b', 'B']).filter(|rest| rest.len() == 2)?)),
        };
        found.ok_or_else(|| cursor.error_at(start, format_args!("`{word}` is not an instruction")))
    }

    fn forms(&self) -> impl Iterator<Item = FormId> + Clone {
        self.forms.iter().map(|&index| FormId(index))
    }

    /// Whether a bare name as the last operand is a label.
    pub fn takes_label(&self) -> bool {
        let is_label = |parameter: &Parameter| parameter.takes_target() && parameter.codec != Codec::PageOffset;
        self.forms().any(|form| form.parameters().last().is_some_and(is_label))
    }

    pub fn select(&self, mut tokens: Tokens<'_>, target: &Features, start: usize) -> Result<Inst, Refusal> {
        let mut refusal = None;
        let mut lacking = None;
        for lenient in [false, true] {
            for form in self.forms() {
                match Match::new(form, &tokens, lenient).run(start) {
                    None => {}
                    Some(Err(why)) => refusal = refusal.or(Some(why)),
                    Some(Ok(inst)) => match form.features().check(target) {
                        Ok(()) => return Ok(inst),
                        Err(error) => lacking = lacking.or(Some((start, error.to_string()))),
                    },
                }
            }
            drop_zeros(&mut tokens);
        }
        Err(lacking.or(refusal).unwrap_or_else(|| self.mismatch(&tokens, start)))
    }

    /// Points at the first token that no form has, and shows the forms that come that far.
    fn mismatch(&self, tokens: &Tokens<'_>, start: usize) -> Refusal {
        let progress = |form| {
            let mut attempt = Match::new(form, tokens, false);
            attempt.walk();
            attempt.next
        };
        let typed = self.forms().filter(|form| usize::from(form.0) < FormId::all().len());
        let shown: Vec<_> = if typed.clone().next().is_some() { typed.collect() } else { self.forms().collect() };
        let farthest = shown.iter().copied().map(progress).max().unwrap_or(0);
        let closest: Vec<_> =
            shown.into_iter().filter(|&form| progress(form) == farthest).map(FormId::syntax).collect();
        let more = if closest.len() > 3 { format!(" or {} more", closest.len() - 3) } else { String::new() };
        let examples = closest[..closest.len().min(3)].join("`, `");
        let offset = tokens.get(farthest).map_or(start, |token| token.1);
        (offset, format!("`{}` has no form with these operands; the closest: `{examples}`{more}", self.name))
    }
}

/// Removes the zeros that a syntax may spell out: `lsl #0`, the amount of an extension, and `[x0, #0]`.
fn drop_zeros(tokens: &mut Tokens<'_>) {
    let is = |word: &str, wanted: &[&str]| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted));
    let Some(zero) = tokens.iter().rposition(|token| matches!(token.0, Token::Number { value: 0, .. })) else { return };
    let count = match (&tokens[..zero], &tokens[zero + 1..]) {
        ([.., (Token::Mark(','), _), (Token::Word(word), _)], _) if is(word, &["lsl"]) => 2,
        ([.., (Token::Word(word), _)], _) if is(word, &["uxtw", "sxtw", "sxtx"]) => 0,
        (
            [.., (Token::Mark('['), _), (Token::Register(base, ..), _), (Token::Mark(','), _)],
            [(Token::Mark(']'), _)],
        ) if base.kind == RegisterKind::X => 1,
        _ => return,
    };
    tokens.drain(zero - count..=zero);
}

struct Match<'t, 'a> {
    form: FormId,
    tokens: &'t [(Token<'a>, usize)],
    /// Whether `vgx2`, `vgx4` and the braces of a single SVE register can be left out.
    lenient: bool,
    next: usize,
    /// Each argument with its offset.
    arguments: Vec<(Argument, usize)>,
    refusal: Option<Refusal>,
}

impl<'t, 'a> Match<'t, 'a> {
    fn new(form: FormId, tokens: &'t [(Token<'a>, usize)], lenient: bool) -> Self {
        Self { form, tokens, lenient, next: 0, arguments: vec![], refusal: None }
    }

    /// `None` if the operands have another shape.
    fn run(mut self, start: usize) -> Option<Result<Inst, Refusal>> {
        self.walk().filter(|()| self.next == self.tokens.len())?;
        if let Some(refusal) = self.refusal {
            return Some(Err(refusal));
        }
        let arguments: Vec<_> = self.arguments.iter().map(|argument| argument.0).collect();
        let place = |error: &Error| error.operand().map_or(start, |position| self.arguments[position].1);
        Some(Inst::new(self.form, &arguments).map_err(|error| (place(&error), error.kind().to_string())))
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).map(|token| token.0)
    }

    fn walk(&mut self) -> Option<()> {
        let mut rest = self.form.signature().template;
        let (mut in_list, mut is_bare) = (false, false);
        while let Some(first) = rest.chars().next() {
            let mut len = 1;
            match first {
                ' ' | '#' => {}
                '%' => {
                    let (mention, after) = Mention::read(&rest[1..]);
                    self.parameter(mention, core::mem::take(&mut in_list))?;
                    len = rest.len() - after.len();
                }
                '{' if self.lenient && rest.starts_with("{%z") && matches!(self.peek()?, Token::Register(..)) => {
                    (in_list, is_bare) = (true, true);
                }
                '}' if is_bare => is_bare = false,
                ',' if self.lenient && rest.starts_with(", vgx") && matches!(self.peek()?, Token::Mark(']')) => len = 6,
                _ if matches!(first, '.' | '-') || first.is_ascii_alphanumeric() => {
                    len += rest[1..].bytes().take_while(|&byte| byte == b'.' || byte.is_ascii_alphanumeric()).count();
                    self.word(&rest[..len])?;
                }
                _ => {
                    in_list = rest.starts_with("{%");
                    self.expect(Token::Mark(first))?;
                }
            }
            rest = &rest[len..];
        }
        Some(())
    }

    fn word(&mut self, word: &str) -> Option<()> {
        if word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            return self.expect(
                word.parse::<i32>().map(super::token::number).or_else(|_| word.parse().map(Token::Float)).ok()?,
            );
        }
        let mut result = Some(());
        split_word(word, |token| result = result.and_then(|()| self.expect(token)));
        result
    }

    fn expect(&mut self, wanted: Token<'_>) -> Option<()> {
        let is_equal = match (wanted, self.peek()?) {
            (Token::Mark(wanted), Token::Mark(given)) => wanted == given,
            (Token::Word(wanted), Token::Word(given)) => wanted.eq_ignore_ascii_case(given),
            (Token::Register(wanted, ..), Token::Register(given, 1, _)) => wanted == given,
            (Token::Number { value: wanted, .. }, Token::Number { value: given, .. }) => wanted == given,
            (Token::Float(wanted), Token::Float(given)) => wanted.to_bits() == given.to_bits(),
            (Token::Float(wanted), Token::Number { value, .. }) => wanted == value as f64,
            _ => false,
        };
        is_equal.then(|| self.next += 1)
    }

    fn refuse(&mut self, offset: usize, reason: impl ToString) {
        self.refusal.get_or_insert_with(|| (offset, reason.to_string()));
    }

    fn parameter(&mut self, mention: Mention, in_list: bool) -> Option<()> {
        let parameter = self.form.parameter(mention.index);
        let (token, offset) = *self.tokens.get(self.next)?;
        let kind = RegisterKind::of_letter(mention.letter);
        let shape = if in_list { (parameter.count, parameter.stride) } else { (1, 1) };
        let argument = match token {
            Token::Register(register, count, stride) => {
                (Some(register.kind) == kind && (count, stride) == shape).then_some(Argument::Register(register))?
            }
            _ if kind.is_some() => return None,
            _ => self.scalar(parameter, token)?.unwrap_or_else(|error| {
                self.refuse(offset, error.kind());
                Argument::Immediate(0)
            }),
        };
        self.next += 1;
        match self.arguments.get(mention.index).map(|earlier| earlier.0) {
            None => self.arguments.push((argument, offset)),
            Some(Argument::Register(first)) => {
                let kind = kind?;
                let wanted = AnyRegister { kind, register: Physical(kind.after(first.register.0, mention.offset)) };
                if argument != Argument::Register(wanted) {
                    self.refuse(offset, format_args!("this has to be {wanted}, to go with the {first} before it"));
                }
            }
            Some(Argument::Immediate(first))
                if argument == Argument::Immediate(first.wrapping_add(mention.offset.into())) => {}
            Some(Argument::Immediate(first)) => {
                self.refuse(offset, format_args!("this has to be {}", first.wrapping_add(mention.offset.into())));
            }
            Some(Argument::Target(..)) => return None,
        }
        Some(())
    }

    /// The argument that a token other than a register gives, if it is of the right kind.
    fn scalar(&self, parameter: &Parameter, token: Token<'_>) -> Option<Result<Argument, Error>> {
        let float = |value| FloatImm::new(value).map(|float| Argument::Immediate(float.0.into()));
        let value = match (parameter.codec, token) {
            (Codec::Float, Token::Float(value)) => return Some(float(value)),
            // In hexadecimal, it is the eight bits themselves.
            (Codec::Float, Token::Number { value, is_hex: false }) => return Some(float(value as f64)),
            (Codec::Tiles, Token::Tiles(set)) => set.into(),
            (Codec::Condition | Codec::InvertedCondition, Token::Word(word)) => condition(word)?,
            (codec @ (Codec::ReadSystemRegister | Codec::WriteSystemRegister), Token::Word(name)) => {
                let (needed, verb) =
                    if codec == Codec::ReadSystemRegister { (READ, "read") } else { (WRITE, "written") };
                match SystemRegister::find(name) {
                    Some((register, directions)) if directions & needed != 0 => register.0.into(),
                    Some(_) => return Some(Err(Error::invalid(format_args!("{name} cannot be {verb}")))),
                    None => return Some(name.parse::<SystemRegister>().map(|_| Argument::Immediate(0))),
                }
            }
            (Codec::Tiles | Codec::Condition | Codec::InvertedCondition, _) => return None,
            (Codec::ReadSystemRegister | Codec::WriteSystemRegister, _) => return None,
            (codec, Token::Word(word)) => code(codec.names(), word)?,
            // All ones in 64 bits is a way to write -1.
            (_, Token::Number { value, .. }) => value as i64,
            (_, Token::Target(label, addend)) if parameter.takes_target() => {
                let too_far = |_| Error::out_of_range("addend", addend, i32::MIN.into()..=i32::MAX.into());
                return Some(addend.try_into().map(|addend| Argument::Target(label.into(), addend)).map_err(too_far));
            }
            _ => return None,
        };
        Some(Ok(Argument::Immediate(value)))
    }
}
