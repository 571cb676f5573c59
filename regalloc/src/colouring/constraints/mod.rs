//! The constraint solver. It finds registers for the operands of a run, whatever their constraints. A run is one plain
//! instruction, or several joined ones.
//!
//! Each member of each operand claims a register for a span of [`Time`]. Operands whose registers depend on each other,
//! such as tied ones, form a bundle. A backtracking search places the bundles, trying the cheapest register first. Then
//! the webs that are live after the run are moved out of its way, and one parallel move brings the inputs in.

mod bundles;
mod reservations;
mod run;
mod search;
mod survivors;

use self::bundles::Bundles;
use self::reservations::Reservations;
use self::run::{Role, Run, RunOperand, Time};
use self::survivors::{Destination, Survivors};
use super::state::{Input, ParallelMove, SlotOperand, State, Transfer};
use crate::allocation::{Location, SpillReason};
use crate::containers::{Id, IdRange};
use crate::problem::{AllocationError, InstId};

/// Its memory is reused from run to run.
pub(super) struct Solver {
    run: Run,
    bundles: Bundles,
    reservations: Reservations,
    survivors: Survivors,
}

impl Solver {
    pub fn new(input: Input) -> Self {
        let (run, reservations) = (Run::new(input.webs.len()), Reservations::new(input.pools));
        Self { run, bundles: Bundles::default(), reservations, survivors: Survivors::default() }
    }

    /// Sets the locations of a run's operands, emits the edits before it, and moves the state past it.
    pub fn solve(
        &mut self,
        state: &mut State,
        moves: &mut ParallelMove,
        instructions: IdRange<InstId>,
    ) -> Result<(), AllocationError> {
        self.run.collect(state, instructions)?;
        self.bundles.collect(state, &self.run);
        search::place_bundles(state, &mut self.run, &mut self.bundles, &mut self.reservations)?;
        self.record_locations(state);
        self.survivors.place(state, &self.run, &self.bundles, &self.reservations)?;
        self.emit_moves(state, moves);
        self.update_places(state);
        self.reservations.clear();
        Ok(())
    }

    /// Logs where the search put each operand, and places those that accept a slot. Such an operand is read from its
    /// web's register if no claim needs that, and else from the slot.
    fn record_locations(&mut self, state: &mut State) {
        let Self { run, reservations, .. } = self;
        for id in run.operands.ids() {
            let RunOperand { instruction, position, claims, is_deferred, .. } = run.operands[id];
            let operand = state.input.function.operand_ids(instruction).start.plus(position);
            let claim = run.claims[claims.start];
            if !is_deferred {
                state.log.locations[operand] = Location::Register(claim.register);
                continue;
            }
            let checkpoint = reservations.checkpoint();
            let register = state.places.register(claim.web).filter(|&register| {
                claim.role == Role::Input
                    && run.escapes_clobbers(&state.input, claim.web, register, Time::START..claim.until)
                    && reservations.reserve(&state.input, run, claims.start, register)
            });
            if let Some(register) = register {
                state.log.locations[operand] = Location::Register(register);
            } else {
                reservations.roll_back(checkpoint);
                run.claims[claims.start].role = Role::Placeholder;
                if claim.role == Role::Input {
                    state.store(claim.web, SpillReason::Constraint);
                }
                state.log.slot_operands.push(SlotOperand { operand, web: claim.web });
            }
        }
    }

    /// Brings the inputs to their claimed registers, and the survivors to theirs.
    fn emit_moves(&self, state: &mut State, moves: &mut ParallelMove) {
        let inputs = self.run.inputs().map(|claim| (claim.web, claim.register));
        for (web, to) in inputs.chain(self.survivors.in_registers()) {
            // A web that stays put needs no transfer: it occupies its register, so that is not taken as scratch.
            let from = state.places.get(web);
            if from.register != Some(to) && !moves.transfers.iter().any(|other| other.web == web && other.to == to) {
                moves.transfers.push(Transfer { web, from, to });
            }
        }
        moves.emit(state);
    }

    /// Sets the places to what they are after the run.
    fn update_places(&self, state: &mut State) {
        let Self { run, survivors, .. } = self;
        survivors.destinations().iter().for_each(|&Destination { web, .. }| state.places.vacate(web));
        run.claims
            .iter()
            .filter(|claim| !run.is_survived_by(claim.web))
            .for_each(|claim| state.places.forget(claim.web));
        survivors.in_registers().for_each(|(web, register)| state.places.occupy(web, register));
        for result in run.claims.iter().filter(|claim| claim.role == Role::Result && claim.until == Time::AFTER_RUN) {
            state.define(result.web, result.register, run.instructions.last());
            state.places.note_if_reserved(result.web, result.register);
        }
    }
}
