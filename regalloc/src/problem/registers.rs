//! A set of registers, as a bit set.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use opsmith_core::RegisterSet;

/// A set of the register numbers 0 to 255 of one class.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Registers([u64; 4]);

impl Registers {
    /// No register.
    pub const NONE: Self = Self([0; 4]);
    /// Every register.
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// How many registers a class can have, and so a set.
    pub(crate) const CAPACITY: usize = 256;

    /// Whether `number` is a member.
    pub const fn contains(&self, number: u8) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// The members below 64.
    #[inline]
    pub(crate) const fn first_word(&self) -> u64 {
        self.0[0]
    }

    /// Adds `number`.
    pub const fn insert(&mut self, number: u8) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    /// Takes `number` out.
    pub const fn remove(&mut self, number: u8) {
        self.0[number as usize / 64] &= !(1 << (number % 64));
    }

    /// How many members there are.
    pub fn len(&self) -> usize {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is no member.
    pub const fn is_empty(&self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    /// The members, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = u8> + use<> {
        let (mut words, mut index) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros();
            words[index] &= words[index] - 1;
            Some((index as u32 * 64 + bit) as u8)
        })
    }
}

impl From<RegisterSet> for Registers {
    fn from(set: RegisterSet) -> Self {
        Self([set.0, 0, 0, 0])
    }
}

impl FromIterator<u8> for Registers {
    fn from_iter<I: IntoIterator<Item = u8>>(numbers: I) -> Self {
        let mut set = Self::NONE;
        numbers.into_iter().for_each(|number| set.insert(number));
        set
    }
}

impl BitAnd for Registers {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([a[0] & b[0], a[1] & b[1], a[2] & b[2], a[3] & b[3]])
    }
}

impl BitOr for Registers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }
}

impl BitAndAssign for Registers {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Registers {
    type Output = Self;
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1], !self.0[2], !self.0[3]])
    }
}

impl fmt::Debug for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
