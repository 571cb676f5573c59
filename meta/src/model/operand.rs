//! Operands.

use super::Access;

/// A position in a form's `operands`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OperandIndex(pub usize);

/// `K` is the instruction set's part: what kind of value it is, and how that is encoded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand<K> {
    /// The manual's name for it or for its field.
    pub name: &'static str,
    pub kind: K,
    pub access: Access,
    /// The syntax leaves it out, and `new` does not take it.
    pub is_implicit: bool,
    /// `None` for a number.
    pub registers: Option<Registers>,
}

/// The registers that an operand can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Registers {
    /// A bit for each number that the first of the group can have.
    pub allowed: u64,
    pub count: u8,
    pub alignment: u8,
    pub stride: u8,
}

impl Registers {
    /// Any one of `allowed`.
    pub const fn single(allowed: u64) -> Self {
        Self { allowed, count: 1, alignment: 1, stride: 1 }
    }
}
