//! The interference graph. Its edges to machine registers are implicit: sets in [`Limits`].

use super::variables::Variable;
use crate::lists::{Lists, NONE, find};
use crate::lives::{Lives, Touch};
use crate::machine::Machine;
use crate::{Access, Allowed, ClassId, InstructionKind, Operand, Problem, Registers};

/// Where this many more variables are live than there are registers, the cheapest is left out of the graph and gets no
/// colour. That bounds the edges per instruction.
const CROWD: usize = 96;

/// The registers that suit a variable less than others, and what it costs to be in one all the same.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    /// Those that one of its own operands cannot be in.
    pub excluded: Registers,
    pub excluded_cost: f32,
    /// Those that a fixed operand needs while it is live.
    pub taken: Registers,
    pub taken_cost: f32,
    /// Those that are clobbered while it is live.
    pub destroyed: Registers,
    pub destroyed_cost: f32,
}

impl Limits {
    pub fn all(&self) -> Registers {
        self.excluded | self.taken | self.destroyed
    }

    pub fn cost(&self, register: u8) -> f32 {
        let cost = |set: &Registers, cost| if set.contains(register) { cost } else { 0.0 };
        cost(&self.excluded, self.excluded_cost)
            + cost(&self.taken, self.taken_cost)
            + cost(&self.destroyed, self.destroyed_cost)
    }

    pub fn add(&mut self, other: &Self) {
        self.excluded |= other.excluded;
        self.excluded_cost += other.excluded_cost;
        self.taken |= other.taken;
        self.taken_cost = self.taken_cost.max(other.taken_cost);
        self.destroyed |= other.destroyed;
        self.destroyed_cost += other.destroyed_cost;
    }
}

/// Two variables that save a move by sharing a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Affinity {
    pub ends: [u32; 2],
    pub weight: f32,
}

pub(super) struct Graph<'a> {
    pub machine: &'a Machine,
    pub problem: &'a Problem,
    pub variables: Vec<Variable>,
    pub limits: Vec<Limits>,
    /// The variable that each has been merged into, or itself.
    pub parents: Vec<u32>,
    /// Each variable's neighbours, under the numbers that they had before any merging.
    pub edges: Lists<u32>,
    /// Those that it gained by merging.
    pub gained: Vec<Vec<u32>>,
    pub degrees: Vec<u32>,
    /// Whether a variable, or the group that it starts, is left out.
    pub crowded: Vec<bool>,
    pub affinities: Vec<Affinity>,
    /// Fixed operands: the variable, and the register with its weight.
    pub wishes: Vec<(u32, (u8, f32))>,
    pub merges_pinned: bool,
    /// For marking variables without clearing the marks.
    pub marks: Vec<u32>,
    pub mark: u32,
}

/// The walk that finds the edges.
struct Builder<'a> {
    graph: Graph<'a>,
    /// For each family of classes, the live variables.
    live: Vec<Vec<u32>>,
    /// Where each variable is in its family's list.
    positions: Vec<u32>,
    /// Whether it is ever live beside a copy of itself, with no edge between the two.
    has_twin: Vec<bool>,
    /// Each variable in `sources` has edges to the list of the same number.
    sources: Vec<u32>,
    targets: Lists<u32>,
}

impl<'a> Graph<'a> {
    pub fn build(machine: &'a Machine, problem: &'a Problem, lives: &Lives, variables: Vec<Variable>) -> Self {
        let count = variables.len();
        let graph = Graph {
            machine,
            problem,
            variables,
            limits: vec![Limits::default()],
            parents: (0..count as u32).collect(),
            edges: Lists::with_capacity(0, 0),
            gained: vec![Vec::new(); count],
            degrees: Vec::new(),
            crowded: vec![false; count],
            affinities: Vec::with_capacity(count),
            wishes: Vec::new(),
            merges_pinned: false,
            marks: vec![NONE; count],
            mark: count as u32,
        };
        let mut builder = Builder {
            graph,
            live: machine.pools.iter().map(|pool| Vec::with_capacity(pool.order.len())).collect(),
            positions: vec![NONE; count],
            has_twin: twins(problem, lives, count),
            sources: Vec::with_capacity(2 * count),
            targets: Lists::with_capacity(2 * count, 16 * count),
        };
        lives.flow.order().iter().for_each(|&block| builder.block(lives, block as usize));
        let Builder { mut graph, sources, targets, .. } = builder;
        graph.edges = targets.symmetric(&sources, count);
        graph.edges.retain(|own, &mut other| {
            other as usize != own && std::mem::replace(&mut graph.marks[other as usize], own as u32) != own as u32
        });
        graph.degrees = (0..count).map(|variable| graph.edges[variable].len() as u32).collect();
        graph
    }

    pub fn limits_mut(&mut self, variable: u32) -> &mut Limits {
        let index = &mut self.variables[variable as usize].limits;
        if *index == 0 {
            *index = self.limits.len() as u32;
            self.limits.push(Limits::default());
        }
        &mut self.limits[*index as usize]
    }

    /// The first member of a variable's group.
    #[inline]
    pub fn leader(&self, variable: u32) -> u32 {
        variable - u32::from(self.variables[variable as usize].member)
    }

    /// Points each variable straight at the one that it has been merged into.
    pub fn flatten(&mut self) {
        for variable in 0..self.parents.len() {
            self.parents[variable] = find(&mut self.parents, variable as u32);
        }
    }

    /// Replaces merged variables in the code.
    pub fn rename(&mut self, lives: &mut Lives) {
        self.flatten();
        if self.parents.iter().enumerate().all(|(variable, &parent)| parent as usize == variable) {
            return;
        }
        for &block in lives.flow.order() {
            for instruction in self.problem.instructions(block as usize) {
                lives.touches[instruction].iter_mut().for_each(|touch| touch.id = self.parents[touch.id as usize]);
            }
        }
        self.marks.fill(NONE);
        lives.live_in.retain(|block, variable| {
            *variable = self.parents[*variable as usize];
            std::mem::replace(&mut self.marks[*variable as usize], block as u32) != block as u32
        });
        lives.mark_ends(self.problem, self.variables.len());
    }

    pub fn into_variables(self) -> (Vec<Variable>, Vec<Limits>) {
        (self.variables, self.limits)
    }
}

fn twins(problem: &Problem, lives: &Lives, count: usize) -> Vec<bool> {
    let mut has_twin = vec![false; count];
    let instructions = lives.flow.order().iter().flat_map(|&block| problem.instructions(block as usize));
    for instruction in instructions.filter(|&instruction| problem.kind(instruction) == InstructionKind::Copy) {
        let touches = &lives.touches[instruction];
        let (to, from) = touches.split_at(touches.len() / 2);
        for (to, from) in to.iter().zip(from).filter(|(_, from)| from.lives_on) {
            has_twin[to.id as usize] = true;
            has_twin[from.id as usize] = true;
        }
    }
    has_twin
}

impl Builder<'_> {
    #[inline]
    fn family(&self, variable: u32) -> usize {
        self.graph.machine[self.graph.variables[variable as usize].class].family
    }

    #[inline]
    fn insert(&mut self, variable: u32) {
        if self.positions[variable as usize] != NONE || self.graph.crowded[self.graph.leader(variable) as usize] {
            return;
        }
        let family = self.family(variable);
        let (live, pool) = (&mut self.live[family], &self.graph.machine.pools[family]);
        self.positions[variable as usize] = live.len() as u32;
        live.push(variable);
        if live.len() > pool.order.len() * pool.width + CROWD {
            self.leave_out_cheapest(family);
        }
    }

    #[cold]
    fn leave_out_cheapest(&mut self, family: usize) {
        let variables = &self.graph.variables;
        let movable = self.live[family].iter().copied().filter(|&other| !variables[other as usize].is_pinned);
        if let Some(cheapest) = movable.min_by_key(|&other| variables[other as usize].cost.to_bits()) {
            let leader = self.graph.leader(cheapest);
            self.graph.crowded[leader as usize] = true;
            self.remove(cheapest);
        }
    }

    fn remove(&mut self, variable: u32) {
        let position = std::mem::replace(&mut self.positions[variable as usize], NONE);
        if position != NONE {
            let family = self.family(variable);
            self.live[family].swap_remove(position as usize);
            if let Some(&moved) = self.live[family].get(position as usize) {
                self.positions[moved as usize] = position;
            }
        }
    }

    /// Adds edges from a variable to all live ones but `except`.
    fn interfere(&mut self, variable: u32, except: u32) {
        let live = &self.live[self.family(variable)];
        match self.positions.get(except as usize) {
            Some(&position) if position != NONE => {
                self.targets.items.extend_from_slice(&live[..position as usize]);
                self.targets.items.extend_from_slice(&live[position as usize + 1..]);
            }
            _ => self.targets.items.extend_from_slice(live),
        }
        self.sources.push(variable);
        self.targets.close();
    }

    fn block(&mut self, lives: &Lives, block: usize) {
        for live in &mut self.live {
            live.drain(..).for_each(|variable| self.positions[variable as usize] = NONE);
        }
        lives.live_in[block].iter().for_each(|&variable| self.insert(variable));
        // Two variables that are written on different paths are live together only from here on.
        if !lives.undefined.is_empty() && !lives.flow.has_one_entry(block) {
            for &variable in &lives.live_in[block] {
                if self.graph.variables[variable as usize].may_be_undefined {
                    self.interfere(variable, NONE);
                }
            }
        }
        let weight = lives.flow.weight(block);
        for instruction in self.graph.problem.instructions(block) {
            self.instruction(lives, instruction, weight);
        }
    }

    fn instruction(&mut self, lives: &Lives, instruction: usize, weight: f32) {
        let problem = self.graph.problem;
        let (touches, operands) = (&lives.touches[instruction], lives.operands(problem, instruction));
        let is_copy = problem.kind(instruction) == InstructionKind::Copy;
        let mut has_fixed_result = false;
        for (operand, own) in operands.clone() {
            let source = if is_copy && own[0].writes { Some(1) } else { operand.tied_to };
            let partner = source.and_then(|position| operands.clone().nth(position.into())).map(|(_, other)| other);
            for (member, touch) in own.iter().enumerate() {
                let partner = partner.map_or(NONE, |other| other[member].id);
                if partner != NONE {
                    self.graph.affinities.push(Affinity { ends: [touch.id, partner], weight });
                }
                // The members of a copy are moved one by one, so each is written before the others are read.
                if operand.access == Access::EarlyWrite || is_copy && touch.writes && own.len() > 1 {
                    self.interfere(touch.id, partner);
                }
            }
            if operand.apart_from != 0 {
                self.keep_apart(operand, own, operands.clone().map(|(_, other)| other));
            }
            if operand.allowed != Allowed::ANY {
                self.limit(operand, own, weight);
                has_fixed_result |= own[0].writes;
            }
        }
        touches.iter().filter(|touch| touch.ends).for_each(|touch| self.remove(touch.id));
        self.clobber(instruction, weight);
        if has_fixed_result {
            operands.filter(|(_, own)| own[0].writes).for_each(|(operand, own)| self.take(operand, own, weight));
        }
        let mut follows_fresh = false;
        for (index, touch) in touches.iter().enumerate().filter(|(_, touch)| touch.writes) {
            let source = if is_copy { touches[index + touches.len() / 2] } else { Touch { lives_on: false, ..*touch } };
            // A variable that is changed in place has its edges already, but for those to a twin or a new result.
            if !touch.reads || self.has_twin[touch.id as usize] || follows_fresh {
                follows_fresh |= !touch.reads;
                self.interfere(touch.id, if source.lives_on { source.id } else { NONE });
            }
            self.insert(touch.id);
        }
        touches.iter().filter(|touch| touch.writes && !touch.lives_on).for_each(|touch| self.remove(touch.id));
    }

    fn keep_apart<'t>(&mut self, operand: &Operand, own: &[Touch], all: impl Iterator<Item = &'t [Touch]> + Clone) {
        for touch in own {
            let others =
                all.clone().take(32).enumerate().filter(|(position, _)| operand.apart_from >> position & 1 != 0);
            for other in others.flat_map(|(_, other)| other) {
                if self.family(other.id) == self.family(touch.id) {
                    self.targets.items.push(other.id);
                }
            }
            self.sources.push(touch.id);
            self.targets.close();
        }
    }

    fn limit(&mut self, operand: &Operand, own: &[Touch], weight: f32) {
        let first = own[0].id;
        if let Some(register) = operand.allowed.as_fixed() {
            self.graph.wishes.push((first, (register, weight)));
            if operand.access != Access::Write {
                self.take(operand, own, weight);
            }
            if !self.graph.variables[first as usize].is_pinned {
                return;
            }
        }
        let pool = self.graph.machine[self.graph.variables[first as usize].class].registers;
        let excluded = pool & !self.graph.problem.registers(operand.allowed);
        if !excluded.is_empty() {
            let limits = self.graph.limits_mut(first);
            limits.excluded |= excluded;
            limits.excluded_cost += weight;
        }
    }

    /// Tells the live variables that an operand, if it is fixed, needs its registers.
    fn take(&mut self, operand: &Operand, own: &[Touch], weight: f32) {
        let Some(first) = operand.allowed.as_fixed() else { return };
        let (machine, value) = (self.graph.machine, self.graph.problem.value(operand.part.value));
        let pool = &machine[value.class];
        for (member, touch) in own.iter().enumerate() {
            let Some(register) = pool.step(value, first, member as i32) else { continue };
            for &other in self.live[pool.family].iter().filter(|&&other| other != touch.id) {
                let class = self.graph.variables[other as usize].class;
                let limits = self.graph.limits_mut(other);
                machine.add_overlapping(value.class, register, class, &mut limits.taken);
                limits.taken_cost = limits.taken_cost.max(2.0 * weight);
            }
        }
    }

    fn clobber(&mut self, instruction: usize, weight: f32) {
        let clobbers = self.graph.problem.clobbers(instruction);
        if clobbers.is_empty() {
            return;
        }
        let mut known: Option<((ClassId, _), Registers)> = None;
        for &variable in self.live.iter().flatten() {
            let Variable { class, size, .. } = self.graph.variables[variable as usize];
            let destroyed = match known {
                Some((key, destroyed)) if key == (class, size) => destroyed,
                _ => self.graph.machine.destroyed(clobbers, class, size),
            };
            known = Some(((class, size), destroyed));
            if !destroyed.is_empty() {
                let limits = self.graph.limits_mut(variable);
                limits.destroyed |= destroyed;
                limits.destroyed_cost += 2.0 * weight;
            }
        }
    }
}
