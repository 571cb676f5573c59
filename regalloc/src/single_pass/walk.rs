//! The instructions of a block: copies, constants, and those whose operands can be in any register.

use opsmith_core::Access;

use super::MAX_REGISTERS;
use super::scan::{Fate, NOWHERE};
use super::state::{State, bit};
use crate::allocation::{Action, Edit, Location, Site};
use crate::containers::Id;
use crate::problem::{Allowed, BlockId, Instruction, InstructionKind, Operand, OperandId, ValueId};

const ANY: u64 = u64::MAX;

/// Whether any register will do for each operand, and only the first is written.
#[inline]
fn is_plain(operands: &[Operand]) -> bool {
    let is_free =
        |it: &Operand| (it.allowed == Allowed::ANY) & (it.apart_from == 0) & it.tied_to.is_none() & !it.accepts_slot;
    operands.split_first().is_some_and(|(first, rest)| {
        is_free(first) & (first.access != Access::EarlyWrite) & rest.iter().all(|it| is_free(it) & !it.access.writes())
    })
}

impl State<'_> {
    /// `None` if it finds no registers for an instruction.
    pub fn block(&mut self, block: BlockId) -> Option<()> {
        let function = self.function;
        for instruction in function.instructions(block).iter() {
            let Instruction { operands, first, kind, has_clobbers, is_joined } = function.instruction(instruction);
            if !operands.is_empty() || has_clobbers {
                (self.instruction, self.site) = (instruction, Site::Before(instruction));
                let edits = self.draft.edits.len();
                match kind {
                    InstructionKind::Copy => self.copy(operands[0].part.value, operands[1].part.value, first)?,
                    InstructionKind::Constant => self.constant(operands[0].part.value, first)?,
                    _ if !has_clobbers && is_plain(operands) => self.plain(operands, first)?,
                    _ => self.constrained(operands, first)?,
                }
                if is_joined && self.draft.edits.len() != edits {
                    return None;
                }
            }
            self.position += 1;
        }
        Some(())
    }

    /// Whether the contents that a value has after this operand are used again.
    #[inline]
    pub fn survives(&self, value: ValueId, operand: OperandId) -> bool {
        match self.scan.mentions[operand].fate() {
            Fate::AsAtBlockEnd => self.live.is_live_out(&self.scan.values[value]),
            fate => fate == Fate::Live,
        }
    }

    /// Moves past an operand, and frees its value's register if that dies.
    #[inline(always)]
    pub fn pass(&mut self, value: ValueId, operand: OperandId) {
        self.scan.values[value].next = self.scan.mentions[operand].next();
        if !self.survives(value, operand) {
            self.release(value);
        }
    }

    /// Gives a value new contents in a register that is free or its own.
    #[inline(always)]
    pub fn define(&mut self, value: ValueId, register: u8) {
        self.release(value);
        self.occupy(value, register, false);
        let (instruction, info) = (self.instruction, &mut self.scan.values[value]);
        if info.has_defs_in_several_blocks {
            info.preferred = if info.preferred == NOWHERE { register } else { info.preferred };
        } else if info.last_def.is(instruction) && self.has_room_after() {
            let info = &mut self.scan.values[value];
            (info.def_register, info.def_depth) = (register, self.loop_depth);
        }
    }

    /// Whether an edit can come right after the current instruction, in its block.
    #[inline]
    pub fn has_room_after(&self) -> bool {
        self.position + 1 < self.block_end && !self.function.is_joined(self.instruction.plus(1))
    }

    #[inline(always)]
    fn plain(&mut self, operands: &[Operand], first: OperandId) -> Option<()> {
        let (result, access) = (operands[0].part.value, operands[0].access);
        let inputs = &operands[usize::from(access == Access::Write)..];
        if inputs.iter().any(|operand| self.register(operand.part.value) == NOWHERE) {
            self.load_inputs(inputs)?;
        }
        for (index, operand) in operands.iter().enumerate().skip(access.writes().into()) {
            let (value, id, position) = (operand.part.value, first.plus(index), self.position);
            let register = self.register(value);
            self.bank(value).mentioned[usize::from(register) % MAX_REGISTERS] = position;
            self.draft.locations[id] = Location::Register(register);
            self.pass(value, id);
        }
        if access.writes() {
            let register = if access == Access::Write { self.choose(result, ANY)? } else { self.register(result) };
            self.draft.locations[first] = Location::Register(register);
            self.define(result, register);
            self.pass(result, first);
        }
        Some(())
    }

    #[inline(never)]
    fn load_inputs(&mut self, inputs: &[Operand]) -> Option<()> {
        for value in inputs.iter().map(|operand| operand.part.value) {
            if self.register(value) == NOWHERE {
                let others = inputs.iter().map(|operand| &self.scan.values[operand.part.value]);
                let alike = others.filter(|other| other.class == self.scan.values[value].class);
                let register = self.choose(value, !alike.fold(0, |locked, other| locked | bit(other.register)))?;
                self.load(value, register);
                self.occupy(value, register, true);
            }
        }
        Some(())
    }

    fn constant(&mut self, value: ValueId, operand: OperandId) -> Option<()> {
        if self.scan.values[value].is_constant {
            self.scan.values[value].is_always_stored = true;
        } else if self.survives(value, operand) {
            let to = self.choose(value, ANY)?;
            self.add(self.edit(value, Action::Materialise { instruction: self.instruction.number(), to }));
            self.define(value, to);
        }
        self.pass(value, operand);
        Some(())
    }

    /// The destination takes over the register of a source that dies.
    fn copy(&mut self, to: ValueId, from: ValueId, first: OperandId) -> Option<()> {
        let source = self.register(from);
        if to != from {
            self.pass(from, first.plus(1));
        }
        if to != from && self.survives(to, first) {
            let crosses_call = self.scan.values[to].crosses_call;
            let bank = self.bank(to);
            let has_better = crosses_call && bank.safe & bit(source) == 0 && bank.safe & bank.free != 0;
            let is_taken_over = bank.free & bit(source) != 0 && !has_better;
            let target = if is_taken_over { source } else { self.choose(to, ANY)? };
            if source == NOWHERE {
                self.load(from, target);
            } else if target != source {
                let size = self.size(to).min(self.size(from));
                self.add(Edit { size, ..self.edit(to, Action::Move { from: source, to: target }) });
            }
            self.define(to, target);
        }
        self.pass(to, first);
        Some(())
    }
}
