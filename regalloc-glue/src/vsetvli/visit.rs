//! The assembler's walks over an instruction's operands, compiled once and not for each visitor.

use opsmith_core::Operand;
use opsmith_riscv::{Inst, Vtype};

use super::state::Vlen;
use crate::register::Virtual;

pub fn visit(inst: &Inst<Virtual>, visitor: &mut dyn FnMut(Operand<Virtual>)) {
    inst.visit(visitor);
}

pub fn visit_under(inst: &Inst<Virtual>, vtype: Vtype, vlen: Vlen, visitor: &mut dyn FnMut(Operand<Virtual>)) {
    inst.visit_at_vlen(vtype, vlen.bits(), visitor);
}
