//! The intermediate form of a function with virtual registers. The builder records it, a [`Stage`] may rewrite it, and
//! the allocator's answer refers to it.
//!
//! It knows no instruction set. `N` is an assembler's instruction, and `C` what a stage records beside each.

mod blocks;
mod item;
mod print;
mod stage;

use std::ops::{Index, IndexMut};
use std::panic::Location;

use opsmith_core::internal::watch::Traits;
use opsmith_core::internal::{Bare, Stamp, sort_by_number};
use opsmith_core::{Label, RegisterClass};
use opsmith_regalloc::{Size, ValueId};

use crate::register::{MAX_VALUES, RegisterSets, Virtual, WriteName};
pub use blocks::Blocks;
pub use item::{CallArgument, CallItem, DispatchItem, FetchSource, Item, Note, PlainItem, RegisterArgument, TableItem};
pub use stage::{Allocate, Description, EditPlace, Insertion, NoContext, NoStage, PinnedValue, Solution, Stage};

/// A value's class, size and group layout. They grow as the builder sees its uses.
#[derive(Clone, Copy, Debug)]
pub struct ValueInfo {
    pub class: RegisterClass,
    pub size: Size,
    /// The members of its group.
    pub count: u8,
    pub alignment: u8,
    /// The distance between the machine registers of two members. Zero until an instruction uses several together.
    pub stride: u8,
    /// How many machine registers each member takes. It is more than one only at an LMUL above 1.
    pub width: u8,
}

/// The values of a body, by [`ValueId`].
#[derive(Clone, Default)]
pub struct Values(Vec<ValueInfo>);

impl Values {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Makes it empty, with room for this many.
    pub fn reset(&mut self, capacity: usize) {
        self.0.clear();
        self.0.reserve(capacity);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The id of each value, in order.
    pub fn ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (0..self.0.len() as u32).map(ValueId)
    }

    pub fn iter(&self) -> impl Iterator<Item = &ValueInfo> {
        self.0.iter()
    }

    #[inline]
    pub fn get(&self, value: ValueId) -> Option<&ValueInfo> {
        self.0.get(value.0 as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, value: ValueId) -> Option<&mut ValueInfo> {
        self.0.get_mut(value.0 as usize)
    }
}

impl Index<ValueId> for Values {
    type Output = ValueInfo;

    #[inline]
    fn index(&self, value: ValueId) -> &ValueInfo {
        &self.0[value.0 as usize]
    }
}

impl IndexMut<ValueId> for Values {
    #[inline]
    fn index_mut(&mut self, value: ValueId) -> &mut ValueInfo {
        &mut self.0[value.0 as usize]
    }
}

/// A function's virtual registers and items. An item's index is its instruction number for the allocator.
#[derive(Clone)]
pub struct Body<N, C> {
    pub values: Values,
    pub items: Vec<Item<N, C>>,
    /// By item, the user's call that added it. Empty unless the assembler has a listing.
    pub sites: Vec<&'static Location<'static>>,
    pub summary: Summary,
    /// For listings and errors.
    pub write_name: WriteName,
    pub from_bare: fn(Bare, &[Virtual]) -> Option<N>,
}

/// What the builder has learnt of a function as a whole.
#[derive(Clone, Default)]
pub struct Summary {
    /// Identifies the function.
    pub stamp: Stamp,
    /// The traits of all instructions.
    pub traits: Traits,
    /// The machine registers that it names.
    pub named: RegisterSets,
    /// The labels whose address it takes.
    pub addressed: Vec<Label>,
    /// The labels that it calls.
    pub called: Vec<Label>,
    /// The labels that are to lie at a multiple of some power of two, with that power.
    pub aligned: Vec<(Label, usize)>,
    /// Whether the flags are live into some block.
    pub has_live_in_flags: bool,
}

impl<N, C> Body<N, C> {
    /// The first register of `value`.
    pub fn register(&self, value: ValueId) -> Virtual {
        Virtual::new(value, self.summary.stamp)
    }

    /// The user's call that added the item at `index`.
    pub fn site(&self, index: usize) -> Option<&'static Location<'static>> {
        self.sites.get(index).copied()
    }

    /// Puts `items` before the one at `index`, whose site they get.
    pub fn insert(&mut self, index: usize, items: Vec<Item<N, C>>) {
        if let Some(site) = self.site(index) {
            self.sites.splice(index..index, vec![site; items.len()]);
        }
        self.items.splice(index..index, items);
    }

    /// Past [`MAX_VALUES`] it adds nothing, and returns a register that the builder refuses.
    #[inline]
    pub fn add_value(&mut self, class: RegisterClass, size: Size, count: u8) -> Virtual {
        let index = self.values.len();
        if index < MAX_VALUES {
            self.values.0.push(ValueInfo { class, size, count, alignment: 1, stride: 0, width: 1 });
        }
        self.register(ValueId(index as u32))
    }
}

/// Sorts labels, and keeps each once.
pub(crate) fn sort_labels(labels: &mut Vec<Label>) {
    sort_by_number(labels, |&label| label);
    labels.dedup();
}
