//! SSA construction, for a problem without groups.
//!
//! It starts from maximal SSA, in which everything that is live into a join is a parameter of it, and then removes the
//! parameters that always get the same argument, as Aycock and Horspool do. Copies are propagated on the way.

use crate::containers::{Id, IdVec, Lists, PackedOption, UnionFind, id_types};
use crate::liveness::{LaneId, LaneLiveness};
use crate::problem::{BlockId, Function, OperandId, ValueId};

id_types! {
    /// An SSA value. The first ones stand for the entries of the live-in sets, in their order.
    pub(super) struct Name;
    /// An edge out of a reachable block. They are numbered by the block's rank, then by their position.
    pub(super) struct EdgeId;
}

/// Without groups, each value has one lane, and both have the same number.
pub(super) fn value_of(lane: LaneId) -> ValueId {
    ValueId::new(lane.index())
}

#[derive(Clone, Copy)]
pub(super) struct OperandNames {
    pub used: PackedOption<Name>,
    pub defined: PackedOption<Name>,
}

pub(super) struct Ssa {
    /// A parameter that is removed joins the set of its one argument.
    equal_names: UnionFind<Name>,
    /// For the names of the live-in entries.
    is_parameter: IdVec<Name, bool>,
    pub operands: IdVec<OperandId, OperandNames>,
    /// For each edge, the names of what is live into its target. What is undefined on the edge has none.
    pub arguments: Lists<EdgeId, PackedOption<Name>>,
}

/// The name that each lane has at the current point.
struct CurrentNames {
    block: BlockId,
    /// An entry is stale unless it was made in the current block.
    of_lane: IdVec<LaneId, (PackedOption<BlockId>, PackedOption<Name>)>,
}

impl CurrentNames {
    fn get(&self, lane: LaneId) -> PackedOption<Name> {
        let (block, name) = self.of_lane[lane];
        if block.is(self.block) { name } else { PackedOption::NONE }
    }

    fn set(&mut self, lane: LaneId, name: PackedOption<Name>) {
        self.of_lane[lane] = (PackedOption::some(self.block), name);
    }
}

impl Ssa {
    pub fn new(function: Function, liveness: &LaneLiveness) -> Self {
        let LaneLiveness { flow, lanes, sets, .. } = liveness;
        let (live_in_count, none) = (sets.live_in.items.len(), PackedOption::NONE);
        let mut ssa = Self {
            equal_names: UnionFind::new(live_in_count, live_in_count + function.operand_count()),
            is_parameter: IdVec::filled(live_in_count, false),
            operands: IdVec::filled(function.operand_count(), OperandNames { used: none, defined: none }),
            arguments: Lists::with_capacity(function.block_count(), live_in_count),
        };
        let mut edges_by_target = Vec::new();
        let mut latest_edge_into = IdVec::filled(function.block_count(), EdgeId::default());
        let of_lane = IdVec::filled(lanes.count(), (PackedOption::NONE, none));
        let mut current = CurrentNames { block: BlockId::ENTRY, of_lane };
        for block in flow.blocks() {
            current.block = block;
            let entries = sets.live_in.range(block).map(Name::new);
            for (index, (entry, &lane)) in entries.zip(&sets.live_in[block]).enumerate() {
                if flow.has_one_entry(block) {
                    current.set(lane, ssa.arguments[latest_edge_into[block]][index]);
                } else {
                    ssa.is_parameter[entry] = true;
                    current.set(lane, PackedOption::some(entry));
                }
            }
            for instruction in function.instructions(block).iter() {
                let (use_defs, names) =
                    (&sets.use_defs[instruction], &mut ssa.operands[function.operand_ids(instruction)]);
                for (use_def, names) in use_defs.iter().zip(names.iter_mut()).filter(|(it, _)| it.is_use) {
                    names.used = current.get(use_def.id);
                }
                if let (true, [destination, _], [_, source]) = (function.is_copy(instruction), use_defs, &*names) {
                    current.set(destination.id, source.used);
                    continue;
                }
                for (def, names) in use_defs.iter().zip(names).filter(|(it, _)| it.is_def) {
                    names.defined = PackedOption::some(ssa.equal_names.add());
                    current.set(def.id, names.defined);
                }
            }
            for successor in function.successors(block) {
                ssa.arguments.items.extend(sets.live_in[successor].iter().map(|&lane| current.get(lane)));
                latest_edge_into[successor] = ssa.arguments.close();
                edges_by_target.push((successor, latest_edge_into[successor]));
            }
        }
        let edges_into = Lists::group(function.block_count(), &edges_by_target);
        while ssa.remove_redundant_parameters(liveness, &edges_into) {}
        for name in ssa.operands.iter_mut().map(|names| &mut names.used).chain(&mut ssa.arguments.items) {
            if let Some(old) = name.get() {
                *name = PackedOption::some(ssa.equal_names.find(old));
            }
        }
        ssa
    }

    /// Replaces each parameter that has only one argument besides itself by that argument. Returns whether there was
    /// any.
    fn remove_redundant_parameters(&mut self, liveness: &LaneLiveness, edges_into: &Lists<BlockId, EdgeId>) -> bool {
        let mut has_changed = false;
        for block in liveness.flow.blocks().filter(|&block| block != BlockId::ENTRY) {
            for (index, parameter) in liveness.sets.live_in.range(block).map(Name::new).enumerate() {
                if !self.is_parameter[parameter] {
                    continue;
                }
                let arguments = edges_into[block].iter().map(|&edge| self.arguments[edge][index].get());
                let roots = arguments.map(|argument| argument.map(|name| self.equal_names.find(name)));
                let mut others = roots.filter(|&name| name != Some(parameter));
                if let Some(only) = others.next().flatten().filter(|&only| others.all(|other| other == Some(only))) {
                    self.equal_names.attach(parameter, only);
                    self.is_parameter[parameter] = false;
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    pub fn name_count(&self) -> usize {
        self.equal_names.len()
    }

    /// The parameters of a block.
    pub fn parameters(&self, liveness: &LaneLiveness, block: BlockId) -> impl Iterator<Item = Parameter> {
        let live_in = &liveness.sets.live_in;
        let entries = live_in.range(block).map(Name::new).zip(&live_in[block]).enumerate();
        entries.filter(|&(_, (name, _))| self.is_parameter[name]).map(|(index, (name, &lane))| Parameter {
            name,
            value: value_of(lane),
            index,
        })
    }
}

pub(super) struct Parameter {
    pub name: Name,
    pub value: ValueId,
    /// Its position in the block's live-in set, and so in the [`arguments`](Ssa::arguments) of each edge into it.
    pub index: usize,
}
