//! Many short lists in one array, as in a compressed sparse row matrix.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use super::{Id, IdVec};

/// A list of `T` for each key. To build it in the order of the keys, add to `items` and call [`close`](Self::close).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<K, T> {
    /// Where each list starts in `items`, and then where the last one ends.
    starts: Vec<u32>,
    pub items: Vec<T>,
    key: PhantomData<K>,
}

impl<K: Id, T> Default for Lists<K, T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new(), key: PhantomData }
    }
}

/// The first half of a counting sort. It takes the length of list n at index n + 2, and leaves the list's start at
/// n + 1. That entry then serves as the list's write cursor, and ends up as the start of list n + 1.
fn sum_lengths(starts: &mut [u32]) {
    for index in 2..starts.len() {
        starts[index] += starts[index - 1];
    }
}

impl<K: Id, T: Copy> Lists<K, T> {
    /// Groups items by their keys. The items of one key keep their order.
    pub fn group(key_count: usize, pairs: &[(K, T)]) -> Self {
        let mut starts = vec![0u32; key_count + 2];
        for (key, _) in pairs {
            starts[key.index() + 2] += 1;
        }
        sum_lengths(&mut starts);
        let mut items = pairs.first().map_or(Vec::new(), |&(_, filler)| vec![filler; pairs.len()]);
        for &(key, item) in pairs {
            let cursor = &mut starts[key.index() + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        }
        starts.pop();
        Self { starts, items, key: PhantomData }
    }

    /// Keeps the items for which `keep` is true. It gets the item's key too, and may change the item.
    pub fn retain(&mut self, mut keep: impl FnMut(K, &mut T) -> bool) {
        let (mut start, mut kept) = (0, 0);
        for (key, end) in self.starts[1..].iter_mut().enumerate() {
            for index in start..*end as usize {
                let mut item = self.items[index];
                let is_kept = keep(K::new(key), &mut item);
                self.items[kept] = item;
                kept += usize::from(is_kept);
            }
            start = std::mem::replace(end, kept as u32) as usize;
        }
        self.items.truncate(kept);
    }
}

impl<K: Id, Node: Id> Lists<K, Node> {
    /// The adjacency lists of an undirected graph that has an edge from `sources[key]` to each node of `self[key]`.
    pub fn to_adjacency(&self, sources: &IdVec<K, Node>, node_count: usize) -> Lists<Node, Node> {
        let mut starts = vec![0u32; node_count + 2];
        sources.enumerated().for_each(|(key, source)| starts[source.index() + 2] += self[key].len() as u32);
        self.items.iter().for_each(|target| starts[target.index() + 2] += 1);
        sum_lengths(&mut starts);
        let (cursors, mut items) = (&mut starts[1..], vec![Node::new(0); 2 * self.items.len()]);
        for (key, &source) in sources.enumerated() {
            let (targets, start) = (&self[key], cursors[source.index()] as usize);
            items[start..start + targets.len()].copy_from_slice(targets);
            cursors[source.index()] += targets.len() as u32;
            for &target in targets {
                items[cursors[target.index()] as usize] = source;
                cursors[target.index()] += 1;
            }
        }
        starts.pop();
        Lists { starts, items, key: PhantomData }
    }
}

impl<K: Id, T> Lists<K, T> {
    pub fn with_capacity(keys: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(keys + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items), key: PhantomData }
    }

    /// Makes the items added since the last call the list of the next key, and returns that key.
    #[inline]
    pub fn close(&mut self) -> K {
        self.starts.push(self.items.len() as u32);
        K::new(self.starts.len() - 2)
    }

    /// The items added since the last [`close`](Self::close).
    #[cfg(feature = "regalloc2")]
    pub fn open(&self) -> &[T] {
        &self.items[self.starts[self.starts.len() - 1] as usize..]
    }

    /// Where a key's list lies in `items`.
    #[inline]
    pub fn range(&self, key: K) -> Range<usize> {
        self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize
    }

    /// Converts every item. This reuses the memory if `U` is as large as `T`.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Lists<K, U> {
        Lists { starts: self.starts, items: self.items.into_iter().map(convert).collect(), key: PhantomData }
    }
}

impl<K: Id, T> Index<K> for Lists<K, T> {
    type Output = [T];
    #[inline]
    fn index(&self, key: K) -> &[T] {
        &self.items[self.range(key)]
    }
}

impl<K: Id, T> IndexMut<K> for Lists<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut [T] {
        let range = self.range(key);
        &mut self.items[range]
    }
}
