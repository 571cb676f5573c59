//! The instructions of a block: copies, constants, and those whose operands can be in any register.

use opsmith_core::Access;

use super::MAX_CLASSES;
use super::scan::{Fate, NOWHERE};
use super::state::{State, bit};
use crate::allocation::{Action, Edit, Location, Site};
use crate::containers::Id;
use crate::problem::{Allowed, BlockId, InstructionKind, Operand, OperandId, ValueId};

const ANY: u64 = u64::MAX;

#[inline]
fn is_free_of_constraints(operand: &Operand) -> bool {
    (operand.allowed == Allowed::ANY)
        & (operand.access != Access::EarlyWrite)
        & (operand.apart_from == 0)
        & operand.tied_to.is_none()
        & !operand.accepts_slot
}

impl State<'_> {
    /// `None` if it finds no registers for an instruction.
    pub fn block(&mut self, block: BlockId) -> Option<()> {
        let function = self.function;
        for instruction in function.instructions(block).iter() {
            (self.instruction, self.site) = (instruction, Site::Before(instruction));
            let (operands, first) = (function.operands(instruction), function.operand_ids(instruction).start);
            let edits = self.draft.edits.len();
            match function.kind(instruction) {
                InstructionKind::Copy => self.copy(operands[0].part.value, operands[1].part.value, first)?,
                InstructionKind::Constant => self.constant(operands[0].part.value, first)?,
                _ if function.clobbers(instruction).is_empty() && operands.iter().all(is_free_of_constraints) => {
                    self.plain(operands, first)?;
                }
                _ => self.constrained(operands, first)?,
            }
            if function.is_joined(instruction) && self.draft.edits.len() != edits {
                return None;
            }
            self.position += 1;
        }
        Some(())
    }

    /// Whether the contents that a value has after this operand are used again.
    #[inline]
    pub fn survives(&self, value: ValueId, operand: OperandId) -> bool {
        match self.scan.mentions[operand].fate() {
            Fate::AsAtBlockEnd => self.live.is_live_out(self.scan.values[value].global),
            fate => fate == Fate::Live,
        }
    }

    /// Moves past an operand, and frees its value's register if that dies.
    #[inline]
    pub fn pass(&mut self, value: ValueId, operand: OperandId) {
        self.scan.values[value].next = self.scan.mentions[operand].next();
        if !self.survives(value, operand) {
            self.release(value);
        }
    }

    /// Gives a value new contents in a register that is free or its own.
    #[inline]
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

    #[inline]
    fn plain(&mut self, operands: &[Operand], first: OperandId) -> Option<()> {
        let mut locked = [0_u64; MAX_CLASSES];
        let class = |this: &Self, value: ValueId| usize::from(this.scan.values[value].class) % MAX_CLASSES;
        let inputs = || operands.iter().enumerate().filter(|(_, operand)| operand.access.needs_value());
        for (_, operand) in inputs() {
            locked[class(self, operand.part.value)] |= bit(self.register(operand.part.value));
        }
        for (index, operand) in inputs() {
            let value = operand.part.value;
            let (class, mut register) = (class(self, value), self.register(value));
            if register == NOWHERE {
                register = self.choose(value, !locked[class])?;
                self.load(value, register);
                self.occupy(value, register, true);
                locked[class] |= bit(register);
            }
            self.banks[class].mentioned[usize::from(register) % super::MAX_REGISTERS] = self.position;
            self.draft.locations[first.plus(index)] = Location::Register(register);
        }
        let mut results = [0_u64; MAX_CLASSES];
        for (index, operand) in inputs() {
            let value = operand.part.value;
            match operand.access {
                Access::Read => self.pass(value, first.plus(index)),
                _ => results[class(self, value)] |= bit(self.register(value)),
            }
        }
        let outputs = || operands.iter().enumerate().filter(|(_, operand)| operand.access.writes());
        for (index, operand) in outputs() {
            let value = operand.part.value;
            let class = class(self, value);
            let register = match operand.access {
                Access::Write => self.choose(value, !results[class])?,
                _ => self.register(value),
            };
            results[class] |= bit(register);
            self.draft.locations[first.plus(index)] = Location::Register(register);
            self.define(value, register);
        }
        outputs().for_each(|(index, operand)| self.pass(operand.part.value, first.plus(index)));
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
