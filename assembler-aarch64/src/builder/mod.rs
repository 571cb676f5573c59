//! The operands of [`Assembler`]'s mnemonic methods.
//!
//! ```
//! use opsmith_aarch64::{registers::*, *};
//!
//! let mut a = Assembler::new();
//! a.stp(FP, LR, mem(SP - 16).pre())?;
//! a.add(X0, X1, X2.lsl(3))?;
//! assert_eq!(a.finish()?.bytes(), [0xa9bf_7bfd_u32, 0x8b02_0c20].map(u32::to_le_bytes).as_flattened());
//! # Ok::<(), Error>(())
//! ```
//!
//! A method's documentation lists the classes of operands that it takes:
//!
//! | syntax | written | class |
//! | --- | --- | --- |
//! | `x0`, `sp`, `xzr`, `d0` | `X0`, `SP`, `XZR`, `D0` | `X`, `D` |
//! | `#5`, `#1.5` | `5`, `1.5` | [`Imm`], [`Float`] |
//! | `x2, lsl #3`; `w2, sxtw #2` | `X2.lsl(3)`; `W2.sxtw().lsl(2)` | [`Lsl`], [`Sxtw`] |
//! | `#0x1234, lsl #16` | [`lsl`]`(0x1234, 16)` | `Lsl<Imm>` |
//! | `v0.4s`, `z0.s`, `p0.b` | `V0.s4()`, `Z0.s()`, `P0.b()` | [`V4S`], [`ZS`], [`PB`] |
//! | `v0.s[1]` | `V0.s().lane(1)` | [`Lane`] |
//! | `p0/m`, `p0/z` | `P0.m()`, `P0.z()` | [`Merging`], [`Zeroing`] |
//! | `{ v0.4s, v1.4s }`, `{ z0.s }` | `[V0.s4(), V1.s4()]`; `[Z0.s()]` or `Z0.s()` | `[V4S; 2]`, `ZS` |
//! | `[x0]`, `[x0, #8]`, `[x0, x1, lsl #2]` | `mem(X0)`, `mem(X0 + 8)`, `mem(X0 + X1.lsl(2))` | [`Mem`] |
//! | `[x0, #1, mul vl]`, `[x0, :lo12:label]` | `mem(X0 + vl(1))`, `mem(X0 + lo12(label))` | [`Vl`], [`Lo12`] |
//! | `[sp, #-16]!`, `[x0], #16`, `x2!` | `mem(SP - 16).pre()`, `mem(X0).post(16)`, `X2.pre()` | [`Pre`], [`Post`] |
//! | `all, mul #4` | `Pattern::All.times(4)` | [`Times`] |
//! | `za1.s`, `za1h.s[w12, 0]` | `tile(1).s()`, `tile(1).s().horizontal().slice(W12, 0)` | [`TileS`], [`Slice`] |
//! | `za.s[w8, 0:1, vgx2]` | `ZA.s().slices(W8, 0..=1).vgx2()` | [`Slices`], [`Vgx2`] |
//! | a label or symbol | `label`, `symbol`, `(label, addend)` | `Label` |
//! | a late offset | `late`, `mem(SP + late + 8)` | `LateOffset` |
//! | a condition, pattern, barrier, prefetch operation or system register | that type | that type |
//!
//! Any other word of the syntax is part of the method's name: `b_ne(label)`, `dc_zva(X0)`, `smstart_za()`.

/// Implements [`IntoOperand`]: `impl[generics] for type => class, detail, |value, list| action;`.
macro_rules! operands {
    ($($impls:tt)*) => {
        opsmith_core::operand_impls!(IntoOperand, OperandList; $($impls)*);
    };
}

mod addresses;
mod choose;
mod fast;
mod list;
mod modifiers;
mod vectors;

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{Error, Label, LateOffset, Register, Symbol};

pub use self::addresses::{Address, Late, Lo12, Mem, Post, Pre, Vl, lo12, mem, vl};
#[cfg(feature = "generic")]
pub use self::generated::Mnemonics;
pub use self::generated::{Emit, details};
#[doc(hidden)]
pub use self::list::OperandList;
pub use self::modifiers::*;
pub use self::vectors::*;
use crate::assembler::Assembler;
use crate::immediates::{FloatImm, LogicalImm, ShiftedImm};
use crate::names::{Barrier, Condition, Pattern, Prefetch, RangePrefetch, SvePrefetch};
use crate::registers::*;
use crate::system_register::SystemRegister;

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
        [0 a, 1 b, 2 c, 3 d, 4 e, 5 f]
        (; Absent Absent Absent Absent Absent Absent)
        (a: A; Absent Absent Absent Absent Absent)
        (a: A, b: B; Absent Absent Absent Absent)
        (a: A, b: B, c: C; Absent Absent Absent)
        (a: A, b: B, c: C, d: D; Absent Absent)
        (a: A, b: B, c: C, d: D, e: E; Absent)
        (a: A, b: B, c: C, d: D, e: E, f: F;)
    }

    include!(concat!(env!("OUT_DIR"), "/builder.rs"));
}

/// The class of `f32`, `f64` and [`FloatImm`].
#[derive(Debug)]
pub enum Float {}

/// The first number of an operand: an integer's value, or a register's number.
#[inline(always)]
fn value<R: Register>(operand: impl IntoOperand<R>) -> i128 {
    let mut list = OperandList::empty();
    operand.add_to(&mut list);
    list.numbers[0]
}

macro_rules! registers {
    ($($type:ident $class:ident $detail:ident,)*) => {$(
        operands!(for $type<R> => $class, details::$detail, |register, list| list.register(register.0, <$type>::NUMBERS););
    )*};
}

registers! {
    W W Plain, WOrSp W MaybeSp, WOrZr W MaybeZr, X X Plain, XOrSp X MaybeSp, XOrZr X MaybeZr,
    B B Plain, H H Plain, S S Plain, D D Plain, Q Q Plain, V V Plain, Z Z Plain, P P Plain, PN PN Plain,
}

macro_rules! names {
    ($($type:ident)*) => {$(
        operands!(for $type => $type, details::Plain, |name, list| list.integer(name as i128););
    )*};
}
names!(Condition Pattern Barrier Prefetch SvePrefetch RangePrefetch);

operands! {
    for f64 => Float, details::Plain, |value, list| list.integer(value.to_bits().into());
    for f32 => Float, details::Plain, |value, list| f64::from(value).add_to(list);
    for FloatImm => Float, details::Plain, |value, list| value.value().add_to(list);
    for LogicalImm => Imm, details::Plain, |value, list| list.integer(value.0.into());
    for ShiftedImm => Imm, details::Plain, |value, list| list.integer(value.0.into());
    for SystemRegister => SystemRegister, details::Plain, |register, list| list.integer(register.0.into());
    for Label => Label, details::Plain, |label, list| list.target(label.into(), 0);
    for Symbol => Label, details::Plain, |symbol, list| list.target(symbol.into(), 0);
    for (Label, i32) => Label, details::Plain, |(label, addend), list| list.target(label.into(), addend);
    for (Symbol, i32) => Label, details::Plain, |(symbol, addend), list| list.target(symbol.into(), addend);
    for LateOffset => LateOffset, details::Plain, |late, list| list.late_offset(late, 0);
}
