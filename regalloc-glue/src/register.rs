//! Machine registers, apart from the view that an instruction takes of them.

use std::ops::{BitAnd, BitOr, Index, IndexMut, Sub};

pub(crate) use opsmith_core::watch::FAMILIES;
use opsmith_core::{RegisterClass, RegisterSet};

use crate::isa::Size;
use crate::{Isa, VirtualType};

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

/// An assembler's type for a view of a register, such as `Gpr32`, `Ymm`, `X` or `Vr`.
#[diagnostic::on_unimplemented(message = "`{Self}` is no type of general, vector, mask or floating-point register")]
pub trait RegisterType: Copy + sealed::Sealed {
    /// The instruction set that it belongs to.
    type Isa: Isa;
    /// The same view of a virtual register.
    type Virtual: VirtualType<Machine = Self>;
    /// The family.
    const CLASS: RegisterClass;
    /// The numbers that the type can have.
    const NUMBERS: RegisterSet;
    #[doc(hidden)]
    const SIZE: Size;
    #[doc(hidden)]
    const NAME: &'static str;

    /// The register behind the view.
    fn machine(self) -> MachineRegister;

    /// This view of the register with `number`.
    fn from_number(number: u8) -> Result<Self, opsmith_core::Error>;
}

impl<T: RegisterType> From<T> for MachineRegister {
    fn from(register: T) -> Self {
        register.machine()
    }
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// Implements [`RegisterType`] for an assembler's types.
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
macro_rules! register_types {
    ($isa:ident: $($name:ident $class:ident $numbers:literal $size:expr;)*) => {$(
        impl $crate::register::sealed::Sealed for $name {}

        impl $crate::RegisterType for $name {
            type Isa = $isa;
            type Virtual = $name<$crate::Virtual>;
            const CLASS: opsmith_core::RegisterClass = opsmith_core::RegisterClass::$class;
            const NUMBERS: opsmith_core::RegisterSet = opsmith_core::RegisterSet($numbers);
            const SIZE: $crate::isa::Size = $size;
            const NAME: &'static str = stringify!($name);

            #[inline]
            fn machine(self) -> $crate::MachineRegister {
                $crate::MachineRegister { class: Self::CLASS, number: self.number() }
            }

            #[inline]
            fn from_number(number: u8) -> Result<Self, opsmith_core::Error> {
                Self::new(number)
            }
        }

        impl $crate::register::sealed::Sealed for $name<$crate::Virtual> {}

        impl $crate::VirtualType for $name<$crate::Virtual> {
            type Machine = $name;

            #[inline]
            fn view(register: $crate::Virtual) -> Self {
                Self::of(register)
            }
        }

        impl From<$name<$crate::Virtual>> for $crate::Virtual {
            #[inline]
            fn from(register: $name<$crate::Virtual>) -> Self {
                register.value()
            }
        }
    )*};
}
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
pub(crate) use register_types;

/// The place of `class` in [`FAMILIES`].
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

/// The bits `first` to `last`.
pub(crate) const fn span(first: u8, last: u8) -> u64 {
    (u64::MAX >> (63 - last)) & (u64::MAX << first)
}

/// A set of registers of all [`FAMILIES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(pub [u64; 4]);

impl Registers {
    pub const NONE: Self = Self([0; 4]);

    pub const fn general(numbers: u64) -> Self {
        Self([numbers, 0, 0, 0])
    }

    pub const fn vector(numbers: u64) -> Self {
        Self([0, numbers, 0, 0])
    }

    /// The `numbers` of `class`, or none if that has no pool.
    #[inline]
    pub fn of(class: RegisterClass, numbers: u64) -> Self {
        let mut registers = Self::NONE;
        family(class).into_iter().for_each(|family| registers.0[family] = numbers);
        registers
    }

    #[inline]
    pub fn contains(self, register: MachineRegister) -> bool {
        RegisterSet(self[register.class]).contains(register.number)
    }

    #[inline]
    pub fn insert(&mut self, register: MachineRegister) {
        *self = *self | register.into();
    }

    /// Family by family, lowest first.
    pub fn iter(self) -> impl Iterator<Item = MachineRegister> + Clone {
        FAMILIES.into_iter().flat_map(move |class| {
            let rests = std::iter::successors(Some(self[class]), |rest| Some(rest & rest.wrapping_sub(1)));
            let numbers = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u8);
            numbers.map(move |number| MachineRegister { class, number })
        })
    }
}

impl From<MachineRegister> for Registers {
    #[inline]
    fn from(register: MachineRegister) -> Self {
        Self::of(register.class, 1_u64.unbounded_shl(register.number.into()))
    }
}

impl FromIterator<MachineRegister> for Registers {
    fn from_iter<T: IntoIterator<Item = MachineRegister>>(registers: T) -> Self {
        registers.into_iter().fold(Self::NONE, |set, register| set | register.into())
    }
}

impl Index<RegisterClass> for Registers {
    type Output = u64;

    #[inline]
    fn index(&self, class: RegisterClass) -> &u64 {
        family(class).map_or(&0, |family| &self.0[family])
    }
}

impl IndexMut<RegisterClass> for Registers {
    #[inline]
    fn index_mut(&mut self, class: RegisterClass) -> &mut u64 {
        &mut self.0[family(class).expect("only a class with a pool is changed")]
    }
}

macro_rules! set_operators {
    ($($trait:ident $method:ident |$left:ident, $right:ident| $bits:expr;)*) => {$(
        impl $trait for Registers {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|family| {
                    let ($left, $right) = (self.0[family], other.0[family]);
                    $bits
                }))
            }
        }
    )*};
}

set_operators! {
    BitOr bitor |left, right| left | right;
    BitAnd bitand |left, right| left & right;
    Sub sub |left, right| left & !right;
}
