//! Store placement. The walk stores a web where it evicts it. This stores it after each def instead, if that runs less
//! often.

use crate::allocation::Site;
use crate::colouring::graph::WebId;
use crate::colouring::state::{Definition, Input, Log, Step, WebEdit};
use crate::containers::{Id, IdVec};

pub(super) fn hoist_to_defs(input: Input, log: &mut Log, needs_slot: &IdVec<WebId, bool>) {
    let Input { function, flow, webs, .. } = input;
    let mut frequencies = IdVec::filled(function.instruction_count(), 0.0);
    flow.blocks().for_each(|block| frequencies[function.instructions(block)].fill(flow.frequency(block)));
    // How much more often a web is stored now than it would be after its defs.
    let mut savings = IdVec::filled(webs.len(), 0.0f32);
    for store in log.edits.iter().filter(|edit| edit.is_store()) {
        savings[store.web] += match store.site {
            Site::Before(instruction) => frequencies[instruction],
            Site::Edge(edge) => flow.frequency(edge.from).min(flow.frequency(function.target(edge))),
        };
    }
    // No store can follow a terminator.
    flow.blocks().for_each(|block| frequencies[function.terminator(block)] = f32::INFINITY);
    log.definitions.retain(|definition| needs_slot[definition.web]);
    for &Definition { web, after, .. } in &log.definitions {
        // Nor can one follow a copy of several members: a later member may have evicted an earlier one by then.
        let is_group_copy = function.is_copy(after) && function.operands(after)[0].part.count > 1;
        savings[web] -= if is_group_copy { f32::INFINITY } else { frequencies[after] };
    }
    let is_hoisted = |web: WebId| savings[web] > 0.0;
    let store_after = |&Definition { web, register, after }: &Definition| WebEdit {
        site: Site::Before(after.plus(1)),
        web,
        step: Step::Store { from: register },
    };
    let hoisted = log.definitions.iter().filter(|definition| is_hoisted(definition.web)).map(store_after);
    let kept = log.edits.iter().filter(|edit| !(edit.is_store() && is_hoisted(edit.web)));
    log.edits = hoisted.chain(kept.copied()).collect();
}
