//! The claims that have been placed on each register unit, with an undo log for backtracking.

use super::run::{Claim, ClaimId, Run};
use crate::colouring::state::Input;
use crate::containers::{IdRange, IdVec, PackedOption, id_types};
use crate::problem::{Pools, Unit};

id_types! {
    /// An entry of the log.
    pub(super) struct ReservationId;
}

#[derive(Clone, Copy)]
struct Reservation {
    unit: Unit,
    claim: ClaimId,
    /// The one before it on the same unit.
    previous: PackedOption<ReservationId>,
}

/// The reservations of each unit form a linked list through the log.
pub(super) struct Reservations {
    log: IdVec<ReservationId, Reservation>,
    latest: IdVec<Unit, PackedOption<ReservationId>>,
}

impl Reservations {
    pub fn new(pools: &Pools) -> Self {
        Self { log: IdVec::default(), latest: pools.per_unit(PackedOption::NONE) }
    }

    #[inline]
    pub fn claims_on<'a>(&'a self, run: &'a Run, unit: Unit) -> impl Iterator<Item = &'a Claim> {
        let entry = |id: PackedOption<ReservationId>| id.get().map(|id| &self.log[id]);
        std::iter::successors(entry(self.latest[unit]), move |it| entry(it.previous)).map(|it| &run.claims[it.claim])
    }

    #[inline]
    pub fn is_claimed(&self, unit: Unit) -> bool {
        self.latest[unit].is_some()
    }

    /// The claimed units, some perhaps twice.
    #[inline]
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.log.iter().map(|reservation| reservation.unit)
    }

    /// Gives a claim a register. On a conflict it returns false, and the caller must roll back.
    pub fn reserve(&mut self, input: &Input, run: &mut Run, id: ClaimId, register: u8) -> bool {
        run.claims[id].register = register;
        let claim = &run.claims[id];
        for unit in input.pool(claim.web).units(register).iter() {
            if self.claims_on(run, unit).any(|other| run.are_in_conflict(claim, other)) {
                return false;
            }
            let previous = self.latest[unit];
            self.latest[unit] = PackedOption::some(self.log.push(Reservation { unit, claim: id, previous }));
        }
        true
    }

    #[inline]
    pub fn checkpoint(&self) -> ReservationId {
        self.log.next_id()
    }

    /// Undoes the reservations made since a [`checkpoint`](Self::checkpoint).
    pub fn roll_back(&mut self, checkpoint: ReservationId) {
        let undone = &self.log[IdRange::new(checkpoint, self.log.next_id())];
        undone.iter().rev().for_each(|reservation| self.latest[reservation.unit] = reservation.previous);
        self.log.truncate(checkpoint);
    }

    pub fn clear(&mut self) {
        self.roll_back(ReservationId::default());
    }
}
