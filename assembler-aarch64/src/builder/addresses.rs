//! Addresses.

use core::ops::{Add, Sub};

use opsmith_core::internal::builder::{Absent, Arguments};
use opsmith_core::{Label, LateOffset, Register};

use super::{Imm, IntoOperand, OperandList, ZD, ZS, details, value};
use crate::registers::{X, XOrSp, XOrZr};

/// The memory at a base and what is added to it, from [`mem`].
#[derive(Clone, Copy, Debug)]
pub struct Mem<Base, Offset = Absent>(Base, Offset);

/// An operand that is changed by the access, as `!` says, from [`Mem::pre`].
#[derive(Clone, Copy, Debug)]
pub struct Pre<T>(T);

/// The memory at a base that moves on after the access, from [`Mem::post`].
#[derive(Clone, Copy, Debug)]
pub struct Post<Step, Base = X>(Base, Step);

/// An offset in vectors, from [`vl`].
#[derive(Clone, Copy, Debug)]
pub struct Vl(i128);

/// The offset of a label or symbol within its page, from [`lo12`].
#[derive(Clone, Copy, Debug)]
pub struct Lo12<T = Label>(T);

/// A late offset and what is added to it, as in `SP + late + 8`.
#[derive(Clone, Copy, Debug)]
pub struct Late(LateOffset, i128);

/// What [`mem`] takes: a base register, alone or in a sum.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an address",
    note = "an address is an x register, sp or a vector of addresses, and perhaps a sum with one of them first"
)]
pub trait Address {
    /// The operand.
    type Mem;

    #[doc(hidden)]
    fn into_mem(self) -> Self::Mem;
}

/// The memory at an address: `mem(X0)`, `mem(SP + 16)`, `mem(X0 + X1.lsl(3))`, `mem(X0 + vl(2))`.
#[inline(always)]
pub fn mem<A: Address>(address: A) -> A::Mem {
    address.into_mem()
}

/// `#count, mul vl`: so many times the size of the vector or predicate that is accessed.
#[inline(always)]
pub fn vl(count: impl IntoOperand<Class = Imm>) -> Vl {
    Vl(value(count))
}

/// `:lo12:target`
#[inline(always)]
pub fn lo12<T: IntoOperand<Class = Label>>(target: T) -> Lo12<T> {
    Lo12(target)
}

impl<Base, Offset> Address for Mem<Base, Offset> {
    type Mem = Self;

    #[inline(always)]
    fn into_mem(self) -> Self {
        self
    }
}

macro_rules! bases {
    ($($base:ident)*) => {$(
        impl<R> Address for $base<R> {
            type Mem = Mem<Self>;

            #[inline(always)]
            fn into_mem(self) -> Mem<Self> {
                Mem(self, Absent)
            }
        }

        impl<R: Register, T: IntoOperand<R>> Add<T> for $base<R> {
            type Output = Mem<Self, T>;

            #[inline(always)]
            fn add(self, offset: T) -> Self::Output {
                Mem(self, offset)
            }
        }

        impl<R, T: IntoOperand<Class = Imm>> Sub<T> for $base<R> {
            type Output = Mem<Self, i128>;

            #[inline(always)]
            fn sub(self, offset: T) -> Self::Output {
                Mem(self, value(offset).saturating_neg())
            }
        }
    )*};
}
bases!(X XOrSp ZS ZD);

/// The class of an offset of type `Offset` to which integers can be added.
pub trait Summand<Offset> {
    type Sum;

    fn plus(offset: Offset, more: i128) -> Self::Sum;
}

impl<Offset: IntoOperand> Summand<Offset> for Imm {
    type Sum = i128;

    #[inline(always)]
    fn plus(offset: Offset, more: i128) -> i128 {
        value(offset).saturating_add(more)
    }
}

impl<Offset: Into<Late>> Summand<Offset> for LateOffset {
    type Sum = Late;

    #[inline(always)]
    fn plus(offset: Offset, more: i128) -> Late {
        let Late(late, earlier) = offset.into();
        Late(late, earlier.saturating_add(more))
    }
}

impl From<LateOffset> for Late {
    #[inline(always)]
    fn from(late: LateOffset) -> Self {
        Self(late, 0)
    }
}

impl<Base, Offset: IntoOperand<Class: Summand<Offset>>, T: IntoOperand<Class = Imm>> Add<T> for Mem<Base, Offset> {
    type Output = Mem<Base, <Offset::Class as Summand<Offset>>::Sum>;

    #[inline(always)]
    fn add(self, more: T) -> Self::Output {
        Mem(self.0, Offset::Class::plus(self.1, value(more)))
    }
}

impl<Base, Offset: IntoOperand<Class: Summand<Offset>>, T: IntoOperand<Class = Imm>> Sub<T> for Mem<Base, Offset> {
    type Output = Mem<Base, <Offset::Class as Summand<Offset>>::Sum>;

    #[inline(always)]
    fn sub(self, less: T) -> Self::Output {
        Mem(self.0, Offset::Class::plus(self.1, value(less).saturating_neg()))
    }
}

impl<Base, Offset> Mem<Base, Offset> {
    /// `[base, offset]!`: the address is written back to the base.
    #[inline(always)]
    pub fn pre(self) -> Pre<Self> {
        Pre(self)
    }
}

impl<Base> Mem<Base> {
    /// `[base], step`: an integer or a register is added to the base after the access.
    #[inline(always)]
    pub fn post<Step>(self, step: Step) -> Post<Step, Base> {
        Post(self.0, step)
    }
}

macro_rules! counts {
    ($($type:ident)*) => {$(
        impl<R> $type<R> {
            /// `x2!`: the count of a memory copy or set.
            #[inline(always)]
            pub fn pre(self) -> Pre<Self> {
                Pre(self)
            }
        }
    )*};
}
counts!(X XOrZr);

operands! {
    impl[Base: IntoOperand<R>, Offset: IntoOperand<R>] for Mem<Base, Offset> => Mem<Base::Class, Offset::Class>,
    details::Plain, |Mem(base, offset), list| {
        base.add_to(list);
        offset.add_to(list);
    };
    impl[T: IntoOperand<R>] for Pre<T> => Pre<T::Class>, T::Detail, |Pre(operand), list| operand.add_to(list);
    impl[Step: IntoOperand<R>, Base: IntoOperand<R>] for Post<Step, Base> => Post<Step::Class, Base::Class>,
    details::Plain, |Post(base, step), list| {
        base.add_to(list);
        step.add_to(list);
    };
    for Late => LateOffset, details::Plain, |Late(late, more), list| list.late_offset(late, more);
    for Vl => Vl, details::Plain, |Vl(count), list| list.integer(count);
    impl[T: IntoOperand<R>] for Lo12<T> => Lo12, details::Plain, |Lo12(target), list| target.add_to(list);
}
