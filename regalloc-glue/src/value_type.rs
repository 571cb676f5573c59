//! The types of parameters and results.

use crate::register::{MoveSize, VECTOR_BYTES, WORD_BYTES};

/// The type of a parameter or result.
///
/// An integer narrower than a register is extended as its convention requires when it is passed or returned. When it is
/// received, its upper bits are undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `int8_t`
    I8,
    /// `uint8_t` or `bool`
    U8,
    /// `int16_t`
    I16,
    /// `uint16_t`
    U16,
    /// `int32_t` or `uint32_t`, which no convention tells apart.
    I32,
    /// A 64-bit integer or a pointer.
    I64,
    /// `float`
    F32,
    /// `double`
    F64,
    /// A 128-bit vector. On RISC-V it follows the vector calling convention, in one register.
    V128,
    /// `__m256`, under System V.
    V256,
    /// `__m512`, under System V.
    V512,
}

impl Type {
    /// Its size.
    pub const fn bytes(self) -> u16 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::V128 => 16,
            Self::V256 => 32,
            Self::V512 => 64,
        }
    }

    pub(crate) const fn is_vector(self) -> bool {
        self.bytes() > WORD_BYTES
    }

    pub(crate) const fn is_wide(self) -> bool {
        self.bytes() > VECTOR_BYTES
    }

    pub(crate) const fn is_integer(self) -> bool {
        !self.is_vector() && !matches!(self, Self::F32 | Self::F64)
    }

    /// How much is moved to pass it. An integer is moved as a whole word.
    pub(crate) const fn size(self) -> MoveSize {
        MoveSize::Bytes(if self.is_integer() { WORD_BYTES } else { self.bytes() })
    }
}
