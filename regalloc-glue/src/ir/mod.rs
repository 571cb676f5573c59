//! The intermediate form of a function with virtual registers. The builder records it, a [`Stage`] may rewrite it, and
//! the allocator's answer refers to it.
//!
//! It knows no instruction set. `N` is an assembler's instruction, and `C` what a stage records beside each.

mod item;
mod print;
mod stage;

use std::ops::Range;

use opsmith_core::internal::Stamp;
use opsmith_core::internal::watch::Traits;
use opsmith_core::{Label, RegisterClass};
use opsmith_regalloc::Size;

use crate::error::Error;
use crate::register::{MAX_VALUES, RegisterSets, Virtual, WriteName};
pub use item::{CallArgument, CallItem, FetchSource, Item, TableItem};
pub use stage::{Allocate, Description, EditPlace, Insertion, NoContext, NoStage, PinnedValue, Solution, Stage};

/// What the uses of a virtual register have shown of it.
#[derive(Clone, Copy, Debug)]
pub struct ValueInfo {
    pub class: RegisterClass,
    pub size: Size,
    pub count: u8,
    pub alignment: u8,
    /// Zero until an instruction uses several members as one.
    pub stride: u8,
    /// The machine registers of each member: more than one only at an LMUL above 1.
    pub width: u8,
}

#[derive(Clone)]
pub struct Body<N, C> {
    pub values: Vec<ValueInfo>,
    pub items: Vec<Item<N, C>>,
    pub summary: Summary,
    /// For listings and errors.
    pub write_name: WriteName,
}

/// What the builder has learnt of a function as a whole.
#[derive(Clone, Default)]
pub struct Summary {
    pub stamp: Stamp,
    /// Those of all instructions.
    pub traits: Traits,
    /// The machine registers that it names.
    pub named: RegisterSets,
    /// The labels whose address it takes.
    pub addressed: Vec<Label>,
    /// The labels that it calls.
    pub called: Vec<Label>,
    /// Whether an instruction reads flags that its own block has not set.
    pub has_distant_flags: bool,
}

impl<N, C> Body<N, C> {
    pub fn register(&self, index: usize) -> Virtual {
        Virtual::new(index, self.summary.stamp)
    }

    pub fn add_value(&mut self, class: RegisterClass, size: Size, count: u8) -> Virtual {
        let index = self.values.len();
        if index < MAX_VALUES {
            self.values.push(ValueInfo { class, size, count, alignment: 1, stride: 0, width: 1 });
        }
        self.register(index)
    }
}

/// The blocks of a body, in the order of its items.
pub struct Blocks {
    pub items: Vec<Range<usize>>,
    pub labels: Vec<Label>,
    by_label: Vec<(Label, u32)>,
}

impl Blocks {
    pub fn new<N, C>(items: &[Item<N, C>]) -> Result<Self, Error> {
        let count = items.iter().filter(|item| matches!(item, Item::Bind(_))).count();
        let mut blocks = Self {
            items: Vec::with_capacity(count),
            labels: Vec::with_capacity(count),
            by_label: Vec::with_capacity(count),
        };
        for (index, item) in items.iter().enumerate() {
            if let Item::Bind(label) = *item {
                blocks.by_label.push((label, blocks.labels.len() as u32));
                blocks.labels.push(label);
                blocks.items.push(index..index);
            }
            blocks.items.last_mut().expect("a body starts with a label").end = index + 1;
        }
        blocks.by_label.sort_unstable();
        match blocks.by_label.array_windows().find(|[first, second]| first.0 == second.0) {
            Some([(twice, _), _]) => {
                Err(Error::Assembler(opsmith_core::ErrorKind::DefinedTwice((*twice).into()).into()))
            }
            None => Ok(blocks),
        }
    }

    /// The block that starts at `label`.
    pub fn find(&self, label: Label) -> Option<usize> {
        let position = self.by_label.binary_search_by_key(&label, |entry| entry.0).ok()?;
        Some(self.by_label[position].1 as usize)
    }
}
