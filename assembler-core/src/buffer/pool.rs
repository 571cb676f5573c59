//! The constant pool.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::label::Label;

/// Constants that wait for their place. Equal bytes are kept once.
#[derive(Debug, Default)]
pub(crate) struct Pool(BTreeMap<Vec<u8>, Entry>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub label: Label,
    pub alignment: usize,
}

impl Pool {
    /// The label of these bytes, if they are in the pool. They then get at least `alignment`.
    pub fn reuse(&mut self, bytes: &[u8], alignment: usize) -> Option<Label> {
        let entry = self.0.get_mut(bytes)?;
        entry.alignment = entry.alignment.max(alignment);
        Some(entry.label)
    }

    pub fn insert(&mut self, bytes: &[u8], entry: Entry) {
        self.0.insert(bytes.to_vec(), entry);
    }

    /// The most bytes that it can take, with its padding.
    pub fn largest_size(&self) -> usize {
        self.0.iter().map(|(bytes, entry)| bytes.len() + entry.alignment - 1).sum()
    }

    /// Empties the pool, the most aligned constant first, which leaves the least padding.
    pub fn take(&mut self) -> Vec<(Vec<u8>, Entry)> {
        let mut entries: Vec<_> = core::mem::take(&mut self.0).into_iter().collect();
        entries.sort_unstable_by_key(|(_, entry)| (Reverse(entry.alignment), entry.label));
        entries
    }
}
