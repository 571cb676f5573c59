//! What an operand is, and where it is encoded.

use super::{Operand, Scaling};
use crate::model::bits::Field;
use crate::model::enumeration;

/// How many registers the assembler keeps for an instruction.
pub const SLOTS: usize = 4;
/// The slot of `v0.t`.
pub const MASK_SLOT: usize = SLOTS - 1;
/// The most pieces that a value's field can be scattered into. The offset of `c.j` has this many.
pub const MOST_PIECES: usize = 8;

enumeration! {
    /// What an operand is. From [`Rounding`](Self::Rounding) on, its [`Argument`](crate::Argument) is the value of its
    /// field, as an `Immediate`.
    enum ParameterKind {
        /// An integer register.
        Gpr,
        /// A floating-point register.
        Fpr,
        /// A vector register or group.
        Vr,
        /// `v0.t`, or nothing.
        Mask,
        /// A base register and an offset.
        Memory,
        /// A number.
        Immediate,
        /// A label, a symbol, or a distance in bytes from the instruction.
        Relative,
        /// A [`Rounding`](crate::Rounding), which text may leave out for `dyn`.
        Rounding,
        /// The [`Rounding`](crate::Rounding) of a conversion that is exact, which text may leave out for `rne`.
        ExactRounding,
        /// The word `rtz`. It is no argument, so [`FormId::parameters`](crate::FormId::parameters) never has it.
        TowardZero,
        /// A [`Csr`](crate::Csr).
        Csr,
        /// A [`Vtype`](crate::Vtype), or other bits, which make the vector type illegal.
        Vtype,
        /// A [`FenceSet`](crate::FenceSet).
        FenceSet,
        /// A [`FloatImm`](crate::FloatImm).
        FloatImm,
        /// The [`PushFrame`](crate::PushFrame) of a push.
        Push,
        /// The [`PushFrame`](crate::PushFrame) of a pop.
        Pop,
    }
}

impl ParameterKind {
    pub const fn has_register(self) -> bool {
        matches!(self, Self::Gpr | Self::Fpr | Self::Vr | Self::Mask | Self::Memory)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    /// Never `Memory`, which is a base and an offset together.
    pub takes: ParameterKind,
    /// It is empty for a register that has no choice, and for the word `rtz`.
    pub field: Field,
    /// What the field can hold, unless that is a register number.
    pub values: Values,
    /// Where the assembler keeps its register.
    pub slot: u8,
    /// The size of the register's view, or zero where the vector type decides it.
    pub bytes: u16,
    pub scaling: Scaling,
    /// What the manual's syntax has for it: the name of its field, or that of the only register that it can be.
    pub label: &'static str,
    /// Its field has three bits, and the manual marks it with a prime.
    pub is_compressed: bool,
}

/// The multiples of a power of two from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Values {
    pub min: i32,
    pub max: i32,
    pub multiple: u32,
    /// The first and the last of those that are reserved.
    pub gap: Option<(i32, i32)>,
    /// The value can be one that is known only when the frame is finished.
    pub takes_late_offset: bool,
}

impl Values {
    pub const NONE: Self = Self { min: 0, max: 0, multiple: 1, gap: None, takes_late_offset: false };
}

impl Operand {
    pub fn is_argument(&self) -> bool {
        !self.is_implicit && self.kind.takes != ParameterKind::TowardZero
    }

    /// Whether it is the one number of an instruction that the assembler keeps whole, and not only in its field.
    pub fn is_immediate(&self) -> bool {
        matches!(self.kind.takes, ParameterKind::Immediate | ParameterKind::Relative)
    }
}
