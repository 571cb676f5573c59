//! Selection: gives each node in turn the cheapest colour that its neighbours leave, if there is one.

use super::banks::BankConflicts;
use super::displace::{Displacer, Search};
use super::simplify::{colouring_order, spill_cost};
use super::{Graph, Hint, Web, WebId, sort_key};
use crate::containers::{Id, IdVec, Lists};
use crate::liveness::LiveSets;
use crate::problem::{AllocationError, AllocationErrorKind, ClassId, Registers};

/// The cost of taking a register that is the hint of an uncoloured neighbour. It is only meant to break ties.
const NEIGHBOUR_HINT_COST: f32 = 0.01;

/// The share of a copy's weight that is saved by taking the hint of an uncoloured partner, which may not get it.
const PARTNER_HINT_SHARE: f32 = 0.5;

/// Colours the graph. A node that finds no colour is left to the repair walk, unless it is pinned.
pub(crate) fn colour(
    graph: &mut Graph,
    live: &LiveSets<WebId>,
    bank_weight: f32,
    search: Search,
) -> Result<(), AllocationError> {
    graph.merged.roots();
    let mut selector = Selector::new(graph, live, bank_weight);
    let (mut pending, mut displacer) = (colouring_order(graph), Displacer::new(search));
    pending.reverse();
    while let Some(node) = pending.pop() {
        let (is_pinned, pending_before) = (graph.is_pinned(node), pending.len());
        let first = match selector.choose(graph, node, is_pinned) {
            Some(first) => first,
            None if is_pinned => {
                displacer.make_room(graph, node, &mut pending).ok_or_else(|| no_room(graph, live, node))?
            }
            None => continue,
        };
        let (value, pool) = (graph.function.value(graph.webs[node].value), graph.pool(node));
        for (offset, member) in (0..).zip(graph.members(node).iter()) {
            graph.webs[member].colour = pool.step(value, first, offset);
        }
        for &changed in pending[pending_before..].iter().chain([&node]) {
            for web in graph.members(changed).iter() {
                selector.interests[web] = Interest::of(&graph.webs[web]);
            }
        }
    }
    Ok(())
}

/// The error for a pinned node that finds no colour. It names the node's first instruction.
fn no_room(graph: &Graph, live: &LiveSets<WebId>, node: WebId) -> AllocationError {
    let mentions_node =
        |&at: &_| live.use_defs[at].iter().any(|it| graph.members(node).contains(graph.merged.root(it.id)));
    AllocationError {
        instruction: graph.flow.instructions(graph.function).find(mentions_node).map(Id::index),
        kind: AllocationErrorKind::Unsatisfiable(graph.pool(node).name),
    }
}

/// The register that a web has or would like. It repeats the colour and the hint of a [`Web`] in a form that lets the
/// scan of a node's neighbours run without a branch.
#[derive(Clone, Copy)]
struct Interest {
    kind: InterestKind,
    register: u8,
}

#[derive(Clone, Copy)]
enum InterestKind {
    Colour,
    Hint,
    None,
}

impl Interest {
    fn of(web: &Web) -> Self {
        match (web.colour, web.hint) {
            (Some(register), _) => Self { kind: InterestKind::Colour, register },
            (None, Some(register)) => Self { kind: InterestKind::Hint, register },
            (None, None) => Self { kind: InterestKind::None, register: 0 },
        }
    }
}

/// The other end of a copy that was not coalesced.
#[derive(Clone, Copy)]
struct Partner {
    web: WebId,
    weight: f32,
}

/// The registers that one member of the current node should stay away from.
struct Obstacles {
    /// Those that it cannot have.
    blocked: Registers,
    /// The hints of its uncoloured neighbours.
    hinted: Registers,
}

/// What is known about the choices of the current node. The vectors are reused from node to node.
#[derive(Default)]
struct Survey {
    members: Vec<Obstacles>,
    /// The first registers that would save moves, each listed once.
    savings: Vec<Hint>,
    /// Indexed by the bank of the first register.
    bank_costs: Vec<f32>,
}

/// The best first register so far.
struct Choice {
    /// Its position in the allocation order.
    rank: usize,
    /// The part of its cost that is due to penalties.
    penalty: f32,
}

struct Selector {
    partners: Lists<WebId, Partner>,
    hints: Lists<WebId, Hint>,
    interests: IdVec<WebId, Interest>,
    banks: BankConflicts,
    /// For each class, the length of the prefix of its allocation order that has been used.
    high_water_marks: IdVec<ClassId, usize>,
    survey: Survey,
}

impl Selector {
    /// Also sets each web's [`hint`](Web::hint).
    fn new(graph: &mut Graph, live: &LiveSets<WebId>, bank_weight: f32) -> Self {
        let (count, merged) = (graph.webs.len(), &graph.merged);
        let mut partners = Vec::with_capacity(2 * graph.affinities.len());
        for affinity in &graph.affinities {
            let (a, b, weight) = (merged.root(affinity.ends[0]), merged.root(affinity.ends[1]), affinity.weight);
            if a != b {
                partners.extend_from_slice(&[(a, Partner { web: b, weight }), (b, Partner { web: a, weight })]);
            }
        }
        let partners = Lists::group(count, &partners);
        let hints: Vec<_> = graph.hints.iter().map(|&(web, hint)| (merged.root(web), hint)).collect();
        let hints = Lists::group(count, &hints);
        for (id, web) in graph.webs.ids().zip(graph.webs.iter_mut()) {
            web.hint = hints[id].iter().max_by_key(|hint| sort_key(hint.weight)).map(|hint| hint.register);
        }
        Self {
            partners,
            hints,
            interests: graph.webs.iter().map(Interest::of).collect(),
            banks: BankConflicts::new(graph, live, bank_weight),
            high_water_marks: graph.pools.per_class(0),
            survey: Survey::default(),
        }
    }

    fn obstacles(&self, graph: &Graph, web: WebId) -> Obstacles {
        let (class, pool) = (graph.webs[web].class, graph.pool(web));
        let mut by_kind = [Registers::NONE; 3];
        if pool.has_aliases {
            for neighbour in graph.neighbours(web) {
                let Interest { kind, register } = self.interests[neighbour];
                graph.pools.add_aliases(graph.webs[neighbour].class, register, class, &mut by_kind[kind as usize]);
            }
        } else {
            let interests = graph.neighbours(web).map(|neighbour| self.interests[neighbour]);
            interests.for_each(|Interest { kind, register }| by_kind[kind as usize].insert(register));
        }
        let coloured = by_kind[InterestKind::Colour as usize];
        let blocked = coloured | !pool.registers | graph.penalties.forbidden(&graph.webs[web]);
        Obstacles { blocked, hinted: by_kind[InterestKind::Hint as usize] }
    }

    /// Fills the survey from the neighbours, copy partners and fixed operands of a node.
    fn take_survey(&mut self, graph: &Graph, node: WebId) {
        let (value, pool) = (graph.function.value(graph.webs[node].value), graph.pool(node));
        self.survey.members.clear();
        self.survey.savings.clear();
        for (offset, member) in (0..).zip(graph.members(node).iter()) {
            let obstacles = self.obstacles(graph, member);
            self.survey.members.push(obstacles);
            let of_partners = self.partners[member].iter().filter_map(|&Partner { web, weight }| {
                let partner = &graph.webs[web];
                let by_hint = partner.hint.map(|register| Hint { register, weight: weight * PARTNER_HINT_SHARE });
                partner.colour.map(|register| Hint { register, weight }).or(by_hint)
            });
            for Hint { register, weight } in of_partners.chain(self.hints[member].iter().copied()) {
                let Some(first) = pool.step(value, register, -offset) else { continue };
                match self.survey.savings.iter_mut().find(|saving| saving.register == first) {
                    Some(saving) => saving.weight += weight,
                    None => self.survey.savings.push(Hint { register: first, weight }),
                }
            }
        }
        self.banks.weigh(graph, node, &mut self.survey.bank_costs);
    }

    /// The cheapest first register for a node. There is none if all are blocked, or if a spill is cheaper.
    fn choose(&mut self, graph: &Graph, node: WebId, is_pinned: bool) -> Option<u8> {
        self.take_survey(graph, node);
        let Web { value, class, is_group, .. } = graph.webs[node];
        let (value, pool, members) =
            (graph.function.value(value), &graph.pools[class], &graph.webs[graph.members(node)]);
        let (survey, high_water_mark) = (&self.survey, &mut self.high_water_marks[class]);
        let worst_bank_cost = survey.bank_costs.iter().copied().fold(0.0, f32::max);
        let greatest_saving = survey.savings.iter().map(|saving| saving.weight).fold(0.0, f32::max);
        let (mut best, mut best_cost) = (None, f32::INFINITY);
        'candidates: for (rank, &first) in pool.order.iter().enumerate() {
            if survey.members[0].blocked.contains(first) || is_group && !first.is_multiple_of(value.alignment) {
                continue;
            }
            let saving = survey.savings.iter().find(|saving| saving.register == first).map(|saving| saving.weight);
            // Once a register costs nothing, only a saving can beat it.
            if best_cost <= 0.0 && saving.is_none() {
                continue;
            }
            let (mut hint_cost, mut penalty) = (-saving.unwrap_or(0.0), 0.0);
            for (offset, (member, obstacles)) in (0..).zip(members.iter().zip(&survey.members)) {
                let register = if offset == 0 { Some(first) } else { pool.step(value, first, offset) };
                let Some(register) = register.filter(|&register| !obstacles.blocked.contains(register)) else {
                    continue 'candidates;
                };
                penalty += graph.penalties.cost(member, register);
                hint_cost += if obstacles.hinted.contains(register) { NEIGHBOUR_HINT_COST } else { 0.0 };
            }
            // An unused register counts as being in the worst bank, so a bank is never the reason to use one more.
            let bank_cost = if worst_bank_cost > 0.0 && rank < *high_water_mark {
                survey.bank_costs[usize::from(first % pool.banks)]
            } else {
                worst_bank_cost
            };
            let cost = hint_cost + (penalty + bank_cost);
            if cost < best_cost {
                (best, best_cost) = (Some(Choice { rank, penalty }), cost);
                if cost <= -greatest_saving {
                    break;
                }
            }
        }
        let Choice { rank, penalty } = best?;
        if penalty > 0.0 && !is_pinned && penalty > spill_cost(graph, node) {
            return None;
        }
        *high_water_mark = (*high_water_mark).max(rank + usize::from(value.count));
        Some(pool.order[rank])
    }
}
