//! Bundles the demands, and searches for their registers.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Bundle, Claim, Demand, END, Rewriter, Role};
use crate::colouring::rewrite::State;
use crate::lists::NONE;
use crate::machine::is_aligned;
use crate::{AllocationError, Location, Registers, SpillReason};

/// How many choices the search may take back before it gives up.
const PATIENCE: u32 = 20_000;

impl Rewriter<'_> {
    /// The register of a claim if its bundle's leader starts at `first`.
    fn register_of(&self, claim: &Claim, first: u8) -> Option<u8> {
        let demand = &self.solver.demands[claim.demand as usize];
        match demand.offset + i32::from(claim.member) {
            0 => Some(first),
            members => {
                let shape = self.problem.value(self.solver.demands[demand.leader].operand.part.value);
                self.machine[shape.class].step(shape, first, members)
            }
        }
    }

    fn bundle_claims(&self, members: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        self.solver.members[members].iter().flat_map(|&demand| self.solver.demands[demand].claims.clone())
    }

    /// Whether the clobbers between two times leave a variable whole in `register`.
    pub(super) fn outlasts(&self, variable: u32, register: u8, times: Range<u32>) -> bool {
        let facts = &self.variables[variable as usize];
        self.solver.instructions.clone().zip((1..).step_by(3)).all(|(instruction, time)| {
            let clobbers = self.problem.clobbers(instruction);
            clobbers.is_empty()
                || !times.contains(&time)
                || !self.machine.destroyed(clobbers, facts.class, facts.size).contains(register)
        })
    }

    fn options(&self, members: Range<usize>) -> Registers {
        let demands = self.solver.members[members.clone()].iter().map(|&demand| &self.solver.demands[demand]);
        let claims = self.bundle_claims(members).map(|claim| &self.solver.claims[claim]);
        let is_fixed = demands.clone().any(|demand| demand.operand.allowed.as_fixed().is_some());
        let pool = self.pool(claims.clone().next().map_or(0, |claim| claim.variable));
        let usable = if is_fixed { Registers::ALL } else { pool.registers };
        let aligned = demands.clone().filter(|demand| demand.offset == 0);
        let options = aligned.fold(usable, |set, demand| set & self.problem.registers(demand.operand.allowed));
        let is_plain = |claim: &Claim| !self.variables[claim.variable as usize].is_pinned;
        let is_single = |demand: &Demand| !self.problem.value(demand.operand.part.value).is_group();
        if self.solver.instructions.len() == 1 && claims.clone().all(is_plain) && demands.clone().all(is_single) {
            return options;
        }
        let suits = |first: u8| {
            claims.clone().all(|claim| {
                let Some(register) = self.register_of(claim, first) else { return false };
                let (demand, facts) =
                    (&self.solver.demands[claim.demand as usize], &self.variables[claim.variable as usize]);
                let value = self.problem.value(demand.operand.part.value);
                let is_placed = match claim.member {
                    0 => {
                        is_aligned(value, demand.operand.part, register)
                            && self.problem.registers(demand.operand.allowed).contains(register)
                    }
                    // Its own shape may differ from the leader's.
                    _ => {
                        pool.step(value, register, -1)
                            == self.register_of(&Claim { member: claim.member - 1, ..*claim }, first)
                    }
                };
                // A result is safe from the clobbers of its own instruction.
                let from = if claim.role == Role::Result { claim.from / 3 * 3 + 2 } else { 0 };
                is_placed
                    && usable.contains(register)
                    && (!facts.is_pinned || claim.role == Role::Name || facts.colour == Some(register))
                    && self.outlasts(claim.variable, register, from..claim.to)
            })
        };
        options.iter().filter(|&first| suits(first)).collect()
    }

    pub(super) fn bundle(&mut self) {
        let solver = &mut self.solver;
        solver.members.clear();
        solver.members.extend((0..solver.demands.len()).filter(|&demand| !solver.demands[demand].is_optional));
        solver.members.sort_by_key(|&demand| solver.demands[demand].leader);
        let mut bundles = std::mem::take(&mut solver.bundles);
        bundles.clear();
        let (solver, mut start) = (&self.solver, 0);
        for run in solver.members.chunk_by(|&a, &b| solver.demands[a].leader == solver.demands[b].leader) {
            let (leader, members) = (solver.demands[run[0]].leader, start..start + run.len());
            start = members.end;
            let options = self.options(members.clone());
            bundles.push(Bundle { leader, members, options, untried: options, holds: 0 });
        }
        // The hardest go first, and among equals those that are in registers already.
        bundles.sort_by_key(|bundle| {
            let leader = &solver.demands[bundle.leader];
            let claim = &solver.claims[leader.claims.start];
            let urgency = match claim.role {
                Role::Input | Role::OwnInput => u8::from(self.place(claim.variable).register.is_none()),
                Role::Result => 2,
                Role::Name => 3,
            };
            let choices = bundle.options.len();
            (choices > 1, Reverse(leader.operand.part.count), choices, urgency)
        });
        self.solver.bundles = bundles;
    }

    /// What it costs, in moves, to start a bundle at `first`; infinite if that is not possible or reaches `bound`.
    fn cost(&self, bundle: &Bundle, first: u8, bound: f32) -> f32 {
        let mut cost = 0.0;
        for claim in self.bundle_claims(bundle.members.clone()).map(|claim| &self.solver.claims[claim]) {
            let Some(register) = self.register_of(claim, first) else { return f32::INFINITY };
            let is_input = matches!(claim.role, Role::Input | Role::OwnInput);
            let is_there = is_input && self.place(claim.variable).register == Some(register);
            cost += match (claim.role, self.place(claim.variable).register) {
                (Role::Name, _) => 0.0,
                (Role::Result, _) if claim.to == END => self.detour_cost(claim.variable, register),
                (Role::Result, _) => 0.0,
                _ if is_there => 0.0,
                (_, Some(_)) => 1.0,
                _ if self.survives(claim.variable) => self.detour_cost(claim.variable, register),
                _ => 0.0,
            };
            let mut previous = NONE;
            for unit in self.pool(claim.variable).units(register) {
                let (mut is_paid, occupant) = (false, self.occupants[unit]);
                for other in self.solver.claims_on(unit) {
                    if self.solver.are_in_conflict(claim, other) {
                        return f32::INFINITY;
                    }
                    is_paid |= other.role != Role::Name && other.variable != occupant;
                    // Two loads of one variable cost more than one.
                    cost -= if is_input && other.role == Role::Input && !is_there { 0.01 } else { 0.0 };
                }
                let is_counted = claim.replaces != NONE && claim.replaces != occupant;
                if occupant == NONE || occupant == previous || is_there || is_paid || claim.role == Role::Name {
                    continue;
                }
                previous = occupant;
                if self.survives(occupant) && (!is_counted || self.variables[occupant as usize].is_pinned) {
                    cost += if cost + 0.2 >= bound { f32::INFINITY } else { self.eviction_cost(occupant) };
                } else if claim.from == 0 && self.solver.latest[unit] == NONE {
                    cost += 0.9;
                }
            }
        }
        cost
    }

    /// The cheapest untried first register of a bundle.
    fn cheapest(&self, bundle: &Bundle) -> Option<u8> {
        let claim = &self.solver.claims[self.solver.demands[bundle.leader].claims.start];
        let State { place, aim, .. } = self.states[claim.variable as usize];
        let pool = self.pool(claim.variable);
        let (mut best, mut best_cost, mut untried) = (None, f32::INFINITY, bundle.untried);
        let reserved = untried & !pool.registers;
        for first in place.register.into_iter().chain(aim).chain(reserved.iter()).chain(pool.order.iter().copied()) {
            if !untried.contains(first) {
                continue;
            }
            untried.remove(first);
            let cost = self.cost(bundle, first, best_cost);
            if cost < best_cost {
                (best, best_cost) = (Some(first), cost);
            }
            if best_cost <= 0.0 || untried.is_empty() {
                break;
            }
        }
        best
    }

    fn hold(&mut self, index: usize, register: u8) -> bool {
        self.solver.claims[index].register = register;
        let claim = self.solver.claims[index];
        for unit in self.pool(claim.variable).units(register) {
            let solver = &mut self.solver;
            if solver.claims_on(unit).any(|other| solver.are_in_conflict(&claim, other)) {
                return false;
            }
            let before = std::mem::replace(&mut solver.latest[unit], solver.holds.len() as u32);
            solver.holds.push((unit, index as u32, before));
        }
        true
    }

    pub(super) fn search(&mut self) -> Result<(), AllocationError> {
        let (mut depth, mut deepest, mut patience) = (0, 0, PATIENCE);
        while depth < self.solver.bundles.len() {
            deepest = deepest.max(depth);
            let Some(first) = self.cheapest(&self.solver.bundles[depth]) else {
                if depth == 0 || patience == 0 {
                    let leader = &self.solver.demands[self.solver.bundles[deepest].leader];
                    self.instruction = leader.instruction;
                    return Err(self.unsatisfiable(self.solver.claims[leader.claims.start].variable));
                }
                self.solver.bundles[depth].untried = self.solver.bundles[depth].options;
                (depth, patience) = (depth - 1, patience - 1);
                self.solver.release(self.solver.bundles[depth].holds);
                continue;
            };
            let holds = self.solver.holds.len();
            let bundle = &mut self.solver.bundles[depth];
            bundle.untried.remove(first);
            bundle.holds = holds;
            let is_placed = bundle.members.clone().all(|member| {
                self.solver.demands[self.solver.members[member]].claims.clone().all(|claim| {
                    self.register_of(&self.solver.claims[claim], first)
                        .is_some_and(|register| self.hold(claim, register))
                })
            });
            if is_placed {
                depth += 1;
            } else {
                self.solver.release(holds);
            }
        }
        Ok(())
    }

    /// An operand that accepts a slot stays in its register if nothing else wants that.
    pub(super) fn place_optional(&mut self) {
        for index in 0..self.solver.demands.len() {
            let Demand { instruction, position, is_optional, .. } = self.solver.demands[index];
            let claim_index = self.solver.demands[index].claims.start;
            let (claim, operand_index) =
                (self.solver.claims[claim_index], self.problem.operand_range(instruction).start + position);
            if !is_optional {
                self.locations[operand_index] = Location::Register(claim.register);
                continue;
            }
            let holds = self.solver.holds.len();
            let register = self.place(claim.variable).register.filter(|&register| {
                claim.role == Role::Input
                    && self.outlasts(claim.variable, register, 0..claim.to)
                    && self.hold(claim_index, register)
            });
            if let Some(register) = register {
                self.locations[operand_index] = Location::Register(register);
            } else {
                self.solver.release(holds);
                self.solver.claims[claim_index].role = Role::Name;
                if claim.role == Role::Input {
                    self.store(claim.variable, SpillReason::Constraint);
                }
                self.slot_operands.push((operand_index, claim.variable));
            }
        }
    }
}
