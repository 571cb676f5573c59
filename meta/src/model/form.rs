//! Forms, and a table of them.

use super::features::{Feature, Requirement};
use super::{Access, Effects, Operand, OperandIndex, Source, Syntax};

/// The parts of a form that are an instruction set's own.
pub(crate) trait Isa: Sized {
    /// What an operand is, and how it is encoded.
    type Kind;
    /// A register that the syntax spells out.
    type FixedRegister;
    /// What can be written around an operand, such as a mask, a lane or a shift.
    type Decoration;
    /// The fixed bits, and the rules that only this instruction set has.
    type Encoding;
}

/// A position in a table's `forms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FormIndex(pub usize);

/// From the least to the most like an instruction of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// Another way to write an instruction, which has no type.
    Spelling,
    /// Another way to write an instruction, which has a type or a method but is never printed.
    Synonym,
    /// The way in which some encodings of an instruction are printed.
    Alias,
    Instruction,
}

/// A mnemonic with one list of operands.
pub(crate) struct Form<I: Isa> {
    pub source: Source,
    /// The Cargo feature that it needs.
    pub group: Option<&'static str>,
    pub role: Role,
    /// The name of its type.
    pub name: String,
    pub mnemonic: String,
    /// The arguments of `new`, then the implicit operands.
    pub operands: Vec<Operand<I::Kind>>,
    pub syntax: Vec<Syntax<I>>,
    pub encoding: I::Encoding,
    pub effects: Effects,
    pub features: Requirement,
    /// All but an instruction have one.
    pub binding: Option<Binding>,
}

/// Makes an alias into the instruction that it stands for.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub original: FormIndex,
    /// For each operand of the original, where its value comes from.
    pub operands: Vec<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    /// From this operand of the alias, which can encode it in a way of its own.
    Operand(OperandIndex),
    Constant(i64),
}

impl Binding {
    /// How an alias accesses its operand: as all the operands of the original together that it fills.
    pub fn access<K>(&self, operand: OperandIndex, original: &[Operand<K>]) -> Access {
        let filled = original.iter().zip(&self.operands).filter(|(_, bound)| **bound == Bound::Operand(operand));
        let merge = |first, second| if first == second { first } else { Access::ReadWrite };
        filled.map(|(original, _)| original.access).reduce(merge).unwrap_or(Access::Read)
    }
}

/// An instruction set as the generators see it.
pub(crate) struct Table<I: Isa> {
    pub forms: Vec<Form<I>>,
    pub features: &'static [Feature],
    /// The first is the baseline.
    pub profiles: Vec<(&'static str, Vec<Feature>)>,
    /// A mnemonic's method has its plain name for the fewest operands. These have it for the given number.
    pub plain_arities: &'static [(&'static str, usize)],
}

impl<I: Isa> std::ops::Index<OperandIndex> for Form<I> {
    type Output = Operand<I::Kind>;

    fn index(&self, index: OperandIndex) -> &Self::Output {
        &self.operands[index.0]
    }
}
