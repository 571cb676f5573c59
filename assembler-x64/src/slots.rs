//! The types that say what a form's `new` accepts in each position.
//!
//! | slot | accepts |
//! | --- | --- |
//! | a register type | that type, and `Xmm` for `XmmEx` and the like, and `WriteMask` for `Mask` |
//! | [`DefaultFlags`] | those |
//! | [`Mem`] | memory |
//! | `i8`, `i32` | a sign-extended immediate of that type |
//! | `u8`, `u16`, `u32` | a count or control immediate of that type |
//! | the others | see each one |

use core::marker::PhantomData;

use opsmith_core::{Label, Register, Symbol};

use crate::body::{Body, EVEX_B, EXTENDED, ROUNDING_SHIFT, ZEROING, is_extended};
use crate::decorations::{Broadcast, DefaultFlags, Masked, Rounded, Suppressed, Zeroed};
use crate::memory::{Mem, RegMem, VectorMem};
use crate::registers::*;

macro_rules! slots {
    ($($(#[$doc:meta])* $name:ident $(<$inner:ident>)?;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name$(<$inner>)?(PhantomData<($($inner,)?)>);
    )*};
}

slots! {
    /// A register `T`, a [`Mem`] or a [`RegMem`].
    Rm<T>;
    /// As [`Rm`], or `memory.broadcast()`.
    RmBcst<T>;
    /// Memory indexed by a vector register `T`: `RDI + ZMM1 * 4`.
    Vsib<T>;
    /// What `S` accepts, alone or with `.mask(K1)`.
    K<S>;
    /// What `S` accepts, alone, with `.mask(K1)` or with `.mask(K1).zero()`.
    Kz<S>;
    /// What `S` accepts, with `.mask(K1)`.
    MustK<S>;
    /// What `S` accepts, or its register with `.round(..)`.
    Er<S>;
    /// What `S` accepts, or its register with `.sae()`.
    Sae<S>;
    /// An `i8` or a `u8`.
    Imm8;
    /// An `i16` or a `u16`.
    Imm16;
    /// An `i32` or a `u32`.
    Imm32;
    /// An `i64`, a `u64` or an `i32`, or the address of a [`Label`] or a [`Symbol`].
    Imm64;
    /// An absolute address, as a `u64`.
    Moffs;
    /// A [`Label`] or a [`Symbol`] to branch to.
    Rel;
}

/// Where an operand goes in a body.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The register slot, or the byte offset among the immediates.
    pub(crate) index: u8,
    pub(crate) has_room_for_stamp: bool,
}

/// A value that can be the operand in slot `S` of an instruction with registers of type `R`.
#[diagnostic::on_unimplemented(
    message = "this form takes `{S}` here, not `{Self}`",
    label = "wrong operand",
    note = "`opsmith_x64::slots` lists what each slot accepts"
)]
pub trait Fits<S, R> {
    #[doc(hidden)]
    fn place(self, body: &mut Body<R>, place: Place);
}

/// Which kinds of operand each slot takes. The traits cannot be named outside, so no one can widen a slot.
mod sealed {
    pub trait TakesRegister<T> {}
    pub trait TakesMemory {}
    pub trait TakesBroadcast {}
    pub trait TakesVectorMemory<I> {}
}

/// Passes what `S` accepts on to the slots that wrap it.
macro_rules! wrappers {
    ($($wrapper:ident)*) => {$(
        impl<S: sealed::TakesRegister<T>, T> sealed::TakesRegister<T> for $wrapper<S> {}
        impl<S: sealed::TakesMemory> sealed::TakesMemory for $wrapper<S> {}
        impl<S: sealed::TakesBroadcast> sealed::TakesBroadcast for $wrapper<S> {}
    )*};
}
wrappers!(K Kz Er Sae);

impl<S: sealed::TakesRegister<T>, T> sealed::TakesRegister<T> for Rm<S> {}
impl<S: sealed::TakesRegister<T>, T> sealed::TakesRegister<T> for RmBcst<S> {}
impl sealed::TakesRegister<Xmm> for XmmEx {}
impl sealed::TakesRegister<Ymm> for YmmEx {}
impl sealed::TakesRegister<WriteMask> for Mask {}
impl sealed::TakesMemory for Mem {}
impl<S> sealed::TakesMemory for Rm<S> {}
impl<S> sealed::TakesMemory for RmBcst<S> {}
impl<S> sealed::TakesBroadcast for RmBcst<S> {}
impl<S: sealed::TakesRegister<I>, I> sealed::TakesVectorMemory<I> for Vsib<S> {}

macro_rules! fits {
    ($([$($generics:tt)*] $value:ty => $slot:ty, |$operand:ident, $body:ident, $place:pat_param| $action:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: Register, $($generics)*> Fits<$slot, R> for $value {
            #[inline(always)]
            fn place(self, $body: &mut Body<R>, $place: Place) {
                let $operand = self;
                $action
            }
        }
    )*};
}

macro_rules! registers {
    ($($type:ident)*) => {$(
        impl sealed::TakesRegister<$type> for $type {}
        fits!([S: sealed::TakesRegister<$type>] $type<R> => S, |register, body, slot| {
            body.set_register(slot.index, register.into());
        };);
    )*};
}
registers!(Gpr8 Gpr16 Gpr32 Gpr64 Xmm XmmEx Ymm YmmEx Zmm Mask WriteMask Mm St Tmm Segment ControlReg DebugReg);

macro_rules! extended_registers {
    ($($type:ident $narrow:ident)*) => {$(
        impl sealed::TakesRegister<$type> for $type {}
        impl sealed::TakesRegister<$narrow> for $type {}
        fits!([S: sealed::TakesRegister<$type>] $type<R> => S, |register, body, slot| {
            body.set_register(slot.index, register.into());
            body.scalars.mark(u8::from(is_extended(register.0)) * EXTENDED);
        };);
    )*};
}
extended_registers!(Gpr8Ex Gpr8 Gpr16Ex Gpr16 Gpr32Ex Gpr32 Gpr64Ex Gpr64);

macro_rules! masked {
    ($($slot:ident)*) => {$(
        fits!([S, T: Fits<S, R>] Masked<T, R> => $slot<S>, |masked, body, slot| {
            masked.0.place(body, slot);
            body.set_mask(masked.1.0);
        };);
    )*};
}
masked!(K Kz MustK);

macro_rules! immediates {
    ($($slot:ty: $($type:ty)|+ as $unsigned:ty;)*) => {$($(
        fits!([] $type => $slot, |value, body, at| body.set_immediate(at.index, (value as $unsigned).into()););
    )+)*};
}
immediates! {
    i8: i8 as u8;
    i32: i32 as u32;
    u8: u8 as u8;
    u16: u16 as u16;
    u32: u32 as u32;
    Imm8: i8 | u8 as u8;
    Imm16: i16 | u16 as u16;
    Imm32: i32 | u32 as u32;
}

fits! {
    [S: sealed::TakesMemory] Mem<R> => S, |memory, body, at| body.set_memory(memory, at.has_room_for_stamp);
    [S: sealed::TakesVectorMemory<I>, I] VectorMem<I, R> => S, |memory, body, at| {
        body.set_memory(memory.0, at.has_room_for_stamp);
    };
    [S: sealed::TakesMemory, T: Fits<S, R>] RegMem<T, R> => S, |either, body, slot| match either {
        RegMem::Reg(register) => register.place(body, slot),
        RegMem::Mem(memory) => body.set_memory(memory, slot.has_room_for_stamp),
    };
    [S: sealed::TakesBroadcast] Broadcast<R> => S, |memory, body, at| {
        body.set_memory(memory.0, at.has_room_for_stamp);
        body.scalars.mark(EVEX_B);
    };
    [S, T: Fits<S, R>] Zeroed<T, R> => Kz<S>, |zeroed, body, slot| {
        Fits::<Kz<S>, R>::place(zeroed.0, body, slot);
        body.scalars.mark(ZEROING);
    };
    [S, T: Fits<S, R>] Rounded<T> => Er<S>, |rounded, body, slot| {
        rounded.0.place(body, slot);
        body.scalars.mark(EVEX_B | (rounded.1 as u8) << ROUNDING_SHIFT);
    };
    [S, T: Fits<S, R>] Suppressed<T> => Sae<S>, |register, body, slot| {
        register.0.place(body, slot);
        body.scalars.mark(EVEX_B);
    };
    [] DefaultFlags => DefaultFlags, |flags, body, _| body.set_default_flags(flags.0);
    [] u64 => Imm64, |value, body, _| body.set_wide_immediate(value);
    [] i64 => Imm64, |value, body, _| body.set_wide_immediate(value as u64);
    [] i32 => Imm64, |value, body, _| body.set_wide_immediate(value as u64);
    [] u64 => Moffs, |address, body, _| body.set_wide_immediate(address);
    [] Label => Imm64, |label, body, _| body.set_target(label.into());
    [] Symbol => Imm64, |symbol, body, _| body.set_target(symbol.into());
    [] Label => Rel, |label, body, _| body.set_target(label.into());
    [] Symbol => Rel, |symbol, body, _| body.set_target(symbol.into());
}
