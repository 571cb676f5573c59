//! Decides where variables are at the start of each block, and adds the edits that each edge then needs.

use std::cmp::Reverse;

use super::outlook::{FAR, Loop};
use super::rewrite::{Place, Rewriter, Site, Step};
use super::shuffle::Transfer;
use crate::lists::{Lists, NONE};
use crate::lives::Lives;
use crate::{ClassId, Problem, Registers, SpillReason};

/// A loop that the walk is in.
pub(super) struct OpenLoop {
    pub index: u32,
    /// For each class, the registers that its header expects variables in.
    pub aimed: Vec<Registers>,
    /// What the variables that its header expects were aiming at before.
    outer_aims: Vec<(u32, Option<u8>, bool)>,
}

/// An edge whose source has been walked.
#[derive(Clone, Copy)]
struct Arrival {
    block: u32,
    position: u32,
    /// Where its places start in [`Boundaries::exits`].
    start: usize,
}

/// Places, always in the order of a block's live variables.
pub(super) struct Boundaries {
    entries: Vec<Place>,
    exits: Vec<Place>,
    /// For each block, the edges that wait for it to be entered.
    arrivals: Lists<Arrival>,
    arrived: Vec<u32>,
}

impl Boundaries {
    pub fn new(problem: &Problem, lives: &Lives) -> Self {
        let blocks = problem.block_count();
        let mut arrivals = Lists::with_capacity(blocks, 2 * blocks);
        for block in 0..blocks {
            let unknown = Arrival { block: NONE, position: 0, start: 0 };
            arrivals.items.extend(lives.flow.predecessors(block).iter().map(|_| unknown));
            arrivals.close();
        }
        let entries = vec![Place::default(); lives.live_in.items.len()];
        Self { exits: Vec::with_capacity(entries.len()), entries, arrivals, arrived: vec![0; blocks] }
    }

    /// Where the live variable at `index` of a block is on the edges that have arrived.
    #[inline]
    fn places(&self, block: usize, index: usize) -> impl Iterator<Item = Place> + Clone {
        self.arrivals[block][..self.arrived[block] as usize]
            .iter()
            .map(move |arrival| self.exits[arrival.start + index])
    }
}

impl Rewriter<'_> {
    pub fn enter(&mut self, block: usize) {
        while let Some(open) =
            self.open_loops.pop_if(|open| self.outlook.loops[open.index as usize].positions.end <= self.position)
        {
            for (variable, aim, is_carried) in open.outer_aims {
                let state = &mut self.states[variable as usize];
                (state.aim, state.is_carried) = (aim, is_carried);
            }
        }
        let live = &self.lives.live_in[block];
        if self.lives.flow.has_one_entry(block) {
            for (index, &variable) in live.iter().enumerate() {
                let place = self.boundaries.places(block, index).next().unwrap_or_default();
                self.assume(variable, place);
            }
            return;
        }
        for &variable in live {
            if let (true, Some(colour)) =
                (self.variables[variable as usize].is_pinned, self.variables[variable as usize].colour)
            {
                self.occupy(variable, colour);
            }
        }
        match self.outlook.headed[block] {
            NONE => self.enter_merge(block),
            index => self.enter_loop(block, index),
        }
        let range = self.lives.live_in.range(block);
        for (entry, &variable) in range.clone().zip(live) {
            self.boundaries.entries[entry] = self.place(variable);
            self.forget(variable);
        }
        for index in 0..self.boundaries.arrived[block] as usize {
            self.connect(self.boundaries.arrivals[block][index], block);
        }
        range.zip(live).for_each(|(entry, &variable)| self.assume(variable, self.boundaries.entries[entry]));
    }

    fn assume(&mut self, variable: u32, place: Place) {
        self.states[variable as usize].place = place;
        let Some(register) = place.register else { return };
        self.occupy(variable, register);
        if !self.pool(variable).registers.contains(register) {
            self.strays.push(variable);
        }
    }

    pub fn leave(&mut self, block: usize) {
        let (lives, successors) = (self.lives, self.problem.successors(block));
        let mut start = self.boundaries.exits.len();
        let live_out = successors.iter().flat_map(|&next| &lives.live_in[next as usize]);
        self.boundaries.exits.extend(live_out.clone().map(|&variable| self.states[variable as usize].place));
        live_out.for_each(|&variable| self.forget(variable));
        self.strays.clear();
        self.instruction -= 1;
        for (position, next) in successors.iter().map(|&next| next as usize).enumerate() {
            let arrival = Arrival { block: block as u32, position: position as u32, start };
            start += lives.live_in[next].len();
            if lives.flow.rank(next) <= lives.flow.rank(block) {
                self.connect(arrival, next);
            } else {
                let arrived = &mut self.boundaries.arrived[next];
                self.boundaries.arrivals[next][*arrived as usize] = arrival;
                *arrived += 1;
            }
        }
    }

    /// Emits the edits of one edge. No variable may be in a register.
    fn connect(&mut self, arrival: Arrival, block: usize) {
        let (live, range) = (&self.lives.live_in[block], self.lives.live_in.range(block));
        if self.boundaries.exits[arrival.start..][..live.len()] == self.boundaries.entries[range.clone()] {
            return;
        }
        self.site = Site::Edge(arrival.block, arrival.position);
        for (index, &variable) in live.iter().enumerate() {
            let (mut from, to) =
                (self.boundaries.exits[arrival.start + index], self.boundaries.entries[range.start + index]);
            if let (Some(register), false, true) = (from.register, from.is_stored, to.is_stored) {
                self.note_spill(
                    variable,
                    if self.outlook.headed[block] == NONE { SpillReason::Merge } else { SpillReason::Loop },
                );
                self.emit(variable, Step::Store { from: register });
                from.is_stored = true;
            }
            self.shuffle.transfers.extend(to.register.map(|to| Transfer { variable, from, to }));
        }
        self.emit_transfers();
    }

    /// Gives a variable that has no register yet the first of `registers` that it can have.
    fn take_first(&mut self, variable: u32, registers: impl IntoIterator<Item = u8>) -> bool {
        let pool = self.pool(variable);
        if self.place(variable).register.is_some() {
            return true;
        }
        let found =
            registers.into_iter().find(|&register| pool.registers.contains(register) && self.is_free(pool, register));
        found.inspect(|&register| self.occupy(variable, register)).is_some()
    }

    /// A variable is stored if it has no register, or if it is so on all edges that have it.
    fn settle_slot(&mut self, block: usize, index: usize, variable: u32) {
        let mut places = self.boundaries.places(block, index).filter(|&place| place != Place::default()).peekable();
        let is_stored = places.peek().is_some() && places.all(|place| place.is_stored);
        let state = &mut self.states[variable as usize];
        state.place.is_stored = is_stored || state.place.register.is_none() || state.constant != NONE;
    }

    fn enter_merge(&mut self, block: usize) {
        let live = &self.lives.live_in[block];
        let mut homeless = Vec::new();
        for (index, &variable) in live.iter().enumerate() {
            let places = self.boundaries.places(block, index);
            if places.clone().all(|place| place.register.is_none()) {
                continue;
            }
            // To load it on the other edges is no use if it is lost again before it is read.
            if places.clone().any(|place| place.register.is_none() && place.is_stored) {
                let distance = self.distance_from_start(variable);
                if distance >= FAR || self.outlook.has_clobber(self.position..self.position + distance) {
                    continue;
                }
            }
            let aim = self.states[variable as usize]
                .aim
                .filter(|_| places.clone().any(|place| place.register == self.states[variable as usize].aim));
            drop(places);
            if !self.take_first(variable, aim) {
                homeless.push(index);
            }
        }
        homeless.retain(|&index| {
            let registers: Registers =
                self.boundaries.places(block, index).filter_map(|place| place.register).collect();
            !self.take_first(live[index], registers.iter())
        });
        for index in homeless {
            let (variable, aim) = (live[index], self.states[live[index] as usize].aim);
            if self.boundaries.places(block, index).all(|place| place.register.is_some() || !place.is_stored) {
                self.take_first(variable, aim.into_iter().chain(self.pool(variable).order.iter().copied()));
            }
        }
        live.iter().enumerate().for_each(|(index, &variable)| self.settle_slot(block, index, variable));
    }

    /// Like `distance`, counting the instruction that is about to run.
    fn distance_from_start(&self, variable: u32) -> u32 {
        if self.outlook.reads(variable, self.position..self.position + 1).is_empty() {
            self.distance(variable)
        } else {
            0
        }
    }

    /// Variables that the loop reads get their colours. Those that have none then get what the pressure in the loop
    /// leaves, the most used first, and only after them those that merely pass through.
    fn enter_loop(&mut self, block: usize, index: u32) {
        // The walk enters each loop once, and after that needs only its positions.
        let (machine, live, known) =
            (self.machine, &self.lives.live_in[block], &mut self.outlook.loops[index as usize]);
        let facts = std::mem::replace(known, Loop { positions: known.positions.clone(), ..Loop::default() });
        let busy = |to: ClassId| {
            let classes = (0..=u8::MAX).map(ClassId).zip(&facts.busy);
            classes.fold(Registers::NONE, |all, (from, &set)| all | machine.translate(from, set, to))
        };
        let mut spare: Vec<isize> = (machine.pools.iter().zip(&facts.pressure))
            .map(|(pool, &pressure)| (pool.order.len() * pool.width) as isize - pressure as isize)
            .collect();
        let is_tight =
            |family: usize| facts.pressure[family] > machine.pools[family].order.len() * machine.pools[family].width;
        let current = |this: &Self, index| this.boundaries.places(block, index).find_map(|place| place.register);
        let destroyed = |this: &Self, variable: u32| {
            let variable = &this.variables[variable as usize];
            machine.destroyed(&facts.clobbers, variable.class, variable.size)
        };
        let mut waiting = Vec::new();
        for (index, &variable) in live.iter().enumerate() {
            let (pool, colour, current) =
                (self.pool(variable), self.variables[variable as usize].colour, current(self, index));
            let colour = colour.filter(|&colour| !destroyed(self, variable).contains(colour));
            // Where everything fits and is in its place, there is no need to know what the loop reads.
            let is_settled =
                current == colour && spare[pool.family] >= 0 && !is_tight(pool.family) && facts.clobbers.is_empty();
            if is_settled && self.take_first(variable, colour) {
                continue;
            }
            let reads = self.outlook.reads(variable, facts.positions.clone()).len();
            if !self.take_first(variable, colour.filter(|_| reads > 0)) {
                spare[pool.family] += pool.width as isize;
                waiting.push((Reverse(reads), colour.is_none(), index));
            }
        }
        waiting.sort_unstable();
        for (Reverse(reads), _, index) in waiting {
            let (variable, current) = (live[index], current(self, index));
            let (pool, own) = (self.pool(variable), self.variables[variable as usize]);
            let (lasting, idle) = (!destroyed(self, variable), !busy(own.class));
            let has_room = spare[pool.family] >= pool.width as isize;
            let others = if own.is_group { &[][..] } else { &pool.order };
            let candidates = current.into_iter().chain(own.colour).chain(others.iter().copied());
            let within = |set: Registers| candidates.clone().filter(move |&register| set.contains(register));
            let is_placed = if reads == 0 {
                has_room
                    && current.is_some()
                    && self.take_first(
                        variable,
                        within(lasting & idle)
                            .chain(own.colour.filter(|&colour| lasting.contains(colour)))
                            .chain(within(lasting)),
                    )
            } else {
                let first_read = self.outlook.reads(variable, facts.positions.clone())[0];
                let lasts_until_read = !self.outlook.has_clobber(self.position..first_read);
                let at_risk = own
                    .colour
                    .into_iter()
                    .chain(within(if has_room { Registers::ALL } else { Registers::NONE }))
                    .filter(|_| lasts_until_read);
                let safe = within(lasting & idle).chain(within(lasting)).filter(|_| has_room);
                self.take_first(variable, safe.chain(at_risk))
            };
            spare[pool.family] -= if is_placed { pool.width as isize } else { 0 };
        }
        let mut open = OpenLoop {
            index,
            aimed: vec![Registers::NONE; machine.pools.len()],
            outer_aims: Vec::with_capacity(live.len()),
        };
        for (index, &variable) in live.iter().enumerate() {
            self.settle_slot(block, index, variable);
            let (own, place) = (self.variables[variable as usize], self.place(variable));
            if let Some(register) = place.register {
                open.aimed[usize::from(own.class.0)].insert(register);
                // What the loop may push out, but does not change, is stored once on the way in.
                let is_at_risk = is_tight(self.pool(variable).family) || destroyed(self, variable).contains(register);
                if (place.is_stored || is_at_risk && !own.is_pinned) && self.states[variable as usize].constant == NONE
                {
                    self.states[variable as usize].place.is_stored =
                        !self.outlook.is_written(variable, facts.positions.clone());
                }
            }
            let state = &mut self.states[variable as usize];
            open.outer_aims.push((variable, state.aim, state.is_carried));
            (state.aim, state.is_carried) = (place.register, true);
        }
        self.open_loops.push(open);
    }
}
