//! Runs edits on symbols.

use opsmith_core::internal::sort_by_number;

use super::symbols::{Storage, Symbol};
use super::{Checker, EditId, size_of};
use crate::allocation::{Action, Edit, SlotMember};

impl Checker<'_> {
    /// Runs the edits before the current instruction, or on one of the edges after it. The only reserved registers that
    /// they may write are those in `granted`.
    #[inline]
    pub(super) fn run_edits(&mut self, edits: &[Edit], edge: Option<usize>, granted: &[Storage]) {
        for (index, edit) in edits.iter().enumerate() {
            if usize::from(edit.class.0) >= self.file.classes.len() {
                return self.fail("an edit has no class".into());
            }
            let mut carried = Vec::new();
            for offset in 0..edit.count {
                let register = |first: u8| Storage::Register(edit.class, first.wrapping_add(offset));
                let slot = |first: SlotMember| {
                    Storage::Slot(SlotMember { member: first.member.wrapping_add(offset), ..first })
                };
                let (from, to) = match edit.action {
                    Action::Move { from, to } if from.abs_diff(to) < edit.count => {
                        return self.fail("the sides of a move overlap".into());
                    }
                    Action::Move { from, to } => (register(from), register(to)),
                    Action::Spill { from, to } => (register(from), slot(to)),
                    Action::Reload { from, to } => (slot(from), register(to)),
                    Action::Materialise { instruction, to } => (Storage::Constant(instruction as usize), register(to)),
                };
                if !matches!(from, Storage::Register(..)) {
                    self.check_declared(from, edit.class, edit.size);
                }
                self.check_declared(to, edit.class, edit.size);
                if self.geometry.is_reserved(to) && !granted.contains(&to) {
                    self.fail(format!("an edit writes {}, which is reserved", self.name(to)));
                }
                // An edit carries no pinned value, and none that is wider than itself.
                let mut symbols: Vec<Symbol> = self.symbols.contents(from).collect();
                symbols.retain(|&symbol| {
                    let is_pinned = matches!(symbol, Symbol::Member(value, _) if self.problem.value(value).is_pinned);
                    !is_pinned && size_of(self.problem, self.instruction, symbol) <= edit.size
                });
                self.destroy(to, 0);
                for &symbol in &symbols {
                    self.symbols.add(symbol, to);
                    carried.push(match symbol {
                        Symbol::Member(value, _) => value,
                        Symbol::Incoming(_) => self.problem.operands(self.instruction)[0].part.value,
                    });
                }
            }
            sort_by_number(&mut carried, |value| value.0);
            carried.dedup();
            self.carried.insert(EditId { instruction: self.instruction, edge, index }, carried);
        }
    }
}
