//! What an operand is, and how it gets into its field.

use super::Operand;
use crate::model::bits::Field;
use crate::model::enumeration;

pub(crate) const SP_NUMBER: u8 = 31;
/// Not the stack pointer's number, but the same in five bits.
pub(crate) const ZR_NUMBER: u8 = 63;

enumeration! {
    /// `opsmith_aarch64` defines and documents the enum of this name.
    enum RegisterKind { W, X, B, H, S, D, Q, V, Z, P, PN, }
}

enumeration! {
    /// How a value is written and encoded. Up to `Tiles`, the value is `bias + scale * field`.
    enum Codec {
        Number,
        Condition,
        Pattern,
        Prefetch,
        SvePrefetch,
        RangePrefetch,
        Barrier,
        ReadSystemRegister,
        WriteSystemRegister,
        /// The distance to a label.
        Relative,
        /// The distance to an earlier label.
        Backward,
        /// The distance to a label in pages.
        Page,
        /// The offset of a label within its page.
        PageOffset,
        Float,
        /// The number of a tile of ZA.
        Tile,
        /// A set of ZA's 64-bit tiles.
        Tiles,
        /// The field holds the opposite condition, as in `cset`.
        InvertedCondition,
        /// Each bit stands for a byte of all zeros or all ones, as in `movi`.
        ByteMask,
        /// The manual's bitmask immediate.
        Logical,
        /// The field holds the complement, as in SVE's `bic`.
        InvertedLogical,
        /// A logical immediate of `mov`, which is preferred only if neither `movz` nor `movn` can make the value.
        MoveLogical,
        /// A logical immediate of SVE's `mov`, which is preferred only if `dup` cannot make the value.
        DuplicateLogical,
        /// The fields hw and imm16 of `movz`.
        Wide,
        /// Those of `movn`, which is preferred only if `movz` cannot make the value.
        InvertedWide,
        /// An immediate of n bits, with a bit above it that shifts it left by n, as in `add`.
        Shifted,
        /// immr and imms of `lsl`.
        LeftShift,
        /// The lsb of `bfi` and its kin, as immr.
        InsertPosition,
        /// The width of `bfi` and its kin, as imms. Its range depends on immr, which is encoded first.
        InsertWidth,
        /// The width of `bfxil` and its kin, likewise.
        ExtractWidth,
        Register,
        /// A register that the opcode fixes.
        Implicit,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub field: Field,
    /// The value for which the field is zero.
    pub bias: i32,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Register(Register),
    Number(Number),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub kind: RegisterKind,
    /// A general register's 31 is the zero register unless one of these is set.
    pub takes_sp: bool,
    pub reserves_31: bool,
    /// It leads a group whose other members the syntax does not show.
    pub hides_group: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    pub codec: Codec,
    pub scale: i32,
    /// The most that the field may be, where that is less than it holds.
    pub max: Option<u32>,
    /// The bits of the element that the value is for, or zero.
    pub width: u32,
    pub is_signed: bool,
    pub is_hex: bool,
    /// It can be the offset of a frame slot, which is known only later.
    pub is_late: bool,
}

impl RegisterKind {
    /// The scalar views, by the exponent of their size.
    pub const SCALARS: [Self; 5] = [Self::B, Self::H, Self::S, Self::D, Self::Q];

    pub fn is_general(self) -> bool {
        matches!(self, Self::W | Self::X)
    }

    /// `None` where the vector length decides.
    pub fn bytes(self) -> Option<u16> {
        match self {
            Self::B => Some(1),
            Self::H => Some(2),
            Self::W | Self::S => Some(4),
            Self::X | Self::D => Some(8),
            Self::Q | Self::V => Some(16),
            Self::Z | Self::P | Self::PN => None,
        }
    }
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        if let Value::Register(register) = self.kind.value { Some(register) } else { None }
    }

    pub fn codec(&self) -> Codec {
        match self.kind.value {
            Value::Number(number) => number.codec,
            Value::Register(_) if self.is_implicit => Codec::Implicit,
            Value::Register(_) => Codec::Register,
        }
    }

    pub fn takes_zr(&self) -> bool {
        self.registers.is_some_and(|registers| registers.allowed >> ZR_NUMBER != 0)
    }
}
