//! The operands of [`Assembler`]'s mnemonic methods, whose names have `_` for each `.`.
//!
//! ```
//! use opsmith_riscv::{registers::*, *};
//!
//! let mut a = Assembler::new().target("rv64gc".parse()?);
//! a.ld(A0, mem(A0 + 8))?;
//! a.ret()?;
//! assert_eq!(a.finish()?.bytes(), [0x08, 0x65, 0x82, 0x80]);
//! # Ok::<(), Error>(())
//! ```
//!
//! A method's documentation lists the classes of operands that it takes:
//!
//! | class | written |
//! | --- | --- |
//! | [`Gpr`], [`Fpr`], [`Vr`] | a register; the first with `.mask(V0_T)` and the last with `.round(..)` where the instruction has them |
//! | [`Mem`] | `mem(A0)`, `mem(SP + 8)` |
//! | [`Imm`] | an integer of any type, or a [`LateOffset`] where it has 12 bits |
//! | [`Label`] | a label or a [`Symbol`] |
//! | [`Csr`], [`Vtype`], [`FenceSet`], [`FloatImm`], [`PushFrame`] | that type |

mod choose;

use opsmith_core::{Error, Label, LateOffset, Symbol, operands};

use self::choose::{Given, Plan, Value};
use crate::registers::{Fpr, Gpr, Masked, Vr};
use crate::{Assembler, Csr, FenceSet, FloatImm, Mem, PushFrame, Rounding, Vtype};

opsmith_core::builder! {
    ()
    (a: A in SA)
    (a: A in SA, b: B in SB)
    (a: A in SA, b: B in SB, c: C in SC)
    (a: A in SA, b: B in SB, c: C in SC, d: D in SD)
}

/// The first operand of an instruction that may be masked, from `mask`.
#[derive(Clone, Copy, Debug)]
pub struct WithMask<T>(T, Option<Masked>);

/// The last operand of an instruction with a rounding mode, from `round`.
#[derive(Clone, Copy, Debug)]
pub struct Rounded<T>(T, Rounding);

macro_rules! maskable {
    ($($type:ident)*) => {$(
        impl $type {
            /// As the first operand, makes the instruction work only on the elements that v0 selects. It takes
            /// [`V0_T`](crate::registers::V0_T), or an `Option` of that.
            #[inline(always)]
            pub fn mask(self, mask: impl Into<Option<Masked>>) -> WithMask<Self> {
                WithMask(self, mask.into())
            }
        }
    )*};
}
maskable!(Gpr Vr);

macro_rules! roundable {
    ($($type:ident)*) => {$(
        impl $type {
            /// As the last operand, gives the instruction a rounding mode in place of the dynamic one.
            #[inline(always)]
            pub fn round(self, rounding: Rounding) -> Rounded<Self> {
                Rounded(self, rounding)
            }
        }
    )*};
}
roundable!(Gpr Fpr);

operands! {
    for Gpr => Gpr, details::Plain, |Gpr(register), given| given.push(Value::Register(register));
    for Fpr => Fpr, details::Plain, |Fpr(register), given| given.push(Value::Register(register));
    for Vr => Vr, details::Plain, |Vr(register), given| given.push(Value::Register(register));
    for Mem => Mem, details::Plain, |memory, given| given.push(Value::Memory(memory));
    for Label => Label, details::Plain, |label, given| given.push(Value::Target(label.into()));
    for Symbol => Label, details::Plain, |symbol, given| given.push(Value::Target(symbol.into()));
    for LateOffset => Imm, details::Late, |late, given| given.push(Value::Target(late.into()));
    for Csr => Csr, details::Plain, |csr, given| given.push(Value::Code(csr.0.into()));
    for Vtype => Vtype, details::Plain, |vtype, given| given.push(Value::Code(vtype.bits().into()));
    for FenceSet => FenceSet, details::Plain, |set, given| given.push(Value::Code(set.0.into()));
    for FloatImm => FloatImm, details::Plain, |constant, given| given.push(Value::Code(constant.0.into()));
    for PushFrame => PushFrame, details::Plain, |frame, given| given.push(Value::Code(frame.0.into()));
    impl[T: IntoOperand] for WithMask<T> => T::Class, details::Masked, |WithMask(register, mask), given| {
        register.give(given);
        given.mask = mask.map(|mask| mask.0);
    };
    impl[T: IntoOperand] for Rounded<T> => T::Class, details::Rounded, |Rounded(register, rounding), given| {
        register.give(given);
        given.rounding = Some(rounding);
    };
}
