//! What the verifier knows at one point: which of the original's values each storage of the rewrite holds.

use std::collections::HashMap;
use std::hash::Hash;

use fixedbitset::FixedBitSet;

/// A value of the original: 32 bits of a register, a constant, or what an asynchronous operation expects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueNumber(usize);

/// A storage of the rewrite: 32 bits of a register, a spill slot, or the source of a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StorageNumber(usize);

/// Gives each new key the next number.
pub struct Numbering<Key, Number> {
    numbers: HashMap<Key, usize>,
    wrap: fn(usize) -> Number,
}

impl<Key> Numbering<Key, ValueNumber> {
    pub fn of_values() -> Self {
        Self { numbers: HashMap::new(), wrap: ValueNumber }
    }
}

impl<Key> Numbering<Key, StorageNumber> {
    pub fn of_storage() -> Self {
        Self { numbers: HashMap::new(), wrap: StorageNumber }
    }
}

impl<Key: Hash + Eq, Number> Numbering<Key, Number> {
    pub fn of(&mut self, key: Key) -> Number {
        let next = self.numbers.len();
        (self.wrap)(*self.numbers.entry(key).or_insert(next))
    }
}

#[derive(Clone, Default)]
pub struct Holdings {
    /// For each storage, the values that are equal to its contents on every path.
    held: Vec<Vec<ValueNumber>>,
    /// The values that some path has written. Any storage will do for the others.
    defined: FixedBitSet,
}

impl Holdings {
    fn is_defined(&self, value: ValueNumber) -> bool {
        self.defined.contains(value.0)
    }

    pub fn at(&self, storage: StorageNumber) -> &[ValueNumber] {
        self.held.get(storage.0).map_or(&[], Vec::as_slice)
    }

    pub fn at_mut(&mut self, storage: StorageNumber) -> &mut Vec<ValueNumber> {
        self.held.resize(self.held.len().max(storage.0 + 1), Vec::new());
        &mut self.held[storage.0]
    }

    pub fn holds(&self, storage: StorageNumber, value: ValueNumber) -> bool {
        !self.is_defined(value) || self.at(storage).contains(&value)
    }

    /// Gives a value new contents, which no storage has yet.
    pub fn define(&mut self, value: ValueNumber) {
        if self.is_defined(value) {
            self.held.iter_mut().for_each(|values| values.retain(|&other| other != value));
        }
        self.defined.grow_and_insert(value.0);
    }

    /// Runs a copy of the original.
    pub fn assign(&mut self, to: ValueNumber, from: ValueNumber) {
        if to != from {
            self.define(to);
            self.defined.set(to.0, self.is_defined(from));
            self.held.iter_mut().filter(|values| values.contains(&from)).for_each(|values| values.push(to));
        }
    }

    /// Keeps what is also true on another path, and returns whether anything has changed.
    pub fn meet(&mut self, other: &Self) -> bool {
        let mut has_changed = !other.defined.is_subset(&self.defined);
        for storage in (0..self.held.len().max(other.held.len())).map(StorageNumber) {
            let fresh: Vec<_> = other.at(storage).iter().copied().filter(|&value| !self.is_defined(value)).collect();
            let values = self.at_mut(storage);
            let before = values.len();
            values.retain(|&value| other.holds(storage, value));
            has_changed |= values.len() < before;
            values.extend(fresh);
        }
        self.defined.union_with(&other.defined);
        has_changed
    }
}
