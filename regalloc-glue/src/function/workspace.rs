//! What one function's builder leaves to the next.

use std::fmt;

use opsmith_regalloc::{Memory, Problem};

use super::allocated::AllocatedInst;
use super::plain::KnownForms;
use crate::ir::Values;
use crate::isa::{Isa, ItemOf};

/// Memory for [`FunctionBuilder::new_in`](crate::FunctionBuilder::new_in). It grows to the size of the largest function.
pub struct Workspace<I: Isa> {
    pub(super) values: Values,
    pub(super) items: Vec<ItemOf<I>>,
    pub(super) insts: Vec<Option<AllocatedInst<I>>>,
    pub(super) problem: Problem,
    pub(super) allocator: Memory,
    pub(super) forms: KnownForms<I>,
}

impl<I: Isa> Default for Workspace<I> {
    fn default() -> Self {
        let (values, items, insts, problem, allocator, forms) = Default::default();
        Self { values, items, insts, problem, allocator, forms }
    }
}

impl<I: Isa> fmt::Debug for Workspace<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").finish_non_exhaustive()
    }
}
