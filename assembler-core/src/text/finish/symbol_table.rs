//! Decides which symbols an object has, and which of them each relocation names.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Finisher;
use super::fields::Relocation;
use super::object::{Object, ObjectRelocation, ObjectSymbol, Place};
use crate::text::input::error::TextError;
use crate::text::unit::Version;
use crate::text::unit::section::elf::{SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_TLS};
use crate::text::unit::section::{Content, SectionId};
use crate::text::unit::symbols::elf::*;
use crate::text::unit::symbols::{Definition, Symbol};
use crate::text::unit::value::{SymbolId, Value};

const SHN_ABS: u16 = 0xFFF1;

/// What other assemblers call a label without a name. Linkers drop it for its `.L`.
const ANONYMOUS: &str = ".L0 ";

impl Object {
    fn add_name(&mut self, name: &str) -> u32 {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(name.as_bytes());
        self.names.push(0);
        start
    }

    fn add_symbol(&mut self, symbol: ObjectSymbol) -> u32 {
        self.is_gnu |= symbol.kind == STT_GNU_IFUNC || symbol.binding == STB_GNU_UNIQUE;
        self.symbols.push(symbol);
        self.symbols.len() as u32 - 1
    }
}

impl Finisher<'_> {
    /// Marks the symbols of all relocations.
    pub(super) fn mark_needed(&mut self) {
        self.relocations.iter().filter_map(|it| it.symbol).for_each(|id| self.unit.symbols[id].flags |= Symbol::NEEDED);
    }

    pub(super) fn is_listed_if_undefined(&self, symbol: &Symbol) -> bool {
        self.may_be_external(symbol) && symbol.has(Symbol::NEEDED | Symbol::DECLARED)
    }

    /// What `.size` has said.
    pub(super) fn size_of(&mut self, id: SymbolId) -> Result<Option<u64>, TextError> {
        let Some(&(size, origin)) = self.unit.symbols.sizes.get(&id) else { return Ok(None) };
        let size = self.evaluate(size, origin)?;
        let reason = "a size is a number, or a label less an earlier one, and not negative";
        let bytes = self.unrelaxed(size).and_then(|bytes| u64::try_from(bytes).ok());
        bytes.map(Some).ok_or_else(|| self.blame(size, origin, reason))
    }

    /// The section and the offset that can stand for the symbol of a relocation.
    fn stand_in(&mut self, relocation: &Relocation) -> Option<(SectionId, i64)> {
        let id = relocation.symbol.filter(|&id| !relocation.needs_symbol && !self.is_linked(id))?;
        let value = self.unit.evaluate(Value::of(id)).ok()?;
        let (section, offset) = self.place(value.label?)?;
        let contents = &self.unit.sections[section as usize];
        // A linker finds an entry that it merges by the symbol, and moves only symbols when it shortens code.
        let is_merged = contents.has(SHF_MERGE) && relocation.addend != 0;
        let may_move = self.unit.abi.relaxation.is_some() && contents.has(SHF_ALLOC | SHF_EXECINSTR);
        let may_move = may_move && self.unit.symbols.name(id) != &*contents.name;
        (!is_merged && !may_move && !contents.has(SHF_TLS))
            .then(|| (section, (offset as i64).wrapping_add(value.number as i64)))
    }

    /// Writes the symbol table and the relocations. The result has the index of each symbol, or zero.
    pub(super) fn write_symbols(
        &mut self,
        object: &mut Object,
        groups: &HashMap<SymbolId, u32>,
        aliases: &[Version],
    ) -> Result<Vec<u32>, TextError> {
        object.add_name("");
        object.add_symbol(ObjectSymbol::default());
        for name in &self.unit.file_names {
            let name = object.add_name(name);
            object.add_symbol(ObjectSymbol {
                name,
                kind: STT_FILE,
                place: Place::Reserved(SHN_ABS),
                ..Default::default()
            });
        }
        // The index of each relocation's symbol, if that is a section's.
        let (mut of_section, mut chosen) = (alloc::vec![0; self.unit.sections.len()], Vec::new());
        let mut relocations = core::mem::take(&mut self.relocations);
        for relocation in &mut relocations {
            chosen.push(self.stand_in(relocation).map_or(0, |(section, offset)| {
                (relocation.symbol, relocation.addend) = (None, relocation.addend.wrapping_add(offset));
                if of_section[section as usize] == 0 {
                    let symbol =
                        ObjectSymbol { kind: STT_SECTION, place: Place::Section(section), ..Default::default() };
                    of_section[section as usize] = object.add_symbol(symbol);
                }
                of_section[section as usize]
            }));
        }
        self.relocations = relocations;
        self.mark_needed();
        self.add_mapping_symbols(object);
        let indices = self.add_named_symbols(object, groups, aliases)?;
        for (relocation, section_symbol) in self.relocations.iter().zip(chosen) {
            let Relocation { section, offset, kind, symbol, addend, .. } = *relocation;
            let symbol = symbol.map_or(section_symbol, |id| indices[id.index()]);
            object.sections[section as usize].relocations.push(ObjectRelocation {
                offset,
                symbol,
                kind: kind.into(),
                addend,
            });
        }
        object.sections.iter_mut().for_each(|section| section.relocations.sort_by_key(|relocation| relocation.offset));
        Ok(indices)
    }

    fn add_mapping_symbols(&self, object: &mut Object) {
        let mut names = HashMap::new();
        for (id, section) in (0..).zip(&self.unit.sections) {
            if !section.has(SHF_EXECINSTR) && section.changes.iter().all(|change| change.1 == Content::Data) {
                continue;
            }
            let mut last = None;
            for (index, &(anchor, content, _)) in section.changes.iter().enumerate() {
                let (value, next) = (section.offset(anchor), section.changes.get(index + 1));
                // A run without bytes gets none, so that no two disagree about one address.
                let is_empty = next.map_or(section.layout.size, |next| section.offset(next.0)) == value;
                if !is_empty && last.replace(content) != Some(content) {
                    let name =
                        if let Content::Code(name) = content { &self.unit.code_mappings[name as usize] } else { "$d" };
                    let name = *names.entry(name).or_insert_with(|| object.add_name(name));
                    object.add_symbol(ObjectSymbol { name, place: Place::Section(id), value, ..Default::default() });
                }
            }
        }
    }

    fn add_named_symbols(
        &mut self,
        object: &mut Object,
        groups: &HashMap<SymbolId, u32>,
        aliases: &[Version],
    ) -> Result<Vec<u32>, TextError> {
        let anonymous = object.add_name(ANONYMOUS);
        let mut entries = Vec::new();
        for id in self.unit.symbols.ids() {
            let symbol = &self.unit.symbols[id];
            let group = if groups.is_empty() { None } else { groups.get(&id).copied() };
            let is_kept = self.unit.options.keeps_temporaries && self.unit.symbols.name(id).starts_with(".L");
            if !symbol.has(Symbol::TEMPORARY)
                || symbol.has(Symbol::NEEDED)
                || symbol.binding.is_some()
                || group.is_some()
                || is_kept
            {
                self.attempt(|this| {
                    let entry = this.entry(id, group)?.map(|entry| match this.unit.symbols.name(id) {
                        // `1f` is no name either.
                        name if name.is_empty()
                            || entry.binding == STB_LOCAL
                                && this.unit.symbols[id].has(Symbol::TEMPORARY)
                                && name.as_bytes()[0].is_ascii_digit() =>
                        {
                            ObjectSymbol { name: anonymous, ..entry }
                        }
                        name => ObjectSymbol { name: object.add_name(name), ..entry },
                    });
                    entries.extend(entry.map(|entry| (Some(id), entry)));
                    Ok(())
                });
            }
        }
        for Version { symbol, name, .. } in aliases {
            self.attempt(|this| {
                entries.extend(
                    this.entry(*symbol, None)?.map(|it| (None, ObjectSymbol { name: object.add_name(name), ..it })),
                );
                Ok(())
            });
        }
        self.check()?;
        let mut indices = alloc::vec![0; self.unit.symbols.len()];
        for is_local in [true, false] {
            object.locals = object.symbols.len();
            for &(id, entry) in entries.iter().filter(|(_, entry)| (entry.binding == STB_LOCAL) == is_local) {
                let index = object.add_symbol(entry);
                id.into_iter().for_each(|id| indices[id.index()] = index);
            }
        }
        Ok(indices)
    }

    /// A symbol's entry without its name. `group` is the one that it is the signature of.
    fn entry(&mut self, id: SymbolId, group: Option<u32>) -> Result<Option<ObjectSymbol>, TextError> {
        let symbol = self.unit.symbols[id];
        let binding = symbol.binding.unwrap_or(STB_LOCAL);
        let mut entry = ObjectSymbol { binding, kind: symbol.kind, other: symbol.other, ..Default::default() };
        let value = self.evaluate(Value::of(id), symbol.origin)?;
        let base = value.label.filter(|_| value.minus.is_none());
        (entry.place, entry.value) = match (symbol.definition, base.and_then(|base| self.place(base))) {
            (Definition::None, _) if self.is_listed_if_undefined(&symbol) => {
                let is_weak = symbol.has(Symbol::WEAKLY_REFERENCED) && !symbol.has(Symbol::REFERENCED);
                entry.binding = symbol.binding.unwrap_or(if is_weak { STB_WEAK } else { STB_GLOBAL });
                (Place::Undefined, 0)
            }
            (Definition::Common { index, alignment }, _) => (Place::Reserved(index), alignment.into()),
            (_, Some((section, offset))) => (Place::Section(section), offset.wrapping_add(value.number as u64)),
            _ if let Some(number) = self.unrelaxed(value) => (Place::Reserved(SHN_ABS), number as u64),
            _ if let Some(group) = group => (Place::Group(group), 0),
            // It is not used, or it only abbreviates what a linker works out.
            _ if !symbol.is_preemptible() || symbol.definition == Definition::None => return Ok(None),
            _ => return Err(self.blame(value, symbol.origin, "a global symbol has to be a label or a number")),
        };
        entry.size = self.size_of(id)?.unwrap_or(0);
        if let (Place::Section(section), Some(base)) = (entry.place, base) {
            // An alias is what its target is, unless the text says more.
            let inherits = entry.kind == STT_NOTYPE || self.unit.symbols[base].kind == STT_GNU_IFUNC;
            entry.kind = if inherits { self.unit.symbols[base].kind } else { entry.kind };
            entry.kind = if self.unit.sections[section as usize].has(SHF_TLS) { STT_TLS } else { entry.kind };
            if base != id && !self.unit.symbols.sizes.contains_key(&id) {
                entry.size = self.size_of(base)?.unwrap_or(0);
            }
        }
        Ok(Some(entry))
    }
}
