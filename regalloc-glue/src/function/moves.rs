//! Turns the moves of the mnemonic methods into copies, which the allocator can coalesce.
//!
//! A move may clear or keep the bits above those that it moves, and a copy leaves them undefined. So the two are the
//! same only if no instruction of the whole function takes a wider view of the destination.

use opsmith_core::{Operand, RegisterClass};

use super::{FunctionBuilder, size_of_use};
use crate::error::Error;
use crate::ir::Item;
use crate::isa::{BuilderOps, ContextOf, Isa, ItemOf};
use crate::register::{Virtual, WORD};

impl<I: Isa> FunctionBuilder<'_, I> {
    /// Appends the instruction that a mnemonic method has chosen.
    pub(crate) fn emit_chosen(&mut self, inst: I::Inst) -> Result<(), Error> {
        self.emit_in(inst, ContextOf::<I>::default())?;
        if I::Ops::as_move(&inst).is_some() {
            self.moves.push(self.body.items.len() - 1);
        }
        Ok(())
    }

    pub(super) fn turn_moves_into_copies(&mut self) {
        for index in std::mem::take(&mut self.moves) {
            if let Some(copy) = self.as_copy(&self.body.items[index]) {
                self.body.items[index] = copy;
            }
        }
    }

    fn as_copy(&self, item: &ItemOf<I>) -> Option<ItemOf<I>> {
        let Item::Inst { inst, context, is_joined: false } = item else { return None };
        let [to, from] = I::Ops::as_move(inst)?;
        let mut source = None;
        I::Ops::visit(inst, *context, &mut |operand| match operand {
            Operand::Register(_, usage) if !usage.access.writes() => source = Some(usage),
            _ => {}
        });
        let (class, size) = source.map(|usage| (usage.class, size_of_use(usage)))?;
        let is_whole = match to.value_id() {
            Some(value) => self.body.values[value].size <= size,
            // Nothing is known of the views of a machine register. A move between two of them stays as it is written.
            None => from.value_id().is_some() && class == RegisterClass::General && size == WORD,
        };
        let pool = self.frame.registers.free_registers();
        let is_managed = |it: Virtual| it.value_id().is_some() || it.machine().is_some_and(|it| pool.contains(it));
        let size = size.max(I::Ops::min_move_size(class));
        (is_whole && is_managed(to) && is_managed(from)).then_some(Item::Copy { to, from, count: 1, size })
    }
}
