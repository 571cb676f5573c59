//! Virtual registers.

use std::fmt;
use std::marker::PhantomData;

use opsmith_core::{RegisterClass, Stamp, VirtualRegister};

use crate::register::{FAMILIES, family};
use crate::{MachineRegister, RegisterType};

/// The most virtual registers of one function.
pub const MAX_VALUES: usize = 1 << 24;
/// The most members of a group.
pub(super) const MAX_MEMBERS: usize = 32;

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

/// An assembler's register type around a [`Virtual`], such as `Gpr64<Virtual>`.
pub trait VirtualType: Copy + Into<Virtual> + crate::register::sealed::Sealed {
    /// The same type for machine registers.
    type Machine: RegisterType<Virtual = Self>;

    /// This view of `register`.
    fn view(register: Virtual) -> Self;
}

/// A machine register, for an instruction with virtual ones.
///
/// If it is free in the manager, it acts as a virtual register of its own that is in this place whenever an
/// instruction names it. So do the fixed operands that `with_fixed` has not replaced. If it is held or reserved, the
/// allocator leaves it alone.
pub fn pinned<T: RegisterType>(register: T) -> T::Virtual {
    T::Virtual::view(Virtual::pinned(T::CLASS, register.machine().number))
}

/// Virtual registers that get neighbouring machine registers, for a list, a pair or a tuple. The instructions that use
/// them as one decide their alignment and stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VirtualGroup<T> {
    pub(super) first: Virtual,
    pub(super) count: u8,
    pub(super) view: PhantomData<T>,
}

impl<T: VirtualType> VirtualGroup<T> {
    /// The member that stands for the group in an instruction.
    pub fn first(self) -> T {
        T::view(self.first)
    }

    /// The member at `index`.
    pub fn get(self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }

    /// The members, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = T> + Clone {
        (0..self.count).map(move |member| T::view(self.first.after(member)))
    }
}
