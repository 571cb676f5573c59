//! What an instruction has to do with the vector state.

use opsmith_core::{Operand, RegisterClass};
use opsmith_riscv::Inst;
use opsmith_riscv::state::VL;

use super::visit::visit;
use crate::register::Virtual;

/// How an instruction uses one part of [`opsmith_riscv::state`].
#[derive(Clone, Copy, Default)]
pub struct StateAccess {
    pub reads: bool,
    pub writes: bool,
}

impl StateAccess {
    pub fn is_any(self) -> bool {
        self.reads || self.writes
    }
}

pub fn state_access(inst: &Inst<Virtual>, part: u8) -> StateAccess {
    let mut found = StateAccess::default();
    visit(inst, &mut |operand| match operand {
        Operand::State(RegisterClass::Control, parts, access) if parts.contains(part) => {
            found = StateAccess { reads: access.needs_value(), writes: access.writes() };
        }
        _ => {}
    });
    found
}

/// Whether it is a vector instruction that depends on `vl` or SEW, and does not set them.
pub fn takes_config(inst: &Inst<Virtual>) -> bool {
    let mnemonic = inst.form().mnemonic();
    (state_access(inst, VL).reads || extracts_first_element(inst))
        && mnemonic.starts_with('v')
        && !mnemonic.starts_with("vset")
}

/// These two depend on SEW, but not on `vl`.
pub(super) fn extracts_first_element(inst: &Inst<Virtual>) -> bool {
    matches!(inst.form().mnemonic(), "vmv.x.s" | "vfmv.f.s")
}

/// Linux keeps no vector state across a system call.
pub(super) fn is_ecall(inst: &Inst<Virtual>) -> bool {
    inst.form().mnemonic() == "ecall"
}
