//! How operands are written.

use super::{Isa, OperandIndex};

/// One operand of the assembly text, or a part of one.
pub(crate) enum Syntax<I: Isa> {
    /// An operand of the form. It can stand again with something added, as the second of a pair does.
    Operand {
        index: OperandIndex,
        plus: u8,
    },
    /// A register that the form fixes.
    Register(I::FixedRegister),
    Keyword(&'static str),
    Integer(i32),
    Float(f32),
    Address {
        base: Box<Self>,
        offset: Option<Box<Self>>,
        indexing: Indexing,
    },
    Decorated(Box<Self>, I::Decoration),
}

/// Whether the base of an address is written back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Indexing {
    Offset,
    Pre,
    Post,
}

impl<I: Isa> Syntax<I> {
    pub fn decorated(self, decoration: I::Decoration) -> Self {
        Self::Decorated(Box::new(self), decoration)
    }

    /// What is left without the decorations.
    pub fn undecorated(&self) -> &Self {
        match self {
            Self::Decorated(inner, _) => inner.undecorated(),
            other => other,
        }
    }
}
