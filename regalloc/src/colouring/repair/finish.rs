//! Turns the walk's log into edits: drops the stores that nothing loads, places the others, and assigns slots.

use opsmith_core::internal::sort_by_number;

use super::slots::SlotAssignment;
use super::stores;
use crate::allocation::{Action, Draft, Edit, Location, Site, Spill};
use crate::colouring::graph::WebId;
use crate::colouring::state::{Input, Log, SlotOperand, State, Step, WebEdit};
use crate::containers::{Id, IdVec};
use crate::problem::{Allocator, InstId};

pub(super) fn finish(state: State) -> Draft {
    let State { input, lookahead, constants, mut log, .. } = state;
    let mut needs_slot = IdVec::filled(input.webs.len(), false);
    let loaded = log.edits.iter().filter(|edit| matches!(edit.step, Step::Load { .. })).map(|edit| edit.web);
    let read_in_place = log.slot_operands.iter().map(|operand| operand.web);
    loaded.chain(read_in_place).for_each(|web| needs_slot[web] = constants[web].is_none());
    log.edits.retain(|edit| needs_slot[edit.web] || !edit.is_store());
    let (mut slots, mut spills) = (SlotAssignment::default(), Vec::new());
    if needs_slot.contains(&true) {
        stores::hoist_to_defs(input, &mut log, &needs_slot);
        slots = SlotAssignment::new(input, &lookahead, &needs_slot);
        spills = first_spills(input, &log, &needs_slot);
    }
    for &SlotOperand { operand, web } in &log.slot_operands {
        log.locations[operand] = Location::Slot(slots.place(&input, web));
    }
    let mut draft = Draft::new(Allocator::Colouring, log.locations);
    draft.edits.reserve(log.edits.len());
    // The latest edit is held back, since the next member of a group may extend it.
    let (mut held, mut previous_web): (Option<(Site, Edit)>, Option<WebId>) = (None, None);
    for &WebEdit { site, web: id, step } in &log.edits {
        let materialise = |constant: InstId, to| Action::Materialise { instruction: constant.index() as u32, to };
        let action = match (step, constants[id].get()) {
            (Step::Move { from, to }, _) => Action::Move { from, to },
            (Step::Store { from }, _) => Action::Spill { from, to: slots.place(&input, id) },
            (Step::Load { to }, None) => Action::Reload { from: slots.place(&input, id), to },
            (Step::Load { to }, Some(constant)) => materialise(constant, to),
            (Step::Materialise { instruction, to }, _) => materialise(instruction, to),
        };
        let web = &input.webs[id];
        let edit = Edit { class: web.class, size: web.size, count: 1, action };
        let is_next_member = web.member > 0 && previous_web == Some(id.minus(1));
        previous_web = Some(id);
        match &mut held {
            Some((at, wider)) if is_next_member && *at == site && extends(wider, &edit) => wider.count += 1,
            _ => held.replace((site, edit)).into_iter().for_each(|(site, edit)| draft.add_edit(site, edit)),
        }
    }
    held.into_iter().for_each(|(site, edit)| draft.add_edit(site, edit));
    Draft { slots: slots.slots, spills, ..draft }
}

/// For each value that needs a slot, the lowest instruction at which one of its webs first left its register.
fn first_spills(input: Input, log: &Log, needs_slot: &IdVec<WebId, bool>) -> Vec<Spill> {
    let spilled = log.first_spills.enumerated().filter(|&(web, _)| needs_slot[web]).filter_map(|(web, &first)| {
        first.map(|it| Spill { value: input.webs[web].value, instruction: it.instruction.index(), reason: it.reason })
    });
    let mut spills: Vec<Spill> = spilled.collect();
    sort_by_number(&mut spills, |spill| [spill.value.0, spill.instruction as u32]);
    spills.dedup_by_key(|spill| spill.value);
    spills
}

/// Whether `next` does the same as `edit`, for the register after the last one of `edit`.
fn extends(edit: &Edit, next: &Edit) -> bool {
    let follows = |first: u8, next: u8| first.checked_add(edit.count) == Some(next);
    edit.size == next.size
        && match (edit.action, next.action) {
            (Action::Move { from, to }, Action::Move { from: next_from, to: next_to }) => {
                let sides_stay_disjoint = from.abs_diff(to) > edit.count;
                follows(from, next_from) && follows(to, next_to) && sides_stay_disjoint
            }
            (Action::Spill { from: first, .. }, Action::Spill { from: next, .. })
            | (Action::Reload { to: first, .. }, Action::Reload { to: next, .. }) => follows(first, next),
            _ => false,
        }
}
