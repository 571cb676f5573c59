//! Many short lists in one array.

use std::ops::{Index, Range};

/// A list for each of the keys 0 to n.
#[derive(Clone, Debug)]
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts the items by their keys, keeping their order otherwise.
    pub fn group(keys: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[keys + 1] as usize];
        pairs.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }
}

impl<T> Lists<T> {
    /// The positions of a key's items among all.
    pub fn range(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.range(key)]
    }
}

/// The root of `item` in a forest of parents, in which a root is its own parent.
pub(super) fn find(parents: &mut [u32], mut item: u32) -> u32 {
    loop {
        let parent = parents[item as usize];
        if parent == item {
            return item;
        }
        parents[item as usize] = parents[parent as usize];
        item = parents[item as usize];
    }
}
