//! The types that say what a form's `new` accepts in each position.
//!
//! | slot | accepts |
//! | --- | --- |
//! | a register type | that type, and `X` for `XOrSp` and `XOrZr`, `W` for `WOrSp` and `WOrZr` |
//! | [`Condition`], [`FloatImm`], [`SystemRegister`] | that type |
//! | [`Pattern`], [`Barrier`] and the prefetch operations | that type, or a `u8` for a code that has no name |
//! | the others | see each one |
//!
//! What the type cannot rule out, such as an offset out of range or z8 where only z0 to z7 fit, `encode` refuses.

use opsmith_core::internal::Integer as _;
use opsmith_core::{Label, LateOffset, Register, Symbol};

use crate::body::Body;
use crate::registers::*;
use crate::*;

/// An integer of up to 64 bits. Offsets are in the unit of the syntax: bytes, or vectors with `mul vl`.
#[derive(Debug)]
pub struct Integer(());
/// An integer or a [`LogicalImm`].
#[derive(Debug)]
pub struct Logical(());
/// An integer or a [`ShiftedImm`].
#[derive(Debug)]
pub struct Shifted(());
/// An integer, or a [`LateOffset`], alone or in a pair with an integer to add.
#[derive(Debug)]
pub struct Offset(());
/// As [`Offset`], or a [`ShiftedImm`]. A late offset is never shifted, so it has to be below 4,096.
#[derive(Debug)]
pub struct ShiftedOffset(());
/// A [`Label`] or a [`Symbol`], alone or in a pair with an `i32` to add; or the offset in bytes, as an integer.
#[derive(Debug)]
pub struct Rel(());

/// A value that can be the operand in slot `Slot` of an instruction with registers of type `R`.
#[diagnostic::on_unimplemented(
    message = "this form takes `{Slot}` here, not `{Self}`",
    label = "wrong operand",
    note = "`opsmith_aarch64::slots` lists what each slot accepts"
)]
pub trait Fits<Slot, R> {
    #[doc(hidden)]
    fn place(self, body: &mut Body<R>, parameter: Parameter);
}

macro_rules! fits {
    ($($($value:ty)|+ => $slots:tt, |$operand:ident, $body:ident, $parameter:pat_param| $action:expr;)*) => {$($(
        fits!(@each $value => $slots, |$operand, $body, $parameter| $action);
    )+)*};
    (@each $value:ty => [$($slot:ty),+], |$operand:ident, $body:ident, $parameter:pat_param| $action:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: Register> Fits<$slot, R> for $value {
            #[inline(always)]
            fn place(self, $body: &mut Body<R>, $parameter: Parameter) {
                let $operand = self;
                $action
            }
        }
    )+};
}

macro_rules! registers {
    ($($type:ident $($wider:ident)*,)*) => {$(
        fits!($type<R> => [$type $(, $wider)*], |register, body, to| body.set_register(&to, register.0, to.narrowed););
    )*};
}
registers!(W WOrSp WOrZr, X XOrSp XOrZr, WOrSp, WOrZr, XOrSp, XOrZr, B, H, S, D, Q, V, Z, P, PN,);

macro_rules! names {
    ($($type:ident)*) => {$(
        fits!($type => [$type], |name, body, to| body.set_number(&to, name as i64););
    )*};
}
names!(Condition Pattern Barrier Prefetch SvePrefetch RangePrefetch);

fits! {
    i8 | i16 | i32 | i64 | isize | u8 | u16 | u32 => [Integer, Logical, Shifted, Offset, ShiftedOffset, Rel],
    |value, body, to| body.set_number(&to, value as i64);
    u64 | usize => [Integer, Logical, Shifted, Offset, ShiftedOffset, Rel], |value, body, to| {
        body.set_unsigned(&to, value as u64)
    };
    u8 => [Pattern, Barrier, Prefetch, SvePrefetch, RangePrefetch], |code, body, to| body.set_number(&to, code.into());
    LogicalImm => [Logical], |value, body, to| body.set_unsigned(&to, value.0);
    ShiftedImm => [Shifted, ShiftedOffset], |value, body, to| body.set_number(&to, value.0.into());
    FloatImm => [FloatImm], |value, body, to| body.set_number(&to, value.0.into());
    SystemRegister => [SystemRegister], |register, body, to| body.set_number(&to, register.0.into());
    Label | Symbol => [Rel], |target, body, _| body.set_target(target.into(), 0);
    (Label, i32) | (Symbol, i32) => [Rel], |target, body, _| body.set_target(target.0.into(), target.1);
    LateOffset => [Offset, ShiftedOffset], |late, body, _| body.set_target(late.into(), 0);
}

/// A late offset and what is added to it.
macro_rules! late_sums {
    ($($integer:ty)*) => {$(
        fits!((LateOffset, $integer) => [Offset, ShiftedOffset], |sum, body, to| match sum.1.fits_i32() {
            true => body.set_target(sum.0.into(), sum.1.truncate()),
            // No offset field has 32 bits, so this records the refusal.
            false => Fits::<Offset, R>::place(sum.1, body, to),
        };);
    )*};
}
late_sums!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
