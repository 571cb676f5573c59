//! Memory operands.

use core::ops::{Add, Sub};

use opsmith_core::{LateOffset, Physical};

use crate::registers::Gpr;

/// A base register and an offset, which is an integer of [any type](Displacement). The instruction checks the offset
/// against its own range.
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
        Mem { base: base.0, offset: 0, late: None }
    }
}

impl<R> Add<LateOffset> for Gpr<R> {
    type Output = Mem<R>;

    #[inline(always)]
    fn add(self, late: LateOffset) -> Mem<R> {
        Mem { base: self.0, offset: 0, late: Some(late) }
    }
}

opsmith_core::displacement_trait! {
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be a part of this address",
        note = "an address is one register, perhaps a late offset, and integers"
    )]
}

/// Adds or subtracts a term that does not fit 32 bits.
#[cold]
#[inline(never)]
fn wide_sum(offset: i32, term: i128, is_subtracted: bool) -> i32 {
    let sum = if is_subtracted { term.saturating_neg() } else { term }.saturating_add(offset.into());
    sum.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

macro_rules! offsets {
    ($($trait:ident $method:ident $saturating:ident $is_subtracted:literal, |$term:ident| $alone:expr;)*) => {$(
        impl<R, D: Displacement> $trait<D> for Gpr<R> {
            type Output = Mem<R>;

            #[inline(always)]
            fn $method(self, term: D) -> Mem<R> {
                let $term = term.truncate();
                let offset =
                    if D::IS_NARROW || term.fits_i32() { $alone } else { wide_sum(0, term.widen(), $is_subtracted) };
                Mem { base: self.0, offset, late: None }
            }
        }

        impl<R, D: Displacement> $trait<D> for Mem<R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, term: D) -> Self {
                if has_overflowed(self.offset) {
                    self
                } else if D::IS_NARROW || term.fits_i32() {
                    Self { offset: self.offset.$saturating(term.truncate()), ..self }
                } else {
                    Self { offset: wide_sum(self.offset, term.widen(), $is_subtracted), ..self }
                }
            }
        }
    )*};
}
offsets! {
    Add add saturating_add false, |narrow| narrow;
    Sub sub saturating_sub true, |narrow| narrow.saturating_neg();
}
