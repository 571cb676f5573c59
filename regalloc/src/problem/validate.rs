//! The rules that a problem must keep, so that the allocators can rely on them.

use opsmith_core::Access;

use super::{AllocationError, AllocationErrorKind, Allowed, InstId, InstructionKind, Operand, Pools, Problem, Size};
use crate::containers::Id;

pub(crate) fn validate(pools: &Pools, problem: &Problem) -> Result<(), AllocationError> {
    let invalid = |text: String| Err(AllocationErrorKind::Invalid(text).into());
    for (index, value) in problem.values().iter().enumerate() {
        let Some(pool) = pools.get(value.class) else {
            return invalid(format!("%{index} is of class {}, which the register file lacks", value.class.0));
        };
        if value.count == 0 || value.stride == 0 || value.size == Size::Bytes(0) || !value.alignment.is_power_of_two() {
            return invalid(format!("%{index} needs a size, a count, a stride, and a power of two as its alignment"));
        }
        if usize::from(value.count - 1) * usize::from(value.stride) >= pool.count {
            return invalid(format!("%{index} spans more registers than class `{}` has", pool.name));
        }
    }
    let blocks = problem.block_count();
    if blocks == 0 || problem.instructions(blocks - 1).end != problem.instruction_count() {
        return invalid("the last block has not been ended".into());
    }
    for block in 0..blocks {
        let instructions = problem.instructions(block);
        if instructions.is_empty() || problem.kind(instructions.end - 1) != InstructionKind::Plain {
            return invalid(format!("block {block} does not end with a plain instruction"));
        }
        if let Some(next) = problem.successors(block).iter().find(|&&next| next as usize >= blocks) {
            return invalid(format!("block {block} leads to block {next}, which does not exist"));
        }
        for instruction in instructions.clone() {
            if let Some(fault) = fault(pools, problem, instruction, instruction == instructions.start) {
                return Err(AllocationError::at(InstId::new(instruction), AllocationErrorKind::Invalid(fault.into())));
            }
        }
    }
    Ok(())
}

/// The first rule that an instruction breaks. `is_first` tells whether it starts its block.
fn fault(pools: &Pools, problem: &Problem, instruction: usize, is_first: bool) -> Option<&'static str> {
    let (operands, kind) = (problem.operands(instruction), problem.kind(instruction));
    for operand in operands {
        let Some(value) = problem.values().get(operand.part.value.index()) else {
            return Some("an operand is no value of this function");
        };
        if operand.part.count == 0 || u16::from(operand.part.first) + u16::from(operand.part.count) > value.count.into()
        {
            return Some("an operand names members that its value does not have");
        }
        if operand.allowed.as_fixed().is_some_and(|number| usize::from(number) >= pools[value.class].count) {
            return Some("an operand is fixed to a register that its class does not have");
        }
    }
    let value = |position: usize| problem.value(operands[position].part.value);
    for (position, operand) in operands.iter().enumerate() {
        let is_avoided = |other: &Operand| other.is_apart_from(position);
        let is_limited =
            || operand.allowed != Allowed::ANY || operand.apart_from != 0 || operands.iter().any(is_avoided);
        if operand.accepts_slot && (operand.access != Access::Read || operand.part.count != 1 || is_limited()) {
            return Some("only a read of one register, with no constraint, can accept a slot");
        }
        if operand.apart_from != 0 && u32::BITS - operand.apart_from.leading_zeros() > operands.len() as u32 {
            return Some("an operand is apart from one that does not exist");
        }
        let Some(other) = operand.tie() else { continue };
        let shape = |position: usize| {
            let (value, count) = (value(position), operands[position].part.count);
            (value.class, count, if count > 1 { value.stride } else { 1 }, operands[position].accepts_slot)
        };
        if other >= operands.len() || other == position || operand.accepts_slot || shape(other) != shape(position) {
            return Some("an operand must be tied to another one in as many registers of the same class");
        }
    }
    let clobbers = problem.clobbers(instruction);
    for clobber in clobbers {
        let count = pools.get(clobber.class).map_or(0, |pool| pool.count);
        if count == 0 || clobber.registers.iter().last().is_some_and(|number| usize::from(number) >= count) {
            return Some("a clobber names registers that do not exist");
        }
    }
    let is_plain = |instruction| problem.kind(instruction) == InstructionKind::Plain;
    if problem.is_joined(instruction) && (is_first || !is_plain(instruction) || !is_plain(instruction - 1)) {
        return Some("only plain instructions of one block can be joined");
    }
    match kind {
        InstructionKind::Plain => None,
        _ if !clobbers.is_empty() => Some("a copy or a constant cannot have clobbers"),
        InstructionKind::Constant => (operands[0].part.count != 1).then_some("a constant fills one register"),
        InstructionKind::Copy => {
            let (to, from) = (operands[0].part, operands[1].part);
            if value(0).class != value(1).class || to.count != from.count {
                Some("a copy needs as many registers of the same class on both sides")
            } else if to.count > 1 && to != from && (to.value == from.value || value(0).size != value(1).size) {
                Some("a copy of several members needs two different values of one size")
            } else {
                None
            }
        }
    }
}
