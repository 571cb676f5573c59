//! Where `vsetvli` goes, and what it sets.
//!
//! A forward dataflow analysis carries the [`VectorState`] through the function. Where the state does not satisfy an
//! instruction, a `vsetvli` is inserted, chosen to satisfy as many of the following instructions as possible.
//!
//! Then it tries hoisting: for each loop header, innermost first, and for each join, the `vsetvli` moves onto the
//! incoming edges. The move is kept if it lowers the estimated cost.

use opsmith_riscv::Vtype;

use super::program::{Avl, Program, RegId};
use super::state::{Requirement, VectorState, Vlen, VtypeSet};

/// How many blocks and events a lookahead covers beyond its own block. The limits keep the time linear.
const LOOKAHEAD_BLOCKS: usize = 12;
const LOOKAHEAD_EVENTS: usize = 128;
/// After this many passes, nothing is assumed about a back edge any more. That ends the analysis.
const MAX_OPTIMISTIC_PASSES: usize = 12;
/// All loops at this depth or deeper are tried in one round, which bounds the number of rounds.
const MAX_HOIST_DEPTH: u32 = 8;
/// How many lengths are tried for one `vsetvli`: that of its own instruction, then those that stop the earlier tries.
const MAX_LENGTHS_TRIED: usize = 4;
/// The iterations that block weights assume for a loop. An edge into a loop runs that much less often than its header.
const LOOP_ITERATIONS: f64 = 10.0;

/// What a step means for the state.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    /// An operation runs.
    Use(Requirement),
    /// The register gets `vl`.
    Grant(Requirement, RegId),
    /// A fault-only-first load may have reduced `vl`. The register, if any, gets the new one.
    FaultOnlyFirst(Option<RegId>),
    /// A def of a register that may become a length, with the AVL that it now equals if one is known.
    Write(RegId, Option<Avl>),
    /// The state is lost, as in a call.
    Clobber,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InsertionPoint {
    /// Before the step with this number.
    Step(usize),
    /// On the way to the block's successor at this position.
    Edge(usize),
}

/// One `vsetvli` or `vsetivli` to insert.
#[derive(Clone, Debug)]
pub(super) struct Vsetvli {
    pub place: InsertionPoint,
    pub vtype: Vtype,
    /// `None` keeps `vl`.
    pub length: Option<Avl>,
    /// The steps that ask for the length that it grants.
    pub grants: Vec<usize>,
}

/// By block, in the order in which they run.
pub(super) type VsetvlisByBlock = Vec<Vec<Vsetvli>>;

/// `events` has, by block, each event with the index of its step.
pub(super) fn place(program: &Program<'_>, events: &[Vec<(usize, Event)>], vlen: Vlen) -> VsetvlisByBlock {
    let flow = &program.flow;
    let mut placer = Placer { program, events, vlen, is_hoisted: vec![false; events.len()] };
    let mut best = placer.solve();
    let blocks = || flow.order().iter().map(|&block| block as usize);
    let level =
        |block| if flow.loop_header(block) == Some(block) { flow.loop_depth(block).min(MAX_HOIST_DEPTH) } else { 0 };
    for current in (0..=MAX_HOIST_DEPTH).rev() {
        let is_open = |&block: &usize| flow.predecessors(block).len() > 1 && placer.inner_cost(&best, block) > 0.0;
        let mut candidates: Vec<_> = blocks().filter(|&block| level(block) == current).filter(is_open).collect();
        // One try with all candidates, and one more with those that were profitable.
        for _ in 0..2 {
            if candidates.is_empty() {
                break;
            }
            candidates.iter().for_each(|&candidate| placer.is_hoisted[candidate] = true);
            let tried = placer.solve();
            let profitable: Vec<_> = candidates
                .iter()
                .copied()
                .filter(|&candidate| placer.is_profitable(&best, &tried, candidate))
                .collect();
            if profitable.len() == candidates.len() && placer.total(&tried) <= placer.total(&best) {
                best = tried;
                break;
            }
            candidates.iter().for_each(|&candidate| placer.is_hoisted[candidate] = false);
            candidates = profitable;
        }
    }
    best
}

struct Placer<'a> {
    program: &'a Program<'a>,
    events: &'a [Vec<(usize, Event)>],
    vlen: Vlen,
    /// By block, whether its first `vsetvli` is hoisted onto the incoming edges.
    is_hoisted: Vec<bool>,
}

/// Where a lookahead starts. It follows the likeliest path from there.
#[derive(Clone, Copy)]
struct Lookahead {
    block: usize,
    event: usize,
    /// Whether it is for a `vsetvli` on an edge into the block. It then stays within the loop that the block heads, or
    /// else within the block.
    is_for_edge: bool,
    /// Whether a `vsetvli` in this block has set the current `vl`. That one can also write a granted length to a
    /// register.
    has_vsetvli: bool,
}

/// How far a state gets without another `vsetvli`.
struct Coverage {
    /// How many requirements it satisfies in a row.
    satisfied: usize,
    /// The types that satisfy them all.
    types: VtypeSet,
    /// The length of the first requirement that it does not satisfy, if that length is already available at the start.
    blocking_length: Option<Avl>,
}

impl Placer<'_> {
    fn solve(&self) -> VsetvlisByBlock {
        let flow = &self.program.flow;
        let mut vsetvlis = vec![Vec::new(); self.events.len()];
        let mut entries = vec![None; self.events.len()];
        // By block, the state that its back edges bring. It only ever loses knowledge, so the passes end.
        let mut from_back_edges: Vec<Option<VectorState>> = entries.clone();
        let meet = |known: Option<VectorState>, more: VectorState| known.map_or(more, |known| known.meet(more));
        for pass in 1.. {
            entries.fill(None);
            entries[0] = Some(VectorState::UNKNOWN);
            let (mut is_done, mut is_stable) = (vec![false; self.events.len()], true);
            for block in flow.order().iter().map(|&block| block as usize) {
                let entry = meet(from_back_edges[block], entries[block].expect("a predecessor comes earlier"));
                (entries[block], is_done[block]) = (Some(entry), true);
                let exit = self.run_block(block, entry, &mut vsetvlis[block]);
                for (position, next) in self.program.successors(block).iter().map(|&next| next as usize).enumerate() {
                    if !is_done[next] {
                        let is_outer = block == 0 && self.program.has_outer_entries;
                        let state =
                            if is_outer { exit } else { self.run_edge(exit, position, next, &mut vsetvlis[block]) };
                        entries[next] = Some(meet(entries[next], state));
                    } else if entries[next].is_some_and(|assumed| assumed.meet(exit) != assumed) {
                        from_back_edges[next] = Some(if pass < MAX_OPTIMISTIC_PASSES {
                            meet(from_back_edges[next], exit)
                        } else {
                            VectorState::UNKNOWN
                        });
                        is_stable = false;
                    } else if pass >= MAX_OPTIMISTIC_PASSES {
                        from_back_edges[next] = Some(VectorState::UNKNOWN);
                    }
                }
            }
            if is_stable {
                break;
            }
        }
        vsetvlis
    }

    fn run_block(&self, block: usize, mut state: VectorState, vsetvlis: &mut Vec<Vsetvli>) -> VectorState {
        vsetvlis.clear();
        // The index of the `vsetvli` that has set the current `vl`.
        let mut source: Option<usize> = None;
        for (index, &(step, event)) in self.events[block].iter().enumerate() {
            if let Event::Use(requirement) | Event::Grant(requirement, _) = event {
                let is_grant = matches!(event, Event::Grant(..));
                if !state.satisfies(&requirement, self.vlen) || is_grant && source.is_none() {
                    let ahead = Lookahead { block, event: index, is_for_edge: false, has_vsetvli: source.is_some() };
                    let (length, coverage) = self.choose(state, &requirement, ahead);
                    source = length.map_or(source, |_| Some(vsetvlis.len()));
                    let vtype = coverage.types.nearest(requirement.preferred);
                    vsetvlis.push(Vsetvli::apply(InsertionPoint::Step(step), length, vtype, &mut state));
                }
                if is_grant {
                    vsetvlis[source.expect("a grant makes sure that one has set vl")].grants.push(step);
                }
            }
            if let Event::FaultOnlyFirst(_) | Event::Clobber = event {
                source = None;
            }
            event.change(&mut state);
        }
        state
    }

    fn run_edge(
        &self,
        mut state: VectorState,
        position: usize,
        next: usize,
        vsetvlis: &mut Vec<Vsetvli>,
    ) -> VectorState {
        let ahead = Lookahead { block: next, event: 0, is_for_edge: true, has_vsetvli: false };
        if self.is_hoisted[next]
            && let Some(requirement) = self.first_requirement(ahead)
        {
            let (length, coverage) = self.choose(state, &requirement, ahead);
            if coverage.satisfied > self.coverage(state, false, ahead).satisfied {
                let vtype = coverage.types.nearest(requirement.preferred);
                vsetvlis.push(Vsetvli::apply(InsertionPoint::Edge(position), length, vtype, &mut state));
            }
        }
        state
    }

    /// The length to set so that `requirement` and most of what follows are satisfied, and how far that gets. `None`
    /// keeps `vl`, which wins a tie.
    fn choose(&self, state: VectorState, requirement: &Requirement, ahead: Lookahead) -> (Option<Avl>, Coverage) {
        let kept = state.types.same_ratio().map(|types| {
            let mut state = state;
            state.types = types;
            (None, self.coverage(state, true, ahead))
        });
        let attempt = |length| {
            let ahead = Lookahead { has_vsetvli: !ahead.is_for_edge, ..ahead };
            (Some(length), self.coverage(VectorState::set(requirement.types, length), true, ahead))
        };
        // If this instruction accepts other lengths too, the length of a later one may get further.
        let attempts = std::iter::successors(Some(attempt(requirement.length)), |(_, coverage)| {
            coverage.blocking_length.map(attempt)
        });
        let all = kept.into_iter().chain(attempts.take(MAX_LENGTHS_TRIED));
        all.reduce(|best, next| if next.1.satisfied > best.1.satisfied { next } else { best })
            .expect("one was attempted")
    }

    /// Runs `state` along the lookahead. With `may_narrow`, its type is not chosen yet, so each requirement can narrow
    /// the set.
    fn coverage(&self, mut state: VectorState, may_narrow: bool, ahead: Lookahead) -> Coverage {
        let (mut satisfied, mut written, mut blocking_length) = (0, Vec::new(), None);
        for (is_own_block, event) in self.path(ahead) {
            match event {
                Event::Grant(..) if !(is_own_block && ahead.has_vsetvli) => break,
                Event::Use(requirement) | Event::Grant(requirement, _) => {
                    let mut narrowed = state;
                    narrowed.types = if may_narrow { state.types & requirement.types } else { state.types };
                    if narrowed.types == VtypeSet::NONE || !narrowed.satisfies(&requirement, self.vlen) {
                        blocking_length = Some(requirement.length).filter(|&length| !written.contains(&length));
                        break;
                    }
                    (state, satisfied) = (narrowed, satisfied + 1);
                }
                Event::Clobber => break,
                Event::FaultOnlyFirst(_) | Event::Write(..) => {}
            }
            written.extend(event.written().map(Avl::Value));
            event.change(&mut state);
        }
        Coverage { satisfied, types: state.types, blocking_length }
    }

    /// The first requirement ahead, if a `vsetvli` before the block can satisfy it.
    fn first_requirement(&self, ahead: Lookahead) -> Option<Requirement> {
        let mut written = Vec::new();
        for (_, event) in self.path(ahead) {
            match event {
                Event::Use(requirement) => {
                    return Some(requirement).filter(|requirement| !written.contains(&requirement.length));
                }
                Event::Write(register, _) => written.push(Avl::Value(register)),
                _ => break,
            }
        }
        None
    }

    /// The events of a lookahead, each with whether it is in the first block.
    fn path(&self, ahead: Lookahead) -> impl Iterator<Item = (bool, Event)> {
        let flow = &self.program.flow;
        let likeliest = move |&block: &usize| {
            let successors = self.program.successors(block).iter().map(|&next| next as usize);
            let is_busy = |next: usize| !self.events[next].is_empty();
            let goes_on = |next| !self.program.successors(next).is_empty();
            successors.max_by_key(|&next| (flow.loop_depth(next), is_busy(next), goes_on(next)))
        };
        let is_inside = move |&block: &usize| {
            let mut headers = std::iter::successors(flow.loop_header(block), |&header| flow.outer_header(header));
            !ahead.is_for_edge || block != ahead.block && headers.any(|header| header == ahead.block)
        };
        let blocks =
            std::iter::successors(likeliest(&ahead.block), likeliest).take(LOOKAHEAD_BLOCKS).take_while(is_inside);
        let later =
            blocks.flat_map(|block| &self.events[block]).take(LOOKAHEAD_EVENTS).map(|&(_, event)| (false, event));
        self.events[ahead.block][ahead.event..].iter().map(|&(_, event)| (true, event)).chain(later)
    }

    /// An estimate of how often it runs.
    fn weight(&self, block: usize, vsetvli: &Vsetvli) -> f64 {
        let weight = |block| f64::from(self.program.flow.weight(block));
        match vsetvli.place {
            InsertionPoint::Step(_) => weight(block),
            InsertionPoint::Edge(position) => {
                let (flow, next) = (&self.program.flow, self.program.successors(block)[position] as usize);
                weight(block)
                    .min(weight(next) / if flow.loop_header(next) == Some(next) { LOOP_ITERATIONS } else { 1.0 })
            }
        }
    }

    fn cost(&self, vsetvlis: &VsetvlisByBlock, blocks: &[u32]) -> f64 {
        let of_block = |&block: &u32| vsetvlis[block as usize].iter().map(move |it| self.weight(block as usize, it));
        blocks.iter().flat_map(of_block).sum()
    }

    fn total(&self, vsetvlis: &VsetvlisByBlock) -> f64 {
        self.cost(vsetvlis, self.program.flow.order())
    }

    /// The cost of the loop that `block` heads, or else of the block.
    fn inner_cost(&self, vsetvlis: &VsetvlisByBlock, block: usize) -> f64 {
        match self.program.flow.loop_blocks(block) {
            [] => self.cost(vsetvlis, &[block as u32]),
            blocks => self.cost(vsetvlis, blocks),
        }
    }

    /// Whether hoisting out of `candidate` saves more than the `vsetvli`s on its edges cost. A tie counts as a gain if
    /// some of the edges need none.
    fn is_profitable(&self, before: &VsetvlisByBlock, after: &VsetvlisByBlock, candidate: usize) -> bool {
        let predecessors = self.program.flow.predecessors(candidate);
        let on_edges = predecessors.iter().map(|&block| block as usize).flat_map(|block| {
            let successors = self.program.successors(block);
let leads_here = move |vsetvli: &&Vsetvli| {
matches!(vsetvli.place, InsertionPoint::Edge(position) if successors[position] as usize == candidate)
};
            after[block].iter().filter(leads_here).map(move |vsetvli| self.weight(block, vsetvli))
        });
        let (count, price) = on_edges.fold((0, 0.0), |(count, price), weight| (count + 1, price + weight));
        let saved = self.inner_cost(before, candidate) - self.inner_cost(after, candidate);
        saved > price || saved == price && (1..predecessors.len()).contains(&count)
    }
}

impl Vsetvli {
    /// Also makes `state` what it is after the new instruction.
    fn apply(place: InsertionPoint, length: Option<Avl>, vtype: Vtype, state: &mut VectorState) -> Self {
        match length {
            Some(length) => *state = VectorState::set(VtypeSet::only(vtype), length),
            None => state.types = VtypeSet::only(vtype),
        }
        Self { place, vtype, length, grants: Vec::new() }
    }
}

impl Event {
    fn written(self) -> Option<RegId> {
        match self {
            Self::Grant(_, register) | Self::Write(register, _) => Some(register),
            Self::FaultOnlyFirst(result) => result,
            Self::Use(_) | Self::Clobber => None,
        }
    }

    fn change(self, state: &mut VectorState) {
        match self {
            Self::Use(_) => {}
            Self::Grant(requirement, result) => state.write(result, Some(requirement.length)),
            Self::FaultOnlyFirst(result) => state.shrink(result),
            Self::Write(register, source) => state.write(register, source),
            Self::Clobber => *state = VectorState::UNKNOWN,
        }
    }
}
