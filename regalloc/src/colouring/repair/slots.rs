//! Spill slot assignment, by a linear scan over one interval for each spilled node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use opsmith_core::internal::sort_by_number;

use crate::allocation::{Slot, SlotMember};
use crate::colouring::graph::WebId;
use crate::colouring::state::{Input, Lookahead, Position};
use crate::containers::{Id, IdRange, IdVec, id_types};

id_types! {
    /// A position in [`SlotAssignment::slots`].
    struct SlotId;
}

/// The first and the last position at which any spilled member of a node is live.
#[derive(Clone, Copy)]
struct Interval {
    first: Position,
    last: Position,
}

/// A slot that has been handed out. They sort by when they become free.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lease {
    last: Position,
    slot: SlotId,
}

#[derive(Default)]
pub(super) struct SlotAssignment {
    pub slots: Vec<Slot>,
    /// Indexed by the leaders of the spilled nodes. A group has one slot for all its members.
    of_node: IdVec<WebId, SlotId>,
}

impl SlotAssignment {
    /// Two nodes share a slot if they need the same kind and their intervals are disjoint.
    pub fn new(input: Input, lookahead: &Lookahead, needs_slot: &IdVec<WebId, bool>) -> Self {
        let intervals = intervals(input, lookahead, needs_slot);
        let mut nodes: Vec<_> =
            intervals.enumerated().filter_map(|(node, &interval)| Some((node, interval?))).collect();
        sort_by_number(&mut nodes, |(_, interval)| interval.first.number());
        let (mut slots, mut of_node) = (IdVec::default(), IdVec::filled(input.webs.len(), SlotId::default()));
        let mut leases_by_kind: Vec<(Slot, BinaryHeap<Reverse<Lease>>)> = Vec::new();
        for (node, Interval { first, last }) in nodes {
            let leader = &input.webs[node];
            let members = &input.webs[IdRange::with_len(node, leader.count.into())];
            let size = members.iter().map(|member| member.size).fold(leader.size, Ord::max);
            let kind = Slot { class: leader.class, size, count: leader.count };
            let leases = match leases_by_kind.iter().position(|(other, _)| *other == kind) {
                Some(index) => &mut leases_by_kind[index].1,
                None => &mut leases_by_kind.push_mut((kind, BinaryHeap::new())).1,
            };
            let slot = match leases.peek() {
                Some(&Reverse(Lease { last: ended, slot })) if ended < first => {
                    leases.pop();
                    slot
                }
                _ => slots.push(kind),
            };
            leases.push(Reverse(Lease { last, slot }));
            of_node[node] = slot;
        }
        Self { slots: slots.into_vec(), of_node }
    }

    /// Where a web that needs a slot is stored.
    pub fn place(&self, input: &Input, id: WebId) -> SlotMember {
        let web = &input.webs[id];
        SlotMember { slot: self.of_node[web.leader(id)].index() as u32, member: web.member }
    }
}

fn intervals(input: Input, lookahead: &Lookahead, needs_slot: &IdVec<WebId, bool>) -> IdVec<WebId, Option<Interval>> {
    let Input { function, flow, live, webs, .. } = input;
    let mut intervals = IdVec::filled(webs.len(), None);
    let mut cover = |web: WebId, first: Position, last: Position| {
        if needs_slot[web] {
            let interval = intervals[webs[web].leader(web)].get_or_insert(Interval { first, last });
            *interval = Interval { first: interval.first.min(first), last: interval.last.max(last) };
        }
    };
    for block in flow.blocks() {
        let positions = lookahead.block_positions(block);
        live.live_in[block].iter().for_each(|&web| cover(web, positions.start, positions.start));
        live.live_out(function, block).for_each(|web| cover(web, positions.last(), positions.last()));
        // The edits for a joined instruction come before its run, so its operands need their slots from there on.
        let mut run_start = positions.start;
        for (position, instruction) in positions.iter().zip(function.instructions(block).iter()) {
            run_start = if function.is_joined(instruction) { run_start } else { position };
            live.use_defs[instruction].iter().for_each(|it| cover(it.id, run_start, position));
        }
    }
    intervals
}
