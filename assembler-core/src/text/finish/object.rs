//! What an ELF object holds, for a writer to put into a file.

use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Finisher;
use crate::text::input::error::TextError;
use crate::text::unit::section::elf::*;
use crate::text::unit::section::{Attributes, START, SectionId};
use crate::text::unit::symbols::{Definition, Symbol};
use crate::text::unit::value::Value;
use crate::text::unit::{Version, leb128};

/// A relocatable object.
#[derive(Debug, Default)]
pub struct Object {
    /// `e_machine`
    pub machine: u16,
    /// `e_flags`
    pub flags: u32,
    /// Whether it uses what only GNU's ABI has.
    pub is_gnu: bool,
    /// The sections that the text has filled.
    pub sections: Vec<ObjectSection>,
    /// The groups of those.
    pub groups: Vec<Group>,
    /// The symbol table, from its null entry on. The local symbols come first.
    pub symbols: Vec<ObjectSymbol>,
    /// How many of them are local.
    pub locals: usize,
    /// The string table of the symbols.
    pub names: Vec<u8>,
    /// What `.warning` has said.
    pub warnings: Vec<TextError>,
}

/// A section, with the fields of its header.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are ELF's")]
pub struct ObjectSection {
    pub name: Rc<str>,
    pub kind: u32,
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    pub size: u64,
    /// The section of `SHF_LINK_ORDER`.
    pub link: Option<u32>,
    /// Whether it is linked to the symbol table.
    pub names_symbols: bool,
    pub bytes: Vec<u8>,
    pub relocations: Vec<ObjectRelocation>,
}

/// An `Elf64_Rela`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are ELF's")]
pub struct ObjectRelocation {
    pub offset: u64,
    pub symbol: u32,
    pub kind: u32,
    pub addend: i64,
}

/// An `Elf64_Sym`.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "they are ELF's")]
pub struct ObjectSymbol {
    pub name: u32,
    pub binding: u8,
    pub kind: u8,
    pub other: u8,
    pub place: Place,
    pub value: u64,
    pub size: u64,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// In another file.
    #[default]
    Undefined,
    /// An index into the sections.
    Section(u32),
    /// An index into the groups, for a signature that is nothing else.
    Group(u32),
    /// A reserved index, such as `SHN_ABS`.
    Reserved(u16),
}

/// Sections that a linker keeps or drops together.
#[derive(Debug)]
pub struct Group {
    /// An index into the symbols.
    pub signature: u32,
    /// Whether a linker keeps only one group of its name.
    pub is_comdat: bool,
    /// Indices into the sections.
    pub members: Vec<u32>,
}

impl Finisher<'_> {
    pub fn into_object(mut self) -> Result<Object, TextError> {
        self.mark_stack();
        self.define_section_names();
        self.lay_out()?;
        self.attempt(Self::write_line_table);
        self.attempt(Self::write_frame_tables);
        let aliases = self.add_versions();
        self.fill_fields()?;

        let mut object = Object { machine: self.unit.abi.machine, flags: self.unit.flags, ..Object::default() };
        let mut groups = HashMap::new();
        for (id, section) in (0..).zip(&self.unit.sections) {
            if let Some((signature, is_comdat)) = section.attributes.group {
                let index = *groups.entry(signature).or_insert(object.groups.len() as u32);
                if index as usize == object.groups.len() {
                    object.groups.push(Group { signature: 0, is_comdat, members: Vec::new() });
                }
                object.groups[index as usize].members.push(id);
            }
        }
        for id in self.section_ids() {
            self.attempt(|this| this.object_section(id).map(|section| object.sections.push(section)));
        }
        self.check()?;
        let indices = self.write_symbols(&mut object, &groups, &aliases)?;
        groups.iter().for_each(|(id, &group)| object.groups[group as usize].signature = indices[id.index()]);
        if let Some(significant) = &self.unit.significant {
            let listed = significant.iter().map(|id| indices[id.index()]).filter(|&index| index != 0);
            object
                .sections
                .push(address_significance(listed.flat_map(|index| leb128::unsigned(index.into())).collect()));
        }
        object.is_gnu |= object.sections.iter().any(|section| section.flags & SHF_GNU_RETAIN != 0);
        object.warnings = self.unit.warnings.drain(..).map(|it| self.unit.sources.locate(self.source, it)).collect();
        Ok(object)
    }

    /// Without this section, linkers make the stack executable.
    fn mark_stack(&mut self) {
        let id = self.unit.section_named(".note.GNU-stack");
        if let Some(is_executable) = self.unit.options.has_executable_stack {
            self.unit.sections[id as usize].attributes.flags = if is_executable { SHF_EXECINSTR } else { 0 };
        }
    }

    /// The name of a section is a label at its start, unless the text defines it otherwise.
    fn define_section_names(&mut self) {
        for (section, contents) in (0..).zip(&self.unit.sections) {
            let symbols = &mut self.unit.symbols;
            if let Some(id) = symbols.find(&contents.name)
                && symbols[id].definition == Definition::None
                && symbols[id].binding.is_none()
                && contents.name.starts_with('.')
            {
                symbols[id].definition = Definition::Label { section, anchor: START };
                symbols[id].flags |= Symbol::TEMPORARY;
            }
        }
    }

    /// Renames the symbols that `.symver` replaces. The result has the others, each of which gets a second entry.
    fn add_versions(&mut self) -> Vec<Version> {
        let mut versions = core::mem::take(&mut self.unit.versions);
        versions.retain_mut(|version| {
            let is_defined = self.unit.symbols[version.symbol].definition != Definition::None;
            version.name = version.name.replace("@@@", if is_defined { "@@" } else { "@" });
            if !is_defined && version.name.contains("@@") {
                self.unit.report(TextError::at(version.origin, "a symbol that is not defined has no default version"));
            }
            let is_renamed = version.replaces || !is_defined;
            if is_renamed {
                self.unit.symbols.rename(version.symbol, &version.name);
            }
            !is_renamed
        });
        versions
    }

    fn object_section(&mut self, id: SectionId) -> Result<ObjectSection, TextError> {
        let Attributes { kind, flags, entry_size, link, .. } = self.unit.sections[id as usize].attributes;
        let link = link.map(|symbol| {
            let (value, origin) = (Value::of(symbol), self.unit.symbols[symbol].origin);
            let place = self.evaluate(value, origin)?.label.and_then(|label| self.place(label));
            place.map(|place| place.0).ok_or_else(|| self.blame(value, origin, "this symbol lies in no section"))
        });
        let (link, section) = (link.transpose()?, &mut self.unit.sections[id as usize]);
        let is_array = matches!(kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY);
        Ok(ObjectSection {
            name: section.name.clone(),
            kind,
            flags,
            alignment: section.layout.alignment as u64,
            entry_size: if is_array { size_of::<u64>() as u64 } else { entry_size },
            size: section.layout.size,
            link,
            names_symbols: kind == SHT_LLVM_CALL_GRAPH_PROFILE,
            bytes: core::mem::take(&mut section.layout.bytes),
            relocations: Vec::new(),
        })
    }
}

/// The list with which a linker can merge the functions whose address is never compared.
fn address_significance(bytes: Vec<u8>) -> ObjectSection {
    ObjectSection {
        name: ".llvm_addrsig".into(),
        kind: SHT_LLVM_ADDRSIG,
        flags: SHF_EXCLUDE,
        alignment: 1,
        entry_size: 0,
        size: bytes.len() as u64,
        link: None,
        names_symbols: true,
        bytes,
        relocations: Vec::new(),
    }
}
