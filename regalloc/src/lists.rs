//! Many short lists in one array.

use std::ops::{Index, IndexMut, Range};

/// A list for each of the keys 0 to n.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Sorts the items by their keys, keeping their order otherwise.
    pub fn group(keys: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, any)| vec![any; starts[keys + 1] as usize]);
        pairs.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Keeps the items for which `keep`, given their key, is true. It may change them.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut T) -> bool) {
        let (mut start, mut kept) = (0, 0);
        for (key, end) in self.starts[1..].iter_mut().enumerate() {
            for index in start..*end as usize {
                let mut item = self.items[index];
                let is_kept = keep(key, &mut item);
                self.items[kept] = item;
                kept += usize::from(is_kept);
            }
            start = std::mem::replace(end, kept as u32) as usize;
        }
        self.items.truncate(kept);
    }
}

impl Lists<u32> {
    /// The neighbours of `count` nodes, where list n holds nodes that have an edge to `sources[n]`.
    pub fn symmetric(&self, sources: &[u32], count: usize) -> Self {
        let mut starts = vec![0u32; count + 2];
        sources.iter().enumerate().for_each(|(list, &source)| starts[source as usize + 2] += self[list].len() as u32);
        self.items.iter().for_each(|&target| starts[target as usize + 2] += 1);
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }
        let (next, mut items) = (&mut starts[1..], vec![0; 2 * self.items.len()]);
        for (list, &source) in sources.iter().enumerate() {
            let (targets, start) = (&self[list], next[source as usize] as usize);
            items[start..start + targets.len()].copy_from_slice(targets);
            next[source as usize] += targets.len() as u32;
            for &target in targets {
                items[next[target as usize] as usize] = source;
                next[target as usize] += 1;
            }
        }
        starts.pop();
        Self { starts, items }
    }
}

impl<T> Lists<T> {
    /// No lists yet, and room for so many.
    pub fn with_capacity(keys: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(keys + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    /// Makes the items added since the last call the list of the next key.
    pub fn close(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    /// The items added since the last [`close`](Self::close).
    #[cfg(feature = "regalloc2")]
    pub fn open(&self) -> &[T] {
        &self.items[self.starts[self.starts.len() - 1] as usize..]
    }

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

impl<T> IndexMut<usize> for Lists<T> {
    fn index_mut(&mut self, key: usize) -> &mut [T] {
        let range = self.range(key);
        &mut self.items[range]
    }
}

/// Stands for no index.
pub(super) const NONE: u32 = u32::MAX;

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
