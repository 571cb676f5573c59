//! Disjoint sets of ids.

use super::{Id, IdVec};

/// A union-find forest with path halving. The caller chooses which root survives a union.
pub(crate) struct UnionFind<I> {
    /// A root is its own parent.
    parents: IdVec<I, I>,
}

impl<I: Id> UnionFind<I> {
    /// `len` sets of one id each, with room for `capacity` ids.
    pub fn new(len: usize, capacity: usize) -> Self {
        let mut parents = IdVec::with_capacity(capacity);
        parents.extend((0..len).map(I::new));
        Self { parents }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Adds a set of one new id.
    #[inline]
    pub fn add(&mut self) -> I {
        self.parents.push(self.parents.next_id())
    }

    /// The root of the set that `id` is in.
    #[inline]
    pub fn find(&mut self, mut id: I) -> I {
        loop {
            let parent = self.parents[id];
            if parent == id {
                return id;
            }
            self.parents[id] = self.parents[parent];
            id = self.parents[id];
        }
    }

    /// Merges the set whose root is `from` into the set whose root is `into`.
    #[inline]
    pub fn attach(&mut self, from: I, into: I) {
        self.parents[from] = into;
    }

    /// The root of every id, as a table.
    pub fn roots(&mut self) -> &IdVec<I, I> {
        for id in self.parents.ids() {
            self.parents[id] = self.find(id);
        }
        &self.parents
    }

    /// The root of `id`, if no sets have been merged since the last call of [`roots`](Self::roots).
    #[inline]
    pub fn root(&self, id: I) -> I {
        self.parents[id]
    }
}
