//! The last step of each allocator: it moves edits from edges into blocks where it can, and builds the [`Allocation`].

use opsmith_core::internal::sort_by_number;

use super::{Action, Allocation, EdgeEdits, Edit, Location, Slot, Spill};
use crate::containers::{Id, IdVec, Lists};
use crate::liveness::ControlFlow;
use crate::problem::{Allocator, Edge, Function, InstId, OperandId, Pools, Registers};

/// Where an edit goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Site {
    Before(InstId),
    Edge(Edge),
}

/// An allocator's decisions.
pub(crate) struct Draft {
    pub allocator: Allocator,
    pub locations: IdVec<OperandId, Location>,
    /// The edits before one instruction are in order.
    pub edits: Vec<(InstId, Edit)>,
    /// These go ahead of `edits`.
    pub early_edits: Vec<(InstId, Edit)>,
    /// The edits of one edge are next to each other, and in order.
    pub edge_edits: Vec<(Edge, Edit)>,
    pub slots: Vec<Slot>,
    pub spills: Vec<Spill>,
}

impl Draft {
    /// A draft with no edits.
    pub fn new(allocator: Allocator, locations: IdVec<OperandId, Location>) -> Self {
        let (edits, early_edits, edge_edits, slots, spills) = Default::default();
        Self { allocator, locations, edits, early_edits, edge_edits, slots, spills }
    }

    #[inline]
    pub fn add_edit(&mut self, site: Site, edit: Edit) {
        match site {
            Site::Before(instruction) => self.edits.push((instruction, edit)),
            Site::Edge(edge) => self.edge_edits.push((edge, edit)),
        }
    }

    pub fn finish(self, pools: &Pools, function: Function, flow: &ControlFlow) -> Allocation {
        let allocation = self.finish_with(function, flow, Vec::new());
        Allocation { used: used_registers(pools, function, &allocation), ..allocation }
    }

    /// As `finish`, for an allocator that knows which registers of each class it has used.
    pub fn finish_with(self, function: Function, flow: &ControlFlow, used: Vec<Registers>) -> Allocation {
        let (mut at_block_starts, mut at_block_ends, mut edges) = (self.early_edits, Vec::new(), Vec::new());
        for of_one_edge in self.edge_edits.chunk_by(|(a, _), (b, _)| a == b) {
            let (edge, _) = of_one_edge[0];
            let (target, edits) = (function.target(edge), of_one_edge.iter().map(|&(_, edit)| edit));
            if function.ends_in_bare_jump(edge.from) {
                at_block_ends.extend(edits.map(|edit| (function.terminator(edge.from), edit)));
            } else if flow.has_one_entry(target) {
                at_block_starts.extend(edits.map(|edit| (function.instructions(target).start, edit)));
            } else {
                edges.push(EdgeEdits { edge, edits: edits.collect() });
            }
        }
        sort_by_number(&mut edges, |edits| edits.edge.sort_key());
        let starts = function.all_instructions().map(|at| function.operand_ids(at).start.index() as u32);
        let edits = [&at_block_starts[..], &self.edits, &at_block_ends].concat();
        Allocation {
            allocator: self.allocator,
            starts: starts.chain([self.locations.len() as u32]).collect(),
            locations: self.locations.into_vec(),
            edits: Lists::group(function.instruction_count(), &edits),
            edges,
            reachable: function.all_blocks().map(|block| flow.is_reachable(block.index())).collect(),
            slots: self.slots,
            spills: self.spills,
            used,
            limits: Vec::new(),
        }
    }
}

/// For each class, the registers that operands and edits use, with their aliases.
fn used_registers(pools: &Pools, function: Function, allocation: &Allocation) -> Vec<Registers> {
    let mut used = pools.per_class(Registers::NONE);
    for (operand, location) in function.all_operands().iter().zip(&allocation.locations) {
        let Location::Register(first) = *location else { continue };
        let value = function.value_of(operand);
        let used = &mut used[value.class];
        used.insert(first);
        let rest = (1..operand.part.count).filter_map(|member| pools[value.class].step(value, first, member.into()));
        rest.for_each(|register| used.insert(register));
    }
    for edit in allocation.edits() {
        let (Action::Move { to: first, .. }
        | Action::Reload { to: first, .. }
        | Action::Materialise { to: first, .. }
        | Action::Spill { from: first, .. }) = edit.action;
        (0..edit.count).for_each(|member| used[edit.class].insert(first + member));
    }
    used.ids().map(|class| pools.aliases_of_all(&used, class)).collect()
}
