//! Integer expressions, with the precedence of the GNU assembler.

use core::ops::RangeInclusive;

use super::names::is_numbered_reference;
use super::reader::Reader;
use crate::error::check_range;
use crate::suggest::did_you_mean;
use crate::text::input::error::TextError;
use crate::text::unit::value::{Operator, SymbolId, Value};

/// How deep parentheses and signs may nest.
pub const MAX_NESTING: usize = 64;

/// The rules of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grammar {
    /// The GNU assembler's.
    Gnu,
    /// Those of an operand in x86's Intel syntax: C's precedence, a signed `>>`, and numbers such as `0FFh`.
    Intel,
}

impl Grammar {
    /// The operator that `text` starts with, and its length.
    fn operator(self, text: &str) -> Option<(Operator, usize)> {
        use Operator::*;
        Some(match text.as_bytes() {
            [b'+', ..] => (Add, 1),
            [b'-', ..] => (Subtract, 1),
            [b'*', ..] => (Multiply, 1),
            [b'/', b'*', ..] => return None,
            [b'/', ..] => (Divide, 1),
            [b'%', ..] => (Remainder, 1),
            [b'^', ..] => (Xor, 1),
            [b'&', b'&', ..] => (LogicalAnd, 2),
            [b'&', ..] => (And, 1),
            [b'|', b'|', ..] => (LogicalOr, 2),
            [b'|', ..] => (Or, 1),
            [b'=', b'=', ..] => (Equal, 2),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (NotEqual, 2),
            [b'!', ..] => (OrNot, 1),
            [b'<', b'<', ..] => (ShiftLeft, 2),
            [b'<', b'=', ..] => (LessOrEqual, 2),
            [b'<', ..] => (Less, 1),
            [b'>', b'>', ..] => (if self == Self::Intel { ShiftRightSigned } else { ShiftRight }, 2),
            [b'>', b'=', ..] => (GreaterOrEqual, 2),
            [b'>', ..] => (Greater, 1),
            _ => return None,
        })
    }

    /// Higher for an operator that binds more tightly.
    fn precedence(self, operator: Operator) -> u8 {
        use Operator::*;
        match (self, operator) {
            (_, LogicalOr) => 1,
            (_, LogicalAnd) => 2,
            (_, Multiply | Divide | Remainder) | (Self::Gnu, ShiftLeft | ShiftRight | ShiftRightSigned) => 9,
            (Self::Gnu, And | Or | OrNot | Xor) | (Self::Intel, Add | Subtract) => 8,
            (Self::Gnu, Add | Subtract) | (Self::Intel, ShiftLeft | ShiftRight | ShiftRightSigned) => 7,
            (_, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => 6,
            (Self::Intel, And) => 5,
            (Self::Intel, Xor) => 4,
            (Self::Intel, Or | OrNot) => 3,
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads an expression.
    #[inline]
    pub fn expression(&mut self) -> Result<Value, TextError> {
        self.expression_in(Grammar::Gnu)
    }

    /// Reads an expression by the rules of `grammar`.
    #[inline]
    pub fn expression_in(&mut self, grammar: Grammar) -> Result<Value, TextError> {
        match self.cursor.lone_number() {
            Some(number) => Ok(Value::number(number.into())),
            None => self.binary(grammar, 0, 0),
        }
    }

    /// Reads a part of an expression that has no binary operator outside parentheses.
    pub fn factor_in(&mut self, grammar: Grammar) -> Result<Value, TextError> {
        self.unary(grammar, 0)
    }

    /// Applies the operator that stands at `offset`. What is not known yet becomes a formula.
    pub fn combine(
        &mut self,
        left: Value,
        operator: Operator,
        right: Value,
        offset: usize,
    ) -> Result<Value, TextError> {
        let is_number = |value: Value| value.as_number().is_some();
        let is_sum = matches!(operator, Operator::Add | Operator::Subtract);
        if right.specifier.is_some() && (operator != Operator::Add || left.specifier.is_some())
            || left.specifier.is_some() && !is_sum
        {
            return Err(self.cursor.error_at(offset, "a symbol with `@` can only have something added to it"));
        }
        let result = match self.unit.operate(operator, left, right) {
            Ok(value) if value.label.is_some() && value.minus.is_some() => Ok(self.folded(value)),
            Err(_) if !(is_number(left) && is_number(right)) => Ok(Value {
                specifier: left.specifier.or(right.specifier),
                ..Value::of(self.symbol_for(left, Some((operator, right))))
            }),
            result => result,
        };
        result.and_then(Value::within_64_bits).map_err(|reason| self.cursor.error_at(offset, reason))
    }

    /// A difference as a number, if its symbols stand for labels at a known distance.
    fn folded(&self, value: Value) -> Value {
        let replaced = self.unit.substitute(value, |id| self.unit.symbols.alias(id));
        replaced.filter(|it| it.as_number().is_some()).unwrap_or(value)
    }

    /// A symbol without a name that stands for a value or an operation.
    pub(super) fn symbol_for(&mut self, left: Value, operation: Option<(Operator, Value)>) -> SymbolId {
        let definition = self.unit.symbols.definition_of(left, operation);
        self.unit.symbols.anonymous(definition, self.unit.origin)
    }

    /// Reads an expression whose value is known by now.
    #[inline]
    pub fn number(&mut self) -> Result<i128, TextError> {
        let start = self.cursor.offset();
        let value = self.expression()?;
        value.as_number().map_or_else(|| self.known_number(value, start), Ok)
    }

    /// The number that the expression from `start` to the cursor has to be by now.
    #[cold]
    pub fn known_number(&mut self, value: Value, start: usize) -> Result<i128, TextError> {
        self.unit.evaluate_early(value).ok().and_then(Value::as_number).ok_or_else(|| {
            let text = self.cursor.text_since(start);
            self.cursor.error_at(start, format_args!("`{text}` is not a number or a constant defined above"))
        })
    }

    /// Reads a number that has to lie in `allowed`.
    #[inline]
    pub fn number_in(&mut self, what: &'static str, allowed: RangeInclusive<i128>) -> Result<i128, TextError> {
        let start = self.cursor.offset();
        let number = self.number()?;
        self.located(start, check_range(what, number, allowed)).map(|()| number)
    }

    /// The `plt` of `name@PLT`, in lower case.
    #[inline]
    pub fn specifier(&self, value: Value) -> Option<&'static str> {
        value.specifier.map(|index| self.unit.abi.specifiers[usize::from(index)])
    }

    /// The index of the specifier `name`, which stands at `offset`.
    pub(super) fn find_specifier(&self, name: &str, offset: usize) -> Result<u8, TextError> {
        let all = self.unit.abi.specifiers;
        all.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| index as u8).ok_or_else(|| {
            let near = did_you_mean(name, all.iter().copied());
            self.cursor.error_at(offset, format_args!("`{name}` names no relocation here{near}"))
        })
    }

    fn binary(&mut self, grammar: Grammar, loosest: u8, depth: usize) -> Result<Value, TextError> {
        let mut left = self.unary(grammar, depth)?;
        while self.cursor.at_operator()
            && let Some((operator, len)) = grammar.operator(self.cursor.rest())
            && grammar.precedence(operator) > loosest
        {
            let offset = self.cursor.offset();
            self.cursor.advance(len);
            let right = self.binary(grammar, grammar.precedence(operator), depth)?;
            left = self.combine(left, operator, right, offset)?;
        }
        Ok(left)
    }

    fn unary(&mut self, grammar: Grammar, depth: usize) -> Result<Value, TextError> {
        let start = self.cursor.offset();
        if depth > MAX_NESTING {
            return Err(self.cursor.error(format_args!("the expression nests deeper than {MAX_NESTING}")));
        }
        let mut value = match self.cursor.byte() {
            sign @ (b'-' | b'+' | b'~' | b'!') => {
                self.cursor.advance(1);
                let (operator, zero) = match sign {
                    b'-' => (Operator::Subtract, Value::number(0)),
                    b'+' => (Operator::Add, Value::number(0)),
                    b'~' => (Operator::OrNot, Value::number(0)),
                    _ => (Operator::Equal, Value::number(0)),
                };
                let operand = self.unary(grammar, depth + 1)?;
                let result = self.combine(zero, operator, operand, start)?;
                // A comparison that holds is -1, but `!0` is 1.
                return if sign == b'!' { self.combine(zero, Operator::Subtract, result, start) } else { Ok(result) };
            }
            b'(' => {
                self.cursor.advance(1);
                let inner = self.binary(grammar, 0, depth + 1)?;
                self.cursor.expect(')').map(|()| inner)?
            }
            b'\'' => Value::number(self.cursor.character()?.into()),
            b'"' => self.cursor.string().and_then(|name| self.look_up(&name, start))?,
            first => match self.cursor.any_word() {
                Some(word) if first.is_ascii_digit() && is_numbered_reference(word) => self.numbered(word, start)?,
                Some(word) if first.is_ascii_digit() => Value::number(self.literal(grammar, word, start)?.into()),
                Some(word) => self.look_up(word, start)?,
                None => return Err(self.cursor.expected("a number or a label")),
            },
        };
        if self.cursor.eat('@') {
            let (offset, name) = (self.cursor.offset(), self.cursor.word());
            let name = name.filter(|_| value.label.is_some() && value.specifier.is_none());
            let name = name.ok_or_else(|| self.cursor.error_at(start, "`@` goes between a symbol and a relocation"))?;
            value.specifier = Some(self.find_specifier(name, offset)?);
        }
        Ok(value)
    }

    /// The number that `word` spells.
    pub(super) fn literal(&self, grammar: Grammar, word: &str, offset: usize) -> Result<u64, TextError> {
        let number = self.wide_literal(grammar, word, offset, u64::BITS)?;
        Ok(number as u64)
    }

    pub(super) fn wide_literal(
        &self,
        grammar: Grammar,
        word: &str,
        offset: usize,
        bits: u32,
    ) -> Result<u128, TextError> {
        // The suffixes of C come through its preprocessor.
        let bare = word.trim_end_matches(['u', 'U', 'l', 'L']);
        let (digits, radix) = match bare.as_bytes() {
            [digits @ .., b'h' | b'H'] if grammar == Grammar::Intel => (&bare[..digits.len()], 16),
            [b'0', b'x' | b'X', ..] => (&bare[2..], 16),
            [b'0', b'b' | b'B', ..] => (&bare[2..], 2),
            [b'0', _, ..] => (&bare[1..], 8),
            _ => (bare, 10),
        };
        match u128::from_str_radix(digits, radix) {
            Ok(number) if number.leading_zeros() >= u128::BITS - bits => Ok(number),
            Err(error) if *error.kind() != core::num::IntErrorKind::PosOverflow => {
                Err(self.cursor.error_at(offset, format_args!("`{word}` is not a number in base {radix}")))
            }
            _ => Err(self.cursor.error_at(offset, format_args!("`{word}` does not fit in {bits} bits"))),
        }
    }
}
