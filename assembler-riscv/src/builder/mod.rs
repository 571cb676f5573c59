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

/// Implements [`IntoOperand`]: `impl[generics] for type => class, detail, |value, list| action;`.
macro_rules! operands {
    ($($impls:tt)*) => {
        opsmith_core::operand_impls!(IntoOperand, OperandList; $($impls)*);
    };
}

mod choose;
mod fast;
mod list;

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{Error, Label, LateOffset, Physical, Symbol, VirtualRegister};

#[cfg(feature = "generic")]
pub use self::generated::Mnemonics;
pub use self::generated::{Emit, details};
#[doc(hidden)]
pub use self::list::OperandList;
use self::list::PackedMem;
use crate::assembler::Assembler;
use crate::memory::Mem;
use crate::options::{Csr, FenceSet, FloatImm, PushFrame, Rounding};
use crate::registers::{Fpr, Gpr, Masked, Vr};
use crate::vtype::Vtype;

opsmith_core::operand_trait! {
    pub trait IntoOperand;
    pub enum Imm;
    list: OperandList, plain: details::Plain
}

#[allow(non_camel_case_types, reason = "a family is named after a mnemonic")]
mod generated {
    use super::choose::{Candidate, candidates, generic};
    use super::fast::{fast, second};
    use super::*;
    use crate::inst::Inst;

    opsmith_core::operand_tuples! {
        assembler: Assembler, inst: Inst, features: crate::Features, operand: IntoOperand, list: OperandList,
        tables: [CHOICES, STARTS, METHODS], fast: fast, second: second,
        candidates: candidates -> Candidate, slow: append_any, generic: generic;
        [0 a, 1 b, 2 c, 3 d]
        (; Absent Absent Absent Absent)
        (a: A; Absent Absent Absent)
        (a: A, b: B; Absent Absent)
        (a: A, b: B, c: C; Absent)
        (a: A, b: B, c: C, d: D;)
    }

    include!(concat!(env!("OUT_DIR"), "/builder.rs"));
}

/// The first operand of an instruction that may be masked, from `mask`.
#[derive(Clone, Copy, Debug)]
pub struct WithMask<T, R = Physical>(T, Option<Masked<R>>);

/// The last operand of an instruction with a rounding mode, from `round`.
#[derive(Clone, Copy, Debug)]
pub struct Rounded<T>(T, Rounding);

macro_rules! maskable {
    ($($type:ident)*) => {$(
        impl<R> $type<R> {
            /// As the first operand, makes the instruction work only on the elements that v0 selects. It takes
            /// [`V0_T`](crate::registers::V0_T), an `Option` of that, or a virtual register, which then has to become v0.
            #[inline(always)]
            pub fn mask(self, mask: impl Into<Option<Masked<R>>>) -> WithMask<Self, R> {
                WithMask(self, mask.into())
            }
        }
    )*};
}
maskable!(Gpr Vr);

impl<V: VirtualRegister> From<Vr<V>> for Option<Masked<V>> {
    fn from(mask: Vr<V>) -> Self {
        Some(Masked(mask.0))
    }
}

macro_rules! roundable {
    ($($type:ident)*) => {$(
        impl<R> $type<R> {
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
    for Gpr<R> => Gpr, details::Plain, |Gpr(register), list| list.register(register);
    for Fpr<R> => Fpr, details::Plain, |Fpr(register), list| list.register(register);
    for Vr<R> => Vr, details::Plain, |Vr(register), list| list.register(register);
    for Mem<R> => Mem, details::Plain, |memory, list| list.memory(memory), |memory| PackedMem::new(memory);
    for PackedMem => Mem, details::Plain, |memory, list| list.memory(memory.get());
    for Label => Label, details::Plain, |label, list| list.target = Some(label.into());
    for Symbol => Label, details::Plain, |symbol, list| list.target = Some(symbol.into());
    for LateOffset => Imm, details::Late, |late, list| list.target = Some(late.into());
    for Csr => Csr, details::Plain, |csr, list| list.integer(csr.0.into());
    for Vtype => Vtype, details::Plain, |vtype, list| list.integer(vtype.bits().into());
    for FenceSet => FenceSet, details::Plain, |set, list| list.integer(set.0.into());
    for FloatImm => FloatImm, details::Plain, |constant, list| list.integer(constant.0.into());
    for PushFrame => PushFrame, details::Plain, |frame, list| list.integer(frame.0.into());
    impl[T: IntoOperand<R>] for WithMask<T, R> => T::Class, details::HasMask, |WithMask(register, mask), list| {
        register.add_to(list);
        list.mask = mask.map(|mask| mask.0);
    };
    impl[T: IntoOperand<R>] for Rounded<T> => T::Class, details::HasRounding, |Rounded(register, rounding), list| {
        register.add_to(list);
        list.rounding = Some(rounding);
    };
}
