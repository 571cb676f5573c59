//! An instruction with clobbers, or with operands that are fixed, limited, early, or content with a slot.
//!
//! Each class goes through the same steps: place the inputs that have a choice, save the values that would be destroyed,
//! bring the fixed inputs into place, and find registers for the results.

use opsmith_core::Access;

use super::MAX_CLASSES;
use super::scan::NOWHERE;
use super::state::{State, Transfer, bit, numbers};
use crate::allocation::{Action, Location, SpillReason};
use crate::containers::Id;
use crate::problem::{Operand, OperandId, Size, ValueId};

/// The registers of one class that the instruction lays claim to.
#[derive(Clone, Copy, Default)]
struct Claims {
    has_operands: bool,
    has_choice: bool,
    fixed_inputs: u64,
    fixed_results: u64,
    /// The fixed results that are written before all inputs are read.
    early_results: u64,
    /// Those that hold an input which had a choice.
    chosen: u64,
    /// Those whose value the instruction uses for the last time, or changes.
    dying: u64,
}

/// The operands of an instruction.
#[derive(Clone, Copy)]
struct Operands<'a> {
    all: &'a [Operand],
    first: OperandId,
    /// The positions that have to be apart from another.
    apart: u32,
}

impl<'a> Operands<'a> {
    fn each(self) -> impl Iterator<Item = (OperandId, &'a Operand)> {
        self.all.iter().enumerate().map(move |(index, operand)| (self.first.plus(index), operand))
    }

    fn is_early(self, id: OperandId, operand: &Operand) -> bool {
        let is_apart = self.apart.unbounded_shr(id.number() - self.first.number()) & 1 != 0;
        operand.access == Access::EarlyWrite || operand.access == Access::Write && is_apart
    }
}

impl State<'_> {
    #[inline(never)]
    pub fn constrained(&mut self, all: &[Operand], first: OperandId) -> Option<()> {
        let apart = (0..).zip(all).filter(|(_, operand)| operand.apart_from != 0);
        let apart = apart.fold(0, |set, (position, operand)| set | operand.apart_from | 1_u32.unbounded_shl(position));
        let operands = Operands { all, first, apart };
        let mut claims = [Claims::default(); MAX_CLASSES];
        for (id, operand) in operands.each() {
            let claims = &mut claims[usize::from(self.scan.values[operand.part.value].class)];
            claims.has_operands = true;
            claims.has_choice |= operand.allowed.as_fixed().is_none();
            let Some(register) = operand.allowed.as_fixed() else { continue };
            // A reserved register, and one that two results or a result and an input would need at once.
            let is_early = operands.is_early(id, operand);
            let taken = if operand.access.writes() { claims.fixed_results } else { 0 };
            if bit(register) & self.bank(operand.part.value).pool & !taken == 0 {
                return None;
            }
            claims.fixed_inputs |= bit(register) * u64::from(operand.access.needs_value());
            claims.fixed_results |= bit(register) * u64::from(operand.access.writes());
            claims.early_results |= bit(register) * u64::from(is_early);
        }
        for (class, claims) in claims.iter_mut().enumerate().take(self.class_count) {
            if claims.early_results & claims.fixed_inputs != 0 {
                return None;
            }
            if claims.has_operands {
                if claims.has_choice {
                    self.place_inputs(class, operands, claims)?;
                }
                self.plan_fixed_inputs(class, operands, claims)?;
            }
            let kept = self.banks[class].occupied();
            if kept != 0 {
                self.save_survivors(class, *claims);
            }
            if claims.has_operands {
                self.parallel_move(kept | self.banks[class].occupied() | claims.chosen);
                self.place_results(class, operands, *claims)?;
            }
        }
        if operands.apart != 0 || all.iter().any(|operand| operand.tied_to.is_some()) {
            self.check_relations(operands)?;
        }
        self.shelter_results(operands);
        Some(())
    }

    fn is_of(&self, class: usize, operand: &Operand) -> bool {
        usize::from(self.scan.values[operand.part.value].class) == class
    }

    fn allowed(&self, operand: &Operand) -> u64 {
        self.function.registers(operand.allowed).first_word()
    }

    /// The inputs that need a register come before those that do not.
    fn place_inputs(&mut self, class: usize, operands: Operands<'_>, claims: &mut Claims) -> Option<()> {
        let has_choice = |(_, it): &(_, &Operand)| it.access.needs_value() && it.allowed.as_fixed().is_none();
        for accepts_slot in [false, true] {
            for (id, operand) in operands.each().filter(has_choice).filter(|(_, it)| it.accepts_slot == accepts_slot) {
                if !self.is_of(class, operand) {
                    continue;
                }
                let (value, now) = (operand.part.value, self.register(operand.part.value));
                let results = if operand.access.writes() { claims.fixed_results } else { claims.early_results };
                let allowed = self.allowed(operand) & !claims.fixed_inputs & !results;
                let register = match () {
                    () if allowed & bit(now) != 0 => Some(now),
                    () if !accepts_slot => Some(self.choose(value, allowed & !claims.chosen)?),
                    () if now == NOWHERE && !self.scan.values[value].is_constant => None,
                    () => self.choose_free(value, allowed & !claims.chosen),
                };
                match register {
                    None => self.put_into_slot(value, claims.chosen)?,
                    Some(register) if register == now => {}
                    Some(register) if now != NOWHERE => self.shift(value, register),
                    Some(register) => {
                        self.load(value, register);
                        self.occupy(value, register, true);
                    }
                }
                claims.chosen |= register.map_or(0, bit);
                self.draft.locations[id] = register.map_or(Location::Slot(Self::slot(value)), Location::Register);
            }
        }
        Some(())
    }

    fn put_into_slot(&mut self, value: ValueId, chosen: u64) -> Option<()> {
        match (self.scan.values[value].is_constant, self.register(value)) {
            (false, NOWHERE) => {}
            (false, _) => self.make_stored(value, SpillReason::Constraint),
            (true, mut register) => {
                if register == NOWHERE {
                    register = self.choose(value, !chosen)?;
                    self.load(value, register);
                }
                let edit = self.spill(value, register, SpillReason::Constraint);
                self.add(edit);
            }
        }
        Some(())
    }

    /// Lists the transfers to the fixed inputs, and finds the registers whose values die.
    fn plan_fixed_inputs(&mut self, class: usize, operands: Operands<'_>, claims: &mut Claims) -> Option<()> {
        for (id, operand) in operands.each() {
            if !self.is_of(class, operand) {
                continue;
            }
            let (value, from) = (operand.part.value, self.register(operand.part.value));
            if operand.access.writes() || !self.survives(value, id) {
                claims.dying |= bit(from);
            }
            let Some(to) = operand.allowed.as_fixed() else { continue };
            self.draft.locations[id] = Location::Register(to);
            if operand.access.needs_value() {
                match self.transfers.iter().find(|transfer| transfer.to == to) {
                    None => self.transfers.push(Transfer { value, from, to }),
                    Some(earlier) if earlier.value == value => {}
                    Some(_) => return None,
                }
            }
        }
        Some(())
    }

    /// The registers in which the instruction's clobbers destroy a value of this size.
    fn clobbered(&self, class: usize, size: Size) -> u64 {
        let clobbers = self.function.clobbers(self.instruction).iter();
        let own = clobbers.filter(|it| it.class.index() == class && size > Size::Bytes(it.surviving_bytes));
        own.fold(0, |all, clobber| all | clobber.registers.first_word())
    }

    /// A value that leaves its register can still be read there until the instruction.
    fn save_survivors(&mut self, class: usize, claims: Claims) {
        let overwritten = self.transfers.iter().filter(|it| it.from != it.to).fold(0, |all, it| all | bit(it.to));
        let (written, occupied) = (overwritten | claims.fixed_results, self.banks[class].occupied());
        for register in numbers(occupied & !claims.dying & (written | self.clobbered(class, Size::Scalable))) {
            let value = self.banks[class].occupants[usize::from(register)];
            let clobbered = self.clobbered(class, self.size(value));
            if (written | clobbered) & bit(register) == 0 {
                continue;
            }
            let is_stored = self.scan.values[value].is_always_stored || self.banks[class].stored & bit(register) != 0;
            let unclaimed = !(occupied | claims.fixed_inputs | claims.fixed_results | claims.chosen | clobbered);
            if let Some(to) = self.choose_free(value, unclaimed).filter(|_| !is_stored) {
                self.shift(value, to);
            } else {
                let reason =
                    if written & bit(register) == 0 { SpillReason::Clobbered } else { SpillReason::Constraint };
                self.make_stored(value, reason);
                self.release(value);
            }
        }
    }

    fn place_results(&mut self, class: usize, operands: Operands<'_>, claims: Claims) -> Option<()> {
        let mut results = claims.fixed_results;
        for (id, operand) in operands.each() {
            match self.draft.locations[id] {
                _ if !self.is_of(class, operand) => {}
                _ if !operand.access.writes() => self.pass(operand.part.value, id),
                location => {
                    self.release(operand.part.value);
                    results |= if let Location::Register(register) = location { bit(register) } else { 0 };
                }
            }
        }
        for (id, operand) in operands.each().filter(|(_, operand)| operand.access.writes()) {
            if !self.is_of(class, operand) {
                continue;
            }
            let (value, is_early) = (operand.part.value, operands.is_early(id, operand));
            let register = if let Location::Register(register) = self.draft.locations[id] {
                register
            } else {
                let inputs = if is_early { claims.fixed_inputs | claims.chosen } else { 0 };
                let tied = operand.tie().map(|position| self.draft.locations[operands.first.plus(position)]);
                let tied = if let Some(Location::Register(register)) = tied { bit(register) } else { u64::MAX };
                self.choose(value, self.allowed(operand) & tied & !results & !inputs)?
            };
            if self.banks[class].free & bit(register) == 0 {
                return None;
            }
            results |= bit(register);
            self.draft.locations[id] = Location::Register(register);
            self.define(value, register);
        }
        for (id, operand) in operands.each() {
            if operand.access.writes() && self.is_of(class, operand) {
                self.pass(operand.part.value, id);
            }
        }
        Some(())
    }

    fn check_relations(&self, operands: Operands<'_>) -> Option<()> {
        let place = |position: usize| {
            let class = self.scan.values[operands.all[position].part.value].class;
            (class, self.draft.locations[operands.first.plus(position)])
        };
        let holds = |(own, operand): (usize, &Operand)| {
            numbers(operand.apart_from.into()).all(|other| place(other.into()) != place(own))
                && operand.tie().is_none_or(|other| place(other) == place(own))
        };
        operands.all.iter().enumerate().all(holds).then_some(())
    }

    /// Moves each fixed result that lives across a call to a safe register at once. Later, each path would need the move.
    fn shelter_results(&mut self, operands: Operands<'_>) {
        for operand in operands.all.iter().filter(|it| it.access.writes() && it.allowed.as_fixed().is_some()) {
            let (value, from) = (operand.part.value, self.register(operand.part.value));
            let safe = self.bank(value).safe;
            if self.scan.values[value].crosses_call
                && bit(from) & !safe != 0
                && self.has_room_after()
                && let Some(to) = self.choose_free(value, safe)
            {
                self.draft.edits.push((self.instruction.plus(1), self.edit(value, Action::Move { from, to })));
                self.release(value);
                self.occupy(value, to, false);
            }
        }
    }
}
