//! Records where the webs are at the start and end of each block, and adds the edits that each edge then needs.
//!
//! The blocks are walked by rank. So when a block is entered, all its edges but the back edges have been walked.

use super::{joins, loop_headers};
use crate::allocation::{Site, SpillReason};
use crate::colouring::graph::WebId;
use crate::colouring::state::{Input, ParallelMove, Place, State, Step, Transfer};
use crate::containers::{IdVec, Lists};
use crate::problem::{BlockId, Edge};

/// An edge whose source has been walked.
#[derive(Clone, Copy)]
struct WalkedEdge {
    edge: Edge,
    /// Where its places start in [`Boundaries::exits`].
    first_place: usize,
}

/// All lists of places are in the order of a live-in set.
pub(super) struct Boundaries {
    /// The places at the start of each block that has several entries, parallel to the items of the live-in sets.
    entries: Vec<Place>,
    /// The places at the source of each walked edge.
    exits: Vec<Place>,
    /// For each block, room for the forward edges into it.
    forward_edges: Lists<BlockId, WalkedEdge>,
    /// How many of those have been walked.
    walked_counts: IdVec<BlockId, u32>,
}

/// A web that is live into the block being entered, with the way to its places on the forward edges.
#[derive(Clone, Copy)]
pub(super) struct LiveIn<'a> {
    pub web: WebId,
    /// Its position in the live-in set.
    index: usize,
    edges: &'a Incoming<'a>,
}

impl LiveIn<'_> {
    /// Where the web is on each forward edge.
    #[inline]
    pub fn places(self) -> impl Iterator<Item = Place> + Clone {
        self.edges.walked.iter().map(move |edge| self.edges.exits[edge.first_place + self.index])
    }

    /// Gives the web the first of `candidates` that is in the pool and free, unless it has a register already. Returns
    /// whether it has one now.
    pub fn take_first_free(self, state: &mut State, candidates: impl IntoIterator<Item = u8>) -> bool {
        if state.places.register(self.web).is_some() {
            return true;
        }
        let pool = state.input.pool(self.web);
        let is_usable = |&register: &u8| pool.registers.contains(register) && state.places.is_free(pool, register);
        let found = candidates.into_iter().find(is_usable);
        found.inspect(|&register| state.places.occupy(self.web, register)).is_some()
    }

    /// Once the registers are chosen: the web counts as stored if it has none, if it is a constant, or if it is stored
    /// on every forward edge on which it is defined.
    pub fn decide_if_stored(self, state: &mut State) {
        let mut defined = self.places().filter(|&place| place != Place::NOWHERE).peekable();
        let is_stored_on_all = defined.peek().is_some() && defined.all(|place| place.is_stored);
        let is_stored = is_stored_on_all || state.places.register(self.web).is_none() || state.is_constant(self.web);
        state.places.set_stored(self.web, is_stored);
    }
}

/// The forward edges into the block being entered.
pub(super) struct Incoming<'a> {
    webs: &'a [WebId],
    walked: &'a [WalkedEdge],
    exits: &'a [Place],
}

impl Incoming<'_> {
    pub fn webs(&self) -> &[WebId] {
        self.webs
    }

    #[inline]
    pub fn live_ins(&self) -> impl Iterator<Item = LiveIn<'_>> {
        self.webs.iter().enumerate().map(|(index, &web)| LiveIn { web, index, edges: self })
    }
}

impl Boundaries {
    pub fn new(input: Input) -> Self {
        let blocks = input.function.block_count();
        let mut forward_edges = Lists::with_capacity(blocks, 2 * blocks);
        for block in input.function.all_blocks() {
            let unwalked = |from| WalkedEdge { edge: Edge { from, position: 0 }, first_place: 0 };
            forward_edges.items.extend(input.flow.predecessor_ids(block).map(unwalked));
            forward_edges.close();
        }
        let entries = vec![Place::NOWHERE; input.live.live_in.items.len()];
        Self {
            exits: Vec::with_capacity(entries.len()),
            entries,
            forward_edges,
            walked_counts: IdVec::filled(blocks, 0),
        }
    }

    fn walked_edges(&self, block: BlockId) -> &[WalkedEdge] {
        &self.forward_edges[block][..self.walked_counts[block] as usize]
    }

    /// Decides where the live webs are at the start of a block. Before this, every web is nowhere.
    pub fn enter(&mut self, state: &mut State, moves: &mut ParallelMove, block: BlockId) {
        state.preferences.close_loops_before(state.cursor.position, &state.lookahead);
        let Input { flow, live, webs, .. } = state.input;
        let live_in = &live.live_in[block];
        let incoming = Incoming { webs: live_in, walked: self.walked_edges(block), exits: &self.exits };
        if flow.has_one_entry(block) {
            for it in incoming.live_ins() {
                state.places.restore(it.web, it.places().next().unwrap_or(Place::NOWHERE));
            }
            return;
        }
        for &web in live_in.iter().filter(|&&web| webs[web].is_pinned) {
            if let Some(colour) = webs[web].colour {
                state.places.occupy(web, colour);
            }
        }
        match state.lookahead.loop_headed_by(block) {
            Some(id) => loop_headers::choose_places(state, &incoming, id),
            None => joins::choose_places(state, &incoming),
        }
        let entries = live.live_in.range(block);
        for (entry, &web) in self.entries[entries.clone()].iter_mut().zip(live_in) {
            *entry = state.places.get(web);
            state.places.forget(web);
        }
        self.walked_edges(block).iter().for_each(|&edge| self.resolve_edge(state, moves, edge, block));
        self.entries[entries].iter().zip(live_in).for_each(|(&entry, &web)| state.places.restore(web, entry));
    }

    /// Records where the live webs are at the end of a block, and resolves its back edges. After this, every web is
    /// nowhere.
    pub fn leave(&mut self, state: &mut State, moves: &mut ParallelMove, block: BlockId) {
        let Input { function, flow, live, .. } = state.input;
        let mut first_place = self.exits.len();
        self.exits.extend(live.live_out(function, block).map(|web| state.places.get(web)));
        live.live_out(function, block).for_each(|web| state.places.forget(web));
        state.places.in_reserved_registers.clear();
        for (edge, target) in function.edges(block) {
            let walked = WalkedEdge { edge, first_place };
            first_place += live.live_in[target].len();
            if flow.rank(target) <= flow.rank(block) {
                self.resolve_edge(state, moves, walked, target);
            } else {
                let count = &mut self.walked_counts[target];
                self.forward_edges[target][*count as usize] = walked;
                *count += 1;
            }
        }
    }

    /// Emits the edits that take the webs from their places at an edge's source to those at its target. Every web must
    /// be nowhere, so that the parallel move can take any register that it does not use itself as scratch.
    fn resolve_edge(&self, state: &mut State, moves: &mut ParallelMove, walked: WalkedEdge, target: BlockId) {
        let live_in = &state.input.live.live_in;
        let (webs, entries) = (&live_in[target], &self.entries[live_in.range(target)]);
        let exits = &self.exits[walked.first_place..][..webs.len()];
        if exits == entries {
            return;
        }
        state.log.site = Site::Edge(walked.edge);
        let reason =
            if state.lookahead.loop_headed_by(target).is_some() { SpillReason::Loop } else { SpillReason::Merge };
        for ((&web, &(mut from)), to) in webs.iter().zip(exits).zip(entries) {
            if let Some(register) = from.register.filter(|_| to.is_stored && !from.is_stored) {
                state.note_spill(web, reason);
                state.log.emit(web, Step::Store { from: register });
                from.is_stored = true;
            }
            moves.transfers.extend(to.register.map(|to| Transfer { web, from, to }));
        }
        moves.emit(state);
    }
}
