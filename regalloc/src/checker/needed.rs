//! The checker's own liveness. It tracks whole values, so it may call a value live that is not.

use std::collections::{BTreeMap, BTreeSet};

use crate::problem::{Operand, Problem, ValueId};

/// For each block, a superset of the values that are live into it. The checker forgets all others at the block's
/// start, which keeps its state small.
#[inline]
pub(super) fn needed_values(problem: &Problem) -> Vec<BTreeSet<ValueId>> {
    let blocks = problem.block_count();
    let mut predecessors = vec![Vec::new(); blocks];
    let (mut needed, mut replaced) = (vec![BTreeSet::new(); blocks], vec![BTreeSet::new(); blocks]);
    let mut pending = Vec::new();
    for (block, replaced) in replaced.iter_mut().enumerate() {
        problem.successors(block).iter().for_each(|&next| predecessors[next as usize].push(block));
        // The members written so far; a value is replaced once all are.
        let mut written: BTreeMap<ValueId, BTreeSet<u8>> = BTreeMap::new();
        for operands in problem.instructions(block).map(|instruction| problem.operands(instruction)) {
            for operand in operands.iter().filter(|operand| operand.access.needs_value()) {
                let known = written.get(&operand.part.value);
                if members(operand).any(|member| known.is_none_or(|known| !known.contains(&member))) {
                    pending.push((block, operand.part.value));
                }
            }
            for operand in operands.iter().filter(|operand| operand.access.writes()) {
                written.entry(operand.part.value).or_default().extend(members(operand));
            }
        }
        written.retain(|&value, members| members.len() == problem.value(value).count.into());
        *replaced = written.into_keys().collect();
    }
    while let Some((block, value)) = pending.pop() {
        if needed[block].insert(value) {
            let passing = predecessors[block].iter().filter(|&&predecessor| !replaced[predecessor].contains(&value));
            pending.extend(passing.map(|&predecessor| (predecessor, value)));
        }
    }
    needed
}

/// The members that an operand names.
pub(super) fn members(operand: &Operand) -> std::ops::Range<u8> {
    operand.part.first..operand.part.first + operand.part.count
}
