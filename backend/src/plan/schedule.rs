//! Decides which instructions are dead, which sink to their only user so that it can fold them, and which jumps are
//! left out.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Function, InstructionData, Opcode, Value};

use super::{Disposition, Plan, UpperHalf};

/// How many instructions one can sink past. Sinking lengthens the live ranges of its operands.
const MAX_SINK_DISTANCE: u32 = 16;
/// The longest chain of sunk instructions. Lowering recurses through it.
const MAX_SINK_DEPTH: u8 = 4;

/// Where a value's user will be lowered. The walk goes backwards, so positions count from the function's end.
#[derive(Clone, Copy, Default)]
pub(super) struct User {
    position: u32,
    /// How many instructions with an effect lie from there to the end.
    effects: u32,
    depth: u8,
}

impl Plan {
    /// From here on, operands and arguments are originals.
    pub(super) fn count_uses(&mut self) {
        let values = &mut self.values;
        let mut count = |value: Value| {
            let original = values[value.index()].original;
            values[original.index()].uses += 1;
            original
        };
        self.operands.iter_mut().for_each(|operand| *operand = count(*operand));
        self.arguments.iter_mut().for_each(|it| it.value = it.value.map(&mut count).into());
        for &index in &self.extensions {
            let step = &mut self.steps[index];
            let (from, to) = (self.operands[step.operands.start as usize].index(), step.result.unwrap().index());
            let (source, is_signed) = (self.values[from], step.opcode == Opcode::Sextend);
            if let Some(constant) = source.constant.filter(|&constant| is_signed || constant >= 0) {
                (self.values[to].constant, step.disposition) = (Some(constant), Disposition::Rematerialise);
                (self.values[to].upper_half, self.values[to].disposition) = (UpperHalf::Unknown, step.disposition);
            } else if !is_signed
                && (source.ty, self.values[to].ty) == (I32, I64)
                && source.disposition != Disposition::Rematerialise
            {
                self.values[from].upper_half = match source.upper_half {
                    UpperHalf::Unknown => UpperHalf::Wanted,
                    UpperHalf::Wanted => UpperHalf::ToBeCleared,
                    same => same,
                };
            }
        }
    }

    pub(super) fn schedule(&mut self, function: &Function) {
        self.users.clear();
        self.users.resize(self.values.len(), User::default());
        let (mut position, mut effects) = (0, 0);
        for (home, block) in (0..self.blocks.len() as u32).zip(&self.blocks).rev() {
            // A user at or below the position `fence` is in another block or after a call. Nothing sinks to it.
            let (mut fence, terminator) = (position, position + 1);
            for argument in &self.arguments[block.arguments.clone()] {
                let (is_passed, Some(value)) = (self.is_passed(argument.parameter), argument.value.expand()) else {
                    continue;
                };
                let facts = &mut self.values[value.index()];
                if is_passed {
                    facts.is_live_out = true;
                    self.users[value.index()] = User { position: terminator, effects: effects + 1, depth: 0 };
                } else {
                    facts.uses -= 1;
                }
            }
            for step in self.steps[block.steps.clone()].iter_mut().rev() {
                position += 1;
                let operands = &self.operands[step.operands.start as usize..step.operands.end as usize];
                let uses = step.result.expand().map_or(0, |result| self.values[result.index()].uses);
                let is_used = |result: &Value| self.values[result.index()].uses != 0;
                let has_other_use =
                    || step.has_more_results && function.dfg.inst_results(step.inst).iter().any(is_used);
                let mut own = None;
                if uses == 0 && !step.has_effect && !has_other_use() {
                    step.disposition = Disposition::Dead;
                    operands.iter().for_each(|operand| self.values[operand.index()].uses -= 1);
                    position -= 1;
                } else if step.disposition == Disposition::InPlace {
                    let can_sink_to = |user: &User| {
                        user.position > fence
                            && position - user.position <= MAX_SINK_DISTANCE
                            && user.depth < MAX_SINK_DEPTH
                            && (step.opcode != Opcode::Load || user.effects == effects)
                    };
                    let is_shared = step.opcode == Opcode::Uextend && {
                        let source = &self.values[operands[0].index()];
                        source.ty == I32 && matches!(source.upper_half, UpperHalf::Zero | UpperHalf::ToBeCleared)
                    };
                    let user = step.result.expand().filter(|_| uses == 1 && is_foldable(step.opcode) && !is_shared);
                    let user = user.filter(|result| self.values[result.index()].upper_half != UpperHalf::ToBeCleared);
                    let user = user.map(|result| self.users[result.index()]).filter(can_sink_to);
                    effects += u32::from(step.has_effect);
                    own = Some(
                        user.map_or(User { position, effects, depth: 0 }, |it| User { depth: it.depth + 1, ..it }),
                    );
                    if user.is_some() {
                        step.disposition = Disposition::Sink;
                    } else if is_shared {
                        step.disposition = Disposition::Share;
                    } else if step.has_effect && step.opcode.is_call() {
                        fence = position;
                    }
                }
                if let Some(own) = own {
                    for operand in operands {
                        let facts = &mut self.values[operand.index()];
                        facts.is_live_out |= facts.home != home || own.position == terminator;
                        self.users[operand.index()] = own;
                    }
                }
                if let Some(result) = step.result.expand() {
                    self.values[result.index()].disposition = step.disposition;
                }
            }
        }
        self.hoisted.retain(|&index| self.steps[index].disposition == Disposition::Hoist);
    }

    /// Sends the edges into a block that only jumps forwards to its target, and joins a block to its only predecessor.
    pub(super) fn skip_jumps(&mut self, function: &Function) {
        let dfg = &function.dfg;
        // The next block that is not skipped.
        let mut next = None;
        for index in (0..self.blocks.len()).rev() {
            let own = &self.blocks[index];
            let Some((last, rest)) = self.steps[own.steps.clone()].split_last() else { continue };
            let target = match dfg.insts[last.inst] {
                InstructionData::Jump { destination, .. } if self.arguments(own).all(|it| !self.is_passed(it.0)) => {
                    Some(self.block(destination.block(&dfg.value_lists)).destination)
                }
                _ => None,
            };
            let target =
                target.map(|block| self.block_indices[block.index()] as usize).filter(|&target| target > index);
            let is_idle =
                |step: &super::Step| matches!(step.disposition, Disposition::Dead | Disposition::Rematerialise);
            let has_parameter = || dfg.block_params(own.block).iter().any(|&parameter| self.is_passed(parameter));
            match target {
                Some(target) if index != 0 && rest.iter().all(is_idle) && !has_parameter() => {
                    self.blocks[target].entries = self.blocks[target].entries + own.entries - 1;
                    self.blocks[index].destination = self.blocks[target].block;
                    continue;
                }
                Some(target) if next == Some(target) => self.blocks[target].continues = true,
                _ => {}
            }
            next = Some(index);
        }
        // Only now are all entries counted.
        self.blocks.iter_mut().for_each(|block| block.continues &= block.entries == 1);
    }
}

/// Whether some rule can fold it into a user.
fn is_foldable(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Icmp | Fcmp | Iadd | Ishl | Load | Uextend | VanyTrue | VallTrue)
}
