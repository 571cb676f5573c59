use opsmith_regalloc_glue::pinned;
use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_x64::registers::{Gpr64, RSP, Xmm};
use opsmith_x64::{Assembler, Feature};

use self::rules::Size;
use super::names::*;

include!(concat!(env!("OUT_DIR"), "/x64.rs"));

impl Machine for X64 {
    type General = Gpr64;
    type Float = Xmm;
    type Vector = Xmm;

    const LEAST_VECTOR: Kind = Kind::Vector;
    const NEEDED: &[Feature] = &[Feature::SSE4_2, Feature::POPCNT, Feature::CMOV];
    const BASELINE: &str = "x86-64-v2";

    fn abi(convention: CallConv) -> Abi {
        if convention == CallConv::WindowsFastcall { Abi::Win64 } else { Abi::SysV }
    }

    machine_methods!();
}

impl Lowering<'_, X64> {
    emit_external!(|builder, inst, _| builder.emit(inst));
}

impl rules::Context for Lowering<'_, X64> {
    isle_assembler_methods!();
    lowering_methods!();

    fn stack_pointer(&mut self) -> Reg {
        pinned(RSP).into()
    }

    fn byte(&mut self, lane: i64) -> u8 {
        lane as u8
    }
}
