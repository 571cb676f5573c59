//! Finds the form whose template the tokens match.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opsmith_core::internal::text::{ArrayVec, Cursor, Names, Shortlists};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;
use opsmith_core::{Error, Physical, Symbol};

use super::token::{Token, Tokens, number};
use crate::Features;
use crate::immediates::FloatImm;
use crate::inst::{Argument, Inst};
use crate::model::{Codec, MOST_OPERANDS};
use crate::names::CONDITION_SYNONYMS;
use crate::parameter::Parameter;
use crate::registers::{AnyRegister, RegisterKind};
use crate::system_register::{READ, SystemRegister, WRITE};
use crate::table::FormId;
use crate::template::{Mention, Piece};

include!(concat!(env!("OUT_DIR"), "/spellings.rs"));

static MNEMONICS: Names<(u16, u16), 4096> = Names::new(&SPELLINGS);

/// An error shows this many forms, which keeps it to about a line.
const MOST_EXAMPLES: usize = 3;

/// The key of a shortlist: two bytes for the index of the mnemonic's first form, then [`Token::shape`] of each token.
pub(super) type Shape = [u8; 32];

/// The offset in the source, and the reason.
type Refusal = (usize, String);

pub(super) struct Mnemonic<'a> {
    pub name: &'static str,
    /// The `eq` of `b.eq`.
    pub condition: Option<&'a str>,
    first_form: u16,
    forms: &'static [u16],
}

fn code(names: &[(&str, u8)], word: &str) -> Option<i64> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, code)| code.into())
}

pub(super) fn condition(word: &str) -> Option<i64> {
    code(Codec::Condition.names(), word).or_else(|| code(CONDITION_SYNONYMS, word))
}

impl<'a> Mnemonic<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self, TextError> {
        let start = cursor.offset();
        let word = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        Self::find(word).ok_or_else(|| {
            let conditions = || Codec::Condition.names().iter().chain(CONDITION_SYNONYMS).map(|condition| condition.0);
            let stems = MNEMONICS.all().filter(|name| name.ends_with('.'));
            let completed: Vec<_> =
                stems.flat_map(|stem| conditions().map(move |ending| [stem, ending].concat())).collect();
            let whole = MNEMONICS.all().filter(|name| !name.ends_with('.')).map(|name| -> &str { name });
            let near = did_you_mean(word, whole.chain(completed.iter().map(String::as_str)));
            cursor.error_at(start, format_args!("`{word}` is not an instruction{near}"))
        })
    }

    #[inline]
    pub fn find(word: &'a str) -> Option<Self> {
        let find = |text: &str, condition| {
            let &(name, (start, end)) = MNEMONICS.find(text)?;
            Some(Self { name, condition, first_form: start, forms: &CANDIDATES[start.into()..end.into()] })
        };
        let conditional = |stem, suffix| condition(suffix).and_then(|_| find(stem, Some(suffix)));
        match word.bytes().position(|byte| byte == b'.') {
            Some(dot) => conditional(&word[..=dot], &word[dot + 1..]),
            None => find(word, None)
                .or_else(|| conditional("b.", word.strip_prefix(['b', 'B']).filter(|rest| rest.len() == 2)?)),
        }
    }

    /// The words other than registers that its operands can have.
    pub fn keywords(&self) -> Vec<&'static str> {
        let mut words = Vec::new();
        for form in self.forms() {
            words.extend(form.pieces().filter_map(|piece| match *piece {
                Piece::Keyword(word) | Piece::VectorGroup(word) => Some(word),
                _ => None,
            }));
            for parameter in form.parameters() {
                words.extend(parameter.codec.names().iter().map(|name| name.0));
                match parameter.codec {
                    Codec::ReadSystemRegister | Codec::WriteSystemRegister => words.extend(SystemRegister::names()),
                    Codec::Condition | Codec::InvertedCondition => {
                        words.extend(CONDITION_SYNONYMS.iter().map(|name| name.0))
                    }
                    _ => {}
                }
            }
        }
        words.retain(|word| word.starts_with(char::is_alphabetic));
        words
    }

    fn forms(&self) -> impl Iterator<Item = FormId> + Clone {
        self.forms.iter().map(|&index| FormId(index))
    }

    /// Whether a bare name as the last operand is a label.
    #[inline]
    pub fn takes_label(&self) -> bool {
        let is_label = |parameter: &Parameter| parameter.takes_target() && parameter.codec != Codec::PageOffset;
        self.forms().any(|form| form.parameters().last().is_some_and(is_label))
    }

    #[cold]
    pub fn has_keyword(&self, word: &str) -> bool {
        self.keywords().iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
    }

    pub fn takes_system_register(&self) -> bool {
        let is_named = |it: &Parameter| matches!(it.codec, Codec::ReadSystemRegister | Codec::WriteSystemRegister);
        self.forms().any(|form| form.parameters().any(is_named))
    }

    /// The fast path, for a valid statement that leaves nothing out. It tries only the shortlist and builds no error
    /// message. `None` leaves the statement to [`select`](Self::select).
    pub fn select_fast(
        &self,
        tokens: &Tokens<'_>,
        target: &Features,
        shortlists: &mut Shortlists<Shape, FormId>,
    ) -> Option<Inst> {
        let mut shape = Shape::default();
        let (mnemonic, operands) = shape.split_at_mut(2);
        mnemonic.copy_from_slice(&self.first_form.to_le_bytes());
        operands.get_mut(..tokens.len())?.iter_mut().zip(tokens).for_each(|(shape, token)| *shape = token.0.shape());
        let has_shape = |&form: &FormId| Match::new(form, tokens, Likeness::Shape).walks_to_the_end();
        shortlists.get(shape, self.forms().filter(has_shape)).iter().find_map(|&form| {
            let mut candidate = Match::new(form, tokens, Likeness::Exact);
            let is_valid =
                candidate.walks_to_the_end() && candidate.refusal.is_none() && candidate.has_encodable_values();
            let inst = is_valid.then(|| Inst::new(candidate.form, &candidate.arguments).ok())??;
            inst.is_available(target).then_some(inst)
        })
    }

    /// The slow path. It tries every form, first as written and then with the shorthands, and explains a failure.
    pub fn select(&self, tokens: &mut Tokens<'_>, target: &Features, start: usize) -> Result<Inst, Refusal> {
        let mut refusal = None;
        let mut lacking = None;
        for likeness in [Likeness::Exact, Likeness::Lenient] {
            for form in self.forms() {
                match Match::new(form, tokens, likeness).run(start) {
                    None => {}
                    Some(Err(why)) => refusal = refusal.or(Some(why)),
                    Some(Ok(inst)) => match form.features().check(target) {
                        Ok(()) => return Ok(inst),
                        Err(error) => lacking = lacking.or(Some((start, error.to_string()))),
                    },
                }
            }
            drop_zeros(tokens, |tokens| self.takes_shift(tokens));
        }
        Err(lacking.or(refusal).unwrap_or_else(|| self.mismatch(tokens, start)))
    }

    /// Whether the syntax allows the `lsl #0` that the operands end in. It does if some form spells a shift out, or has
    /// an immediate that can be shifted.
    fn takes_shift(&self, tokens: &Tokens<'_>) -> bool {
        let has_shape = |form, tokens| Match::new(form, tokens, Likeness::Shape).walks_to_the_end();
        let unshifted = &tokens[..tokens.len() - SHIFT_TOKENS];
        let is_shiftable = |form: FormId| form.parameters().any(|it| matches!(it.codec, Codec::Shifted | Codec::Wide));
        // An immediate for byte elements cannot be shifted, but the syntax allows `lsl #0` as it does for wider
        // elements.
        let is_byte_of_shiftable = |form: FormId| {
            let is_byte = |piece: &Piece| matches!(piece, Piece::Arrangement(".b" | ".8b" | ".16b"));
            let wider = || form.pieces().map(|piece| if is_byte(piece) { &Piece::Arrangement(".h") } else { piece });
            (self.name == "movi" && form.pieces().any(is_byte))
                || self.forms().any(|other| is_shiftable(other) && other.pieces().eq(wider()))
        };
        self.forms().any(|form| {
            (form.pieces().any(|piece| *piece == Piece::Keyword("lsl")) && has_shape(form, tokens))
                || (has_shape(form, unshifted) && (is_shiftable(form) || is_byte_of_shiftable(form)))
        })
    }

    /// The error if no form matches. It points at the furthest token that any form got to, and shows those forms.
    fn mismatch(&self, tokens: &Tokens<'_>, start: usize) -> Refusal {
        let progress = |form| {
            let mut candidate = Match::new(form, tokens, Likeness::Exact);
            candidate.walk();
            candidate.next
        };
        let typed = self.forms().filter(|form| usize::from(form.0) < FormId::all().len());
        let shown: Vec<_> = if typed.clone().next().is_some() { typed.collect() } else { self.forms().collect() };
        let farthest = shown.iter().copied().map(progress).max().unwrap_or(0);
        let closest: Vec<_> =
            shown.into_iter().filter(|&form| progress(form) == farthest).map(FormId::syntax).collect();
        let more = match closest.len().saturating_sub(MOST_EXAMPLES) {
            0 => String::new(),
            others => format!(" or {others} more"),
        };
        let examples = closest[..closest.len().min(MOST_EXAMPLES)].join("`, `");
        let offset = tokens.get(farthest).map_or(start, |token| token.1);
        (offset, format!("`{}` has no form with these operands; the closest: `{examples}`{more}", self.name))
    }
}

/// A shift is a comma, a keyword and an amount.
const SHIFT_TOKENS: usize = 3;

/// Removes the zeros that a syntax may spell out: `lsl #0`, the amount of an extension, and `[x0, #0]`.
fn drop_zeros(tokens: &mut Tokens<'_>, takes_shift: impl Fn(&Tokens<'_>) -> bool) {
    let is = |word: &str, wanted: &[&str]| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted));
    let Some(zero) = tokens.iter().rposition(|token| matches!(token.0, Token::Number { value: 0, .. })) else { return };
    let count = match (&tokens[..zero], &tokens[zero + 1..]) {
        ([before @ .., (Token::Mark(','), _), (Token::Word(word), _)], rest) if is(word, &["lsl"]) => {
            // In an address, `lsl #0` is allowed only right after the index register.
            let address = before.rsplit(|token| matches!(token.0, Token::Mark('['))).next().unwrap_or_default();
            let mut parts = address.split(|token| matches!(token.0, Token::Mark(','))).skip(1);
            let is_index = matches!(
                (parts.next(), parts.next(), rest),
                (Some([(Token::Register(..), _), ..]), None, [(Token::Mark(']'), _)])
            );
            if !(is_index || rest.is_empty() && takes_shift(tokens)) {
                return;
            }
            2
        }
        ([.., (Token::Word(word), _)], _) if is(word, &["uxtw", "sxtw", "sxtx"]) => 0,
        (
            [.., (Token::Mark('['), _), (Token::Register(base, ..), _), (Token::Mark(','), _)],
            [(Token::Mark(']'), _)],
        ) if base.kind == RegisterKind::X => 1,
        _ => return,
    };
    tokens.drain(zero - count..=zero);
}

/// How closely tokens have to follow a template.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Only [`Token::shape`] counts.
    Shape,
    Exact,
    /// `vgx2`, `vgx4` and the braces of a single SVE register can be left out.
    Lenient,
}

/// Compares the tokens with the template of one form, and collects the arguments.
struct Match<'t, 'a> {
    form: FormId,
    tokens: &'t [(Token<'a>, usize)],
    likeness: Likeness,
    next: usize,
    arguments: ArrayVec<Argument, MOST_OPERANDS>,
    offsets: ArrayVec<usize, MOST_OPERANDS>,
    refusal: Option<Refusal>,
}

impl<'t, 'a> Match<'t, 'a> {
    #[inline]
    fn new(form: FormId, tokens: &'t [(Token<'a>, usize)], likeness: Likeness) -> Self {
        Self { form, tokens, likeness, next: 0, arguments: ArrayVec::new(), offsets: ArrayVec::new(), refusal: None }
    }

    /// `None` if the operands have another shape.
    fn run(mut self, start: usize) -> Option<Result<Inst, Refusal>> {
        self.walks_to_the_end().then_some(())?;
        if let Some(refusal) = self.refusal {
            return Some(Err(refusal));
        }
        let place = |error: &Error| error.operand().map_or(start, |position| self.offsets[position]);
        Some(Inst::new(self.form, &self.arguments).map_err(|error| (place(&error), error.kind().to_string())))
    }

    fn walks_to_the_end(&mut self) -> bool {
        self.walk().is_some() && self.next == self.tokens.len()
    }

    /// Checks the values without building an error. `mov` and `ldr` choose their form by value, so valid statements
    /// often pass over a form that fails here.
    fn has_encodable_values(&self) -> bool {
        let mut arguments = self.form.parameters().zip(&self.arguments);
        let fields = arguments.try_fold(0, |fields, (parameter, argument)| match *argument {
            Argument::Register(AnyRegister { register, .. }) => {
                parameter.allows(register.0).then(|| fields | parameter.encode_register(register.0))
            }
            Argument::Immediate(value) => parameter.encode(value, fields).map(|bits| fields | bits),
            Argument::Target(..) => Some(fields),
        });
        fields.is_some()
    }

    #[inline]
    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).map(|token| token.0)
    }

    fn walk(&mut self) -> Option<()> {
        let is_lenient = self.likeness == Likeness::Lenient;
        for piece in self.form.pieces() {
            match *piece {
                Piece::Filler(_) => {}
                Piece::Mark(mark, _) => self.expect(Token::Mark(mark))?,
                Piece::Keyword(word) | Piece::Affix(word) | Piece::Arrangement(word) => {
                    self.expect(Token::Word(word))?
                }
                Piece::Integer(value) => self.expect(number(value))?,
                Piece::Float(value) => self.expect(Token::Float(value.into()))?,
                Piece::X(number) => {
                    self.expect(Token::Register(
                        AnyRegister { kind: RegisterKind::X, register: Physical(number) },
                        1,
                        1,
                    ))?;
                }
                Piece::Operand(mention) => self.parameter(mention, false)?,
                Piece::List(first, arrangement) => self.list(first, arrangement, is_lenient)?,
                Piece::VectorGroup(_) if is_lenient && matches!(self.peek()?, Token::Mark(']')) => {}
                Piece::VectorGroup(group) => {
                    self.expect(Token::Mark(','))?;
                    self.expect(Token::Word(group))?;
                }
            }
        }
        Some(())
    }

    fn list(&mut self, first: Mention, arrangement: &str, is_lenient: bool) -> Option<()> {
        let is_bare = is_lenient && first.kind == Some(RegisterKind::Z) && matches!(self.peek()?, Token::Register(..));
        if !is_bare {
            self.expect(Token::Mark('{'))?;
        }
        self.parameter(first, true)?;
        if !arrangement.is_empty() {
            self.expect(Token::Word(arrangement))?;
        }
        if is_bare { Some(()) } else { self.expect(Token::Mark('}')) }
    }

    #[inline(always)]
    fn expect(&mut self, wanted: Token<'_>) -> Option<()> {
        let is_equal = match (wanted, self.peek()?) {
            (_, given) if self.likeness == Likeness::Shape => wanted.shape() == given.shape(),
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
        let (index, kind) = (usize::from(mention.index), mention.kind);
        let parameter = self.form.parameter(index);
        let (token, offset) = *self.tokens.get(self.next)?;
        if self.likeness == Likeness::Shape {
            self.next += 1;
            let given = if let Token::Register(register, ..) = token { Some(register.kind) } else { None };
            return (given == kind && !matches!(token, Token::Mark(_))).then_some(());
        }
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
        match self.arguments.get(index).copied() {
            None => {
                self.arguments.push(argument);
                self.offsets.push(offset);
            }
            Some(Argument::Register(first)) => {
                let kind = kind?;
                let wanted = AnyRegister { kind, register: Physical(kind.after(first.register.0, mention.plus)) };
                if argument != Argument::Register(wanted) {
                    self.refuse(offset, format_args!("this has to be {wanted}, to go with the {first} before it"));
                }
            }
            Some(Argument::Immediate(first))
                if argument == Argument::Immediate(first.wrapping_add(mention.plus.into())) => {}
            Some(Argument::Immediate(first)) => {
                self.refuse(offset, format_args!("this has to be {}", first.wrapping_add(mention.plus.into())));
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
            // The field gets its real target when the instruction is appended.
            (_, Token::Target) if parameter.takes_target() => {
                return Some(Symbol::new(0).map(|symbol| Argument::Target(symbol.into(), 0)));
            }
            _ => return None,
        };
        Some(Ok(Argument::Immediate(value)))
    }
}
