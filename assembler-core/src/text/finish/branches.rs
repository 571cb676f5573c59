//! Tells the branches that the assembler resolves from those that it leaves to a linker.

use super::Finisher;
use super::fields::Relocation;
use crate::text::unit::section::{Anchor, PendingField, SectionId};
use crate::text::unit::symbols::Definition;
use crate::text::unit::value::{SymbolId, Value};

/// A branch within a section that a linker may shorten.
pub(super) struct ShrinkingBranch {
    section: SectionId,
    span: [Anchor; 2],
    label: SymbolId,
    addend: i32,
}

impl Finisher<'_> {
    /// Gives each branch of a section its target.
    pub(super) fn aim_branches(&mut self, id: SectionId) {
        for index in 0..self.unit.sections[id as usize].buffer.fragments().len() {
            let fragment = &self.unit.sections[id as usize].buffer.fragments()[index];
            let (Some(&branch), origin) = (fragment.branch(), fragment.origin) else { continue };
            let written =
                Value { number: branch.addend.into(), ..Value::of(SymbolId::new(branch.label.index() as usize)) };
            let own = self.own_target(id, written);
            let section = &mut self.unit.sections[id as usize];
            if let Some((label, anchor, addend)) = own {
                section.buffer.aim(index, anchor, addend, branch.encodings);
                if !section.relaxable.is_empty() {
                    let span = [section.buffer.anchor_in(index, 0), section.buffer.anchor_after(index)];
                    self.shrinking.push(ShrinkingBranch { section: id, span, label, addend });
                }
                continue;
            }
            let linked = self.unit.abi.linked_branch.expect("it has branches")(branch.encodings, branch.payload);
            let encoding = branch.encodings.iter().find(|it| it.bytes == linked.bytes).expect("it is one of them");
            // The field has to stay zero for the linker, so the branch is aimed at the place that its field counts
            // from.
            let [start, field] = [0, linked.offset.into()].map(|further| section.buffer.anchor_in(index, further));
            let distance = i32::from(linked.offset) - i32::from(linked.field.bias);
            section.buffer.aim(index, start, distance, core::slice::from_ref(encoding));
            section.fields.push(PendingField::new(field, origin as u32, linked.field, written));
        }
    }

    /// The label, its anchor and the addend, if the target lies in this section and no linker can replace it.
    fn own_target(&mut self, id: SectionId, written: Value) -> Option<(SymbolId, Anchor, i32)> {
        let value = self.unit.evaluate(written).ok().filter(|value| value.minus.is_none())?;
        let Definition::Label { section, anchor } = self.unit.symbols[value.label?].definition else { return None };
        let is_own = section == id && !self.is_linked(self.referent(written, value.label?));
        is_own.then_some((value.label?, anchor, value.number.try_into().ok()?))
    }

    /// Adds a relocation to each branch whose distance a linker may change.
    pub(super) fn relocate_shrinking_branches(&mut self) {
        let Some(relaxation) = &self.unit.abi.relaxation else { return };
        for ShrinkingBranch { section: id, span, label, addend } in core::mem::take(&mut self.shrinking) {
            let section = &self.unit.sections[id as usize];
            let ([start, end], (_, target)) =
                (span.map(|it| section.offset(it)), self.place(label).expect("it is own"));
            if section.may_shrink_between(start, target) {
                let (further, kind) = (relaxation.branch)(&section.layout.bytes[start as usize..end as usize]);
                let label = if self.is_linked(label) { self.label_at(id, target) } else { label };
                self.relocations.push(Relocation::new(
                    id,
                    start + u64::from(further),
                    kind,
                    Some(label),
                    addend.into(),
                ));
            }
        }
    }
}
