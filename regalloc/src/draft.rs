//! What both allocators do last: edits find their places, and become an [`Allocation`].

use super::lists::Lists;
use super::machine::Machine;
use super::{Action, Allocation, Allocator, ClassId, ControlFlow, Edit, Location, Problem, Registers, Slot, Spill};

/// An allocator's findings.
pub(super) struct Draft {
    pub allocator: Allocator,
    /// For all operands of all instructions.
    pub locations: Vec<Location>,
    /// Edits with the instructions that they come before. Those of one instruction are in order.
    pub edits: Vec<(u32, Edit)>,
    /// Edits with their block and the position of its successor. Those of one edge are together, in order.
    pub edge_edits: Vec<((u32, u32), Edit)>,
    pub slots: Vec<Slot>,
    pub spills: Vec<Spill>,
}

impl Draft {
    pub fn finish(self, machine: &Machine, problem: &Problem, flow: &ControlFlow) -> Allocation {
        let (mut leading, mut trailing, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for run in self.edge_edits.chunk_by(|a, b| a.0 == b.0) {
            let (block, position) = run[0].0;
            let successors = problem.successors(block as usize);
            let next = successors[position as usize] as usize;
            let last = problem.instructions(block as usize).end - 1;
            let is_bare = problem.operands(last).is_empty() && problem.clobbers(last).is_empty();
            let edits = run.iter().map(|(_, edit)| *edit);
            if successors.len() == 1 && is_bare && !problem.is_joined(last) {
                trailing.extend(edits.map(|edit| (last as u32, edit)));
            } else if flow.has_one_entry(next) {
                leading.extend(edits.map(|edit| (problem.instructions(next).start as u32, edit)));
            } else {
                edges.push((block, position, edits.collect()));
            }
        }
        edges.sort_unstable_by_key(|edge| (edge.0, edge.1));
        let count = problem.instruction_count();
        let starts = (0..count).map(|instruction| problem.operand_range(instruction).start as u32);
        let mut allocation = Allocation {
            allocator: self.allocator,
            starts: starts.chain([self.locations.len() as u32]).collect(),
            locations: self.locations,
            edits: Lists::group(count, leading.iter().chain(&self.edits).chain(&trailing).copied()),
            edges,
            reachable: (0..problem.block_count()).map(|block| flow.is_reachable(block)).collect(),
            slots: self.slots,
            spills: self.spills,
            used: Vec::new(),
            limits: Vec::new(),
        };
        allocation.used = used_registers(machine, problem, &allocation);
        allocation
    }
}

fn used_registers(machine: &Machine, problem: &Problem, allocation: &Allocation) -> Vec<Registers> {
    let mut used = vec![Registers::NONE; machine.pools.len()];
    let operands = (0..problem.instruction_count()).flat_map(|instruction| problem.operands(instruction));
    for (operand, location) in operands.zip(&allocation.locations) {
        let Location::Register(first) = *location else { continue };
        let value = problem.value(operand.part.value);
        let used = &mut used[usize::from(value.class.0)];
        used.insert(first);
        let rest = (1..operand.part.count).filter_map(|member| machine[value.class].step(value, first, member.into()));
        rest.for_each(|register| used.insert(register));
    }
    for edit in allocation.edits() {
        let (Action::Move { to: first, .. }
        | Action::Reload { to: first, .. }
        | Action::Materialise { to: first, .. }
        | Action::Spill { from: first, .. }) = edit.action;
        (0..edit.count).for_each(|member| used[usize::from(edit.class.0)].insert(first + member));
    }
    let classes = || (0..used.len()).map(|class| ClassId(class as u8));
    let with_aliases =
        |to| classes().zip(&used).fold(Registers::NONE, |all, (from, &set)| all | machine.translate(from, set, to));
    classes().map(with_aliases).collect()
}
