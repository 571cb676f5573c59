//! Finds room for a pinned node by taking the colours of some neighbours away. Those then choose again.
//!
//! A pinned node cannot be spilled, and pinned groups can leave gaps that no order of colouring avoids. This is a local
//! search. A node gets dearer to displace each time it finds no room, so in the end the nodes that are hard to place
//! stay put and the easy ones move around them.

use opsmith_core::internal::sort_by_number;

use super::{Graph, Web, WebId};
use crate::containers::{Id, IdVec};
use crate::problem::Registers;

/// The search gives up once it has visited each edge of the pinned webs this many times, so its time stays linear.
const VISITS_PER_EDGE: u64 = 40;

/// Further visits that every graph gets. A small graph can be tight too, and these take little time.
const EXTRA_VISITS: u64 = 200_000;

/// One turn in this many of a random walk ignores the costs. The others still work towards a solution.
const RANDOM_TURNS: u64 = 3;

/// How a node that finds no room chooses whom to displace.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    /// Always the cheapest. Two groups can then keep displacing each other, where a dearer move would make room for both.
    Greedy,
    /// Now and then any, which leaves such a cycle.
    RandomWalk,
}

pub(super) struct Displacer {
    search: Search,
    /// How often each node has found no room. It is empty until the first one does.
    failures: IdVec<WebId, u32>,
    /// How many times room has been asked for.
    turn: usize,
    visits_left: u64,
}

/// A coloured neighbour of one member of a node.
struct Rival {
    /// Which member that is.
    member: i32,
    /// The node that the neighbour belongs to.
    node: WebId,
    /// The registers of the member's class that the neighbour's colour takes.
    blocked: Registers,
}

#[inline]
fn for_each_rival(graph: &Graph, node: WebId, mut visit: impl FnMut(Rival)) {
    let class = graph.webs[node].class;
    for (member, web) in (0..).zip(graph.members(node).iter()) {
        for id in graph.neighbours(web) {
            let (neighbour, mut blocked) = (&graph.webs[id], Registers::NONE);
            let Some(colour) = neighbour.colour else { continue };
            graph.pools.add_aliases(neighbour.class, colour, class, &mut blocked);
            visit(Rival { member, node: neighbour.leader(id), blocked });
        }
    }
}

/// A fixed function of the turn that looks random, so that the same problem always gets the same result.
fn scramble(turn: usize) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (turn as u64).wrapping_mul(GOLDEN_RATIO);
    (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO) >> 32
}

impl Displacer {
    pub fn new(search: Search) -> Self {
        Self { search, failures: IdVec::default(), turn: 0, visits_left: 0 }
    }

    /// Frees the cheapest first register for a pinned node, and adds the nodes that lose their colour to `pending`.
    /// It fails if no register suits the node, or if the search has run too long.
    pub fn make_room(&mut self, graph: &mut Graph, node: WebId, pending: &mut Vec<WebId>) -> Option<u8> {
        if self.failures.is_empty() {
            self.failures = IdVec::filled(graph.webs.len(), 0);
            let pinned = graph.webs.iter().zip(graph.degrees.iter()).filter(|(web, _)| web.is_pinned);
            self.visits_left =
                EXTRA_VISITS + VISITS_PER_EDGE * pinned.map(|(_, &degree)| u64::from(degree)).sum::<u64>();
        }
        self.turn += 1;
        self.failures[node] += 1;
        let first = self.cheapest(graph, node)?;
        let (value, pool) = (graph.function.value(graph.webs[node].value), graph.pool(node));
        let mut losers = Vec::new();
        for_each_rival(graph, node, |rival| {
            if pool.step(value, first, rival.member).is_some_and(|register| rival.blocked.contains(register)) {
                losers.push(rival.node);
            }
        });
        // `pending` is a stack, so the widest choose first.
        sort_by_number(&mut losers, |&loser| [graph.webs[loser].count.into(), loser.number()]);
        losers.dedup();
        let mut visits = 0;
        for &affected in losers.iter().chain([&node]) {
            graph.degrees[graph.members(affected)].iter().for_each(|&degree| visits += 1 + u64::from(degree));
        }
        self.visits_left = self.visits_left.checked_sub(visits)?;
        for &loser in &losers {
            let members = graph.members(loser);
            graph.webs[members].iter_mut().for_each(|member| member.colour = None);
        }
        pending.extend(losers);
        Some(first)
    }

    /// The first register that suits a node and displaces the least.
    fn cheapest(&self, graph: &Graph, node: WebId) -> Option<u8> {
        let Web { value, class, is_group, .. } = graph.webs[node];
        let (value, pool) = (graph.function.value(value), &graph.pools[class]);
        let mut costs = [0u64; Registers::CAPACITY];
        for_each_rival(graph, node, |rival| {
            // A wide node with many neighbours is hard to place again.
            let difficulty = u64::from(graph.webs[rival.node].count) * u64::from(graph.degrees[rival.node]);
            for first in rival.blocked.iter().filter_map(|register| pool.step(value, register, -rival.member)) {
                costs[usize::from(first)] += difficulty * (1 + u64::from(self.failures[rival.node]));
            }
        });
        let suits = |&first: &u8| {
            let suits_member = |(offset, member): (i32, &Web)| {
                let usable = pool.registers & !graph.penalties.forbidden(member);
                pool.step(value, first, offset).is_some_and(|register| usable.contains(register))
            };
            (!is_group || first.is_multiple_of(value.alignment))
                && (0..).zip(&graph.webs[graph.members(node)]).all(suits_member)
        };
        let random = scramble(self.turn);
        let is_random = self.search == Search::RandomWalk && random.is_multiple_of(RANDOM_TURNS);
        // The order is rotated each turn so that ties fall differently, or a few nodes could displace each other for
        // ever.
        let (front, back) = pool.order.split_at(if is_random { 0 } else { self.turn.checked_rem(pool.order.len())? });
        let mut suitable = [back, front].concat();
        suitable.retain(suits);
        if is_random {
            return Some(suitable[(random / RANDOM_TURNS).checked_rem(suitable.len() as u64)? as usize]);
        }
        suitable.iter().copied().min_by_key(|&first| costs[usize::from(first)])
    }
}
