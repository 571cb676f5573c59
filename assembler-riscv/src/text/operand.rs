//! Reads operands as their parameters say.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Cursor, Names, Value};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;
use opsmith_core::{Error, Physical, RegisterClass};

use super::abi::{OPERATORS, Operator, Part};
use super::{Pending, Statement};
use crate::argument::Argument;
use crate::body::Body;
use crate::encode::{I_TYPE, S_TYPE, U_TYPE};
use crate::fields::{IMMEDIATE_SHIFT, upper_part};
use crate::forms::{auipc, lui};
use crate::options::{Csr, FENCE_NAMES, FLOAT_NAMES, FloatImm, PushFrame, ROUNDING_NAMES};
use crate::registers::{Gpr, names};
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;
use crate::vtype::{LMUL_NAMES, MASK_NAMES, MASK_SHIFT, SEW_NAMES, SEW_SHIFT, TAIL_NAMES, TAIL_SHIFT};

/// Why a candidate was not taken. Making a `TextError` allocates, so that waits until no candidate is left.
pub(super) enum Failure<'a> {
    /// The text at the cursor is not what is named.
    Mismatch(Cursor<'a>, &'static str),
    /// The operand at this offset is of the right kind, but its value is wrong.
    Refused(usize, Error),
    /// No candidate could read it.
    Final(TextError),
}

impl Failure<'_> {
    /// Higher for a candidate that came closer.
    pub fn rank(&self) -> usize {
        if let Self::Mismatch(cursor, _) = self { cursor.offset() } else { usize::MAX }
    }

    pub fn into_error(self, cursor: &Cursor<'_>) -> TextError {
        match self {
            Self::Mismatch(cursor, what) => cursor.expected(what),
            Self::Refused(offset, error) => cursor.error_at(offset, error.kind()),
            Self::Final(error) => error,
        }
    }
}

impl From<TextError> for Failure<'_> {
    fn from(error: TextError) -> Self {
        Self::Final(error)
    }
}

pub(super) struct Operands {
    pub body: Body<Physical>,
    /// The label of a load or store that needs an `auipc` before it.
    pub far: Option<Value>,
}

static REGISTERS: Names<(RegisterClass, u8), 512> = Names::new(
    &const {
        let (mut entries, mut index) = ([("fp", (RegisterClass::General, 8)); 3 * 32 + 1], 0);
        while index < 3 * 32 {
            let class = [RegisterClass::General, RegisterClass::Float, RegisterClass::Vector][index / 32];
            entries[index] = (names(class)[index % 32], (class, index as u8 % 32));
            index += 1;
        }
        entries
    },
);

#[inline]
pub(super) fn any_register(word: &str) -> Option<(RegisterClass, u8)> {
    let number = |digits: &[u8]| match *digits {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => Some(10 * (tens - b'0') + (ones - b'0')).filter(|&it| it < 32),
        _ => None,
    };
    REGISTERS.find(word).map(|entry| entry.1).or_else(|| match word.as_bytes() {
        [b'x' | b'X', digits @ ..] => Some((RegisterClass::General, number(digits)?)),
        [b'f' | b'F', digits @ ..] => Some((RegisterClass::Float, number(digits)?)),
        _ => None,
    })
}

#[inline]
pub(super) fn register_number(class: RegisterClass, word: &str) -> Option<u8> {
    any_register(word).filter(|found| found.0 == class).map(|found| found.1)
}

#[inline]
pub(super) fn is_register(word: &str) -> bool {
    word.bytes().next().is_some_and(|first| first.is_ascii_alphabetic()) && any_register(word).is_some()
}

pub(super) fn register_names() -> impl Iterator<Item = Cow<'static, str>> {
    let numbered = (0..32).flat_map(|number| [format!("x{number}"), format!("f{number}")]);
    REGISTERS.all().map(Cow::from).chain(numbered.map(Cow::from))
}

/// The words other than registers that a parameter of this kind can be.
pub(super) fn keywords(kind: ParameterKind) -> Vec<&'static str> {
    match kind {
        ParameterKind::Rounding | ParameterKind::ExactRounding | ParameterKind::TowardZero => ROUNDING_NAMES.into(),
        ParameterKind::FenceSet => FENCE_NAMES.into(),
        ParameterKind::FloatImm => ["min", "inf", "nan"].into(),
        ParameterKind::Vtype => [&SEW_NAMES[..], &LMUL_NAMES, &TAIL_NAMES, &MASK_NAMES].concat(),
        ParameterKind::Csr => Csr::names().collect(),
        _ => Vec::new(),
    }
}

fn position(names: &[&str], word: &str) -> Option<u8> {
    names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|index| index as u8)
}

/// A hexadecimal number such as `0x1.8p-1`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.strip_prefix("0x").or(text.strip_prefix("0X"))?.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let mut digits = whole.chars().chain(fraction.chars());
    let mantissa = digits.try_fold(0_u32, |value, digit| value.checked_mul(16)?.checked_add(digit.to_digit(16)?))?;
    let exponent = i64::from(exponent.parse::<i8>().ok()?)
        - 4 * i64::from(u8::try_from(fraction.len()).ok().filter(|&len| len <= 8)?);
    // `core` has no `powi`, so the power of two is built from its biased exponent.
    let biased = i64::from(f64::MAX_EXP - 1) + exponent;
    Some(f64::from(mantissa) * f64::from_bits((biased as u64) << (f64::MANTISSA_DIGITS - 1)))
}

impl<'a> Statement<'_, 'a> {
    pub(super) fn mismatch<T>(&self, what: &'static str) -> Result<T, Failure<'a>> {
        Err(Failure::Mismatch(self.reader.cursor, what))
    }

    #[inline]
    pub(super) fn comma(&mut self) -> Result<(), Failure<'a>> {
        self.token(',', "`,`")
    }

    #[inline(always)]
    pub(super) fn token(&mut self, token: char, what: &'static str) -> Result<(), Failure<'a>> {
        if self.reader.cursor.eat(token) { Ok(()) } else { self.mismatch(what) }
    }

    pub(super) fn end(&self) -> Result<(), Failure<'a>> {
        if self.reader.cursor.at_statement_end() { Ok(()) } else { self.mismatch("the end of the statement") }
    }

    /// Passes the next word if `meaning` finds one in it.
    pub(super) fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let mut cursor = self.reader.cursor;
        let found = meaning(cursor.word()?)?;
        self.reader.cursor = cursor;
        Some(found)
    }

    fn one_of(&mut self, names: &[&str], kind: ParameterKind) -> Result<u8, Failure<'a>> {
        self.word(|word| position(names, word)).map_or_else(|| self.mismatch(kind.description()), Ok)
    }

    pub(super) fn register(&mut self, kind: ParameterKind) -> Result<Physical, Failure<'a>> {
        let class = match kind {
            ParameterKind::Fpr => RegisterClass::Float,
            ParameterKind::Vr => RegisterClass::Vector,
            _ => RegisterClass::General,
        };
        let number = self.word(|word| register_number(class, word));
        number.map_or_else(|| self.mismatch(kind.description()), |number| Ok(Physical(number)))
    }

    pub(super) fn gpr(&mut self) -> Result<Gpr, Failure<'a>> {
        self.register(ParameterKind::Gpr).map(Gpr)
    }

    pub(super) fn mask(&mut self) -> Result<(), Failure<'a>> {
        self.one_of(&["v0.t"], ParameterKind::Mask).map(drop)
    }

    /// Fails if a register comes next, alone or in parentheses, so that it is not read as a label. Another candidate
    /// may take it.
    fn start_of_value(&self, kind: ParameterKind) -> Result<(), Failure<'a>> {
        let mut cursor = self.reader.cursor;
        cursor.eat('(');
        if self.reader.cursor.at_statement_end() || cursor.word().is_some_and(is_register) {
            return self.mismatch(kind.description());
        }
        Ok(())
    }

    /// A number of 64 bits, signed or not.
    pub(super) fn number(&mut self, kind: ParameterKind) -> Result<i64, Failure<'a>> {
        self.start_of_value(kind)?;
        Ok(self.reader.number()? as i64)
    }

    /// Whether `(register)` comes next.
    pub(super) fn at_base(&self) -> bool {
        let mut ahead = self.reader.cursor;
        ahead.eat('(') && ahead.word().is_some_and(is_register)
    }

    /// A number for `parameter` of `form`, or an operator such as `%lo`. One with a symbol is zero, and is left pending.
    #[inline]
    pub(super) fn number_for(&mut self, parameter: &'static Parameter, form: FormId) -> Result<i64, Failure<'a>> {
        if self.reader.cursor.byte() == b'%' {
            return self.operator_for(parameter, form);
        }
        self.start_of_value(parameter.kind)?;
        let (start, value) = (self.reader.cursor.offset(), self.reader.expression()?);
        value.as_number().map_or_else(|| self.later_number(value, parameter, start), |number| Ok(number as i64))
    }

    fn later_number(&mut self, value: Value, parameter: &'static Parameter, start: usize) -> Result<i64, Failure<'a>> {
        if self.pending.is_some() || !parameter.has_immediate() {
            return Ok(self.reader.known_number(value, start)? as i64);
        }
        self.pending = Some(Pending::Number(value, parameter));
        Ok(0)
    }

    /// Reads `%name(value)`.
    fn operator(&mut self) -> Result<(&'static str, Operator, Value), Failure<'a>> {
        let before = self.reader.cursor;
        self.reader.cursor.eat('%');
        let name = self.reader.cursor.word().unwrap_or_default();
        let &(name, operator) = OPERATORS.find(name).ok_or_else(|| {
            before.error(format_args!("`%{name}` is not a supported operator{}", did_you_mean(name, OPERATORS.all())))
        })?;
        self.reader.cursor.expect('(')?;
        let value = self.reader.expression()?;
        self.reader.cursor.expect(')')?;
        Ok((name, operator, value))
    }

    fn operator_for(&mut self, parameter: &Parameter, form: FormId) -> Result<i64, Failure<'a>> {
        let start = self.reader.cursor.offset();
        let (name, operator, value) = self.operator()?;
        let is_store = parameter.value == S_TYPE.value;
        let is_low = parameter.values.min == I_TYPE.values.min && parameter.values.max == I_TYPE.values.max;
        let is_high = parameter.value == U_TYPE.value;
        let (fits, place) = match operator.part {
            Part::Low => (is_low, "a signed immediate or offset of 12 bits"),
            Part::High => (is_high && form == <lui>::ID, "`lui`"),
            Part::RelativeHigh => (is_high && form == <auipc>::ID, "`auipc`"),
            Part::Mark(_) => (false, "an operand of its own, after the others"),
        };
        let refuse = || Failure::Refused(start, Error::invalid(format_args!("%{name} goes only into {place}")));
        let field = operator.field(is_store).filter(|_| fits).ok_or_else(refuse)?;
        let Some(number) = value.as_number().filter(|_| operator.takes_numbers()) else {
            self.pending = Some(Pending::Field(field, value));
            return Ok(0);
        };
        let allowed = i32::MIN.into()..=u32::MAX.into();
        if !allowed.contains(&i128::from(number as i64)) {
            return Err(Failure::Refused(start, Error::out_of_range("number", number, allowed)));
        }
        let low = (number as i32) << IMMEDIATE_SHIFT >> IMMEDIATE_SHIFT;
        Ok(if operator.part == Part::Low { low.into() } else { upper_part((number as i32).into()).into() })
    }

    /// The last operand of `add a0, a0, tp, %tprel_add(name)`.
    fn mark(&mut self, form: FormId) -> Result<(), Failure<'a>> {
        let start = self.reader.cursor.offset();
        let (name, operator, value) = self.operator()?;
        let field =
            operator.field(false).filter(|_| operator.part == Part::Mark(form.mnemonic()) && self.pending.is_none());
        let refuse = || Failure::Refused(start, Error::invalid(format_args!("%{name} cannot follow this instruction")));
        self.pending = Some(Pending::Field(field.ok_or_else(refuse)?, value));
        Ok(())
    }

    /// A label and what is added to it, or else a number.
    pub(super) fn address(&mut self) -> Result<Value, Failure<'a>> {
        if self.reader.cursor.at_statement_end() {
            return self.mismatch(ParameterKind::Relative.description());
        }
        let (before, value) = (self.reader.cursor, self.reader.expression()?);
        match self.reader.specifier(value) {
            // A call to another file goes through the procedure linkage table whether or not it says so.
            None | Some("plt") => Ok(value),
            Some(other) => Err(before.error(format_args!("`@{other}` goes only with data")).into()),
        }
    }

    /// Reads the rest of the statement as the operands `written` of `form`.
    pub(super) fn operands(&mut self, form: FormId, written: &'static [Parameter]) -> Result<Operands, Failure<'a>> {
        let mut operands = Operands { body: Body::new(form), far: None };
        // A wrong value is reported only if the rest has the candidate's shape too.
        let mut refusal = None;
        for (index, parameter) in written.iter().filter(|parameter| !parameter.is_implicit).enumerate() {
            if let Some(field) = parameter.default_field().filter(|_| self.reader.cursor.at_statement_end()) {
                operands.body.set_field(parameter, field);
                continue;
            }
            if index > 0 {
                self.comma()?;
            }
            let start = self.reader.cursor.offset();
            let set = match parameter.kind {
                ParameterKind::TowardZero => self.one_of(&["rtz"], parameter.kind).map(|_| Ok(()))?,
                ParameterKind::Memory => self.memory(parameter, &mut operands)?,
                _ => operands.body.set_argument(parameter, self.argument(parameter, form)?),
            };
            refusal = refusal.or(set.err().map(|error| Failure::Refused(start, error)));
        }
        if !self.reader.cursor.at_statement_end() {
            let mut ahead = self.reader.cursor;
            if ahead.eat(',') && ahead.byte() == b'%' {
                self.reader.cursor = ahead;
                self.mark(form)?;
            }
            self.end()?;
        }
        refusal.map_or(Ok(operands), Err)
    }

    fn memory(
        &mut self,
        parameter: &'static Parameter,
        operands: &mut Operands,
    ) -> Result<Result<(), Error>, Failure<'a>> {
        let signature = operands.body.scalars.form.signature();
        let (start, next) = (self.reader.cursor.offset(), self.reader.cursor.peek());
        let takes_label = signature.memory.is_some() && parameter.values.takes_late_offset;
        // A compiler writes a variable under its name, even if that is `s1`.
        let is_variable = takes_label && self.reader.is_object() && next.is_some_and(char::is_alphabetic);
        let offset = match self.start_of_value(parameter.kind) {
            Err(_) if next == Some('(') => 0,
            Err(mismatch) if !is_variable => return Err(mismatch),
            _ if next == Some('%') || !takes_label => self.number_for(parameter, operands.body.scalars.form)?,
            _ => match self.address()? {
                value if let Some(number) = value.as_number() => number as i64,
                value if self.reader.cursor.byte() == b'(' => self.later_number(value, parameter, start)?,
                // An integer load can keep the address in its own result.
                far => {
                    let first = &signature.parameters[0];
                    let base = match first.kind == ParameterKind::Gpr && first.access.writes() {
                        true => operands.body.register(first),
                        false => {
                            self.token(',', "`,` and a register for the label's address").and_then(|()| self.gpr())?.0
                        }
                    };
                    operands.far = Some(far);
                    return Ok(operands.body.set_argument(parameter, Argument::Memory(Gpr(base) + 0)));
                }
            },
        };
        self.token('(', "`(` and a base register")?;
        let base = self.gpr()?;
        self.token(')', "`)`")?;
        let body = &mut operands.body;
        Ok(parameter
            .check_value(offset)
            .and_then(|offset| body.set_argument(parameter, Argument::Memory(base + offset))))
    }

    fn argument(&mut self, parameter: &'static Parameter, form: FormId) -> Result<Argument, Failure<'a>> {
        use ParameterKind as Kind;
        let kind = parameter.kind;
        Ok(Argument::Immediate(match kind {
            Kind::Gpr | Kind::Fpr | Kind::Vr => return self.register(kind).map(Argument::Register),
            Kind::Mask => return self.mask().map(|()| Argument::Mask(Some(Physical(0)))),
            Kind::Relative => match self.address()? {
                value if let Some(distance) = value.as_number() => distance as i64,
                target => {
                    self.pending = Some(Pending::Target(target));
                    0
                }
            },
            Kind::Rounding | Kind::ExactRounding => self.one_of(&ROUNDING_NAMES, kind)?.into(),
            Kind::FenceSet => self.one_of(&FENCE_NAMES, kind)?.into(),
            Kind::Csr => match self.word(Csr::named) {
                Some(csr) => csr.number().into(),
                None => self.number_for_word(kind)?,
            },
            Kind::Vtype => self.vtype()?,
            Kind::FloatImm => self.float_constant()?.0.into(),
            Kind::Push | Kind::Pop => self.frame(kind)?.0.into(),
            Kind::Immediate | Kind::Memory | Kind::TowardZero => self.number_for(parameter, form)?,
        }))
    }

    /// A number in a place that usually has a keyword. An unknown name there is reported as a wrong keyword, and not
    /// taken for a label.
    fn number_for_word(&mut self, kind: ParameterKind) -> Result<i64, Failure<'a>> {
        self.start_of_value(kind)?;
        let before = self.reader.cursor;
        let number = self.reader.expression()?.as_number();
        number.map(|number| number as i64).ok_or(Failure::Mismatch(before, kind.description()))
    }

    /// All but the element width can be left out, for `m1, tu, mu`.
    fn vtype(&mut self) -> Result<i64, Failure<'a>> {
        let Some(sew) = self.word(|word| position(&SEW_NAMES, word)) else {
            return self.number_for_word(ParameterKind::Vtype);
        };
        let mut bits = sew << SEW_SHIFT;
        for (names, shift) in [(&LMUL_NAMES[..], 0), (&TAIL_NAMES, TAIL_SHIFT), (&MASK_NAMES, MASK_SHIFT)] {
            let before = self.reader.cursor;
            match self.reader.cursor.eat(',').then(|| self.word(|word| position(names, word))).flatten() {
                Some(code) => bits |= code << shift,
                None => self.reader.cursor = before,
            }
        }
        if self.reader.cursor.eat(',') {
            return self.mismatch("m1 to m8 or mf2 to mf8, then ta or tu, then ma or mu");
        }
        Ok(bits.into())
    }

    /// The constant of `fli`. An integer is refused, since older assemblers read it as an index into the table of
    /// constants.
    fn float_constant(&mut self) -> Result<FloatImm, Failure<'a>> {
        let before = self.reader.cursor;
        let is_negative = self.reader.cursor.eat('-');
        let text =
            self.reader.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-'));
        let text = text.unwrap_or_default();
        if let Some(index) = position(&FLOAT_NAMES, text).filter(|_| !is_negative) {
            return Ok(FloatImm(index));
        }
        let decimal = || text.parse().ok().filter(|value: &f64| value.is_finite() && text.contains(['.', 'e', 'E']));
        let value = hexadecimal_float(text).or_else(decimal);
        let value = value.ok_or(Failure::Mismatch(before, ParameterKind::FloatImm.description()))?;
        FloatImm::new(if is_negative { -value } else { value })
            .map_err(|error| Failure::Refused(before.offset(), error))
    }

    /// `{ra, s0-s3}, -48`, or the same list as `{x1, x8-x9, x18-x19}`.
    fn frame(&mut self, kind: ParameterKind) -> Result<PushFrame, Failure<'a>> {
        /// ra, then s0 to s11.
        const IN_ORDER: [u8; 13] = [1, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27];
        let start = self.reader.cursor.offset();
        let refuse = |reason: &str| Failure::Refused(start, Error::invalid(reason));
        self.token('{', kind.description())?;
        let mut count = 0;
        loop {
            let first = self.gpr()?;
            let last = if self.reader.cursor.eat('-') { self.gpr()? } else { first };
            let [first, last] = [first, last].map(|register| IN_ORDER.iter().position(|&it| it == register.number()));
            let last = last.filter(|&last| first == Some(count) && last >= count);
            count = 1 + last.ok_or_else(|| refuse("the list must be ra, then s0 and up without a gap"))?;
            if !self.reader.cursor.eat(',') {
                break;
            }
        }
        self.token('}', "`}`")?;
        self.comma()?;
        let adjustment = self.number(ParameterKind::Immediate)?;
        let bytes = if kind == ParameterKind::Push { adjustment.saturating_neg() } else { adjustment };
        let bytes =
            u32::try_from(bytes).map_err(|_| refuse("a push moves sp down by its frame, and a pop moves it up"))?;
        PushFrame::new(count as u8 - 1, bytes).map_err(|error| Failure::Refused(start, error))
    }
}
