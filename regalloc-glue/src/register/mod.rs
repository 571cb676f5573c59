//! Machine and virtual registers, apart from any instruction set.

mod set;
mod virtual_register;

use std::fmt;

use opsmith_core::internal::watch::SCALABLE;
use opsmith_core::{Physical, RegisterClass};
use opsmith_regalloc::{ClassId, Size};

pub use set::{RegisterSets, bit_range};
pub use virtual_register::{MAX_MEMBERS, MAX_VALUES, Member, Virtual};

/// No family has more registers. Lists of vector registers wrap around at this number.
pub const MAX_REGISTERS: u8 = 32;
/// The size of a general register.
pub const WORD_BYTES: u16 = 8;
/// The size of an xmm or NEON register. A vector that is larger is called wide.
pub const VECTOR_BYTES: u16 = 16;

/// A register by its family and number. All its views, such as `al` and `rax`, are the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MachineRegister {
    /// Its family.
    pub class: RegisterClass,
    /// Its number in the encoding.
    pub number: u8,
}

impl MachineRegister {
    pub(crate) const fn general(number: u8) -> Self {
        Self { class: RegisterClass::General, number }
    }
}

/// A register of any family and view, as a `FunctionWriter` takes it for an argument or a result. `.into()` makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UntypedRegister<R> {
    pub(crate) class: RegisterClass,
    pub(crate) register: R,
}

impl From<UntypedRegister<Physical>> for MachineRegister {
    fn from(UntypedRegister { class, register }: UntypedRegister<Physical>) -> Self {
        Self { class, number: register.0 }
    }
}

/// Prints a machine register under its name in one instruction set.
pub type WriteName = fn(MachineRegister, &mut fmt::Formatter<'_>) -> fmt::Result;

/// A machine register that prints under its name in the manual.
#[derive(Clone, Copy, Debug)]
pub struct NamedRegister {
    /// The register.
    pub register: MachineRegister,
    pub(crate) write: WriteName,
}

impl PartialEq for NamedRegister {
    fn eq(&self, other: &Self) -> bool {
        self.register == other.register
    }
}

impl Eq for NamedRegister {}

impl fmt::Display for NamedRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.write)(self.register, f)
    }
}

/// How much of a register is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveSize {
    Bytes(u16),
    /// This many whole registers, whose length is known only at run time.
    Scalable(u8),
}

impl MoveSize {
    pub(crate) const WORD: Self = Self::Bytes(WORD_BYTES);

    /// `count` registers of an allocator's `size`. Only scalable ones are moved several at a time.
    pub(crate) const fn of(size: Size, count: u8) -> Self {
        match size {
            Size::Bytes(bytes) => Self::Bytes(bytes),
            Size::Scalable => Self::Scalable(count),
        }
    }

    /// The size in bytes, or [`SCALABLE`], which is larger than any.
    pub(crate) const fn width(self) -> u16 {
        if let Self::Bytes(bytes) = self { bytes } else { SCALABLE }
    }
}

/// A general register's size, as the allocator has it.
pub const WORD: Size = Size::Bytes(WORD_BYTES);

/// The index of `class` in [`FAMILIES`](opsmith_core::internal::watch::FAMILIES).
#[inline]
pub(crate) const fn family(class: RegisterClass) -> Option<usize> {
    match class {
        RegisterClass::General => Some(0),
        RegisterClass::Vector => Some(1),
        RegisterClass::Mask => Some(2),
        RegisterClass::Float => Some(3),
        _ => None,
    }
}

/// The allocator's name for `class`.
#[inline]
pub(crate) fn class_id(class: RegisterClass) -> ClassId {
    ClassId(family(class).expect("a value is of a class with a pool") as u8)
}
