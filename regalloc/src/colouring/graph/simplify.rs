//! Simplification: finds the order in which to colour the nodes.

use opsmith_core::internal::sort_by_number;

use super::{Graph, Web, WebId, sort_key};
use crate::containers::IdVec;

/// How much dearer it is to spill a group. Its reload needs several free registers side by side.
const GROUP_SPILL_FACTOR: f32 = 2.0;

/// The cost of spilling a node. A web that few registers suit is hard to reload, so its weight rises with the share
/// of the pool that its operands disallow, to at most twice as much.
pub(super) fn spill_cost(graph: &Graph, node: WebId) -> f32 {
    let cost = |member: &Web| {
        let disallowed = graph.penalties.get(member).map_or(0, |penalties| penalties.disallowed.len());
        let disallowed_share = disallowed as f32 / graph.pools[member.class].order.len().max(1) as f32;
        let group_factor = if member.is_group { GROUP_SPILL_FACTOR } else { 1.0 };
        member.spill_weight * (1.0 + disallowed_share) * group_factor
    };
    graph.webs[graph.members(node)].iter().map(cost).sum()
}

/// The nodes in the order in which to colour them.
///
/// Nodes are removed from the graph while one has fewer neighbours than colours, and are coloured in the reverse order.
/// If there is no such node, the cheapest to spill is removed; it may still find a colour (Briggs's optimistic
/// colouring). Groups are removed after all single webs and so coloured before them, as those can fill the gaps.
pub(super) fn colouring_order(graph: &mut Graph) -> Vec<WebId> {
    let is_node = |&web: &WebId| graph.merged.root(web) == web && graph.webs[web].member == 0 && !graph.is_omitted[web];
    let (mut groups, mut singles) = (Vec::new(), Vec::with_capacity(graph.webs.len()));
    for node in graph.webs.ids().rev().filter(is_node) {
        if graph.webs[node].is_group { &mut groups } else { &mut singles }.push(node);
    }
    let mut excess = IdVec::filled(graph.webs.len(), 0u32);
    for &node in singles.iter().chain(&groups) {
        let colours: u32 = graph.webs[graph.members(node)].iter().map(|member| colour_count(graph, member)).sum();
        excess[node] = (degree(graph, node) + 1).saturating_sub(colours);
    }
    let mut simplifier = Simplifier {
        significant: excess.iter().filter(|&&excess| excess != 0).count(),
        excess,
        stack: Vec::with_capacity(singles.len() + groups.len()),
        has_groups: !groups.is_empty(),
    };
    simplifier.remove_all(graph, &singles, false);
    simplifier.remove_all(graph, &groups, true);
    let mut order = simplifier.stack;
    order.reverse();
    sort_by_number(&mut order, |&node| [u32::from(!graph.is_pinned(node)), !u32::from(graph.webs[node].count)]);
    order
}

#[inline]
fn degree(graph: &Graph, node: WebId) -> u32 {
    graph.degrees[graph.members(node)].iter().sum()
}

/// How many registers a web can have without a penalty. If each has one, all count.
fn colour_count(graph: &Graph, web: &Web) -> u32 {
    let pool = &graph.pools[web.class];
    let unpenalised = graph.penalties.get(web).map_or(0, |penalties| (pool.registers & !penalties.registers()).len());
    (if unpenalised == 0 { pool.order.len() } else { unpenalised }) as u32
}

struct Simplifier {
    /// How many neighbours each node must lose before it is sure of a colour. It is zero for the nodes on the stack.
    excess: IdVec<WebId, u32>,
    /// How many nodes have an excess.
    significant: usize,
    stack: Vec<WebId>,
    has_groups: bool,
}

impl Simplifier {
    /// Puts `nodes` on the stack. They are all the groups or all the single webs.
    fn remove_all(&mut self, graph: &mut Graph, nodes: &[WebId], are_groups: bool) {
        // The stack is the worklist too: the nodes from `removed` on still count as neighbours.
        let (mut removed, goal) = (self.stack.len(), self.stack.len() + nodes.len());
        self.stack.extend(nodes.iter().filter(|&&node| self.excess[node] == 0));
        let mut candidates: Option<Vec<WebId>> = None;
        while self.significant > 0 && removed < goal {
            if removed == self.stack.len() {
                let candidates = candidates.get_or_insert_with(|| self.spill_candidates(graph, nodes));
                let Some(node) = candidates.pop() else { break };
                if std::mem::take(&mut self.excess[node]) == 0 {
                    continue;
                }
                self.significant -= 1;
                self.stack.push(node);
            }
            for member in graph.members(self.stack[removed]).iter() {
                self.remove_edges(graph, member, are_groups);
            }
            removed += 1;
        }
    }

    /// Lowers the excess of a web's neighbours, and stacks those that reach zero and whose turn it is.
    #[inline]
    fn remove_edges(&mut self, graph: &mut Graph, web: WebId, is_turn_of_groups: bool) {
        let Graph { adjacency, merged, marks, webs, .. } = graph;
        let visited = marks.fresh();
        for neighbour in adjacency.of(web) {
            let neighbour = merged.root(neighbour);
            let node = if self.has_groups { webs[neighbour].leader(neighbour) } else { neighbour };
            let excess = &mut self.excess[node];
            if *excess == 0 || marks.replace(neighbour, visited) == visited {
                continue;
            }
            *excess -= 1;
            if *excess == 0 {
                self.significant -= 1;
                if webs[node].is_group == is_turn_of_groups {
                    self.stack.push(node);
                }
            }
        }
    }

    /// The significant ones among `nodes`, sorted by Chaitin's metric of cost over degree. The best to spill is last.
    fn spill_candidates(&self, graph: &Graph, nodes: &[WebId]) -> Vec<WebId> {
        let mut candidates: Vec<WebId> = nodes.iter().copied().filter(|&node| self.excess[node] != 0).collect();
        sort_by_number(&mut candidates, |&node| {
            let cost_per_neighbour = spill_cost(graph, node) / (degree(graph, node) + 1) as f32;
            [u32::from(!graph.is_pinned(node)), !sort_key(cost_per_neighbour)]
        });
        candidates
    }
}
