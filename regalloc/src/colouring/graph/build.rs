//! Builds the interference graph in one forward walk: a def interferes with every web that is live after it.

use opsmith_core::Access;

use super::{Adjacency, Affinity, Graph, Hint, Marks, PenaltyTable, Web, WebId};
use crate::containers::{Id, IdVec, Lists, PackedOption, UnionFind, id_types};
use crate::liveness::{ControlFlow, LiveSets, UseDef};
use crate::problem::{Allowed, BlockId, ClassId, Function, InstId, Operand, Pools, Registers, Size};

/// How many more webs than register units may be live at once. Beyond that the cheapest web is left out of the graph.
/// At least that many must be spilled anyway, and the limit bounds the edges that one instruction adds.
const MAX_EXCESS_PRESSURE: usize = 96;

/// The edits that take a web out of its register and bring it back: two moves, or a store and a reload.
const ROUND_TRIP_COST: f32 = 2.0;

/// A guess at the number of edges per web, to reserve memory.
const TYPICAL_DEGREE: usize = 16;

id_types! {
    /// A set of edges from one web.
    struct FanId;
    /// A position in a list of [`LiveWebs`].
    struct LiveIndex;
}

/// The webs that are live at the current point, as a sparse set for each family of classes.
struct LiveWebs {
    by_family: IdVec<ClassId, Vec<WebId>>,
    /// Where each web is in its family's list.
    indices: IdVec<WebId, PackedOption<LiveIndex>>,
}

/// The edges found so far, in one direction and with repeats.
struct EdgeLog {
    sources: IdVec<FanId, WebId>,
    targets: Lists<FanId, WebId>,
}

impl EdgeLog {
    /// Makes `source` the other end of the targets added since the last call.
    #[inline]
    fn close(&mut self, source: WebId) {
        self.sources.push(source);
        self.targets.close();
    }
}

struct Builder<'a, 'b> {
    graph: Graph<'a>,
    sets: &'b LiveSets<WebId>,
    live: LiveWebs,
    edges: EdgeLog,
    /// Whether a web is an end of a copy whose source stays live. The copy adds no edge between its ends, since they
    /// hold the same contents, so a later change of either in place has to add it.
    has_live_copy: IdVec<WebId, bool>,
}

impl<'a> Graph<'a> {
    /// `has_undefined` tells whether some path uses a lane before it defines it.
    pub fn build(
        pools: &'a Pools,
        function: Function<'a>,
        flow: &'a ControlFlow,
        sets: &LiveSets<WebId>,
        webs: IdVec<WebId, Web>,
        has_undefined: bool,
    ) -> Self {
        let count = webs.len();
        let graph = Graph {
            pools,
            function,
            flow,
            webs,
            penalties: PenaltyTable::default(),
            merged: UnionFind::new(count, count),
            adjacency: Adjacency { original: Lists::with_capacity(0, 0), inherited: IdVec::filled(count, Vec::new()) },
            degrees: IdVec::default(),
            is_omitted: IdVec::filled(count, false),
            affinities: Vec::with_capacity(count),
            hints: Vec::new(),
            marks: Marks::new(count),
        };
        let mut builder = Builder {
            has_live_copy: find_live_copies(&graph, sets),
            graph,
            sets,
            live: LiveWebs {
                by_family: pools.iter().map(|(_, pool)| Vec::with_capacity(pool.order.len())).collect(),
                indices: IdVec::filled(count, PackedOption::NONE),
            },
            edges: EdgeLog {
                sources: IdVec::with_capacity(2 * count),
                targets: Lists::with_capacity(2 * count, TYPICAL_DEGREE * count),
            },
        };
        flow.blocks().for_each(|block| builder.block(block, has_undefined));
        let Builder { mut graph, edges, .. } = builder;
        let mut original = edges.targets.to_adjacency(&edges.sources, count);
        graph.marks.deduplicate(&mut original, count, |web, neighbour| *neighbour != web);
        graph.degrees = graph.webs.ids().map(|web| original[web].len() as u32).collect();
        graph.adjacency.original = original;
        graph
    }
}

fn find_live_copies(graph: &Graph, sets: &LiveSets<WebId>) -> IdVec<WebId, bool> {
    let mut has_live_copy = IdVec::filled(graph.webs.len(), false);
    for copy in graph.flow.instructions(graph.function).filter(|&instruction| graph.function.is_copy(instruction)) {
        for (destination, source) in sets.copied_members(copy).filter(|(_, source)| source.is_live_after) {
            has_live_copy[destination.id] = true;
            has_live_copy[source.id] = true;
        }
    }
    has_live_copy
}

impl Builder<'_, '_> {
    #[inline]
    fn family(&self, web: WebId) -> ClassId {
        self.graph.pool(web).family
    }

    #[inline]
    fn make_live(&mut self, web: WebId) {
        if self.live.indices[web].is_some() || self.graph.is_omitted[self.graph.leader(web)] {
            return;
        }
        let family = self.family(web);
        let live = &mut self.live.by_family[family];
        self.live.indices[web] = PackedOption::some(LiveIndex::new(live.len()));
        live.push(web);
        if live.len() > self.graph.pools[family].capacity() + MAX_EXCESS_PRESSURE {
            self.omit_cheapest(family);
        }
    }

    #[cold]
    fn omit_cheapest(&mut self, family: ClassId) {
        let webs = &self.graph.webs;
        let spillable = self.live.by_family[family].iter().copied().filter(|&web| !webs[web].is_pinned);
        if let Some(cheapest) = spillable.min_by_key(|&web| super::sort_key(webs[web].spill_weight)) {
            let leader = self.graph.leader(cheapest);
            self.graph.is_omitted[leader] = true;
            self.make_dead(cheapest);
        }
    }

    fn make_dead(&mut self, web: WebId) {
        let Some(index) = self.live.indices[web].take().get() else { return };
        let family = self.family(web);
        let live = &mut self.live.by_family[family];
        live.swap_remove(index.index());
        if let Some(&moved) = live.get(index.index()) {
            self.live.indices[moved] = PackedOption::some(index);
        }
    }

    /// Adds edges from `web` to all live webs of its family but `except`.
    fn interfere(&mut self, web: WebId, except: Option<WebId>) {
        let (live, targets) = (&self.live.by_family[self.graph.pool(web).family], &mut self.edges.targets.items);
        match except.and_then(|except| self.live.indices[except].get()) {
            Some(skipped) => {
                targets.extend_from_slice(&live[..skipped.index()]);
                targets.extend_from_slice(&live[skipped.index() + 1..]);
            }
            None => targets.extend_from_slice(live),
        }
        self.edges.close(web);
    }

    fn block(&mut self, block: BlockId, has_undefined: bool) {
        for live in self.live.by_family.iter_mut() {
            live.drain(..).for_each(|web| self.live.indices[web] = PackedOption::NONE);
        }
        let (flow, live_in) = (self.graph.flow, &self.sets.live_in[block]);
        live_in.iter().for_each(|&web| self.make_live(web));
        // Two webs that are defined on different paths first meet here, where no def would add their edge.
        if has_undefined && !flow.has_one_entry(block) {
            for &web in live_in {
                if self.graph.webs[web].may_be_undefined {
                    self.interfere(web, None);
                }
            }
        }
        let frequency = flow.frequency(block);
        for instruction in self.graph.function.instructions(block).iter() {
            self.instruction(instruction, frequency);
        }
    }

    fn instruction(&mut self, instruction: InstId, weight: f32) {
        let function = self.graph.function;
        let (use_defs, operands) = (&self.sets.use_defs[instruction], self.sets.operands(function, instruction));
        let is_copy = function.is_copy(instruction);
        let mut has_constrained_result = false;
        for (operand, members) in operands.clone() {
            let is_def = members[0].is_def;
            // A copy's operands are its destination and its source.
            let partner_position = if is_copy && is_def { Some(1) } else { operand.tie() };
            let partners = partner_position.and_then(|at| operands.clone().nth(at)).map(|(_, partners)| partners);
            // The members of a copy are moved one by one, so each is written before the later ones are read.
            let is_early = operand.access == Access::EarlyWrite || is_copy && is_def && members.len() > 1;
            for (index, member) in members.iter().enumerate() {
                let partner = partners.map(|partners| partners[index].id);
                if let Some(partner) = partner {
                    self.graph.affinities.push(Affinity { ends: [member.id, partner], weight });
                }
                if is_early {
                    self.interfere(member.id, partner);
                }
            }
            if operand.apart_from != 0 {
                self.keep_apart(instruction, operand, members);
            }
            if operand.allowed != Allowed::ANY {
                self.constrain(operand, members, weight);
                has_constrained_result |= is_def;
            }
        }
        use_defs.iter().filter(|it| it.is_kill).for_each(|kill| self.make_dead(kill.id));
        self.penalise_clobbered(instruction, weight);
        if has_constrained_result {
            for (operand, members) in operands.filter(|(_, members)| members[0].is_def) {
                self.penalise_contested(operand, members, weight);
            }
        }
        let mut follows_new_web = false;
        for (index, def) in use_defs.iter().enumerate().filter(|(_, it)| it.is_def) {
            // A web that is changed in place has its edges already, except those to a copy of it and to an earlier
            // result of this instruction.
            if !def.is_use || self.has_live_copy[def.id] || follows_new_web {
                follows_new_web |= !def.is_use;
                let source = is_copy.then(|| use_defs[use_defs.len() / 2 + index]);
                self.interfere(def.id, source.filter(|source| source.is_live_after).map(|source| source.id));
            }
            self.make_live(def.id);
        }
        use_defs.iter().filter(|it| it.is_def && !it.is_live_after).for_each(|dead| self.make_dead(dead.id));
    }

    /// Adds edges from an operand's members to those of the operands that it must be apart from.
    fn keep_apart(&mut self, instruction: InstId, operand: &Operand, members: &[UseDef<WebId>]) {
        let operands = self.sets.operands(self.graph.function, instruction).enumerate();
        let avoided = operands.filter(|&(position, _)| operand.is_apart_from(position));
        for member in members {
            for other in avoided.clone().flat_map(|(_, (_, others))| others) {
                if self.family(other.id) == self.family(member.id) {
                    self.edges.targets.items.push(other.id);
                }
            }
            self.edges.close(member.id);
        }
    }

    /// Records the constraint of an operand that does not allow every register.
    fn constrain(&mut self, operand: &Operand, members: &[UseDef<WebId>], weight: f32) {
        let first = members[0].id;
        if let Some(register) = operand.allowed.as_fixed() {
            self.graph.hints.push((first, Hint { register, weight }));
            if operand.access != Access::Write {
                self.penalise_contested(operand, members, weight);
            }
            // A hint is enough for a web that can be moved to the register.
            if !self.graph.webs[first].is_pinned {
                return;
            }
        }
        let disallowed = self.graph.pool(first).registers & !self.graph.function.registers(operand.allowed);
        if !disallowed.is_empty() {
            let penalties = self.graph.penalties.entry(&mut self.graph.webs[first]);
            penalties.disallowed |= disallowed;
            penalties.disallowed_cost += weight;
        }
    }

    /// If an operand is fixed, makes its registers cost more for the other live webs.
    fn penalise_contested(&mut self, operand: &Operand, members: &[UseDef<WebId>], weight: f32) {
        let Some(first) = operand.allowed.as_fixed() else { return };
        let (pools, value) = (self.graph.pools, self.graph.function.value_of(operand));
        let pool = &pools[value.class];
        for (offset, member) in (0..).zip(members) {
            let Some(register) = pool.step(value, first, offset) else { continue };
            for &other in self.live.by_family[pool.family].iter().filter(|&&other| other != member.id) {
                let other = &mut self.graph.webs[other];
                let (class, penalties) = (other.class, self.graph.penalties.entry(other));
                pools.add_aliases(value.class, register, class, &mut penalties.contested);
                // The web has one colour, so it pays for only one of the registers in the set.
                penalties.contested_cost = penalties.contested_cost.max(ROUND_TRIP_COST * weight);
            }
        }
    }

    /// Makes the registers that an instruction clobbers cost more for the webs that are live across it.
    fn penalise_clobbered(&mut self, instruction: InstId, weight: f32) {
        let clobbers = self.graph.function.clobbers(instruction);
        if clobbers.is_empty() {
            return;
        }
        // Most live webs have the class and size of the one before, and so the same answer.
        let (mut answered, mut clobbered): (Option<(ClassId, Size)>, _) = (None, Registers::NONE);
        for &web in self.live.by_family.iter().flatten() {
            let web = &mut self.graph.webs[web];
            if answered != Some((web.class, web.size)) {
                answered = Some((web.class, web.size));
                clobbered = self.graph.pools.clobbered(clobbers, web.class, web.size);
            }
            if !clobbered.is_empty() {
                let penalties = self.graph.penalties.entry(web);
                penalties.clobbered |= clobbered;
                penalties.clobbered_cost += ROUND_TRIP_COST * weight;
            }
        }
    }
}
