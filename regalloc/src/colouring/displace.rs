//! Finds room for a pinned node by taking colours away from its neighbours, which then choose again.
//!
//! Pinned nodes cannot be spilled, and groups among them leave gaps that no order of colouring avoids. A node weighs
//! more each time it has had no room, so the hard ones settle and the easy ones move around them.

use super::graph::Graph;
use super::variables::Variable;
use crate::Registers;

/// The search gives up when it has looked at the pinned nodes' edges this many times over, and at this many more.
const ROUNDS: u64 = 40;
const LEAST_EDGES: u64 = 200_000;

#[derive(Default)]
pub(super) struct Contest {
    /// For each node, how often it has had no room. It stays empty until one has had none.
    failures: Vec<u32>,
    turn: usize,
    edges_left: u64,
}

impl Graph<'_> {
    /// For each member of a node: its number, a neighbouring node that has a colour, and the registers that this blocks.
    fn rivals(&self, node: u32) -> impl Iterator<Item = (i32, u32, Registers)> {
        let class = self.variables[node as usize].class;
        (0..).zip(self.members(node)).flat_map(move |(member, variable)| {
            self.edges[variable].iter().chain(&self.gained[variable]).filter_map(move |&neighbour| {
                let neighbour = self.parents[neighbour as usize];
                let (rival, mut blocked) = (&self.variables[neighbour as usize], Registers::NONE);
                self.machine.add_overlapping(rival.class, rival.colour?, class, &mut blocked);
                Some((member, self.leader(neighbour), blocked))
            })
        })
    }

    /// The first register at which a pinned node displaces the least. Those that lose their colour go on `pending`.
    pub fn displace(&mut self, node: u32, contest: &mut Contest, pending: &mut Vec<u32>) -> Option<u8> {
        if contest.failures.is_empty() {
            contest.failures = vec![0; self.variables.len()];
            let pinned = self.variables.iter().zip(&self.degrees).filter(|(variable, _)| variable.is_pinned);
            contest.edges_left = LEAST_EDGES + ROUNDS * pinned.map(|(_, &degree)| u64::from(degree)).sum::<u64>();
        }
        contest.turn += 1;
        contest.failures[node as usize] += 1;
        let Variable { value, class, is_group, .. } = self.variables[node as usize];
        let (value, pool) = (self.problem.value(value), &self.machine[class]);
        let mut costs = [0u64; 256];
        for (member, rival, blocked) in self.rivals(node) {
            // A wide node with many neighbours is hard to place again.
            let size = u64::from(self.variables[rival as usize].count) * u64::from(self.degrees[rival as usize]);
            for first in blocked.iter().filter_map(|register| pool.step(value, register, -member)) {
                costs[usize::from(first)] += size * (1 + u64::from(contest.failures[rival as usize]));
            }
        }
        let suits = |&first: &u8| {
            let suits_member = |(member, variable): (i32, &Variable)| {
                let unsuitable =
                    if variable.is_pinned { self.limits[variable.limits as usize].all() } else { Registers::NONE };
                pool.step(value, first, member)
                    .is_some_and(|register| (pool.registers & !unsuitable).contains(register))
            };
            (!is_group || first.is_multiple_of(value.alignment))
                && (0..).zip(&self.variables[self.members(node)]).all(suits_member)
        };
        // Ties fall differently each time, lest the same few nodes chase each other.
        let (front, back) = pool.order.split_at(contest.turn.checked_rem(pool.order.len())?);
        let first = back.iter().chain(front).copied().filter(suits).min_by_key(|&first| costs[usize::from(first)])?;

        let is_in_the_way = |(member, _, blocked): &(i32, u32, Registers)| {
            pool.step(value, first, *member).is_some_and(|register| blocked.contains(register))
        };
        let mut losers: Vec<_> = self.rivals(node).filter(is_in_the_way).map(|(_, rival, _)| rival).collect();
        losers.sort_unstable_by_key(|&loser| (self.variables[loser as usize].count, loser));
        losers.dedup();
        let members = losers.iter().chain([&node]).flat_map(|&node| self.members(node));
        let edges = members.map(|member| 1 + u64::from(self.degrees[member])).sum();
        contest.edges_left = contest.edges_left.checked_sub(edges)?;
        for &loser in &losers {
            let members = self.members(loser);
            self.variables[members].iter_mut().for_each(|member| member.colour = None);
        }
        pending.extend(losers);
        Some(first)
    }
}
