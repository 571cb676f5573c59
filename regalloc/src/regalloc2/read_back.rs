//! Turns regalloc2's output into locations and edits.

use opsmith_core::internal::sort_by_number;
use regalloc2::{InstPosition, Output};

use super::classes::Classes;
use super::translate::{Binding, Meaning, Translation};
use crate::allocation::{Action, Draft, Edit, Location, Site, Slot, SlotMember};
use crate::containers::Id;
use crate::problem::{Allocator, ClassId, Function};

pub(super) fn read_back(function: Function, classes: &Classes, translation: Translation, output: &Output) -> Draft {
    let Translation { code, sites, bindings, locations } = translation;
    let mut reader = Reader { classes, draft: Draft::new(Allocator::Regalloc2, locations), slots: Vec::new() };
    let (mut moves, mut bindings) = (output.edits.iter().peekable(), bindings.into_iter().peekable());
    // The edits that must come right after the current instruction, before any of regalloc2's moves.
    let mut following = Vec::new();
    for (inst, &site) in sites.enumerated() {
        let is_due = |(point, _): &&(regalloc2::ProgPoint, _)| {
            point.inst() < inst || point.inst() == inst && point.pos() == InstPosition::Before
        };
        while let Some(&(_, regalloc2::Edit::Move { from, to })) = moves.next_if(is_due) {
            let register = from.as_reg().or(to.as_reg()).expect("regalloc2 never moves between slots");
            let class = classes.id_of(register.class());
            let (from, to) = (reader.location(class, from), reader.location(class, to));
            reader.add_transfer(site, class, from, to);
        }
        while let Some(Binding { position, meaning, .. }) = bindings.next_if(|binding| binding.inst == inst) {
            let class = classes.id_of(code.operands[inst][position as usize].class());
            let location = reader.location(class, output.inst_allocs(inst)[position as usize]);
            match (meaning, location) {
                (Meaning::Operand(operand), _) => reader.draft.locations[operand] = location,
                (Meaning::MoveInto(to), _) => reader.add_transfer(site, class, location, Location::Register(to)),
                (Meaning::MoveOutOf(from), _) => {
                    following.extend(reader.transfer(class, Location::Register(from), location))
                }
                (Meaning::Constant(constant), Location::Register(to)) => {
                    following
                        .push(reader.edit(class, Action::Materialise { instruction: constant.index() as u32, to }));
                }
                (Meaning::Constant(_), _) => unreachable!("a constant asks for a register"),
            }
        }
        let (false, Some(Site::Before(first))) = (following.is_empty(), site) else { continue };
        let mut add_following = |site| following.iter().for_each(|&edit| reader.draft.add_edit(site, edit));
        if code.is_terminator(inst) {
            function.edges(function.block_of(first)).for_each(|(edge, _)| add_following(Site::Edge(edge)));
        } else {
            let mut next_run = first.plus(1);
            while function.is_joined(next_run) {
                next_run = next_run.plus(1);
            }
            add_following(Site::Before(next_run));
        }
        following.clear();
    }
    sort_by_number(&mut reader.draft.edge_edits, |(edge, _)| edge.sort_key());
    reader.draft
}

struct Reader<'a> {
    classes: &'a Classes,
    draft: Draft,
    /// Our slots for each of regalloc2's slots, which have no class: one for each class that uses it.
    slots: Vec<Vec<u32>>,
}

impl Reader<'_> {
    fn location(&mut self, class: ClassId, place: regalloc2::Allocation) -> Location {
        if let Some(register) = place.as_reg() {
            return Location::Register(register.hw_enc() as u8);
        }
        self.slots.resize_with(self.slots.len().max(place.index() + 1), Vec::new);
        let (ours, kinds) = (&mut self.slots[place.index()], &mut self.draft.slots);
        let slot = ours.iter().copied().find(|&slot| kinds[slot as usize].class == class).unwrap_or_else(|| {
            kinds.push(Slot { class, size: self.classes.get(class).size, count: 1 });
            *ours.push_mut(kinds.len() as u32 - 1)
        });
        Location::Slot(SlotMember { slot, member: 0 })
    }

    fn edit(&self, class: ClassId, action: Action) -> Edit {
        Edit { class, size: self.classes.get(class).size, count: 1, action }
    }

    /// The edit that copies one location to another, if they differ.
    fn transfer(&self, class: ClassId, from: Location, to: Location) -> Option<Edit> {
        let action = match (from, to) {
            (Location::Register(from), Location::Register(to)) if from != to => Action::Move { from, to },
            (Location::Register(from), Location::Slot(to)) => Action::Spill { from, to },
            (Location::Slot(from), Location::Register(to)) => Action::Reload { from, to },
            _ => return None,
        };
        Some(self.edit(class, action))
    }

    fn add_transfer(&mut self, site: Option<Site>, class: ClassId, from: Location, to: Location) {
        if let (Some(site), Some(edit)) = (site, self.transfer(class, from, to)) {
            self.draft.add_edit(site, edit);
        }
    }
}
