//! Uses, defs and live-in sets. They are first about lanes; colouring then renames the lanes to webs.

use super::ControlFlow;
use crate::containers::{Id, IdVec, Lists, PackedOption};
use crate::problem::{BlockId, Function, InstId, Operand};

/// What one operand does to one lane or web: a use, a def or both. It is neither if it reads what no path has written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UseDef<I> {
    pub id: I,
    /// It needs the old contents, and some path has defined them.
    pub is_use: bool,
    pub is_def: bool,
    /// What it leaves in the register is used later.
    pub is_live_after: bool,
    /// It is the last use of the old contents. If an instruction uses them twice, only the first use is the kill.
    pub is_kill: bool,
}

impl<I> UseDef<I> {
    #[inline]
    pub fn renamed<J>(self, id: J) -> UseDef<J> {
        let Self { is_use, is_def, is_live_after, is_kill, .. } = self;
        UseDef { id, is_use, is_def, is_live_after, is_kill }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LiveSets<I> {
    /// For each instruction, an entry for each member of its first operand, then of its second, and so on.
    pub use_defs: Lists<InstId, UseDef<I>>,
    /// For each block, what some path defines before it and some path uses from its start on.
    pub live_in: Lists<BlockId, I>,
}

/// Pairs each of an instruction's operands with its share of the instruction's `use_defs`.
#[inline]
pub(super) fn by_operand<'a, I>(
    operands: &'a [Operand],
    mut use_defs: &'a [UseDef<I>],
) -> impl Iterator<Item = (&'a Operand, &'a [UseDef<I>])> + Clone {
    operands.iter().map(move |operand| {
        let members;
        (members, use_defs) = use_defs.split_at(operand.part.count.into());
        (operand, members)
    })
}

impl<I: Id> LiveSets<I> {
    /// An instruction's operands, each with the entries of its members.
    #[inline]
    pub fn operands<'a>(
        &'a self,
        function: Function<'a>,
        instruction: InstId,
    ) -> impl Iterator<Item = (&'a Operand, &'a [UseDef<I>])> + Clone {
        by_operand(function.operands(instruction), &self.use_defs[instruction])
    }

    /// The members of a copy as pairs of a destination and its source.
    #[inline]
    pub fn copied_members(&self, copy: InstId) -> impl Iterator<Item = (&UseDef<I>, &UseDef<I>)> {
        let use_defs = &self.use_defs[copy];
        let (destinations, sources) = use_defs.split_at(use_defs.len() / 2);
        destinations.iter().zip(sources)
    }

    /// The live-in sets of a block's successors, one after the other.
    #[inline]
    pub fn live_out(&self, function: Function, block: BlockId) -> impl Iterator<Item = I> + Clone {
        function.successors(block).flat_map(|successor| &self.live_in[successor]).copied()
    }

    /// Clears [`UseDef::is_use`] where no path has defined the contents. All ids are below `id_count`.
    pub(super) fn drop_undefined_uses(&mut self, function: Function, flow: &ControlFlow, id_count: usize) {
        let mut defined_in = IdVec::filled(id_count, PackedOption::NONE);
        for block in flow.blocks() {
            self.live_in[block].iter().for_each(|&id| defined_in[id] = PackedOption::some(block));
            for instruction in function.instructions(block).iter() {
                let use_defs = &mut self.use_defs[instruction];
                use_defs.iter_mut().for_each(|it| it.is_use &= defined_in[it.id].is(block));
                use_defs.iter().filter(|it| it.is_def).for_each(|def| defined_in[def.id] = PackedOption::some(block));
            }
        }
    }

    /// Sets [`UseDef::is_live_after`] and [`UseDef::is_kill`], walking each block backwards. All ids are below
    /// `id_count`.
    pub fn mark_kills(&mut self, function: Function, flow: &ControlFlow, id_count: usize) {
        // An id is live at the current point if its entry is the current block.
        let mut live = IdVec::filled(id_count, PackedOption::NONE);
        for block in flow.blocks() {
            self.live_out(function, block).for_each(|id| live[id] = PackedOption::some(block));
            for instruction in function.instructions(block).iter().rev() {
                let use_defs = &mut self.use_defs[instruction];
                for def in use_defs.iter_mut().filter(|it| it.is_def) {
                    def.is_live_after = live[def.id].take().is(block);
                }
                for read in use_defs.iter_mut().filter(|it| !it.is_def) {
                    read.is_live_after = read.is_use && live[read.id].is(block);
                }
                for it in use_defs {
                    it.is_kill = it.is_use && live[it.id].stamp(block);
                }
            }
        }
    }
}
