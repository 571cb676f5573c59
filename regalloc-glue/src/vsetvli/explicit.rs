//! A function with `vsetvli`s of its own. The allocator then takes each field for one register, which has to be so.

use opsmith_core::{Operand, RegisterClass, Scaling};
use opsmith_riscv::forms::{vsetivli, vsetvl, vsetvli};
use opsmith_riscv::{Argument, Features, Inst, Vtype};

use super::RiscvBody;
use super::operation::all_types;
use super::state::{Types, Vlen};
use crate::error::{Error, refusal};
use crate::ir::Item;
use crate::register::Virtual;

/// Any type that the function sets may be in force at any of its instructions.
pub(super) fn check(body: &RiscvBody, target: &Features) -> Result<(), Error> {
    let insts =
        || body.items.iter().filter_map(|item| if let Item::Inst { inst, .. } = item { Some(inst) } else { None });
    let types: Types = insts().map(types_set_by).collect();
    for inst in insts().filter(|_| types != Types::NONE) {
        let is_group = |&vtype: &Vtype| {
            inst.check_vtype(vtype, target).is_ok() && has_virtual_group(inst, vtype, Vlen::of(target))
        };
        if let Some(vtype) = types.iter().find(is_group) {
            return Err(refusal(
                inst,
                format_args!("under `{vtype}` it has a group of registers, which needs `vector`"),
            ));
        }
    }
    Ok(())
}

fn types_set_by(inst: &Inst<Virtual>) -> Types {
    match inst.form() {
        <vsetvl>::ID => all_types().map(Types::only).collect(),
        <vsetvli>::ID | <vsetivli>::ID if let Some(Argument::Immediate(bits)) = inst.arguments().last() => {
            Vtype::from_bits(bits as u64).map_or(Types::NONE, Types::only)
        }
        _ => Types::NONE,
    }
}

fn has_virtual_group(inst: &Inst<Virtual>, vtype: Vtype, vlen: Vlen) -> bool {
    let (mut scaled, mut found) = (0_u32, false);
    inst.visit(|operand| match operand {
        Operand::Register(register, usage) if usage.class == RegisterClass::Vector && register.part().is_some() => {
            scaled |= u32::from(usage.constraint.group.scaling != Scaling::None) << usage.id;
        }
        _ => {}
    });
    inst.visit_at_vlen(vtype, vlen.bits(), |operand| {
        if let Operand::Register(_, usage) = operand {
            found |= scaled >> usage.id & 1 != 0 && usage.constraint.group.alignment > 1;
        }
    });
    found
}
