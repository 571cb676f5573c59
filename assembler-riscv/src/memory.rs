//! Memory operands.

use core::ops::{Add, Sub};

use opsmith_core::{LateOffset, Physical};

use crate::registers::Gpr;

/// A base register and an offset. The instruction checks the offset against its own range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem<R = Physical> {
    pub(crate) base: R,
    /// A sum that has overflowed stays at `i32::MIN` or `i32::MAX`, which every instruction refuses.
    pub(crate) offset: i32,
    pub(crate) late: Option<LateOffset>,
}

/// The memory at an address: `mem(A0)`, `mem(SP + 16)`, or with a [`LateOffset`], `mem(SP + slot + 8)`.
#[inline(always)]
pub fn mem<R>(address: impl Into<Mem<R>>) -> Mem<R> {
    address.into()
}

impl<R: Copy> Mem<R> {
    /// The base register.
    pub fn base(self) -> Gpr<R> {
        Gpr(self.base)
    }

    /// The part of the offset that is known.
    pub fn offset(self) -> i32 {
        self.offset
    }

    /// The part of the offset that is known only late.
    pub fn late_offset(self) -> Option<LateOffset> {
        self.late
    }
}

#[inline(always)]
pub(crate) fn has_overflowed(offset: i32) -> bool {
    matches!(offset, i32::MIN | i32::MAX)
}

impl<R> From<Gpr<R>> for Mem<R> {
    #[inline(always)]
    fn from(base: Gpr<R>) -> Self {
        base + 0
    }
}

impl<R> Add<i32> for Gpr<R> {
    type Output = Mem<R>;

    #[inline(always)]
    fn add(self, offset: i32) -> Mem<R> {
        Mem { base: self.0, offset, late: None }
    }
}

impl<R> Sub<i32> for Gpr<R> {
    type Output = Mem<R>;

    #[inline(always)]
    fn sub(self, offset: i32) -> Mem<R> {
        Mem { base: self.0, offset: offset.saturating_neg(), late: None }
    }
}

impl<R> Add<LateOffset> for Gpr<R> {
    type Output = Mem<R>;

    #[inline(always)]
    fn add(self, late: LateOffset) -> Mem<R> {
        Mem { base: self.0, offset: 0, late: Some(late) }
    }
}

impl<R> Add<i32> for Mem<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, more: i32) -> Self {
        if has_overflowed(self.offset) { self } else { Self { offset: self.offset.saturating_add(more), ..self } }
    }
}

impl<R> Sub<i32> for Mem<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, less: i32) -> Self {
        if has_overflowed(self.offset) { self } else { Self { offset: self.offset.saturating_sub(less), ..self } }
    }
}
