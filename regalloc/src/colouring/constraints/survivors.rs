//! Decides where the survivors go: the webs that are live across a run, and are its inputs or are in its way.

use opsmith_core::internal::sort_by_number;

use super::bundles::{Bundle, Bundles};
use super::reservations::Reservations;
use super::run::{Claim, Role, Run, Time};
use crate::allocation::SpillReason;
use crate::colouring::graph::{WebId, sort_key};
use crate::colouring::state::{Input, State};
use crate::containers::{Id, IdRange};
use crate::problem::{AllocationError, ClassId, Size, Unit};

/// Where a survivor is after the run: in a register, or else in memory.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub web: WebId,
    pub register: Option<u8>,
}

/// A survivor that has no destination yet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Unplaced {
    next_use_distance: u32,
    web: WebId,
}

impl Unplaced {
    fn sort_key(&self) -> [u32; 2] {
        [self.next_use_distance, self.web.number()]
    }
}

#[derive(Default)]
pub(super) struct Survivors {
    unplaced: Vec<Unplaced>,
    destinations: Vec<Destination>,
    /// The units of the registers that displaced survivors are moved to.
    refuges: Vec<IdRange<Unit>>,
}

/// A run whose claims all have their registers.
#[derive(Clone, Copy)]
struct Solved<'a> {
    run: &'a Run,
    reservations: &'a Reservations,
}

impl Solved<'_> {
    /// Whether a web that is in `register` when the run starts can still be there when it ends.
    fn is_safe(self, input: &Input, web: WebId, register: u8) -> bool {
        let pool = input.pool(web);
        let is_harmless =
            |claim: &Claim| claim.role == Role::Placeholder || claim.role == Role::Input && claim.web == web;
        pool.registers.contains(register)
            && pool.units(register).iter().all(|unit| self.reservations.claims_on(self.run, unit).all(is_harmless))
            && self.run.escapes_clobbers(input, web, register, Time::START..Time::AFTER_RUN)
    }

    /// Why a survivor loses its register.
    fn spill_reason(self, state: &State, bundles: &Bundles, web: WebId) -> SpillReason {
        let (Self { run, reservations }, pool) = (self, state.input.pool(web));
        let Some(register) = state.places.register(web) else { return SpillReason::Pressure };
        if !run.escapes_clobbers(&state.input, web, register, Time::START..Time::AFTER_RUN) {
            return SpillReason::Clobbered;
        }
        let takes_register = |bundle: &Bundle| {
            let is_own = |claim: &Claim| run.operands[claim.operand].leader == bundle.leader;
            pool.units(register).iter().any(|unit| reservations.claims_on(run, unit).any(is_own))
        };
        let is_forced = bundles.in_order.iter().any(|bundle| bundle.domain != pool.registers && takes_register(bundle));
        if is_forced { SpillReason::Constraint } else { SpillReason::Pressure }
    }
}

impl Survivors {
    pub fn destinations(&self) -> &[Destination] {
        &self.destinations
    }

    /// The survivors that are in registers after the run, with those registers.
    pub fn in_registers(&self) -> impl Iterator<Item = (WebId, u8)> {
        self.destinations.iter().filter_map(|&Destination { web, register }| Some((web, register?)))
    }

    /// Finds the destinations, and stores the survivors that get no register. It fails if a pinned web would have to
    /// move.
    pub fn place(
        &mut self,
        state: &mut State,
        run: &Run,
        bundles: &Bundles,
        reservations: &Reservations,
    ) -> Result<(), AllocationError> {
        let solved = Solved { run, reservations };
        self.destinations.clear();
        self.refuges.clear();
        self.find(state, solved);
        self.keep_those_in_safe_registers(state, solved);
        // The rest are displaced, and those that are needed first get the free registers.
        if self.unplaced.len() > 1 {
            self.unplaced.iter_mut().for_each(|it| it.next_use_distance = state.next_use_distance(it.web));
            sort_by_number(&mut self.unplaced, Unplaced::sort_key);
        }
        let mut exhausted = None;
        for &Unplaced { web, .. } in &self.unplaced {
            if state.input.webs[web].is_pinned {
                return Err(state.input.unsatisfiable(run.instructions.start, web));
            }
            let register = self.find_refuge(state, solved, web, &mut exhausted);
            match register {
                Some(register) => self.refuges.push(state.input.pool(web).units(register)),
                None => state.store(web, solved.spill_reason(state, bundles, web)),
            }
            self.destinations.push(Destination { web, register });
        }
        Ok(())
    }

    /// Lists each survivor once in `unplaced`.
    fn find(&mut self, state: &State, Solved { run, reservations }: Solved) {
        let Input { pools, function, .. } = state.input;
        self.unplaced.clear();
        let mut consider = |web: Option<WebId>| {
            if let Some(web) = web.filter(|&web| run.is_survived_by(web)) {
                self.unplaced.push(Unplaced { next_use_distance: 0, web });
            }
        };
        run.inputs().for_each(|claim| consider(Some(claim.web)));
        reservations.units().for_each(|unit| consider(state.places.occupant(unit)));
        for instruction in run.instructions.iter() {
            for clobber in function.clobbers(instruction) {
                for register in clobber.registers.iter() {
                    pools[clobber.class].units(register).iter().for_each(|unit| consider(state.places.occupant(unit)));
                }
            }
        }
        sort_by_number(&mut self.unplaced, Unplaced::sort_key);
        self.unplaced.dedup();
    }

    /// Settles each survivor that has a safe register among the one that it is in and those that it is brought to as an
    /// input. A survivor that has none and is in memory already simply stays there.
    fn keep_those_in_safe_registers(&mut self, state: &State, solved: Solved) {
        self.unplaced.retain(|&Unplaced { web, .. }| {
            let current = state.places.register(web);
            let as_input = solved.run.inputs().filter(|claim| claim.web == web).map(|claim| claim.register);
            let mut safe =
                current.into_iter().chain(as_input).filter(|&register| solved.is_safe(&state.input, web, register));
            let Some(first) = safe.next() else { return current.is_some() };
            let preferred = state.preferences.register(web);
            let better = preferred.filter(|&preferred| preferred != first && safe.any(|other| other == preferred));
            self.destinations.push(Destination { web, register: Some(better.unwrap_or(first)) });
            false
        });
    }

    /// A free and safe register for a displaced survivor. `exhausted` remembers the last class and size for which the
    /// pool had none, so that a call does not scan it again for each web.
    fn find_refuge(
        &self,
        state: &State,
        solved: Solved,
        web: WebId,
        exhausted: &mut Option<(ClassId, Size)>,
    ) -> Option<u8> {
        let (pool, kind) = (state.input.pool(web), Some((state.input.webs[web].class, state.input.webs[web].size)));
        let is_vacant = |unit: Unit| {
            state.places.occupant(unit).is_none_or(|occupant| !solved.run.is_survived_by(occupant))
                && !self.refuges.iter().any(|refuge| refuge.contains(unit))
        };
        let is_available =
            |&register: &u8| pool.units(register).iter().all(is_vacant) && solved.is_safe(&state.input, web, register);
        if let Some(preferred) = state.preferences.register(web).filter(is_available) {
            return Some(preferred);
        }
        // A stored web is not moved elsewhere. A reload costs no more than the move, and may never be needed.
        if state.places.get(web).is_stored || *exhausted == kind {
            return None;
        }
        let available = pool.order.iter().copied().filter(is_available);
        let refuge = available.min_by_key(|&register| sort_key(state.copy_cost(web, register)));
        if refuge.is_none() {
            *exhausted = kind;
        }
        refuge
    }
}
