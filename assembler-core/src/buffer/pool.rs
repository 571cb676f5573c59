//! The constant pool.

use alloc::vec::Vec;
use core::ops::Range;

use crate::by_bytes::ByBytes;
use crate::label::Label;
use crate::sort::sort_by_number;

/// So many constants are searched one by one, which allocates nothing. Only those after them are in the map.
const SEARCHED: usize = 32;

/// Constants that wait for their place. Equal bytes are kept once.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    later: ByBytes,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub label: Label,
    pub alignment: usize,
    /// The first bytes, which tell most constants apart.
    prefix: u64,
    span: Range<usize>,
}

fn prefix(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().fold(0, |word, &byte| word << u8::BITS | u64::from(byte)),
    }
}

impl Pool {
    /// The label of these bytes, if they are in the pool. They then get at least `alignment`.
    pub fn reuse(&mut self, bytes: &[u8], alignment: usize) -> Option<Label> {
        let prefix = prefix(bytes);
        let is_equal = |entry: &Entry| entry.prefix == prefix && self.bytes[entry.span.clone()] == *bytes;
        let index = self.entries.iter().take(SEARCHED).position(is_equal).or_else(|| self.later.get(bytes).copied())?;
        let entry = &mut self.entries[index];
        entry.alignment = entry.alignment.max(alignment);
        Some(entry.label)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn insert(&mut self, bytes: &[u8], label: Label, alignment: usize) {
        if self.entries.len() >= SEARCHED {
            self.later.insert(bytes.to_vec(), self.entries.len());
        }
        let span = self.bytes.len()..self.bytes.len() + bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.entries.push(Entry { label, alignment, prefix: prefix(bytes), span });
    }

    /// The most bytes that it can take, with its padding.
    pub fn largest_size(&self) -> usize {
        self.entries.iter().map(|entry| entry.span.len() + entry.alignment - 1).sum()
    }

    /// The constants, the most aligned first, which leaves the least padding. The pool has to be cleared afterwards.
    pub fn in_order(&mut self) -> impl Iterator<Item = (&[u8], &Entry)> {
        sort_by_number(&mut self.entries, |entry| entry.alignment.leading_zeros());
        self.entries.iter().map(|entry| (&self.bytes[entry.span.clone()], entry))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
        self.later.clear();
    }
}
