use opsmith_regalloc_glue::pinned;
use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_x64::forms::{cmpq_mr, jmpq_m, movq_mr, movq_rm, popq_o, ud2_zo};
use opsmith_x64::registers::{Gpr64, R11, R15, RAX, RBP, RCX, RDI, RDX, RSI, RSP, Xmm};
use opsmith_x64::{Assembler, Condition, Feature};

use self::rules::Size;
use super::names::*;
use crate::lower::StackSwitch;

include!(concat!(env!("OUT_DIR"), "/x64.rs"));

impl Machine for X64 {
    type General = Gpr64;
    type Float = Xmm;
    type Vector = Xmm;

    const LEAST_VECTOR: Kind = Kind::Vector;
    const NEEDED: &[Feature] = &[Feature::SSE2, Feature::CMOV];
    const BASELINE: &str = "x86-64";
    const FRAME_POINTER: u8 = RBP.number();
    const FRAME_SCRATCH: Option<u8> = Some(R11.number());
    const PINNED_REGISTER: Option<u8> = Some(R15.number());
    const EXCEPTION_PAYLOAD: [u8; 2] = [RAX.number(), RDX.number()];
    const STACK_SWITCH: Option<StackSwitch<Self>> =
        Some(StackSwitch { registers: [RSI.number(), RDX.number(), RDI.number()], write: write_stack_switch });

    fn abi(convention: CallConv) -> Abi {
        if convention == CallConv::WindowsFastcall { Abi::Win64 } else { Abi::SysV }
    }

    fn call_bytes(_: &[u8]) -> usize {
        1 + size_of::<i32>()
    }

    fn trap_below(a: &mut Assembler, limit: u8) -> Result<(), opsmith_core::Error> {
        let fits = a.label();
        a.emit(cmpq_mr::new(RSP, Gpr64::new(limit)?))?;
        a.jump_if(Condition::AboveOrEqual, fits)?;
        a.emit(ud2_zo::new().trap(STACK_OVERFLOW))?;
        a.bind(fits)
    }

    machine_methods!();
}

/// A control context has the stack pointer, the frame pointer and the address at which to resume. This stores the
/// caller's at rsi, and resumes that at rdx. The two may be the same.
fn write_stack_switch(a: &mut Assembler) -> Result<(), opsmith_core::Error> {
    a.emit(popq_o::new(RAX))?;
    for (offset, register) in [(0, RSP), (8, RBP), (16, RAX)] {
        a.emit(movq_rm::new(RCX, RDX + offset))?;
        a.emit(movq_mr::new(RSI + offset, register))?;
        a.emit(movq_rm::new(register, RCX))?;
    }
    a.emit(jmpq_m::new(RAX))
}

impl Lowering<'_, X64> {
    emit_external!(|builder, inst, _| builder.emit(inst));
}

impl rules::Context for Lowering<'_, X64> {
    isle_assembler_methods!();
    lowering_methods!();

    fn jump_if(&mut self, condition: &Condition, label: Label) {
        self.builder.plain_branch(*condition as u8, label);
    }

    fn stack_pointer(&mut self) -> Reg {
        pinned(RSP).into()
    }

    fn byte(&mut self, lane: i64) -> u8 {
        lane as u8
    }

    fn lane_mask(&mut self, ty: Type, lane: i64) -> u128 {
        ((1 << ty.lane_bits()) - 1) << (lane as u32 * ty.lane_bits())
    }

    fn scratch_address(&mut self) -> Reg {
        self.scratch_slot_address()
    }
}
