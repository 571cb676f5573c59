//! Groups of virtual registers.

use std::marker::PhantomData;

use crate::isa::VirtualType;
use crate::register::Virtual;

/// Virtual registers that get neighbouring machine registers, for a list, a pair or a tuple. The instructions that use
/// them together decide their alignment and stride.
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
