//! RISC-V's part of the model.
//!
//! The base and the offset of an address are two operands, which `Syntax::Address` joins.

mod operand;
pub(crate) mod state;
mod syntax;
mod vector;

use std::convert::Infallible;

pub(crate) use operand::{Kind, MASK_SLOT, MOST_PIECES, ParameterKind, SLOTS, Values};
pub(crate) use syntax::Parameter;
pub(crate) use vector::{Elements, Scaling};

use super::bits::Fixed;
use super::{Binding, Isa, OperandIndex};

pub(crate) enum Riscv {}

impl Isa for Riscv {
    type Kind = Kind;
    /// A fixed register is an operand with one allowed number.
    type FixedRegister = Infallible;
    /// The mask and the rounding mode are operands.
    type Decoration = Infallible;
    type Encoding = Encoding;
}

pub(crate) type Form = super::Form<Riscv>;
pub(crate) type Operand = super::Operand<Kind>;
pub(crate) type Syntax = super::Syntax<Riscv>;
pub(crate) type Table = super::Table<Riscv>;

/// What only RISC-V says about a form. An alias has the defaults, apart from `nonzero`.
#[derive(Default)]
pub(crate) struct Encoding {
    pub fixed: Fixed,
    /// The bits as the manual draws them.
    pub drawing: String,
    pub elements: Option<Elements>,
    pub variant: Option<Variant>,
    /// The 32-bit instructions that a compressed form can replace.
    pub expansions: Vec<Expansion>,
    /// An alias is printed only if these operands of its original are not zero.
    pub nonzero: Vec<OperandIndex>,
}

pub(crate) struct Expansion {
    pub binding: Binding,
    /// The compressed form is chosen only if these operands of the original are not zero.
    pub nonzero: Vec<OperandIndex>,
}

/// Makes a form one of several that do the same, at other sizes or with another kind of last source.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub operation: String,
    /// Its `vs2` has twice SEW.
    pub has_wide_source: bool,
    /// The size that it works at, if the variants differ in that.
    pub bytes: Option<u16>,
}

/// The names of the control and status registers.
pub(crate) struct CsrNames {
    /// Sorted by number.
    pub printed: Vec<(u16, String)>,
    /// Only the parser knows these.
    pub spellings: &'static [(u16, &'static str)],
}
