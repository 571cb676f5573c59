//! Gives each spilled value a slot. Values of one class and size share one if their intervals are disjoint.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use opsmith_core::internal::sort_by_number;

use super::state::State;
use crate::allocation::{Action, Draft, Location, Slot, SlotMember};

/// The slots of one kind, each with the last position at which it is in use.
type InUse = BinaryHeap<Reverse<(u32, u32)>>;

pub(super) fn assign(state: State<'_>) -> Draft {
    let State { function, scan, mut draft, .. } = state;
    if draft.spills.is_empty() {
        return draft;
    }
    let mut spilled: Vec<_> = draft.spills.iter().map(|spill| spill.value).collect();
    sort_by_number(&mut spilled, |&value| scan.values[value].first);
    let (mut kinds, mut slot_of) = (Vec::<(Slot, InUse)>::new(), vec![0; function.values().len()]);
    for value in spilled {
        let (info, own) = (&scan.values[value], function.value(value));
        let slot = Slot { class: own.class, size: own.size, count: 1 };
        let (_, in_use) = match kinds.iter().position(|(kind, _)| *kind == slot) {
            Some(index) => &mut kinds[index],
            None => kinds.push_mut((slot, InUse::new())),
        };
        let number = match in_use.peek() {
            Some(&Reverse((last, number))) if last < info.first => {
                in_use.pop();
                number
            }
            _ => {
                draft.slots.push(slot);
                draft.slots.len() as u32 - 1
            }
        };
        // The store of a last def comes before the next instruction.
        in_use.push(Reverse((info.last + 1, number)));
        slot_of[value.0 as usize] = number;
    }
    let rename = |member: &mut SlotMember| member.slot = slot_of[member.slot as usize];
    let in_blocks = draft.edits.iter_mut().chain(&mut draft.early_edits).map(|(_, edit)| edit);
    for edit in in_blocks.chain(draft.edge_edits.iter_mut().map(|(_, edit)| edit)) {
        if let Action::Spill { to: member, .. } | Action::Reload { from: member, .. } = &mut edit.action {
            rename(member);
        }
    }
    for location in draft.locations.iter_mut() {
        if let Location::Slot(member) = location {
            rename(member);
        }
    }
    draft
}
