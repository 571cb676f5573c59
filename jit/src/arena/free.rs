//! A best-fit free list over an arena's blocks.

use std::collections::{BTreeMap, BTreeSet};

use super::CODE_ALIGNMENT;

#[derive(Debug, Default)]
pub(super) struct FreeList {
    by_address: BTreeMap<usize, Hole>,
    /// Length, then address.
    by_size: BTreeSet<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
struct Hole {
    block: usize,
    len: usize,
}

pub(super) struct Allocation {
    /// The address of its block.
    pub block: usize,
    pub address: usize,
}

impl FreeList {
    /// Takes `len` bytes from the smallest hole that has them at this alignment.
    pub fn take(&mut self, len: usize, alignment: usize) -> Option<Allocation> {
        let smallest = |len| self.by_size.range((len, 0)..).next().copied();
        let fits = |&(size, start): &(usize, usize)| start.next_multiple_of(alignment) + len <= start + size;
        let (size, start) = smallest(len).filter(fits).or_else(|| smallest(len + alignment - CODE_ALIGNMENT))?;
        let (block, address) = (self.remove(start).block, start.next_multiple_of(alignment));
        self.insert(block, start, address - start);
        self.insert(block, address + len, start + size - (address + len));
        Some(Allocation { block, address })
    }

    /// Frees a range and coalesces it with its neighbours. Returns the length of the resulting hole.
    pub fn give(&mut self, block: usize, mut address: usize, mut len: usize) -> usize {
        // Two blocks can be neighbours in memory, but each is written and unmapped on its own.
        if self.by_address.get(&(address + len)).is_some_and(|next| next.block == block) {
            len += self.remove(address + len).len;
        }
        if let Some((&start, before)) = self.by_address.range(..address).next_back()
            && before.block == block
            && start + before.len == address
        {
            (address, len) = (start, len + self.remove(start).len);
        }
        self.insert(block, address, len);
        len
    }

    /// Forgets the hole at `address`.
    pub fn forget(&mut self, address: usize) {
        self.remove(address);
    }

    fn remove(&mut self, address: usize) -> Hole {
        let hole = self.by_address.remove(&address).expect("a hole starts there");
        self.by_size.remove(&(hole.len, address));
        hole
    }

    fn insert(&mut self, block: usize, address: usize, len: usize) {
        if len > 0 {
            self.by_address.insert(address, Hole { block, len });
            self.by_size.insert((len, address));
        }
    }
}
