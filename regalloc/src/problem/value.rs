//! Virtual registers, and parts of them.

use std::fmt;

use super::ClassId;
use crate::containers::Id;

/// How much of a register a move or a spill has to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    /// This many of its lowest bytes.
    Bytes(u16),
    /// All of a register whose size is known at run time only: SVE's VL or PL, or RISC-V's `vlenb`. It is greater than
    /// any number of bytes.
    Scalable,
}

/// A virtual register. It may be written any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// Where its registers come from.
    pub class: ClassId,
    /// The size of each member.
    pub size: Size,
    /// How many registers it takes. Each member is live or dead on its own.
    pub count: u8,
    /// The first register's number is a multiple of this. An operand that names only n of the members needs less: n
    /// rounded up to a power of two, if that is smaller. It keeps its offset in the group, modulo that number.
    pub alignment: u8,
    /// The difference between the numbers of neighbouring members.
    pub stride: u8,
    /// Whether register 0 may follow the last one of the class, as in AArch64's lists.
    pub wraps: bool,
    /// Whether it is never moved or spilled while it is live. This is for the registers of an asynchronous operation:
    /// make the value an operand of the operation and of its wait, and copy to and from it to keep its live range
    /// short.
    pub is_pinned: bool,
}

impl Value {
    /// One register.
    pub const fn new(class: ClassId, size: Size) -> Self {
        Self { class, size, count: 1, alignment: 1, stride: 1, wraps: false, is_pinned: false }
    }

    /// `count` registers from a multiple of `alignment`.
    pub const fn group(self, count: u8, alignment: u8) -> Self {
        Self { count, alignment, ..self }
    }

    /// Sets [`stride`](Self::stride).
    pub const fn strided(self, stride: u8) -> Self {
        Self { stride, ..self }
    }

    /// Sets [`wraps`](Self::wraps).
    pub const fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// Sets [`is_pinned`](Self::is_pinned).
    pub const fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    /// Whether it has several members or an alignment, so that not every free register will do for it.
    pub(crate) const fn is_group(&self) -> bool {
        self.count > 1 || self.alignment > 1
    }

    /// Whether `part` of this value may start at `register`, by the rule of [`alignment`](Self::alignment).
    pub(crate) fn is_aligned(&self, part: Part, register: u8) -> bool {
        let whole = u32::from(self.alignment);
        let alignment =
            if part.count == self.count { whole } else { whole.min(u32::from(part.count).next_power_of_two()) };
        u32::from(register) % alignment == u32::from(part.first) * u32::from(self.stride) % alignment
    }
}

/// The position of a value in [`Problem::values`](super::Problem::values).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

impl Id for ValueId {
    #[inline]
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl ValueId {
    /// `count` members of a group, from member `first` on.
    pub const fn part(self, first: u8, count: u8) -> Part {
        Part { value: self, first, count }
    }
}

/// Prints `%7`.
impl fmt::Display for ValueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Neighbouring members of a value. A [`ValueId`] converts to the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Part {
    /// The value.
    pub value: ValueId,
    /// The first member.
    pub first: u8,
    /// How many members. Zero stands for all from `first` on, and [`Problem::push`](super::Problem::push) fills the
    /// number in.
    pub count: u8,
}

impl From<ValueId> for Part {
    fn from(value: ValueId) -> Self {
        value.part(0, 0)
    }
}
