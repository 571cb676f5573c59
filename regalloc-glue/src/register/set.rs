//! Sets of machine registers.

use std::ops::{BitAnd, BitOr, Index, IndexMut, Sub};

use opsmith_core::internal::watch::FAMILIES;
use opsmith_core::{RegisterClass, RegisterSet};

use super::{MachineRegister, family};

/// A mask of the bits from `first` to `last`, inclusive.
pub const fn bit_range(first: u8, last: u8) -> u64 {
    (u64::MAX >> (63 - last)) & (u64::MAX << first)
}

/// One bit mask of register numbers for each of the [`FAMILIES`]: general, vector, mask and floating-point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSets(pub [u64; FAMILIES.len()]);

impl RegisterSets {
    pub const NONE: Self = Self([0; _]);

    pub const ALL_GENERAL: Self = Self::general(u64::MAX);

    pub const fn general(numbers: u64) -> Self {
        Self([numbers, 0, 0, 0])
    }

    pub const fn vector(numbers: u64) -> Self {
        Self([0, numbers, 0, 0])
    }

    /// The registers of `class` with these `numbers`. It is empty if `class` is none of the families.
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
        let (mut rest, mut family) = (self.0, 0);
        std::iter::from_fn(move || {
            while *rest.get(family)? == 0 {
                family += 1;
            }
            let number = rest[family].trailing_zeros() as u8;
            rest[family] &= rest[family] - 1;
            Some(MachineRegister { class: FAMILIES[family], number })
        })
    }
}

impl From<MachineRegister> for RegisterSets {
    #[inline]
    fn from(register: MachineRegister) -> Self {
        Self::of(register.class, 1_u64.unbounded_shl(register.number.into()))
    }
}

impl FromIterator<MachineRegister> for RegisterSets {
    fn from_iter<T: IntoIterator<Item = MachineRegister>>(registers: T) -> Self {
        registers.into_iter().fold(Self::NONE, |set, register| set | register.into())
    }
}

impl Index<RegisterClass> for RegisterSets {
    type Output = u64;

    #[inline]
    fn index(&self, class: RegisterClass) -> &u64 {
        family(class).map_or(&0, |family| &self.0[family])
    }
}

impl IndexMut<RegisterClass> for RegisterSets {
    #[inline]
    fn index_mut(&mut self, class: RegisterClass) -> &mut u64 {
        &mut self.0[family(class).expect("only a class with a pool is changed")]
    }
}

macro_rules! set_operators {
    ($($trait:ident $method:ident |$left:ident, $right:ident| $bits:expr;)*) => {$(
        impl $trait for RegisterSets {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let combine = |$left: u64, $right: u64| $bits;
                let (Self(a), Self(b)) = (self, other);
                Self([combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3])])
            }
        }
    )*};
}

set_operators! {
    BitOr bitor |left, right| left | right;
    BitAnd bitand |left, right| left & right;
    Sub sub |left, right| left & !right;
}
