//! The types that say what a form's `new` accepts in each position.
//!
//! A register type, [`Mem`], `i32`, [`Rounding`], [`Csr`], [`Vtype`], [`FenceSet`], [`FloatImm`] and [`PushFrame`]
//! each accept that type. An immediate or offset outside its range is refused when the instruction is encoded.

use opsmith_core::{Label, LateOffset, Register, Symbol};

use crate::body::Body;
use crate::memory::Mem;
use crate::options::{Csr, FenceSet, FloatImm, PushFrame, Rounding};
use crate::registers::{Fpr, Gpr, Masked, Unmasked, Vr};
use crate::signature::Parameter;
use crate::vtype::Vtype;

/// An `i32` or a [`LateOffset`].
#[derive(Debug)]
pub enum Imm12 {}

/// A [`Label`], a [`Symbol`], or a distance in bytes as an `i32`.
#[derive(Debug)]
pub enum Rel {}

/// [`Unmasked`], [`Masked`] such as [`V0_T`](crate::registers::V0_T), or an `Option` of that.
#[derive(Debug)]
pub enum Vm {}

/// A value that can be the operand in slot `S` of an instruction with registers of type `R`.
#[diagnostic::on_unimplemented(
    message = "this form takes `{S}` here, not `{Self}`",
    label = "wrong operand",
    note = "`opsmith_riscv::slots` lists what each slot accepts"
)]
pub trait Fits<S, R> {
    #[doc(hidden)]
    fn place(self, body: &mut Body<R>, parameter: Parameter);
}

macro_rules! fits {
    ($($value:ty => $slot:ty, |$operand:pat_param, $body:ident, $parameter:pat_param| $action:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: Register> Fits<$slot, R> for $value {
            #[inline(always)]
            fn place(self, $body: &mut Body<R>, parameter: Parameter) {
                let ($operand, $parameter) = (self, &parameter);
                $action
            }
        }
    )*};
}

fits! {
    Gpr<R> => Gpr, |Gpr(register), body, at| body.set_register(at, register);
    Fpr<R> => Fpr, |Fpr(register), body, at| body.set_register(at, register);
    Vr<R> => Vr, |Vr(register), body, at| body.set_register(at, register);
    Mem<R> => Mem, |memory, body, at| body.set_memory(at, memory);
    i32 => i32, |value, body, at| body.set_immediate(at, value);
    i32 => Imm12, |value, body, at| body.set_immediate(at, value);
    LateOffset => Imm12, |late, body, _| body.set_target(late.into(), 0);
    i32 => Rel, |distance, body, at| body.set_immediate(at, distance);
    Label => Rel, |label, body, _| body.set_target(label.into(), 0);
    Symbol => Rel, |symbol, body, _| body.set_target(symbol.into(), 0);
    Unmasked => Vm, |_, body, at| body.set_mask(at, None);
    Masked<R> => Vm, |Masked(mask), body, at| body.set_mask(at, Some(mask));
    Option<Masked<R>> => Vm, |mask, body, at| body.set_mask(at, mask.map(|mask| mask.0));
    Rounding => Rounding, |mode, body, at| body.set_field(at, mode as u32);
    Csr => Csr, |csr, body, at| body.set_field(at, csr.0.into());
    Vtype => Vtype, |vtype, body, at| body.set_field(at, vtype.bits().into());
    FenceSet => FenceSet, |set, body, at| body.set_field(at, set.0.into());
    FloatImm => FloatImm, |constant, body, at| body.set_field(at, constant.0.into());
    PushFrame => PushFrame, |frame, body, at| body.set_field(at, frame.0.into());
}
