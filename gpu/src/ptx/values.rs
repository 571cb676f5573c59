//! What the verifier knows at a point: which of the original's values each place of the rewrite holds.

use std::collections::HashMap;
use std::hash::Hash;

/// Numbers things as they come.
pub struct Numbering<Key>(HashMap<Key, usize>);

impl<Key: Hash + Eq> Numbering<Key> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn of(&mut self, key: Key) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }
}

#[derive(Clone, Default)]
pub struct Values {
    /// The values that are equal to each place's content.
    held: Vec<Vec<usize>>,
    /// A bit for each value that some path has written. Every place serves for the others.
    defined: Vec<u64>,
}

impl Values {
    fn is_defined(&self, value: usize) -> bool {
        self.defined.get(value / 64).is_some_and(|bits| bits >> (value % 64) & 1 != 0)
    }

    fn set_defined(&mut self, value: usize, is_defined: bool) {
        self.defined.resize(self.defined.len().max(value / 64 + 1), 0);
        self.defined[value / 64] =
            self.defined[value / 64] & !(1 << (value % 64)) | u64::from(is_defined) << (value % 64);
    }

    pub fn at(&self, place: usize) -> &[usize] {
        self.held.get(place).map_or(&[], Vec::as_slice)
    }

    pub fn at_mut(&mut self, place: usize) -> &mut Vec<usize> {
        self.held.resize(self.held.len().max(place + 1), Vec::new());
        &mut self.held[place]
    }

    pub fn holds(&self, place: usize, value: usize) -> bool {
        !self.is_defined(value) || self.at(place).contains(&value)
    }

    /// Gives a value new content, which no place has yet.
    pub fn define(&mut self, value: usize) {
        if self.is_defined(value) {
            self.held.iter_mut().for_each(|values| values.retain(|&other| other != value));
        }
        self.set_defined(value, true);
    }

    /// A copy in the original.
    pub fn assign(&mut self, to: usize, from: usize) {
        if to != from {
            self.define(to);
            self.set_defined(to, self.is_defined(from));
            self.held.iter_mut().filter(|values| values.contains(&from)).for_each(|values| values.push(to));
        }
    }

    /// Keeps what is also true on another path, and says whether anything has changed.
    pub fn meet(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for place in 0..self.held.len().max(other.held.len()) {
            let fresh: Vec<_> = other.at(place).iter().copied().filter(|&value| !self.is_defined(value)).collect();
            let values = self.at_mut(place);
            let before = values.len();
            values.retain(|&value| other.holds(place, value));
            has_changed |= values.len() < before;
            values.extend(fresh);
        }
        self.defined.resize(self.defined.len().max(other.defined.len()), 0);
        for (own, other) in self.defined.iter_mut().zip(&other.defined) {
            has_changed |= other & !*own != 0;
            *own |= other;
        }
        has_changed
    }
}
