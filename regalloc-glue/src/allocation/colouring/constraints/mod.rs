//! Finds registers for the operands of one instruction, or of several joined ones, whatever their constraints.
//!
//! Instruction n of the run reads at time 3n, clobbers at 3n + 1 and writes at 3n + 2. Each member of each operand
//! claims a register for a span of time. Operands that must keep a distance form a bundle, and a search places the
//! bundles, the cheapest choice first, going back when one has no place.

use std::cmp::Reverse;
use std::ops::Range;

use super::rewrite::{Place, Rewriter, State};
use super::shuffle::Transfer;
use crate::allocation::lists::NONE;
use crate::allocation::machine::{Machine, is_aligned};
use crate::allocation::{Access, AllocationError, Location, Operand, Registers, SpillReason};

/// How many choices the search may take back before it gives up.
const PATIENCE: u32 = 20_000;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// The variable must be brought here. Other reads of it may share the register.
    Input,
    /// The same, where the register is overwritten early, so that nothing may share it.
    OwnInput,
    Result,
    /// It takes no time and needs no contents, and counts only for keeping operands apart.
    Name,
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    demand: u32,
    member: u8,
    variable: u32,
    role: Role,
    from: u32,
    to: u32,
    /// For a result, the input that it overwrites.
    replaces: u32,
    register: u8,
}

/// One operand.
#[derive(Clone, Debug)]
struct Demand {
    operand: Operand,
    instruction: usize,
    position: usize,
    claims: Range<usize>,
    /// The demand that leads its bundle, and how many members after that one's first it starts.
    leader: usize,
    offset: i32,
    /// Whether it accepts a slot and is not in the search.
    is_optional: bool,
}

#[derive(Clone, Debug)]
struct Bundle {
    leader: usize,
    /// Its part of [`Solver::members`].
    members: Range<usize>,
    /// The first registers that the leader can have.
    options: Registers,
    /// Those that have not been tried under the present choices for earlier bundles.
    untried: Registers,
    /// How long [`Solver::holds`] was before it was placed.
    holds: usize,
}

#[derive(Default)]
pub(super) struct Solver {
    instructions: Range<usize>,
    demands: Vec<Demand>,
    claims: Vec<Claim>,
    bundles: Vec<Bundle>,
    /// The demands, sorted by bundle.
    members: Vec<usize>,
    /// The placed claims on each unit, as a list: the latest entry of `holds`.
    latest: Vec<u32>,
    /// A unit, a claim on it, and the entry before.
    holds: Vec<(usize, u32, u32)>,
    /// The variables written so far, each with the claim of its last write.
    written: Vec<(u32, usize)>,
    /// The variables that outlive the run and may have to move, with the distances of their next reads.
    survivors: Vec<(u32, u32)>,
    settled: Vec<(u32, Option<u8>)>,
}

impl Solver {
    pub fn new(machine: &Machine) -> Self {
        Self { latest: vec![NONE; machine.units], ..Self::default() }
    }

    fn claims_on(&self, unit: usize) -> impl Iterator<Item = &Claim> {
        let entry = |index: u32| self.holds.get(index as usize);
        std::iter::successors(entry(self.latest[unit]), move |hold| entry(hold.2))
            .map(|hold| &self.claims[hold.1 as usize])
    }

    fn release(&mut self, holds: usize) {
        self.holds.drain(holds..).rev().for_each(|(unit, _, before)| self.latest[unit] = before);
    }

    fn are_in_conflict(&self, a: &Claim, b: &Claim) -> bool {
        let (first, second) = (&self.demands[a.demand as usize], &self.demands[b.demand as usize]);
        let avoids = |a: &Demand, b: &Demand| b.position < 32 && a.operand.apart_from >> b.position & 1 != 0;
        if a.demand != b.demand
            && first.instruction == second.instruction
            && (avoids(first, second) || avoids(second, first))
        {
            return true;
        }
        let is_shared = (a.role, b.role) == (Role::Input, Role::Input) && a.variable == b.variable;
        a.role != Role::Name && b.role != Role::Name && !is_shared && a.from <= b.to && b.from <= a.to
    }

    /// Demands that member `a.1` of demand `a.0` and member `b.1` of demand `b.0` share a register.
    fn link(&mut self, a: (usize, u8), b: (usize, u8)) -> bool {
        let [(leader, at), (other, other_at)] = [a, b]
            .map(|(demand, member)| (self.demands[demand].leader, self.demands[demand].offset + i32::from(member)));
        if leader == other {
            return at == other_at;
        }
        // The longer operand leads, since its shape says how to step from member to member.
        let is_longer = self.demands[leader].operand.part.count >= self.demands[other].operand.part.count;
        let (kept, gone, shift) =
            if is_longer { (leader, other, at - other_at) } else { (other, leader, other_at - at) };
        for demand in self.demands.iter_mut().filter(|demand| demand.leader == gone) {
            demand.leader = kept;
            demand.offset += shift;
        }
        true
    }
}

impl Rewriter<'_> {
    pub fn solve(&mut self, instructions: Range<usize>) -> Result<(), AllocationError> {
        self.solver.instructions = instructions;
        self.collect()?;
        self.bundle();
        self.search()?;
        self.place_optional();
        self.save_survivors()?;
        self.commit();
        Ok(())
    }

    fn survives(&self, variable: u32) -> bool {
        self.states[variable as usize].ends_at != self.position
    }

    fn collect(&mut self) -> Result<(), AllocationError> {
        let (lives, problem, solver) = (self.lives, self.problem, &mut self.solver);
        solver.demands.clear();
        solver.claims.clear();
        solver.written.clear();
        let mut broken = None;
        for (instruction, time) in solver.instructions.clone().zip((0..).step_by(3)) {
            let (first_demand, first_claim) = (solver.demands.len(), solver.claims.len());
            for (position, (&operand, touches)) in lives.operands(problem, instruction).enumerate() {
                let (demand, start) = (solver.demands.len(), solver.claims.len());
                let is_optional = operand.accepts_slot;
                solver.demands.push(Demand {
                    operand,
                    instruction,
                    position,
                    claims: start..start,
                    leader: demand,
                    offset: 0,
                    is_optional,
                });
                for (member, touch) in touches.iter().enumerate().map(|(member, touch)| (member as u8, touch)) {
                    let variable = touch.id;
                    let claim = |role, from, to, replaces| Claim {
                        demand: demand as u32,
                        member,
                        variable,
                        role,
                        from,
                        to,
                        replaces,
                        register: 0,
                    };
                    let earlier = solver.written.iter().rfind(|written| written.0 == variable && touch.reads);
                    if let Some(&(_, source)) = earlier {
                        let source = &mut solver.claims[source];
                        source.to = if touch.lives_on && !touch.writes { END } else { time };
                        let source = (source.demand as usize, source.member);
                        solver.demands[demand].is_optional = false;
                        if !solver.link(source, (demand, member)) {
                            broken = Some(variable);
                        }
                    }
                    if touch.reads && !solver.written.iter().any(|written| written.0 == variable) {
                        solver.claims.push(claim(Role::Input, 0, time, NONE));
                    } else if !touch.writes {
                        solver.claims.push(claim(Role::Name, 0, 0, NONE));
                    }
                    if touch.writes {
                        let from = if operand.access == Access::EarlyWrite && operand.tied_to.is_none() {
                            time
                        } else {
                            time + 2
                        };
                        let to = if touch.lives_on { END } else { time + 2 };
                        solver.claims.push(claim(Role::Result, from, to, if touch.reads { variable } else { NONE }));
                    }
                    if touch.writes || touch.ends {
                        self.states[variable as usize].ends_at = self.position;
                    }
                }
                solver.demands[demand].claims.end = solver.claims.len();
            }
            for demand in first_demand..solver.demands.len() {
                let Demand { operand, claims, .. } = solver.demands[demand].clone();
                let Some(other) = operand.tied_to.map(|other| first_demand + usize::from(other)) else { continue };
                if !solver.link((other, 0), (demand, 0)) {
                    broken = Some(solver.claims[claims.start].variable);
                }
                for (own, source) in claims.zip(solver.demands[other].claims.clone()) {
                    if (solver.claims[own].role, solver.claims[source].role) == (Role::Result, Role::Input) {
                        solver.claims[own].replaces = solver.claims[source].variable;
                    }
                    if operand.access == Access::EarlyWrite {
                        match solver.claims[source].role {
                            Role::Input => solver.claims[source].role = Role::OwnInput,
                            _ => Self::start_early(solver, own, other),
                        }
                    }
                }
            }
            if instruction + 1 < solver.instructions.end {
                let results =
                    (first_claim..solver.claims.len()).filter(|&claim| solver.claims[claim].role == Role::Result);
                solver.written.extend(results.map(|claim| (solver.claims[claim].variable, claim)));
            }
        }
        broken.map_or(Ok(()), |variable| Err(self.unsatisfiable(variable)))
    }

    /// Keeps an early result, whose tied source is undefined or made within the run, away from all other inputs.
    fn start_early(solver: &mut Solver, claim: usize, source: usize) {
        let own = solver.claims[claim].demand as usize;
        let first = own - solver.demands[own].position;
        let others = solver.demands[first..].iter().take(32).filter(|other| other.operand.access.needs_value());
        let others =
            others.filter(|other| first + other.position != source).fold(0, |set, other| set | 1 << other.position);
        solver.demands[own].operand.apart_from |= others;
    }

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
    fn outlasts(&self, variable: u32, register: u8, times: Range<u32>) -> bool {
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

    fn bundle(&mut self) {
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

    fn search(&mut self) -> Result<(), AllocationError> {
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
    fn place_optional(&mut self) {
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
    fn save_survivors(&mut self) -> Result<(), AllocationError> {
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

    fn commit(&mut self) {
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
