//! Brings the variables to the registers that the search has found, and others out of their way.

use std::ops::Range;

use super::{Bundle, Claim, END, Rewriter, Role};
use crate::colouring::rewrite::{Place, State};
use crate::colouring::shuffle::Transfer;
use crate::lists::NONE;
use crate::{AllocationError, SpillReason};

impl Rewriter<'_> {
    /// Whether a variable that is in `register` when the run starts is still there when it ends.
    fn is_safe(&self, variable: u32, register: u8) -> bool {
        let pool = self.pool(variable);
        let is_harmless =
            |claim: &Claim| claim.role == Role::Name || claim.role == Role::Input && claim.variable == variable;
        pool.registers.contains(register)
            && pool.units(register).all(|unit| self.solver.claims_on(unit).all(is_harmless))
            && self.outlasts(variable, register, 0..END)
    }

    /// Decides where the variables go that are live afterwards, and are inputs or in the way.
    pub(super) fn save_survivors(&mut self) -> Result<(), AllocationError> {
        let (mut survivors, mut settled) =
            (std::mem::take(&mut self.solver.survivors), std::mem::take(&mut self.solver.settled));
        survivors.clear();
        settled.clear();
        let inputs = self.solver.claims.iter().filter(|claim| matches!(claim.role, Role::Input | Role::OwnInput));
        let clobbers = self.solver.instructions.clone().flat_map(|instruction| self.problem.clobbers(instruction));
        let clobbered = clobbers.flat_map(|clobber| {
            clobber.registers.iter().flat_map(|register| self.machine[clobber.class].units(register))
        });
        let occupants = self.solver.holds.iter().map(|hold| hold.0).chain(clobbered).map(|unit| self.occupants[unit]);
        let affected = inputs.clone().map(|claim| claim.variable).chain(occupants);
        survivors.extend(
            affected.filter(|&variable| variable != NONE && self.survives(variable)).map(|variable| (0, variable)),
        );
        survivors.sort_unstable();
        survivors.dedup();
        survivors.retain(|&(_, variable)| {
            let State { place, aim, .. } = self.states[variable as usize];
            let copies = inputs.clone().filter(|claim| claim.variable == variable).map(|claim| claim.register);
            let mut safe =
                place.register.into_iter().chain(copies).filter(|&register| self.is_safe(variable, register));
            let Some(first) = safe.next() else { return place.register.is_some() };
            settled.push((
                variable,
                if first == aim.unwrap_or(first) {
                    Some(first)
                } else {
                    safe.find(|&other| Some(other) == aim).or(Some(first))
                },
            ));
            false
        });
        if survivors.len() > 1 {
            survivors.iter_mut().for_each(|(distance, variable)| *distance = self.distance(*variable));
            survivors.sort_unstable();
        }
        let (mut refuges, mut full) = (Vec::<Range<usize>>::new(), None);
        for &(_, variable) in &survivors {
            let (pool, facts, State { place, aim, .. }) =
                (self.pool(variable), self.variables[variable as usize], self.states[variable as usize]);
            if facts.is_pinned {
                return Err(self.unsatisfiable(variable));
            }
            let is_open = |&register: &u8| {
                let is_vacant = |unit: usize| {
                    (self.occupants[unit] == NONE || !self.survives(self.occupants[unit]))
                        && !refuges.iter().any(|refuge| refuge.contains(&unit))
                };
                pool.units(register).all(is_vacant) && self.is_safe(variable, register)
            };
            // To reload a variable that is stored costs no more than to move it, and it may not come to that.
            let kind = Some((facts.class, facts.size));
            let refuge = aim.filter(is_open).or_else(|| {
                let others = pool.order.iter().copied().filter(is_open);
                let is_worth_it = !place.is_stored && full != kind;
                let refuge =
                    is_worth_it.then(|| others.min_by_key(|&other| self.detour_cost(variable, other).to_bits()))?;
                full = if refuge.is_none() { kind } else { full };
                refuge
            });
            match (refuge, place.register) {
                (Some(refuge), _) => refuges.push(pool.units(refuge)),
                (None, Some(register)) if !self.outlasts(variable, register, 0..END) => {
                    self.store(variable, SpillReason::Clobbered)
                }
                (None, register) => {
                    let claims = register
                        .into_iter()
                        .flat_map(|register| pool.units(register))
                        .flat_map(|unit| self.solver.claims_on(unit));
                    let leaders: Vec<usize> =
                        claims.map(|claim| self.solver.demands[claim.demand as usize].leader).collect();
                    let is_narrow =
                        |bundle: &Bundle| leaders.contains(&bundle.leader) && bundle.options != pool.registers;
                    let is_forced = self.solver.bundles.iter().any(is_narrow);
                    self.store(variable, if is_forced { SpillReason::Constraint } else { SpillReason::Pressure });
                }
            }
            settled.push((variable, refuge));
        }
        (self.solver.survivors, self.solver.settled) = (survivors, settled);
        Ok(())
    }

    pub(super) fn commit(&mut self) {
        let (claims, settled) = (std::mem::take(&mut self.solver.claims), std::mem::take(&mut self.solver.settled));
        let inputs = claims.iter().filter(|claim| matches!(claim.role, Role::Input | Role::OwnInput));
        let kept = settled.iter().filter_map(|&(variable, register)| Some((variable, register?)));
        for (variable, to) in inputs.map(|claim| (claim.variable, claim.register)).chain(kept.clone()) {
            let (from, transfers): (Place, _) = (self.place(variable), &mut self.shuffle.transfers);
            // What stays is safe from the shuffle as an occupant.
            if from.register != Some(to) && !transfers.iter().any(|other| (other.variable, other.to) == (variable, to))
            {
                transfers.push(Transfer { variable, from, to });
            }
        }
        self.emit_transfers();
        settled.iter().for_each(|&(variable, _)| self.vacate(variable));
        for claim in &claims {
            if !self.survives(claim.variable) {
                self.forget(claim.variable);
            }
        }
        kept.for_each(|(variable, register)| self.occupy(variable, register));
        for claim in claims.iter().filter(|claim| claim.role == Role::Result && claim.to == END) {
            self.define(claim.variable, claim.register, self.solver.instructions.end - 1);
            if !self.pool(claim.variable).registers.contains(claim.register) {
                self.strays.push(claim.variable);
            }
        }
        self.solver.release(0);
        (self.solver.claims, self.solver.settled) = (claims, settled);
    }
}
