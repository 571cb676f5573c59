//! What the registers hold where a block starts, and the edits on the edges into it.
//!
//! A block with one entry starts as its predecessor ended. A join starts from one of its forward edges, without the
//! values that the others would have to load in vain. A loop's header also gives the loop's own values a register.

use std::ops::Range;

use super::scan::NOWHERE;
use super::state::{State, Transfer, bit, numbers};
use super::{MAX_CLASSES, MAX_REGISTERS};
use crate::allocation::{Site, SpillReason};
use crate::containers::{Id, IdVec};
use crate::liveness::Rank;
use crate::problem::{BlockId, Edge, ValueId};

/// The registers of a class that a loop's header leaves to the values within its blocks.
const TEMPORARIES: usize = 3;
/// How many instructions of a loop are searched for its values. That keeps a deep nest linear.
const MAX_LOOKAHEAD: usize = 256;

#[derive(Clone, Copy)]
struct Resident {
    value: ValueId,
    register: u8,
    is_stored: bool,
}

/// A range of [`Boundaries::residents`].
type Snapshot = Range<usize>;

/// A forward edge whose target is still to come.
#[derive(Clone)]
struct Arrival {
    edge: Edge,
    /// The one before it with the same target.
    earlier: Option<usize>,
}

#[derive(Clone, Default)]
struct Record {
    /// Only the target of a back edge has one.
    entry: Snapshot,
    exit: Snapshot,
    latest_arrival: Option<usize>,
}

#[derive(Default)]
pub(super) struct Boundaries {
    records: IdVec<Rank, Record>,
    residents: Vec<Resident>,
    arrivals: Vec<Arrival>,
    edges: Vec<Edge>,
    wanted: Vec<ValueId>,
    /// The block at whose end the state is.
    current: Option<BlockId>,
}

impl Boundaries {
    pub fn reset(&mut self, blocks: usize) {
        self.records.refill(std::iter::repeat_n(Record::default(), blocks));
        self.residents.clear();
        self.arrivals.clear();
        self.current = None;
    }

    fn save(&mut self, state: &State<'_>) -> Snapshot {
        let start = self.residents.len();
        for bank in &state.banks {
            self.residents.extend(numbers(bank.occupied()).map(|register| Resident {
                value: bank.occupants[usize::from(register) % MAX_REGISTERS],
                register,
                is_stored: bank.stored & bit(register) != 0,
            }));
        }
        start..self.residents.len()
    }

    /// Puts the values of a snapshot into their registers, as far as they are live into the selected block.
    fn restore(&self, state: &mut State<'_>, snapshot: Snapshot) {
        state.retain(|_, _| false);
        for &Resident { value, register, is_stored } in &self.residents[snapshot] {
            let info = &mut state.scan.values[value];
            if state.live.is_live_in(info) {
                info.register = register;
                let (bank, index) =
                    (&mut state.banks[usize::from(info.class) % MAX_CLASSES], usize::from(register) % MAX_REGISTERS);
                bank.mentioned[index] *= u32::from(std::mem::replace(&mut bank.occupants[index], value) == value);
                bank.free &= !(1 << index);
                bank.stored = bank.stored & !(1 << index) | u64::from(is_stored) << index;
            }
        }
    }

    fn exit_of(&self, state: &State<'_>, edge: Edge) -> Snapshot {
        self.records[state.flow.rank(edge.from)].exit.clone()
    }

    pub fn enter(&mut self, state: &mut State<'_>, block: BlockId) {
        let (function, flow) = (state.function, state.flow);
        let rank = flow.rank(block);
        state.select(block);
        if flow.has_one_entry(block) && self.current.is_some() && flow.predecessor_ids(block).next() == self.current {
            return state.retain(|state, value| state.live.is_live_in(&state.scan.values[value]));
        }
        self.edges.clear();
        let arrivals = std::iter::successors(self.records[rank].latest_arrival, |&it| self.arrivals[it].earlier);
        self.edges.extend(arrivals.map(|index| self.arrivals[index].edge));
        // Edits on a critical edge cost a jump, and those in a loop run more often. The latest edge may fall through.
        let merit = |edge: &&Edge| (flow.loop_depth(edge.from.index()), !function.ends_in_bare_jump(edge.from));
        match self.edges.iter().rev().max_by_key(merit) {
            None => state.retain(|_, _| false),
            Some(edge) if self.current == Some(edge.from) => {
                state.retain(|state, value| state.live.is_live_in(&state.scan.values[value]));
            }
            Some(&edge) => self.restore(state, self.exit_of(state, edge)),
        }
        if flow.has_one_entry(block) {
            return;
        }
        self.reconcile(state, rank);
        if !flow.loop_blocks(block.index()).is_empty() {
            self.prepare_loop(state, block);
        }
        // In an irreducible graph, a back edge can also lead to another block than a header.
        if self.edges.len() < flow.predecessor_ids(block).len() {
            self.records[rank].entry = self.save(state);
        }
        for class in 0..MAX_CLASSES {
            for register in numbers(state.banks[class].occupied()) {
                state.scan.values[state.banks[class].occupants[usize::from(register)]].preferred = register;
            }
        }
        for &edge in &self.edges {
            self.resolve(state, edge);
        }
    }

    /// Drops the values that some edge has to load and that a call would destroy before their next use. A value counts
    /// as stored only if it is on every edge.
    fn reconcile(&self, state: &mut State<'_>, rank: Rank) {
        if self.edges.len() < 2 {
            return;
        }
        let mut everywhere = [u64::MAX; MAX_CLASSES];
        for &edge in &self.edges {
            let mut here = [0; MAX_CLASSES];
            for resident in &self.residents[self.exit_of(state, edge)] {
                let info = &state.scan.values[resident.value];
                here[usize::from(info.class)] |= bit(info.register);
                state.banks[usize::from(info.class)].stored &= !(bit(info.register) * u64::from(!resident.is_stored));
            }
            everywhere = std::array::from_fn(|class| everywhere[class] & here[class]);
        }
        let next_call = state.scan.spans[rank].next_call;
        state.retain(|state, value| {
            let info = &state.scan.values[value];
            let (class, own) = (usize::from(info.class), bit(info.register));
            let is_cheap_to_drop = info.is_always_stored || state.banks[class].stored & own != 0;
            everywhere[class] & own != 0 || !is_cheap_to_drop || info.next <= next_call && !info.is_constant
        });
    }

    /// The loop's values get registers, in the order of their first use. Another keeps its register only if the loop can
    /// spare that, or else each iteration would load it again.
    fn prepare_loop(&mut self, state: &mut State<'_>, header: BlockId) {
        let (function, flow, span) = (state.function, state.flow, state.loop_span.clone());
        let next_call = state.scan.spans[flow.rank(header)].next_call;
        let blocks = flow.loop_blocks(header.index()).iter().map(|&block| BlockId::new(block as usize));
        let instructions = blocks.flat_map(|block| function.instructions(block).iter()).take(MAX_LOOKAHEAD);
        self.wanted.clear();
        let mut demand = [TEMPORARIES; MAX_CLASSES];
        for (position, instruction) in (span.start..).zip(instructions) {
            for value in function.operands(instruction).iter().map(|operand| operand.part.value) {
                let info = &state.scan.values[value];
                if info.next == position
                    && (info.global.is_some() || info.is_long)
                    && self.wanted.last() != Some(&value)
                {
                    demand[usize::from(info.class)] += 1;
                    self.wanted.extend(state.live.is_live_in(info).then_some(value));
                }
            }
        }
        let (has_call, is_seen_whole) = (next_call < span.end, span.len() <= MAX_LOOKAHEAD);
        state.retain(|state, value| {
            let info = &state.scan.values[value];
            let (bank, demand) = (&state.banks[usize::from(info.class)], &mut demand[usize::from(info.class)]);
            if info.next < span.end {
                return !has_call || info.next <= next_call || bank.safe & bit(info.register) != 0;
            }
            *demand += 1;
            is_seen_whole && !has_call && *demand <= bank.pool.count_ones() as usize
        });
        for &value in &self.wanted {
            let (now, crosses) = (state.register(value), has_call && state.scan.values[value].crosses_call);
            let bank = state.bank(value);
            let allowed = if crosses { bank.safe } else { bank.pool };
            if allowed & bit(now) == 0
                && (now != NOWHERE || bank.free.count_ones() as usize > TEMPORARIES)
                && let Some(register) = state.choose_free(value, allowed)
            {
                state.release(value);
                state.occupy(value, register, false);
            }
        }
        // The loop may change a value, and then should not have to store it each time round.
        for class in 0..MAX_CLASSES {
            state.banks[class].stored = 0;
        }
    }

    /// Adds the edits that lead from the end of the edge's source to the state as it is.
    fn resolve(&self, state: &mut State<'_>, edge: Edge) {
        state.site = Site::Edge(edge);
        let mut rest = &self.residents[self.exit_of(state, edge)];
        for class in 0..MAX_CLASSES {
            let mut missing = state.banks[class].occupied();
            if missing == 0 && rest.is_empty() {
                continue;
            }
            while let [Resident { value, register: from, is_stored }, ref more @ ..] = *rest
                && usize::from(state.scan.values[value].class) == class
            {
                rest = more;
                let to = state.register(value);
                let is_expected_in_slot = match to {
                    NOWHERE => state.live.is_live_in(&state.scan.values[value]),
                    _ => state.banks[class].stored & bit(to) != 0,
                };
                if is_expected_in_slot && !is_stored {
                    state.store(value, from, SpillReason::Merge);
                }
                missing &= !bit(to);
                if to != NOWHERE && to != from {
                    state.transfers.push(Transfer { value, from, to });
                }
            }
            let occupants = &state.banks[class].occupants;
            let load = |to| Transfer { value: occupants[usize::from(to)], from: NOWHERE, to };
            state.transfers.extend(numbers(missing).map(load));
            if !state.transfers.is_empty() {
                state.parallel_move(state.banks[class].occupied());
            }
        }
    }

    pub fn leave(&mut self, state: &mut State<'_>, block: BlockId) {
        let (function, flow) = (state.function, state.flow);
        let rank = flow.rank(block);
        self.current = Some(block);
        if !function.successors(block).all(|next| flow.rank(next) == rank.plus(1) && flow.has_one_entry(next)) {
            self.records[rank].exit = self.save(state);
        }
        for (edge, target) in function.edges(block) {
            let record = &mut self.records[flow.rank(target)];
            if flow.rank(target) > rank {
                self.arrivals.push(Arrival { edge, earlier: record.latest_arrival.replace(self.arrivals.len()) });
            } else {
                let entry = record.entry.clone();
                state.live.select(flow.rank(target), state.scan.spans[flow.rank(target)]);
                self.restore(state, entry);
                self.resolve(state, edge);
                self.current = None;
            }
        }
    }
}

impl State<'_> {
    fn select(&mut self, block: BlockId) {
        let (flow, rank) = (self.flow, self.flow.rank(block));
        self.live.select(rank, self.scan.spans[rank]);
        (self.instruction, self.block_end) = (self.function.instructions(block).start, self.scan.spans[rank].end);
        self.loop_depth = flow.loop_depth(block.index()).try_into().unwrap_or(u8::MAX);
        self.loop_span = flow.loop_header(block.index()).map_or(0..0, |header| {
            let first = flow.rank(BlockId::new(header));
            self.scan.spans[first].start..self.scan.spans[first.plus(flow.loop_blocks(header).len() - 1)].end
        });
    }

    /// Frees the registers of the values that are not to be kept, without any edit.
    #[inline]
    fn retain(&mut self, mut keep: impl FnMut(&Self, ValueId) -> bool) {
        for class in 0..MAX_CLASSES {
            for register in numbers(self.banks[class].occupied()) {
                let value = self.banks[class].occupants[usize::from(register) % MAX_REGISTERS];
                if !keep(self, value) {
                    self.release(value);
                }
            }
        }
    }
}
