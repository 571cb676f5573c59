//! Runs blocks and instructions on symbols, and checks each operand's constraints.

use std::collections::{BTreeMap, BTreeSet};

use opsmith_core::Access;

use super::Checker;
use super::needed::members;
use super::symbols::{Storage, Symbol};
use crate::allocation::Location;
use crate::problem::{InstructionKind, Operand};

impl Checker<'_> {
    /// Where an operand's members are. Those that would lie past the end of the class are left out.
    #[inline]
    fn operand_storage(&self, instruction: usize, position: usize) -> Vec<Storage> {
        let part = self.problem.operands(instruction)[position].part;
        let value = self.problem.value(part.value);
        let count = u32::from(self.file.class(value.class).count);
        match self.allocation.locations(instruction)[position] {
            Location::Register(first) if u32::from(first) < count => (0..part.count)
                .map(|member| u32::from(first) + u32::from(member) * u32::from(value.stride))
                .filter(|&number| value.wraps || number < count)
                .map(|number| Storage::Register(value.class, (number % count) as u8))
                .collect(),
            Location::Slot(slot) => vec![Storage::Slot(slot)],
            _ => Vec::new(),
        }
    }

    #[inline]
    pub(super) fn run_block(&mut self, block: usize) {
        let (problem, instructions) = (self.problem, self.problem.instructions(block));
        self.instruction = instructions.start;
        if !self.allocation.is_reachable(block) {
            return self.fail(format!("block {block} can be reached, but has no registers"));
        }
        let mut last_mentions = BTreeMap::new();
        for at in instructions.clone() {
            last_mentions.extend(problem.operands(at).iter().map(|operand| (operand.part.value, at)));
        }
        let mut granted = Vec::new();
        for at in instructions.clone() {
            self.instruction = at;
            if !problem.is_joined(at) {
                let run = (at..instructions.end).take_while(|&next| next == at || problem.is_joined(next));
                granted = run.flat_map(|joined| self.fixed_registers(joined)).collect();
            } else if !self.allocation.edits_before(at).is_empty() {
                self.fail("there is an edit between joined instructions".into());
            }
            self.run_instruction(&granted);
            // Forget the values that are dead from here on.
            let values = problem.operands(at).iter().map(|operand| operand.part.value);
            for value in values.filter(|value| last_mentions[value] == at) {
                if !problem.successors(block).iter().any(|&next| self.needed[next as usize].contains(&value)) {
                    (0..problem.value(value).count)
                        .for_each(|member| _ = self.symbols.replace(Symbol::Member(value, member), None));
                }
            }
        }
    }

    #[inline]
    fn fixed_registers(&self, instruction: usize) -> impl Iterator<Item = Storage> {
        let operands = self.problem.operands(instruction).iter().enumerate();
        let fixed = operands.filter(|(_, operand)| operand.allowed.as_fixed().is_some());
        fixed.flat_map(move |(position, _)| self.operand_storage(instruction, position))
    }

    /// Runs the current instruction with the edits before it. `granted` has the fixed registers of its run, which it
    /// may use even if they are reserved.
    #[inline]
    fn run_instruction(&mut self, granted: &[Storage]) {
        let at = self.instruction;
        let (kind, operands) = (self.problem.kind(at), self.problem.operands(at));
        // A copy or a constant emits nothing itself: its result is wherever its edits leave it.
        match kind {
            InstructionKind::Copy => {
                for (offset, member) in (0..).zip(members(&operands[1])) {
                    let holders = self.symbols.holders(Symbol::Member(operands[1].part.value, member)).cloned();
                    self.symbols.replace(Symbol::Incoming(offset), holders);
                }
            }
            InstructionKind::Constant => {
                _ = self.symbols.replace(Symbol::Incoming(0), Some([Storage::Constant(at)].into()))
            }
            InstructionKind::Plain => {}
        }
        self.run_edits(self.allocation.edits_before(at), None, granted);
        // A reserved register belongs to the caller's code, so it keeps nothing past the run that it is granted to.
        let lapsed =
            self.symbols.occupied().filter(|storage| self.geometry.is_reserved(*storage) && !granted.contains(storage));
        lapsed.collect::<Vec<_>>().into_iter().for_each(|storage| self.destroy(storage, 0));
        if kind == InstructionKind::Plain {
            return self.run_plain(granted);
        }
        for (offset, member) in (0..).zip(members(&operands[0])) {
            let holders = self.symbols.replace(Symbol::Incoming(offset), None);
            self.symbols.replace(Symbol::Member(operands[0].part.value, member), holders);
        }
    }

    /// What is wrong with an operand's location, regardless of the other operands.
    #[inline]
    fn misplacement(&self, operand: &Operand, storages: &[Storage], granted: &[Storage]) -> Option<&'static str> {
        let (value, part) = (self.problem.value(operand.part.value), operand.part);
        let first = match storages {
            _ if storages.len() != part.count.into() => return Some("has no registers, or too few"),
            [Storage::Register(_, first), ..] => u32::from(*first),
            _ => return (!operand.accepts_slot).then_some("is in a slot"),
        };
        let mut alignment = u32::from(value.alignment);
        while part.count < value.count && alignment / 2 >= part.count.into() {
            alignment /= 2;
        }
        if !self.problem.registers(operand.allowed).contains(first as u8) {
            Some("is in a register that it does not allow")
        } else if !first.abs_diff(u32::from(part.first) * u32::from(value.stride)).is_multiple_of(alignment) {
            Some("is not aligned")
        } else {
            storages
                .iter()
                .any(|storage| self.geometry.is_reserved(*storage) && !granted.contains(storage))
                .then_some("is in a reserved register")
        }
    }

    /// Checks the operands of a plain instruction, then applies its clobbers and its writes.
    #[inline]
    fn run_plain(&mut self, granted: &[Storage]) {
        let (at, operands) = (self.instruction, self.problem.operands(self.instruction));
        let storages: Vec<Vec<Storage>> =
            (0..operands.len()).map(|position| self.operand_storage(at, position)).collect();
        let aliases: Vec<BTreeSet<Storage>> = storages
            .iter()
            .map(|own| own.iter().flat_map(|&storage| self.geometry.aliases(storage)).collect())
            .collect();
        for (position, (operand, own)) in operands.iter().zip(&storages).enumerate() {
            let (id, value) = (operand.part.value, self.problem.value(operand.part.value));
            if let Some(fault) = self.misplacement(operand, own, granted) {
                self.fail(format!("{id} {fault}"));
            }
            if operand.tied_to.is_some_and(|other| storages[usize::from(other)] != *own) {
                self.fail(format!("{id} is not where the operand that it is tied to is"));
            }
            for (index, other) in operands.iter().enumerate().filter(|&(index, _)| index != position) {
                let is_early = operand.access == Access::EarlyWrite && operand.tied_to.map(usize::from) != Some(index);
                let is_apart = index < Operand::MAX_APART && operand.apart_from >> index & 1 != 0;
                // An early result may overwrite an undefined input.
                let overwrites_input = || {
                    members(other).zip(&storages[index]).any(|(member, storage)| {
                        aliases[position].contains(storage)
                            && self.symbols.holders(Symbol::Member(other.part.value, member)).is_some()
                    })
                };
                let must_differ =
                    is_apart || operand.access.writes() && other.access.writes() || is_early && overwrites_input();
                if must_differ && storages[index].iter().any(|storage| aliases[position].contains(storage)) {
                    self.fail(format!("{id} and {} share a register", other.part.value));
                }
            }
            for (member, &storage) in members(operand).zip(own) {
                self.check_declared(storage, value.class, value.size);
                let known = self.symbols.holders(Symbol::Member(id, member));
                if operand.access.needs_value() && known.is_some_and(|known| !known.contains(&storage)) {
                    self.fail(format!("{} does not hold {id} on every path", self.name(storage)));
                }
            }
        }
        for clobber in self.problem.clobbers(at) {
            for number in clobber.registers.iter() {
                self.destroy(Storage::Register(clobber.class, number), clobber.surviving_bytes);
            }
        }
        for (operand, own) in operands.iter().zip(&storages).filter(|(operand, _)| operand.access.writes()) {
            for (member, &storage) in members(operand).zip(own) {
                self.destroy(storage, 0);
                self.symbols.replace(Symbol::Member(operand.part.value, member), Some([storage].into()));
            }
        }
    }
}
