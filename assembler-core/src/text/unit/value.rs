//! The values of expressions, and their arithmetic. A result that needs more than 64 bits is an error, where other
//! assemblers wrap.

use core::num::NonZeroU32;
use core::ops::RangeInclusive;

const SIXTY_FOUR_BITS: RangeInclusive<i128> = i64::MIN as i128..=u64::MAX as i128;

/// A symbol of a text. It may stand for a label, a number or a formula, or be left to a linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(NonZeroU32);

impl SymbolId {
    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The result of an expression: `number + label - minus`. What has no such form gets a symbol of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// The constant part, from `i64::MIN` to `u64::MAX`.
    pub number: i128,
    /// A symbol that is added.
    pub label: Option<SymbolId>,
    /// A symbol that is subtracted.
    pub minus: Option<SymbolId>,
    /// The `GOTPCREL` of `name@GOTPCREL`, as an index into the instruction set's list.
    pub(crate) specifier: Option<u8>,
}

impl Value {
    /// A value without symbols.
    pub const fn number(number: i128) -> Self {
        Self { number, label: None, minus: None, specifier: None }
    }

    pub(crate) const fn of(symbol: SymbolId) -> Self {
        Self { label: Some(symbol), ..Self::number(0) }
    }

    pub(crate) const fn difference(to: SymbolId, from: SymbolId) -> Self {
        Self { minus: Some(from), ..Self::of(to) }
    }

    /// The value if it has no symbols.
    #[inline]
    pub fn as_number(self) -> Option<i128> {
        (self.label.is_none() && self.minus.is_none()).then_some(self.number)
    }

    pub(crate) fn negated(self) -> Self {
        Self { number: -self.number, label: self.minus, minus: self.label, ..self }
    }

    pub(crate) fn within_64_bits(self) -> Result<Self, &'static str> {
        if SIXTY_FOUR_BITS.contains(&self.number) { Ok(self) } else { Err("the result does not fit in 64 bits") }
    }
}

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    Or,
    OrNot,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl Operator {
    pub(crate) fn apply(self, left: i128, right: i128) -> Result<Value, &'static str> {
        // As in GNU as and LLVM, division and comparison read signed 64-bit numbers, and a comparison that holds is -1.
        let (signed_left, signed_right) = (i128::from(left as i64), i128::from(right as i64));
        let truth = |holds: bool| -i128::from(holds);
        let number = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left.saturating_mul(right),
            Self::Divide => signed_left.checked_div(signed_right).ok_or("division by zero")?,
            Self::Remainder => signed_left.checked_rem(signed_right).ok_or("division by zero")?,
            Self::And => left & right,
            Self::Or => left | right,
            Self::OrNot => signed_left | !signed_right,
            Self::Xor if (left < 0) != (right < 0) => signed_left ^ signed_right,
            Self::Xor => left ^ right,
            Self::Equal => truth(signed_left == signed_right),
            Self::NotEqual => truth(signed_left != signed_right),
            Self::Less => truth(signed_left < signed_right),
            Self::LessOrEqual => truth(signed_left <= signed_right),
            Self::Greater => truth(signed_left > signed_right),
            Self::GreaterOrEqual => truth(signed_left >= signed_right),
            Self::LogicalAnd => (left != 0 && right != 0).into(),
            Self::LogicalOr => (left != 0 || right != 0).into(),
            _ if !(0..64).contains(&right) => return Err("a shift count must be 0 to 63"),
            Self::ShiftLeft => left << right,
            Self::ShiftRight => (left as u64 >> right).into(),
            Self::ShiftRightSigned => signed_left >> right,
        };
        Value::number(number).within_64_bits()
    }

    pub(crate) fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}
