//! The walk over the code that tracks where each variable is, and makes each instruction find its operands.

use super::boundaries::{Boundaries, OpenLoop};
use super::constraints::Solver;
use super::graph::Limits;
use super::outlook::{FAR, Outlook};
use super::shuffle::Shuffle;
use super::variables::Variable;
use crate::draft::Draft;
use crate::lists::NONE;
use crate::lives::{Lives, Touch};
use crate::machine::{Machine, Pool};
use crate::{Access, AllocationError, AllocationErrorKind, Allowed, InstructionKind, Location, Problem, SpillReason};

/// Where a variable's contents are. If nowhere, it is dead or has not been written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub register: Option<u8>,
    /// Its slot is up to date, or it is a constant that can be made again.
    pub is_stored: bool,
}

/// An edit of one variable, before there are slots.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Move {
        from: u8,
        to: u8,
    },
    Store {
        from: u8,
    },
    /// A reload, or the repetition of a constant.
    Load {
        to: u8,
    },
    Materialise {
        instruction: u32,
        to: u8,
    },
}

/// Where an edit goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Site {
    Before(u32),
    Edge(u32, u32),
}

/// What the walk knows of one variable.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    pub place: Place,
    /// Where it should be: where it was at the header of the loop, or else in its colour.
    pub aim: Option<u8>,
    /// Whether a loop's header has set `aim`, so that to be elsewhere costs an edit in each round.
    pub is_carried: bool,
    /// The instruction that makes it, if it can be made again.
    pub constant: u32,
    /// The last step after which its old contents were not needed.
    pub ends_at: u32,
    pub first_spill: Option<(u32, SpillReason)>,
}

pub(super) struct Rewriter<'a> {
    pub machine: &'a Machine,
    pub problem: &'a Problem,
    pub lives: &'a Lives,
    pub variables: &'a [Variable],
    pub limits: &'a [Limits],
    pub outlook: Outlook<'a>,
    pub states: Vec<State>,
    /// The variable in each unit.
    pub occupants: Vec<u32>,
    /// The variables that are in reserved registers, and must leave them before the next instruction.
    pub strays: Vec<u32>,
    /// For each family, whether it has groups, which a variable out of its colour is likely to be in the way of.
    has_groups: Vec<bool>,
    pub open_loops: Vec<OpenLoop>,
    pub boundaries: Boundaries,
    pub solver: Solver,
    pub shuffle: Shuffle,
    pub instruction: usize,
    pub position: u32,
    pub site: Site,
    pub locations: Vec<Location>,
    /// The operands that are in slots, with their variables.
    pub slot_operands: Vec<(usize, u32)>,
    pub steps: Vec<(Site, u32, Step)>,
    /// Each write that is read later: the variable, its register, and the last instruction before it can be stored.
    pub definitions: Vec<(u32, u8, u32)>,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        machine: &'a Machine,
        problem: &'a Problem,
        lives: &'a Lives,
        variables: &'a [Variable],
        limits: &'a [Limits],
    ) -> Self {
        let mut has_groups = vec![false; machine.pools.len()];
        let state = |(variable, constant): (&Variable, u32)| {
            has_groups[machine[variable.class].family] |= variable.is_group;
            let constant = if variable.is_pinned { NONE } else { constant };
            let (place, aim) = (Place::default(), variable.colour);
            State { place, aim, is_carried: false, constant, ends_at: NONE, first_spill: None }
        };
        let states = variables.iter().zip(constants(problem, lives, variables.len())).map(state).collect();
        Self {
            machine,
            problem,
            lives,
            variables,
            limits,
            outlook: Outlook::new(machine, problem, lives, variables),
            states,
            occupants: vec![NONE; machine.units],
            strays: Vec::new(),
            has_groups,
            open_loops: Vec::new(),
            boundaries: Boundaries::new(problem, lives),
            solver: Solver::new(machine),
            shuffle: Shuffle::new(machine),
            instruction: 0,
            position: 0,
            site: Site::Before(0),
            locations: vec![Location::None; problem.totals().0],
            slot_operands: Vec::new(),
            steps: Vec::new(),
            definitions: Vec::with_capacity(problem.instruction_count()),
        }
    }

    pub fn run(mut self) -> Result<Draft, AllocationError> {
        let problem = self.problem;
        for block in self.lives.flow.order().iter().map(|&block| block as usize) {
            let instructions = problem.instructions(block);
            (self.instruction, self.position) = (instructions.start, self.outlook.starts[block]);
            self.enter(block);
            while self.instruction < instructions.end {
                let first = self.instruction;
                self.site = Site::Before(first as u32);
                if !self.strays.is_empty() {
                    self.evacuate();
                }
                let mut end = first + 1;
                while end < instructions.end && problem.is_joined(end) {
                    end += 1;
                }
                match problem.kind(first) {
                    InstructionKind::Copy => self.copy()?,
                    InstructionKind::Constant => self.constant()?,
                    InstructionKind::Plain if end == first + 1 && self.is_in_place() => {}
                    InstructionKind::Plain => self.solve(first..end)?,
                }
                self.position += (end - first) as u32;
                self.instruction = end;
            }
            self.leave(block);
        }
        Ok(self.finish())
    }

    #[inline]
    pub fn pool(&self, variable: u32) -> &'a Pool {
        &self.machine[self.variables[variable as usize].class]
    }

    #[inline]
    pub fn place(&self, variable: u32) -> Place {
        self.states[variable as usize].place
    }

    pub fn unsatisfiable(&self, variable: u32) -> AllocationError {
        AllocationError::at(self.instruction, AllocationErrorKind::Unsatisfiable(self.pool(variable).name))
    }

    pub fn emit(&mut self, variable: u32, step: Step) {
        self.steps.push((self.site, variable, step));
    }

    #[inline]
    pub fn is_free(&self, pool: &Pool, register: u8) -> bool {
        self.occupants[pool.units(register)].iter().all(|&occupant| occupant == NONE)
    }

    #[inline]
    pub fn occupy(&mut self, variable: u32, register: u8) {
        let units = self.pool(variable).units(register);
        self.occupants[units].iter_mut().for_each(|occupant| *occupant = variable);
        self.states[variable as usize].place.register = Some(register);
    }

    #[inline]
    pub fn vacate(&mut self, variable: u32) {
        if let Some(register) = self.states[variable as usize].place.register.take() {
            let units = self.pool(variable).units(register);
            self.occupants[units].iter_mut().for_each(|occupant| *occupant = NONE);
        }
    }

    /// Drops contents that nothing reads any more.
    #[inline]
    pub fn forget(&mut self, variable: u32) {
        self.vacate(variable);
        self.states[variable as usize].place.is_stored = false;
    }

    /// Notes that a variable has new contents, which can be stored after the instruction `last`.
    pub fn define(&mut self, variable: u32, register: u8, last: usize) {
        self.occupy(variable, register);
        self.states[variable as usize].place.is_stored = false;
        self.definitions.push((variable, register, last as u32));
    }

    pub fn note_spill(&mut self, variable: u32, reason: SpillReason) {
        self.states[variable as usize].first_spill.get_or_insert((self.instruction as u32, reason));
    }

    /// Brings a variable's slot up to date.
    pub fn store(&mut self, variable: u32, reason: SpillReason) {
        self.note_spill(variable, reason);
        if let Place { register: Some(from), is_stored: false } = self.place(variable) {
            self.emit(variable, Step::Store { from });
            self.states[variable as usize].place.is_stored = true;
        }
    }

    pub fn distance(&self, variable: u32) -> u32 {
        let loops = self.open_loops.iter().map(|open| open.index);
        self.outlook.distance(variable, self.position, loops, self.states[variable as usize].aim.is_some())
    }

    /// What it costs, in moves, to take a live variable's register. Belady's rule orders them: the later the next read
    /// the less, and less again if no store is needed.
    pub fn eviction_cost(&self, variable: u32) -> f32 {
        let state = &self.states[variable as usize];
        if self.variables[variable as usize].is_pinned {
            return f32::INFINITY;
        }
        let distance = self.distance(variable);
        // The loop's header wants it in memory, and this round is done with it.
        if state.is_carried && state.aim.is_none() && distance >= FAR && state.place.is_stored {
            return 0.2;
        }
        let ease = if state.constant != NONE {
            4.0
        } else if state.place.is_stored {
            2.0
        } else {
            1.0
        };
        1.5 + 64.0 / (distance as f32 * ease + 8.0)
    }

    /// What it may cost later, in moves, to put a variable into `register` now.
    pub fn detour_cost(&self, variable: u32, register: u8) -> f32 {
        let (state, facts) = (&self.states[variable as usize], &self.variables[variable as usize]);
        if state.aim == Some(register) {
            return 0.0;
        }
        let mut cost = match state.aim {
            Some(_) if state.is_carried || self.has_groups[self.pool(variable).family] => 1.1,
            Some(_) => 0.3,
            None => 0.0,
        };
        if facts.limits != 0 && self.limits[facts.limits as usize].cost(register) > 0.0 {
            cost += 0.15;
        }
        if facts.hint.is_some_and(|hint| hint != register) {
            cost += 0.05;
        }
        if self.open_loops.last().is_some_and(|open| open.aimed[usize::from(facts.class.0)].contains(register)) {
            cost += 0.1;
        }
        cost
    }

    /// Frees the best register of the pool for a variable that is in none of them.
    fn make_room(&mut self, variable: u32) -> Option<u8> {
        let (pool, aim) = (self.pool(variable), self.states[variable as usize].aim);
        if aim.is_some_and(|aim| self.is_free(pool, aim)) {
            return aim;
        }
        let candidates = if self.variables[variable as usize].is_pinned { aim.as_slice() } else { &pool.order };
        let cost = |register: u8| {
            let occupants = self.occupants[pool.units(register)].chunk_by(|a, b| a == b).filter(|run| run[0] != NONE);
            self.detour_cost(variable, register) + occupants.map(|run| self.eviction_cost(run[0])).sum::<f32>()
        };
        let costs = candidates.iter().map(|&register| (register, cost(register))).filter(|(_, cost)| cost.is_finite());
        let (register, _) = costs.min_by_key(|(_, cost)| cost.to_bits())?;
        for unit in pool.units(register) {
            let occupant = self.occupants[unit];
            if occupant != NONE {
                self.store(occupant, SpillReason::Pressure);
                self.vacate(occupant);
            }
        }
        Some(register)
    }

    fn evacuate(&mut self) {
        while let Some(variable) = self.strays.pop() {
            let Some(from) = self.place(variable).register else { continue };
            // What would only push a nearer value out goes straight to memory.
            let pool = self.pool(variable);
            let has_room = pool.order.iter().any(|&register| self.is_free(pool, register));
            let to = if has_room { self.make_room(variable) } else { None };
            match to {
                Some(to) => self.emit(variable, Step::Move { from, to }),
                None => self.store(variable, SpillReason::Pressure),
            }
            self.vacate(variable);
            to.into_iter().for_each(|to| self.occupy(variable, to));
        }
    }

    fn constant(&mut self) -> Result<(), AllocationError> {
        let Touch { id: variable, lives_on, .. } = self.lives.touches[self.instruction][0];
        self.forget(variable);
        if lives_on && self.states[variable as usize].constant != NONE {
            self.states[variable as usize].place.is_stored = true;
        } else if lives_on {
            let to = self.make_room(variable).ok_or_else(|| self.unsatisfiable(variable))?;
            self.emit(variable, Step::Materialise { instruction: self.instruction as u32, to });
            self.define(variable, to, self.instruction);
        }
        Ok(())
    }

    fn copy(&mut self) -> Result<(), AllocationError> {
        let touches = &self.lives.touches[self.instruction];
        let (targets, sources) = touches.split_at(touches.len() / 2);
        for (target, source) in targets.iter().zip(sources) {
            let variable = target.id;
            if variable == source.id && source.reads {
                if !target.lives_on {
                    self.forget(variable);
                }
                continue;
            }
            let from = if source.reads { self.place(source.id) } else { Place::default() };
            if source.ends {
                self.forget(source.id);
            }
            self.forget(variable);
            if !target.lives_on {
                continue;
            }
            let (pool, state) = (self.pool(variable), self.states[variable as usize]);
            let goes_home = self.variables[variable as usize].is_pinned
                || (state.is_carried || self.has_groups[pool.family])
                    && state.aim.is_some_and(|aim| self.is_free(pool, aim));
            let to = match from.register {
                Some(register) if source.ends && !goes_home => register,
                _ => self.make_room(variable).ok_or_else(|| self.unsatisfiable(variable))?,
            };
            match from.register {
                Some(from) if from != to => self.emit(source.id, Step::Move { from, to }),
                None if from.is_stored => self.emit(source.id, Step::Load { to }),
                _ => {}
            }
            self.define(variable, to, self.instruction);
        }
        Ok(())
    }

    /// Deals with the common instruction: single registers, the inputs where they can be used, and at most one new
    /// result, whose register is free. Returns false, with nothing changed that matters, for any other.
    fn is_in_place(&mut self) -> bool {
        let (problem, instruction) = (self.problem, self.instruction);
        let (operands, touches) = (problem.operands(instruction), &self.lives.touches[instruction]);
        if operands.len() != touches.len() || !problem.clobbers(instruction).is_empty() {
            return false;
        }
        let first = problem.operand_range(instruction).start;
        let mut result = None;
        for (index, (operand, touch)) in operands.iter().zip(touches).enumerate() {
            let state = &self.states[touch.id as usize];
            let register = match operand.tied_to.map(|other| touches[usize::from(other)]) {
                None if touch.reads => state.place.register,
                _ if touch.reads || !touch.writes || result.is_some() => None,
                None => state.aim,
                Some(source) if source.reads => self.place(source.id).register,
                Some(_) => None,
            };
            let Some(register) = register.filter(|_| operand.apart_from == 0) else { return false };
            let facts = &self.variables[touch.id as usize];
            if operand.allowed != Allowed::ANY && !problem.registers(operand.allowed).contains(register)
                || facts.is_group
                    && problem.value(operand.part.value).alignment > 1
                    && problem.value(operand.part.value).count == 1
            {
                return false;
            }
            if !touch.reads {
                let is_dying = |occupant| {
                    operand.access != Access::EarlyWrite
                        && touches.iter().any(|other| other.id == occupant && other.ends)
                        && !touches.iter().any(|other| other.id == occupant && other.reads && other.writes)
                };
                let occupants = &self.occupants[self.machine[facts.class].units(register)];
                let strays = state.aim != Some(register) && (facts.is_pinned || facts.is_group);
                if strays || !occupants.iter().all(|&occupant| occupant == NONE || is_dying(occupant)) {
                    return false;
                }
                result = Some(index);
            }
            self.locations[first + index] = Location::Register(register);
        }
        for touch in touches.iter().filter(|touch| touch.ends) {
            self.forget(touch.id);
        }
        for (index, touch) in touches.iter().enumerate().filter(|(_, touch)| touch.writes) {
            self.forget(touch.id);
            if let (true, Location::Register(register)) = (touch.lives_on, self.locations[first + index]) {
                self.define(touch.id, register, instruction);
            }
        }
        true
    }
}

/// For each variable that only one constant writes, that instruction.
fn constants(problem: &Problem, lives: &Lives, count: usize) -> Vec<u32> {
    const UNSEEN: u32 = NONE - 1;
    let mut constants = vec![UNSEEN; count];
    for instruction in lives.flow.order().iter().flat_map(|&block| problem.instructions(block as usize)) {
        let (kind, touches) = (problem.kind(instruction), &lives.touches[instruction]);
        let mut index = 0;
        for (operand, own) in lives.operands(problem, instruction) {
            for touch in own {
                let constant = &mut constants[touch.id as usize];
                let source = touches.get(index + touches.len() / 2).filter(|_| kind == InstructionKind::Copy);
                if kind == InstructionKind::Constant && *constant == UNSEEN {
                    *constant = instruction as u32;
                } else if operand.accepts_slot
                    || touch.writes && !source.is_some_and(|from| from.id == touch.id && from.reads)
                {
                    *constant = NONE;
                }
                index += 1;
            }
        }
    }
    constants.iter_mut().filter(|constant| **constant == UNSEEN).for_each(|constant| *constant = NONE);
    constants
}
