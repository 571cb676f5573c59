//! Shifts, extensions and multipliers, which the syntax writes after their operand.

use opsmith_core::internal::builder::Arguments;

use super::{Imm, IntoOperand, OperandList, ZD, ZS, value};
use crate::names::Pattern;
use crate::registers::{W, WOrZr, X, XOrZr};

/// Defines operands that are another one and an amount, and the methods that make them.
macro_rules! amounts {
    ($($name:ident $method:ident $syntax:literal: $([$($generics:tt)*] $type:ty),*;)*) => {$(
        #[doc = concat!("An operand with `", $syntax, "`.")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(T, i128);

        operands!(impl[T: IntoOperand<R>] for $name<T> => $name<T::Class>, T::Detail, |$name(operand, amount), list| {
            operand.add_to(list);
            list.integer(amount);
        };);

        $(impl<$($generics)*> $type {
            #[doc = concat!("With `", $syntax, "`.")]
            #[inline(always)]
            pub fn $method(self, amount: impl IntoOperand<Class = Imm>) -> $name<Self> {
                $name(self, value(amount))
            }
        })*
    )*};
}

amounts! {
    Lsl lsl "lsl #amount": [R] W<R>, [R] WOrZr<R>, [R] X<R>, [R] XOrZr<R>, [R] ZS<R>, [R] ZD<R>;
    Lsr lsr "lsr #amount": [R] W<R>, [R] WOrZr<R>, [R] X<R>, [R] XOrZr<R>;
    Asr asr "asr #amount": [R] W<R>, [R] WOrZr<R>, [R] X<R>, [R] XOrZr<R>;
    Ror ror "ror #amount": [R] W<R>, [R] WOrZr<R>, [R] X<R>, [R] XOrZr<R>;
    Msl msl "msl #amount":;
    Times times "mul #amount": [] Pattern;
}

/// `#immediate, lsl #amount`
#[inline(always)]
pub fn lsl<T: IntoOperand<Class = Imm>>(immediate: T, amount: impl IntoOperand<Class = Imm>) -> Lsl<T> {
    Lsl(immediate, value(amount))
}

/// `#immediate, msl #amount`, which shifts ones in.
#[inline(always)]
pub fn msl<T: IntoOperand<Class = Imm>>(immediate: T, amount: impl IntoOperand<Class = Imm>) -> Msl<T> {
    Msl(immediate, value(amount))
}

macro_rules! extensions {
    ($($name:ident $method:ident: $($type:ident),*;)*) => {$(
        wrappers!($name $method concat!("With `", stringify!($method), "`."), for $([R] $type<R>),*;);

        impl<T> $name<T> {
            /// Shifts the extended value left.
            #[inline(always)]
            pub fn lsl(self, amount: impl IntoOperand<Class = Imm>) -> Lsl<Self> {
                Lsl(self, value(amount))
            }
        }
    )*};
}

/// Defines operands that are another one in a new class, and the methods that make them.
macro_rules! wrappers {
    ($($name:ident $method:ident $doc:expr, for $([$($generics:tt)*] $type:ty),*;)*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(T);

        operands! {
            impl[T: IntoOperand<R>] for $name<T> => $name<T::Class>, T::Detail, |$name(inner), list| inner.add_to(list);
        }

        $(impl<$($generics)*> $type {
            #[doc = $doc]
            #[inline(always)]
            pub fn $method(self) -> $name<Self> {
                $name(self)
            }
        })*
    )*};
}
pub(super) use wrappers;

extensions! {
    Uxtb uxtb: W, WOrZr;
    Uxth uxth: W, WOrZr;
    Uxtw uxtw: W, WOrZr, ZS, ZD;
    Uxtx uxtx: W, WOrZr, X, XOrZr;
    Sxtb sxtb: W, WOrZr;
    Sxth sxth: W, WOrZr;
    Sxtw sxtw: W, WOrZr, ZS, ZD;
    Sxtx sxtx: W, WOrZr, X, XOrZr;
}
