//! Virtual registers.

use std::fmt;

use opsmith_core::internal::Stamp;
use opsmith_core::internal::watch::FAMILIES;
use opsmith_core::{RegisterClass, VirtualRegister};

use super::{MachineRegister, family};

/// The most virtual registers of one function.
pub const MAX_VALUES: usize = 1 << 24;
/// The most members of a group.
pub const MAX_MEMBERS: usize = 32;

const PINNED: u32 = 1 << 31;
const INDEX_SHIFT: u32 = 6;

/// A register of a [`FunctionBuilder`](crate::FunctionBuilder): a virtual one, a member of a group, or a machine
/// register. It prints as `%7`, and member 1 of that as `%7:1`. Another function refuses a virtual one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Virtual(u32, Stamp);

impl Virtual {
    pub(crate) fn new(index: usize, function: Stamp) -> Self {
        Self((index as u32) << INDEX_SHIFT, function)
    }

    pub(crate) fn function(self) -> Stamp {
        self.1
    }

    /// The number of its value and its place in it, unless it is a machine register.
    pub(crate) fn part(self) -> Option<(usize, u8)> {
        (self.0 & PINNED == 0).then_some(((self.0 >> INDEX_SHIFT) as usize, (self.0 % (1 << INDEX_SHIFT)) as u8))
    }

    /// The machine register that it is, if that is of a class with a pool.
    #[inline]
    pub(crate) fn machine(self) -> Option<MachineRegister> {
        let number = self.number()?;
        FAMILIES.get(usize::from((self.0 >> 8) as u8)).map(|&class| MachineRegister { class, number })
    }

    /// The member `steps` further in its group.
    pub(crate) fn after(self, steps: u8) -> Self {
        Self(self.0 + u32::from(steps), self.1)
    }
}

impl VirtualRegister for Virtual {
    #[inline]
    fn pinned(class: RegisterClass, number: u8) -> Self {
        Self(PINNED | (family(class).unwrap_or(FAMILIES.len()) as u32) << 8 | u32::from(number), Stamp::NONE)
    }

    #[inline]
    fn number(self) -> Option<u8> {
        (self.0 & PINNED != 0).then_some(self.0 as u8)
    }
}

impl fmt::Display for Virtual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part() {
            Some((index, 0)) => write!(f, "%{index}"),
            Some((index, member)) => write!(f, "%{index}:{member}"),
            None => write!(f, "machine register {}", self.0 as u8),
        }
    }
}

impl fmt::Debug for Virtual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
