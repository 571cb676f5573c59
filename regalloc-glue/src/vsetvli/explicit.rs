//! Checks a function in which the user sets `vl` and `vtype`. The allocator then gives each vector operand one
//! register, so none may be a group.

use opsmith_core::{Operand, RegisterClass, Scaling};
use opsmith_riscv::forms::{vsetivli, vsetvl, vsetvli};
use opsmith_riscv::{Argument, Features, Inst, Vtype};

use super::RiscvBody;
use super::operation::all_types;
use super::state::{Vlen, VtypeSet};
use super::visit::{visit, visit_under};
use crate::error::{Error, VectorError};
use crate::ir::Item;
use crate::register::Virtual;

/// It is conservative: any type that the function sets is assumed to be in force at any of its instructions.
pub(super) fn check(body: &RiscvBody, target: &Features) -> Result<(), Error> {
    let insts = || {
        let items = body.items.iter().enumerate();
        items.filter_map(|(index, item)| if let Item::Inst { inst, .. } = item { Some((index, inst)) } else { None })
    };
    let types: VtypeSet = insts().map(|(_, inst)| types_set_by(inst)).collect();
    for (index, inst) in insts().filter(|_| types != VtypeSet::NONE) {
        let is_group = |&vtype: &Vtype| {
            inst.check_vtype(vtype, target).is_ok() && has_virtual_group(inst, vtype, Vlen::of(target))
        };
        if let Some(vtype) = types.iter().find(is_group) {
            return Err(body.refuse(index, VectorError::GroupNeedsConfig(vtype.to_string())));
        }
    }
    Ok(())
}

fn types_set_by(inst: &Inst<Virtual>) -> VtypeSet {
    match inst.form() {
        <vsetvl>::ID => all_types().map(VtypeSet::only).collect(),
        <vsetvli>::ID | <vsetivli>::ID if let Some(Argument::Immediate(bits)) = inst.arguments().last() => {
            Vtype::from_bits(bits as u64).map_or(VtypeSet::NONE, VtypeSet::only)
        }
        _ => VtypeSet::NONE,
    }
}

fn has_virtual_group(inst: &Inst<Virtual>, vtype: Vtype, vlen: Vlen) -> bool {
    let (mut scaled, mut found) = (0_u32, false);
    visit(inst, &mut |operand| match operand {
        Operand::Register(register, usage) if usage.class == RegisterClass::Vector && register.value_id().is_some() => {
            scaled |= u32::from(usage.constraint.group.scaling != Scaling::None) << usage.id;
        }
        _ => {}
    });
    visit_under(inst, vtype, vlen, &mut |operand| {
        if let Operand::Register(_, usage) = operand {
            found |= scaled >> usage.id & 1 != 0 && usage.constraint.group.alignment > 1;
        }
    });
    found
}
