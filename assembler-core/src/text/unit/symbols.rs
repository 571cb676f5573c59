//! The symbols of a text.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::ops::{Index, IndexMut};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::section::{Anchor, SectionId};
pub(crate) use super::value::SymbolId;
use super::value::{Operator, Value};
use crate::text::input::error::Origin;

/// The bindings, types and visibilities of ELF.
pub(crate) mod elf {
    pub const STB_LOCAL: u8 = 0;
    pub const STB_GLOBAL: u8 = 1;
    pub const STB_WEAK: u8 = 2;
    pub const STB_GNU_UNIQUE: u8 = 10;

    pub const STT_NOTYPE: u8 = 0;
    pub const STT_OBJECT: u8 = 1;
    pub const STT_FUNC: u8 = 2;
    pub const STT_SECTION: u8 = 3;
    pub const STT_FILE: u8 = 4;
    pub const STT_TLS: u8 = 6;
    pub const STT_GNU_IFUNC: u8 = 10;

    pub const STV_INTERNAL: u8 = 1;
    pub const STV_HIDDEN: u8 = 2;
    pub const STV_PROTECTED: u8 = 3;
    /// The bits of `st_other` that are the visibility.
    pub const VISIBILITY: u8 = 3;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    None,
    Label {
        section: SectionId,
        anchor: Anchor,
    },
    Number(i64),
    /// An index into the formulas.
    Formula(u32),
    /// The linker allocates it, in the section with this reserved index.
    Common {
        index: u16,
        alignment: u32,
    },
}

/// A value that has symbols, or an operation on two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Formula {
    pub left: Value,
    pub operation: Option<(Operator, Value)>,
    /// The epoch in which its evaluation has begun, and the result if it has ended.
    pub epoch: u32,
    pub result: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol {
    /// A range of the names.
    name: [u32; 2],
    pub definition: Definition,
    /// Where it first appears.
    pub origin: Origin,
    pub binding: Option<u8>,
    pub kind: u8,
    /// `st_other`
    pub other: u8,
    /// A sum of the constants below.
    pub flags: u8,
}

impl Symbol {
    /// Its name does not go into the object by itself.
    pub const TEMPORARY: u8 = 1;
    /// A value refers to it.
    pub const REFERENCED: u8 = 2;
    /// A directive has said something about it.
    pub const DECLARED: u8 = 4;
    /// It is the target of a `.weakref`.
    pub const WEAKLY_REFERENCED: u8 = 8;
    /// The object has to have it.
    pub const NEEDED: u8 = 16;
    /// `.set` can give it another value.
    pub const VARIABLE: u8 = 32;

    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether a linker has to resolve the references to it, even those from its own section.
    pub fn is_preemptible(&self) -> bool {
        self.binding.is_some_and(|binding| binding != elf::STB_LOCAL) || self.kind == elf::STT_GNU_IFUNC
    }
}

/// The labels `1:` that `1b` and `1f` mean.
#[derive(Debug, Default)]
pub(crate) struct Numbered {
    pub latest: Option<SymbolId>,
    pub awaited: Option<SymbolId>,
}

#[derive(Default)]
pub(crate) struct Symbols {
    all: Vec<Symbol>,
    names: String,
    by_name: HashTable<SymbolId>,
    hasher: DefaultHashBuilder,
    pub formulas: Vec<Formula>,
    pub numbered: HashMap<u64, Numbered>,
    /// What `.size` has said, and where.
    pub sizes: HashMap<SymbolId, (Value, Origin)>,
}

fn name_in<'a>(names: &'a str, symbol: &Symbol) -> &'a [u8] {
    &names.as_bytes()[symbol.name[0] as usize..symbol.name[1] as usize]
}

impl Symbols {
    /// Reserves room for the labels that a compiler's output of this size has, since growing the table hashes every
    /// name again.
    pub fn for_text(bytes: usize) -> Self {
        const BYTES_PER_LABEL: usize = 128;
        Self { by_name: HashTable::with_capacity(bytes / BYTES_PER_LABEL), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// In the order in which the text first names them.
    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.all.len()).map(SymbolId::new)
    }

    pub fn name(&self, id: SymbolId) -> &str {
        &self.names[self[id].name[0] as usize..self[id].name[1] as usize]
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<SymbolId> {
        let is_same = |id: &SymbolId| name_in(&self.names, &self[*id]) == name.as_bytes();
        self.by_name.find(self.hasher.hash_one(name.as_bytes()), is_same).copied()
    }

    /// Finds a symbol, or adds it without a definition.
    pub fn named(&mut self, name: &str, origin: Origin) -> SymbolId {
        let name_of = |id: &SymbolId| name_in(&self.names, &self.all[id.index()]);
        let hash = self.hasher.hash_one(name.as_bytes());
        match self.by_name.entry(hash, |id| name_of(id) == name.as_bytes(), |id| self.hasher.hash_one(name_of(id))) {
            Entry::Occupied(entry) => return *entry.get(),
            Entry::Vacant(entry) => drop(entry.insert(SymbolId::new(self.all.len()))),
        }
        self.unlisted(name, origin, if name.starts_with(".L") { Symbol::TEMPORARY } else { 0 })
    }

    /// Adds a symbol that its name does not find.
    #[inline]
    pub fn unlisted(&mut self, name: &str, origin: Origin, flags: u8) -> SymbolId {
        let name = self.store(name);
        self.all.push(Symbol { name, definition: Definition::None, origin, binding: None, kind: 0, other: 0, flags });
        SymbolId::new(self.all.len() - 1)
    }

    #[inline]
    fn store(&mut self, name: &str) -> [u32; 2] {
        self.names.push_str(name);
        [(self.names.len() - name.len()) as u32, self.names.len() as u32]
    }

    pub fn anonymous(&mut self, definition: Definition, origin: Origin) -> SymbolId {
        let id = self.unlisted("", origin, Symbol::TEMPORARY);
        self[id].definition = definition;
        id
    }

    /// Changes the name that the object has for it. Nothing is looked up after that.
    pub fn rename(&mut self, id: SymbolId, name: &str) {
        self[id].name = self.store(name);
    }

    /// Gives the name and the attributes of `old` to a new symbol. The values that refer to `old` keep their meaning.
    pub fn replace(&mut self, old: SymbolId) -> SymbolId {
        let (new, symbol) = (SymbolId::new(self.all.len()), self[old]);
        self.all.push(Symbol { flags: symbol.flags & !Symbol::REFERENCED, ..symbol });
        (self[old].binding, self[old].flags) = (None, Symbol::TEMPORARY);
        let hash = self.hasher.hash_one(name_in(&self.names, &symbol));
        self.by_name.find_mut(hash, |&id| id == old).into_iter().for_each(|id| *id = new);
        let size = self.sizes.remove(&old);
        self.sizes.extend(size.map(|size| (new, size)));
        new
    }

    pub fn definition_of(&mut self, left: Value, operation: Option<(Operator, Value)>) -> Definition {
        if let Some(Ok(number)) = left.as_number().filter(|_| operation.is_none()).map(i64::try_from) {
            return Definition::Number(number);
        }
        self.formulas.push(Formula { left, operation, epoch: 0, result: None });
        Definition::Formula(self.formulas.len() as u32 - 1)
    }

    /// The value that the symbol was set to, unless that is an operation.
    #[inline]
    pub fn alias(&self, id: SymbolId) -> Option<Value> {
        match self[id].definition {
            Definition::Number(number) => Some(Value::number(number.into())),
            Definition::Formula(index) => {
                Some(&self.formulas[index as usize]).filter(|it| it.operation.is_none()).map(|formula| formula.left)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn constant(&self, id: SymbolId) -> Option<i128> {
        self.alias(id)?.as_number()
    }

    /// The names that have a definition, for suggestions.
    pub fn defined_names(&self) -> impl Iterator<Item = (SymbolId, &str)> {
        let defined = self.by_name.iter().filter(|&&id| self[id].definition != Definition::None);
        defined.map(|&id| (id, self.name(id)))
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id.index()]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id.index()]
    }
}
