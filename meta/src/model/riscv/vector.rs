//! What the vector type means for a form: the sizes of its register groups, and which of them can overlap.

use super::{Form, Operand};
use crate::model::{Access, OperandIndex, enumeration};

/// How many registers an operand takes. `opsmith_core` defines and documents the enum of this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scaling {
    None,
    Relative(i8),
    ElementBits(u8),
    Scalar(i8),
    Mask,
    ElementGroup,
}

enumeration! {
    /// What an instruction asks of SEW.
    enum Elements {
        Integer,
        /// The embedded subsets leave out the upper half of a 128-bit product.
        HighProduct,
        /// Floating point at SEW.
        Float,
        /// Floating point at twice SEW, and integers at SEW.
        WideFloat,
        /// Floating point at both.
        BothFloat,
        /// As `BothFloat`, and Zvfhmin is enough for half precision.
        FloatConversion,
        Bfloat,
        Carryless,
        /// Element groups of four 32-bit words.
        FourWords,
        EightWords,
        /// Element groups of four words of 32 or 64 bits.
        Sha2,
    }
}

/// The rule for two register groups that cannot overlap freely.
#[derive(Clone, Copy)]
pub struct Overlap {
    /// The widths of their elements can allow it.
    pub may_overlap: bool,
    /// No vector type allows it where each group has one register per member.
    pub never: bool,
}

impl Overlap {
    const FORBIDDEN: Self = Self { may_overlap: false, never: true };
    const BY_WIDTHS: Self = Self { may_overlap: true, never: false };
}

impl Form {
    /// `None` if the two operands can overlap in any way.
    pub fn overlap(&self, a: OperandIndex, b: OperandIndex) -> Option<Overlap> {
        let (first, second) = (a.min(b), a.max(b));
        let is_distinct = self.effects.distinct.contains(&(first, second));
        if is_distinct { Some(Overlap::FORBIDDEN) } else { by_widths(&self[first], &self[second]) }
    }
}

/// The manual's general rules. Only `first` can be a destination.
fn by_widths(first: &Operand, second: &Operand) -> Option<Overlap> {
    use Scaling::{ElementBits, Mask, Relative, Scalar};
    let width = |scaling| if let Scalar(exponent) = scaling { Relative(exponent) } else { scaling };
    let is_only_written = matches!(first.access, Access::Write | Access::PartialWrite);
    match (width(first.kind.scaling), width(second.kind.scaling)) {
        (Scaling::None, _) | (_, Scaling::None | Scaling::ElementGroup) => None,
        (a, b) if a == b => None,
        // A reduction's result may lie anywhere.
        _ if is_only_written && matches!(first.kind.scaling, Scalar(_)) => None,
        (ElementBits(_), Relative(_)) | (Relative(_), ElementBits(_)) => Some(Overlap::BY_WIDTHS),
        (Mask, _) if is_only_written => Some(Overlap::BY_WIDTHS),
        // A wider result can overlap its source only in its upper part, which a group of one register does not have.
        (Relative(result), Relative(source)) if is_only_written => {
            Some(Overlap { never: result > source, ..Overlap::BY_WIDTHS })
        }
        // No register may be read at two widths, and only a result that is a mask may overwrite the mask.
        _ => Some(Overlap::FORBIDDEN),
    }
}
