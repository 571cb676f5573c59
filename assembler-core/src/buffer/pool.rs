//! The constant pool.

use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::by_bytes::ByBytes;
use crate::label::Label;

/// Constants that wait for their place. Equal bytes are kept once.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    indices: ByBytes,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub label: Label,
    pub alignment: usize,
}

impl Pool {
    /// The label of these bytes, if they are in the pool. They then get at least `alignment`.
    pub fn reuse(&mut self, bytes: &[u8], alignment: usize) -> Option<Label> {
        let entry = &mut self.entries[*self.indices.get(bytes)?];
        entry.alignment = entry.alignment.max(alignment);
        Some(entry.label)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn insert(&mut self, bytes: &[u8], entry: Entry) {
        self.indices.insert(bytes.to_vec(), self.entries.len());
        self.entries.push(entry);
    }

    /// The most bytes that it can take, with its padding.
    pub fn largest_size(&self) -> usize {
        self.indices.iter().map(|(bytes, &index)| bytes.len() + self.entries[index].alignment - 1).sum()
    }

    /// Empties the pool, the most aligned constant first, which leaves the least padding.
    pub fn take(&mut self) -> Vec<(Vec<u8>, Entry)> {
        let Self { indices, entries } = core::mem::take(self);
        let mut entries: Vec<_> = indices.into_iter().map(|(bytes, index)| (bytes, entries[index])).collect();
        entries.sort_unstable_by_key(|(_, entry)| (Reverse(entry.alignment), entry.label));
        entries
    }
}
