//! The data objects of an object file.

use std::collections::HashMap;

use object::write::{Object, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{SectionKind, elf};
use opsmith_core::{Error, MAX_ALIGNMENT, Symbol, SymbolKind};

use super::sections::Declared;
use super::{Machine, ObjectFile, check_name, relocate, relocation};

const ADDRESS_BYTES: usize = size_of::<u64>();
const DISTANCE_BYTES: usize = size_of::<i32>();

/// A variable or a constant, for [`ObjectFile::add_data`].
#[derive(Clone, Debug, Default)]
pub struct DataObject {
    /// What it starts with.
    pub bytes: Vec<u8>,
    /// How many zeros follow. A writable object that has only those takes no room in the file.
    pub zeros: usize,
    /// A power of two, or zero for none.
    pub alignment: usize,
    /// Whether the program may change it.
    pub is_writable: bool,
    /// Whether each thread has its own copy, which [`ObjectFile::thread_local_accessor`] finds. It goes into `.tdata` or
    /// `.tbss`.
    pub is_thread_local: bool,
    /// The name of its section, if that is not to be `.data`, `.bss`, `.rodata` or `.data.rel.ro`. One that has not been
    /// [declared](ObjectFile::add_section) gets the attributes that suit the object.
    pub section: Option<String>,
    /// The 64-bit addresses in it: the offset of each, its symbol, and what is added to that.
    pub addresses: Vec<(usize, Symbol, i64)>,
}

impl DataObject {
    fn size(&self) -> usize {
        self.bytes.len().saturating_add(self.zeros)
    }

    fn standard_section(&self) -> StandardSection {
        match (self.is_writable, self.addresses.is_empty()) {
            (_, true) if self.is_thread_local && self.bytes.is_empty() => StandardSection::UninitializedTls,
            _ if self.is_thread_local => StandardSection::Tls,
            (true, true) if self.bytes.is_empty() => StandardSection::UninitializedData,
            (true, _) => StandardSection::Data,
            (false, true) => StandardSection::ReadOnlyData,
            (false, false) => StandardSection::ReadOnlyDataWithRel,
        }
    }
}

impl ObjectFile {
    /// Defines the symbol `name` as a data object of up to 2 GiB.
    #[inline]
    pub fn add_data(&mut self, name: &str, object: DataObject) -> Result<(), Error> {
        let refuse = |reason: &str| Err(Error::invalid(format_args!("the data object {name:?} {reason}")));
        object.section.iter().try_for_each(|section| check_name(section))?;
        if object.alignment > MAX_ALIGNMENT || !object.alignment.max(1).is_power_of_two() {
            return refuse(&format!("has an alignment that is no power of two up to {MAX_ALIGNMENT}"));
        }
        if i32::try_from(object.size()).is_err() {
            return refuse("has 2 GiB or more");
        }
        for &(offset, symbol, _) in &object.addresses {
            if offset.saturating_add(ADDRESS_BYTES) > object.size() || symbol.index() as usize >= self.symbols.len() {
                return refuse(&format!("has an address at offset {offset} that is outside it, or not of this file"));
            }
        }
        let is_zeroed =
            object.section.as_ref().and_then(|name| self.sections.get(name)).is_some_and(|it| it.is_zeroed());
        if is_zeroed && !(object.bytes.is_empty() && object.addresses.is_empty()) {
            return refuse("has more than zeros, in a section that takes no room");
        }
        if self.is_defined(name) {
            return refuse("is defined twice");
        }
        let kind = if object.is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data };
        let earlier = self.by_name.get(name).map(|symbol| self.symbols[symbol.index() as usize].kind);
        if earlier == Some(SymbolKind::ThreadLocal) && !object.is_thread_local {
            return refuse("is used as thread-local, but is not");
        }
        let symbol = self.symbol(name)?;
        let record = &mut self.symbols[symbol.index() as usize];
        // It gets its section and its real offset when the file is written.
        (record.offset, record.size, record.kind) = (Some(0), object.size() as u64, kind);
        self.objects.push((symbol, object));
        Ok(())
    }

    /// Defines `name` as a table that needs no relocation when the program is loaded. Entry `n` is the signed 32-bit
    /// distance from the start of the table to `entries[n]`, which the linker has to find in the same program.
    #[inline]
    pub fn add_table(&mut self, name: &str, entries: &[Symbol]) -> Result<(), Error> {
        if entries.iter().any(|entry| entry.index() as usize >= self.symbols.len()) {
            return Err(Error::invalid(format_args!("the table {name:?} has a symbol that is not of this file")));
        }
        self.add_data(
            name,
            DataObject { zeros: DISTANCE_BYTES * entries.len(), alignment: DISTANCE_BYTES, ..Default::default() },
        )?;
        // A relocation counts from its own place.
        let distances =
            (0..).step_by(DISTANCE_BYTES).zip(entries).map(|(offset, &entry)| (offset, entry, offset as i64));
        self.distances.insert(self.by_name[name], distances.collect());
        Ok(())
    }

    /// Defines `name` as a common symbol: a variable of zeros, which the linker shares among all files that have it.
    #[inline]
    pub fn add_common(&mut self, name: &str, size: u64, alignment: usize) -> Result<(), Error> {
        if self.is_defined(name) || alignment > MAX_ALIGNMENT || !alignment.is_power_of_two() {
            let reason =
                format_args!("is defined twice, or has an alignment that is no power of two up to {MAX_ALIGNMENT}");
            return Err(Error::invalid(format_args!("the common symbol {name:?} {reason}")));
        }
        let symbol = self.symbol(name)?;
        let record = &mut self.symbols[symbol.index() as usize];
        (record.offset, record.size, record.kind) = (Some(0), size, SymbolKind::Data);
        self.commons.push((symbol, alignment as u64));
        Ok(())
    }

    #[inline]
    pub(super) fn write_objects(
        &self,
        file: &mut Object<'_>,
        declared: &Declared<'_>,
        symbols: &[SymbolId],
    ) -> Result<(), Error> {
        let r_type = match self.machine {
            Machine::X64 => elf::R_X86_64_64,
            Machine::Aarch64 => elf::R_AARCH64_ABS64,
            Machine::Riscv64 { .. } => elf::R_RISCV_64,
        };
        let mut named = HashMap::<(&str, SectionKind), SectionId>::new();
        for (symbol, object) in &self.objects {
            let kind = match object.standard_section() {
                _ if object.is_thread_local => SectionKind::Tls,
                StandardSection::ReadOnlyData => SectionKind::ReadOnlyData,
                _ => SectionKind::Data,
            };
            let section = match object.section.as_deref() {
                None => file.section_id(object.standard_section()),
                Some(name) if let Some(&section) = declared.get(name) => section,
                Some(name) => {
                    *named.entry((name, kind)).or_insert_with(|| file.add_section(Vec::new(), name.into(), kind))
                }
            };
            let alignment = object.alignment.max(1) as u64;
            let start = if file.section(section).is_bss() {
                file.append_section_bss(section, object.zeros as u64, alignment)
            } else {
                file.append_section_data(section, &[&object.bytes[..], &vec![0; object.zeros]].concat(), alignment)
            };
            let own = file.symbol_mut(symbols[symbol.index() as usize]);
            (own.section, own.value) = (SymbolSection::Section(section), start);
            for &(offset, target, addend) in &object.addresses {
                relocate(file, section, start as usize + offset, r_type, symbols[target.index() as usize], addend)?;
            }
            for &(offset, target, addend) in self.distances.get(symbol).into_iter().flatten() {
                let (r_type, target) = (relocation::distance(self.machine), symbols[target.index() as usize]);
                relocate(file, section, start as usize + offset, r_type, target, addend)?;
            }
        }
        for &(symbol, alignment) in &self.commons {
            let own = file.symbol_mut(symbols[symbol.index() as usize]);
            (own.section, own.value) = (SymbolSection::Common, alignment);
        }
        Ok(())
    }
}
