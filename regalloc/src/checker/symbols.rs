//! The state of the symbolic run: which storage holds the current contents of each value.

use std::collections::{BTreeMap, BTreeSet};

use crate::allocation::SlotMember;
use crate::problem::{ClassId, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Storage {
    Register(ClassId, u8),
    Slot(SlotMember),
    /// The source from which the constant instruction with this number is materialised.
    Constant(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    /// The current contents of one member of a value.
    Member(ValueId, u8),
    /// One member of the result of the copy or constant whose edits are running.
    Incoming(u8),
}

/// Where each symbol is on every path. A symbol that is missing has not been written, so any storage will do for it.
pub(super) type Holders = BTreeMap<Symbol, BTreeSet<Storage>>;

#[derive(Default)]
pub(super) struct Symbols {
    holders: Holders,
    /// The inverse of `holders`.
    contents: BTreeMap<Storage, BTreeSet<Symbol>>,
}

impl Symbols {
    #[inline]
    pub fn new(holders: Holders) -> Self {
        let mut contents: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (&symbol, storages) in &holders {
            storages.iter().for_each(|&storage| _ = contents.entry(storage).or_default().insert(symbol));
        }
        Self { holders, contents }
    }

    #[inline]
    pub fn into_holders(self) -> Holders {
        self.holders
    }

    /// Where a symbol is, if it has been written.
    #[inline]
    pub fn holders(&self, symbol: Symbol) -> Option<&BTreeSet<Storage>> {
        self.holders.get(&symbol)
    }

    #[inline]
    pub fn contents(&self, storage: Storage) -> impl Iterator<Item = Symbol> {
        self.contents.get(&storage).into_iter().flatten().copied()
    }

    /// All storage that may hold a symbol.
    #[inline]
    pub fn occupied(&self) -> impl Iterator<Item = Storage> {
        self.contents.keys().copied()
    }

    /// Puts a symbol in exactly these storages, or makes it unwritten, and returns where it was.
    #[inline]
    pub fn replace(&mut self, symbol: Symbol, storages: Option<BTreeSet<Storage>>) -> Option<BTreeSet<Storage>> {
        let old = self.holders.remove(&symbol);
        old.iter().flatten().for_each(|&storage| _ = self.contents.entry(storage).or_default().remove(&symbol));
        storages.iter().flatten().for_each(|&storage| _ = self.contents.entry(storage).or_default().insert(symbol));
        self.holders.extend(storages.map(|storages| (symbol, storages)));
        old
    }

    /// Notes that `storage` holds a symbol too.
    #[inline]
    pub fn add(&mut self, symbol: Symbol, storage: Storage) {
        self.holders.entry(symbol).or_default().insert(storage);
        self.contents.entry(storage).or_default().insert(symbol);
    }

    /// Removes from `storage` the symbols for which `is_lost` is true.
    pub fn erase(&mut self, storage: Storage, is_lost: impl Fn(Symbol) -> bool) {
        let mut contents = self.contents.remove(&storage).unwrap_or_default();
        for symbol in contents.extract_if(.., |&symbol| is_lost(symbol)) {
            self.holders.entry(symbol).or_default().remove(&storage);
        }
        self.contents.extend((!contents.is_empty()).then_some((storage, contents)));
    }
}
