//! Machine registers and virtual ones.

use core::fmt;

/// A register file. Views of one register, such as `al` and `rax`, have the same class and number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterClass {
    /// Integer and address registers.
    General,
    /// Vector registers, and the scalar floating-point registers that are part of them.
    Vector,
    /// Opmask and predicate registers.
    Mask,
    /// Floating-point registers with a file of their own, such as the x87 stack, numbered from its top.
    Float,
    /// The MMX registers.
    Mmx,
    /// Segment registers.
    Segment,
    /// Control registers.
    Control,
    /// Debug registers.
    Debug,
    /// Matrix tiles.
    Tile,
}

/// A set of register numbers of one class: bit `n` stands for register `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterSet(pub u64);

impl RegisterSet {
    /// Whether register `number` is a member.
    pub const fn contains(self, number: u8) -> bool {
        number < 64 && self.0 >> number & 1 != 0
    }

    /// The members, lowest first.
    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..64).filter(move |&number| self.contains(number))
    }
}

/// Prints runs of numbers, as in `0-3, 5-15`.
impl fmt::Display for RegisterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for first in self.iter().filter(|&number| !self.contains(number.wrapping_sub(1))) {
            write!(f, "{separator}{first}")?;
            let last = u32::from(first) + (self.0 >> first).trailing_ones() - 1;
            if last > first.into() {
                write!(f, "-{last}")?;
            }
            separator = ", ";
        }
        Ok(())
    }
}

/// A machine register, by its number in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Physical(pub u8);

/// A compiler's own register type, to put into instructions in place of [`Physical`].
///
/// The assemblers only store, print and hand back these values. One value can therefore be a pair of an input
/// and a result for a read-write operand, or an index into the compiler's own operand table.
pub trait VirtualRegister: Copy + fmt::Display {
    /// The value that stands for a machine register.
    fn pinned(class: RegisterClass, number: u8) -> Self;

    /// The machine register that this value stands for, if it has one.
    fn number(self) -> Option<u8>;

    /// A number that tells this value from all others, and that rises by one from a member of a group to the next.
    /// Different groups are more than 32 apart. AArch64's mnemonic methods need it for the registers of a list, and for
    /// a register that is written twice.
    fn rank(self) -> Option<u64> {
        None
    }
}

/// What an instruction's registers can be: [`Physical`], or any [`VirtualRegister`].
pub trait Register: Copy + fmt::Display + sealed::Sealed {
    /// False for [`Physical`] alone.
    const VIRTUAL: bool;

    /// The value that stands for a machine register.
    fn from_number(class: RegisterClass, number: u8) -> Self;

    /// The machine register that this value stands for, if it has one.
    fn to_number(self) -> Option<u8>;

    /// [`VirtualRegister::rank`]
    fn to_rank(self) -> Option<u64>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Physical {}
    impl<V: super::VirtualRegister> Sealed for V {}
}

impl Register for Physical {
    const VIRTUAL: bool = false;

    #[inline(always)]
    fn from_number(_: RegisterClass, number: u8) -> Self {
        Self(number)
    }

    #[inline(always)]
    fn to_number(self) -> Option<u8> {
        Some(self.0)
    }

    #[inline(always)]
    fn to_rank(self) -> Option<u64> {
        None
    }
}

impl<V: VirtualRegister> Register for V {
    const VIRTUAL: bool = true;

    fn from_number(class: RegisterClass, number: u8) -> Self {
        V::pinned(class, number)
    }

    fn to_number(self) -> Option<u8> {
        self.number()
    }

    fn to_rank(self) -> Option<u64> {
        self.rank()
    }
}

impl fmt::Display for Physical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
