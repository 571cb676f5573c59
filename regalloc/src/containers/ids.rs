//! Indices with a type each, so that a block's number cannot index a table of instructions.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// An index below `u32::MAX`.
pub(crate) trait Id: Copy + Ord {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;

    /// The index, for a part of a sort key.
    #[inline]
    fn number(self) -> u32 {
        self.index() as u32
    }

    #[inline]
    fn plus(self, count: usize) -> Self {
        Self::new(self.index() + count)
    }

    #[inline]
    fn minus(self, count: usize) -> Self {
        Self::new(self.index() - count)
    }
}

/// Declares newtypes of `u32` that implement [`Id`].
macro_rules! id_types {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(u32);

        impl $crate::containers::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use id_types;

/// An `Option<I>` in four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedOption<I>(u32, PhantomData<I>);

impl<I: Id> PackedOption<I> {
    pub const NONE: Self = Self(u32::MAX, PhantomData);

    #[inline]
    pub fn some(id: I) -> Self {
        Self(id.index() as u32, PhantomData)
    }

    #[inline]
    pub fn get(self) -> Option<I> {
        self.is_some().then(|| I::new(self.0 as usize))
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub fn is(self, id: I) -> bool {
        self == Self::some(id)
    }

    #[inline]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::NONE)
    }

    /// Sets it to `id`, and returns whether that changed it. A table of these is a "visited" set that needs no
    /// clearing: each search stamps the entries with an id of its own.
    #[inline]
    pub fn stamp(&mut self, id: I) -> bool {
        !std::mem::replace(self, Self::some(id)).is(id)
    }
}

/// The ids from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct IdRange<I> {
    pub start: I,
    pub end: I,
}

impl<I: Id> IdRange<I> {
    #[inline]
    pub fn new(start: I, end: I) -> Self {
        Self { start, end }
    }

    #[inline]
    pub fn with_len(start: I, len: usize) -> Self {
        Self { start, end: start.plus(len) }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.end.index() - self.start.index()
    }

    /// The last id of a range that is not empty.
    #[inline]
    pub fn last(self) -> I {
        self.end.minus(1)
    }

    #[inline]
    pub fn contains(self, id: I) -> bool {
        self.start <= id && id < self.end
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        (self.start.index()..self.end.index()).map(I::new)
    }
}

/// A vector that only ids of type `I` index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> IdVec<I, T> {
    #[inline]
    pub fn filled(len: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self(vec![value; len], PhantomData)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity), PhantomData)
    }

    /// The id that the next item will get.
    #[inline]
    pub fn next_id(&self) -> I {
        I::new(self.0.len())
    }

    #[inline]
    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.0.push(item);
        id
    }

    /// Drops the item `end` and all later ones.
    pub fn truncate(&mut self, end: I) {
        self.0.truncate(end.index());
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Replaces all items, and keeps the memory.
    #[inline]
    pub fn refill(&mut self, items: impl IntoIterator<Item = T>) {
        self.0.clear();
        self.0.extend(items);
    }

    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    #[inline]
    pub fn enumerated(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<I, T> Extend<T> for IdVec<I, T> {
    fn extend<Items: IntoIterator<Item = T>>(&mut self, items: Items) {
        self.0.extend(items);
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<I: Id, T> Index<IdRange<I>> for IdVec<I, T> {
    type Output = [T];
    #[inline]
    fn index(&self, ids: IdRange<I>) -> &[T] {
        &self.0[ids.start.index()..ids.end.index()]
    }
}

impl<I: Id, T> IndexMut<IdRange<I>> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, ids: IdRange<I>) -> &mut [T] {
        &mut self.0[ids.start.index()..ids.end.index()]
    }
}
