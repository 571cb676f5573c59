//! Integer expressions, with the precedence of the GNU assembler. A result that needs more than 64 bits is an
//! error, where other assemblers wrap.

use core::ops::RangeInclusive;

use super::error::TextError;
use super::reader::Reader;
use super::symbols::is_numbered_reference;
use crate::error::check_range;
use crate::label::Label;

/// How deep parentheses and signs may nest.
pub const MAX_NESTING: usize = 64;

const SIXTY_FOUR_BITS: RangeInclusive<i128> = i64::MIN as i128..=u64::MAX as i128;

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
    /// The operators, from the loosest binding to the tightest.
    fn levels(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Gnu => &[&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]],
            Self::Intel => &[&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]],
        }
    }
}

/// The result of an expression: `number + label - minus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// The constant part, from `i64::MIN` to `u64::MAX`.
    pub number: i128,
    /// A label that is added.
    pub label: Option<Label>,
    /// A label that is subtracted.
    pub minus: Option<Label>,
}

impl Value {
    /// A value without labels.
    pub const fn number(number: i128) -> Self {
        Self { number, label: None, minus: None }
    }

    /// The value if it has no labels.
    #[inline]
    pub fn as_number(self) -> Option<i128> {
        (self.label.is_none() && self.minus.is_none()).then_some(self.number)
    }

    fn negated(self) -> Self {
        Self { number: -self.number, label: self.minus, minus: self.label }
    }

    fn apply(self, grammar: Grammar, operator: &str, right: Self) -> Result<Self, &'static str> {
        if let "+" | "-" = operator {
            let right = if operator == "-" { right.negated() } else { right };
            let one = |a: Option<Label>, b: Option<Label>| match (a, b) {
                (Some(_), Some(_)) => Err("at most one label can be added, and one subtracted"),
                _ => Ok(a.or(b)),
            };
            let (label, minus) = (one(self.label, right.label)?, one(self.minus, right.minus)?);
            return Ok(Self { number: self.number + right.number, label, minus });
        }
        let (left, right) = self.as_number().zip(right.as_number()).ok_or("a label can only be added or subtracted")?;
        // As in LLVM, division reads its operands as signed 64-bit numbers.
        let signed = |number: i128| i128::from(number as i64);
        Ok(Self::number(match operator {
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "*" => left.saturating_mul(right),
            "/" => signed(left).checked_div(signed(right)).ok_or("division by zero")?,
            "%" => signed(left).checked_rem(signed(right)).ok_or("division by zero")?,
            _ if !(0..64).contains(&right) => return Err("a shift count must be 0 to 63"),
            "<<" => left << right,
            _ if grammar == Grammar::Intel => (left as i64 >> right).into(),
            _ => (left as u64 >> right).into(),
        }))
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
        match self.cursor.lone_decimal() {
            Some(number) => Ok(Value::number(number.into())),
            None => self.binary(grammar, 0, 0),
        }
    }

    /// Reads a part of an expression that has no binary operator outside parentheses.
    pub fn factor_in(&mut self, grammar: Grammar) -> Result<Value, TextError> {
        self.unary(grammar, 0)
    }

    /// Applies the binary operator that stands at `offset`.
    pub fn combine(
        &self,
        grammar: Grammar,
        left: Value,
        operator: &str,
        right: Value,
        offset: usize,
    ) -> Result<Value, TextError> {
        let value = left.apply(grammar, operator, right).map_err(|reason| self.cursor.error_at(offset, reason))?;
        self.within_64_bits(value, offset)
    }

    /// Reads an expression that has no labels.
    #[inline]
    pub fn number(&mut self) -> Result<i128, TextError> {
        let start = self.cursor.offset();
        self.expression()?.as_number().ok_or_else(|| {
            let text = self.cursor.text_since(start);
            self.cursor.error_at(start, format_args!("`{text}` is not a number or a constant defined above"))
        })
    }

    /// Reads a number that has to lie in `allowed`.
    pub fn number_in(&mut self, what: &'static str, allowed: RangeInclusive<i128>) -> Result<i128, TextError> {
        let start = self.cursor.offset();
        let number = self.number()?;
        check_range(what, number, allowed).map_err(|error| self.cursor.error_at(start, error))?;
        Ok(number)
    }

    fn binary(&mut self, grammar: Grammar, loosest: usize, depth: usize) -> Result<Value, TextError> {
        let levels = grammar.levels();
        let mut left = self.unary(grammar, depth)?;
        while matches!(self.cursor.peek(), Some('+' | '-' | '|' | '&' | '^' | '*' | '/' | '%' | '<' | '>')) {
            let offset = self.cursor.offset();
            let mut operators =
                (loosest..levels.len()).flat_map(|level| levels[level].iter().map(move |op| (level, op)));
            let Some((level, operator)) = operators.find(|(_, operator)| self.cursor.eat_operator(operator)) else {
                break;
            };
            let right = self.binary(grammar, level + 1, depth)?;
            left = self.combine(grammar, left, operator, right, offset)?;
        }
        Ok(left)
    }

    fn unary(&mut self, grammar: Grammar, depth: usize) -> Result<Value, TextError> {
        let start = self.cursor.offset();
        if depth > MAX_NESTING {
            return Err(self.cursor.error_at(start, format_args!("the expression nests deeper than {MAX_NESTING}")));
        }
        let value = if let Some(word) = self.cursor.word() {
            self.atom(grammar, word, start)?
        } else if self.cursor.eat('-') {
            self.unary(grammar, depth + 1)?.negated()
        } else if self.cursor.eat('+') {
            self.unary(grammar, depth + 1)?
        } else if self.cursor.eat('~') {
            let number = self.unary(grammar, depth + 1)?.as_number();
            Value::number((!(number.ok_or_else(|| self.cursor.error_at(start, "`~` takes no label"))? as i64)).into())
        } else if self.cursor.eat('(') {
            let inner = self.binary(grammar, 0, depth + 1)?;
            self.cursor.expect(')')?;
            inner
        } else if self.cursor.peek() == Some('\'') {
            match self.cursor.quoted('\'')?[..] {
                [byte] => Value::number(byte.into()),
                _ => return Err(self.cursor.error_at(start, "a character constant must be one byte")),
            }
        } else {
            return Err(self.cursor.expected("a number or a label"));
        };
        self.within_64_bits(value, start)
    }

    fn atom(&mut self, grammar: Grammar, word: &'a str, offset: usize) -> Result<Value, TextError> {
        if !word.starts_with(|first: char| first.is_ascii_digit()) || is_numbered_reference(word) {
            return self.look_up(word, offset);
        }
        self.literal(grammar, word, offset).map(|number| Value::number(number.into()))
    }

    /// The number that `word` spells.
    pub(super) fn literal(&self, grammar: Grammar, word: &str, offset: usize) -> Result<u64, TextError> {
        let (digits, radix) = match word.as_bytes() {
            [digits @ .., b'h' | b'H'] if grammar == Grammar::Intel => (&word[..digits.len()], 16),
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', _, ..] => (&word[1..], 8),
            _ => (word, 10),
        };
        u64::from_str_radix(digits, radix).map_err(|error| {
            if *error.kind() == core::num::IntErrorKind::PosOverflow {
                return self.cursor.error_at(offset, format_args!("`{word}` does not fit in 64 bits"));
            }
            self.cursor.error_at(offset, format_args!("`{word}` is not a number in base {radix}"))
        })
    }

    fn within_64_bits(&self, value: Value, offset: usize) -> Result<Value, TextError> {
        if SIXTY_FOUR_BITS.contains(&value.number) {
            return Ok(value);
        }
        Err(self.cursor.error_at(offset, "the result does not fit in 64 bits"))
    }
}
