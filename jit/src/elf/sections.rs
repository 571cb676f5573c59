//! The sections of an object file that its user declares: for code, data and notes.

use std::collections::{BTreeMap, HashMap};

use object::write::{Comdat, Object, SectionId, SymbolId};
use object::{ComdatKind, SectionFlags, SectionKind, elf};
use opsmith_core::{Code, Error};

use super::{ObjectFile, check_name};

/// The parts of a note are padded to this.
const NOTE_ALIGNMENT: usize = 4;
/// The psABIs pad this section's notes to a pointer's size.
const PROPERTIES: &str = ".note.gnu.property";
const WRITABLE: u64 = elf::SHF_ALLOC.0 | elf::SHF_WRITE.0;

/// What the directive `.section` says, for [`ObjectFile::add_section`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    kind: u32,
    flags: u64,
    entry_size: u64,
    group: Option<String>,
}

impl Section {
    /// For code.
    pub const CODE: Self = Self::new(elf::SHT_PROGBITS.0, elf::SHF_ALLOC.0 | elf::SHF_EXECINSTR.0);
    /// For variables.
    pub const DATA: Self = Self::new(elf::SHT_PROGBITS.0, WRITABLE);
    /// For constants.
    pub const READ_ONLY: Self = Self::new(elf::SHT_PROGBITS.0, elf::SHF_ALLOC.0);
    /// For variables that start as zero. It takes no room in the file.
    pub const ZEROED: Self = Self::new(elf::SHT_NOBITS.0, WRITABLE);
    /// For the addresses of functions that run before `main`, under the name `.init_array`.
    pub const CONSTRUCTORS: Self = Self::new(elf::SHT_INIT_ARRAY.0, WRITABLE);

    /// One with this `sh_type` and these `sh_flags`.
    pub const fn new(kind: u32, flags: u64) -> Self {
        Self { kind, flags, entry_size: 0, group: None }
    }

    /// Lets the linker merge its entries that are equal, each of so many bytes.
    #[must_use]
    pub fn merged(self, entry_size: u64) -> Self {
        Self { flags: self.flags | elf::SHF_MERGE.0, entry_size, ..self }
    }

    /// Lets the linker merge its strings, whose characters have so many bytes.
    #[must_use]
    pub fn merged_strings(self, character_size: u64) -> Self {
        Self { flags: self.flags | elf::SHF_STRINGS.0, ..self }.merged(character_size)
    }

    /// Makes it a member of a COMDAT group. Of all files that have a group of this name, the linker takes that of one.
    /// The name is that of a symbol which the file defines, usually a weak one in the group.
    #[must_use]
    pub fn in_group(self, signature: &str) -> Self {
        Self { flags: self.flags | elf::SHF_GROUP.0, group: Some(signature.into()), ..self }
    }

    pub(super) fn is_zeroed(&self) -> bool {
        self.kind == elf::SHT_NOBITS.0
    }
}

/// Code that lies in one section, as a range of all code.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub start: usize,
    pub end: usize,
    pub alignment: usize,
    /// `None` is `.text`.
    pub section: Option<String>,
}

/// By name, the declared sections in the file that is being written.
pub(super) type Declared<'a> = HashMap<&'a str, SectionId>;

impl ObjectFile {
    /// Declares a section, which [`add_to`](Self::add_to) and [`DataObject::section`](super::DataObject) can then name.
    #[inline]
    pub fn add_section(&mut self, name: &str, section: Section) -> Result<(), Error> {
        [name].into_iter().chain(section.group.as_deref()).try_for_each(check_name)?;
        let is_taken =
            [".text", ".data", ".bss", ".rodata", ".eh_frame"].contains(&name) || self.notes.contains_key(name);
        if is_taken || self.sections.get(name).is_some_and(|earlier| *earlier != section) {
            return Err(Error::invalid(format_args!("the section {name:?} has other attributes already")));
        }
        if section.flags & elf::SHF_MERGE.0 != 0 && section.entry_size == 0 {
            return Err(Error::invalid(format_args!("the section {name:?} is merged, but its entries have no size")));
        }
        self.sections.insert(name.into(), section);
        Ok(())
    }

    /// As [`add`](Self::add), into a section that has been declared for code.
    #[inline]
    pub fn add_to(&mut self, section: &str, code: &Code) -> Result<(), Error> {
        match self.sections.get(section) {
            Some(declared) if declared.flags & elf::SHF_EXECINSTR.0 != 0 && !declared.is_zeroed() => {
                self.append(code, Some(section))
            }
            _ => Err(Error::invalid(format_args!("no section {section:?} has been declared for code"))),
        }
    }

    /// Appends a note to a section such as `.note.gnu.property`: its owner, its type and its contents.
    #[inline]
    pub fn add_note(&mut self, section: &str, owner: &str, kind: u32, contents: &[u8]) -> Result<(), Error> {
        [section, owner].into_iter().try_for_each(check_name)?;
        let sizes = u32::try_from(owner.len() + 1).ok().zip(u32::try_from(contents.len()).ok());
        let Some((owner_size, size)) = sizes.filter(|_| !self.sections.contains_key(section)) else {
            return Err(Error::invalid(format_args!("the section {section:?} cannot have this note")));
        };
        let bytes = self.notes.entry(section.into()).or_default();
        bytes.extend([owner_size, size, kind].into_iter().flat_map(u32::to_le_bytes));
        for part in [&[owner.as_bytes(), &[0]].concat(), contents] {
            bytes.extend_from_slice(part);
            bytes.resize(bytes.len().next_multiple_of(note_alignment(section)), 0);
        }
        Ok(())
    }

    /// Adds the declared sections and the notes.
    #[inline]
    pub(super) fn declare_sections(&self, file: &mut Object<'_>) -> Declared<'_> {
        let mut add = |name: &str, section: &Section| {
            let kind = if section.is_zeroed() { SectionKind::UninitializedData } else { SectionKind::Other };
            let id = file.add_section(Vec::new(), name.into(), kind);
            let (sh_type, sh_flags) = (elf::SectionType(section.kind), elf::SectionFlags(section.flags));
            file.section_mut(id).flags = SectionFlags::Elf { sh_type, sh_flags };
            id
        };
        let declared = self.sections.iter().map(|(name, section)| (&**name, add(name, section))).collect();
        let notes: Vec<_> =
            self.notes.keys().map(|name| add(name, &Section::new(elf::SHT_NOTE.0, elf::SHF_ALLOC.0))).collect();
        for (id, (name, bytes)) in notes.into_iter().zip(&self.notes) {
            file.append_section_data(id, bytes, note_alignment(name) as u64);
        }
        declared
    }

    #[inline]
    pub(super) fn write_groups(
        &self,
        file: &mut Object<'_>,
        declared: &Declared<'_>,
        symbols: &[SymbolId],
    ) -> Result<(), Error> {
        let mut groups = BTreeMap::<&str, Vec<SectionId>>::new();
        for (name, section) in &self.sections {
            section.group.iter().for_each(|group| groups.entry(group).or_default().push(declared[&**name]));
        }
        for (name, sections) in groups {
            let signature = self.by_name.get(name).filter(|_| self.is_defined(name));
            let signature = signature
                .ok_or_else(|| Error::invalid(format_args!("no symbol has the name of the group {name:?}")))?;
            file.add_comdat(Comdat { kind: ComdatKind::Any, symbol: symbols[signature.index() as usize], sections });
        }
        Ok(())
    }

    /// Puts the entry sizes into a finished file. The crate `object` has no way to set them.
    #[inline]
    pub(super) fn set_entry_sizes(&self, file: &mut [u8]) {
        // The offsets of fields in the file's header, and in a section's.
        const E_SHOFF: usize = 0x28;
        const SH_OFFSET: usize = 0x18;
        const SH_ENTSIZE: usize = 0x38;
        const HEADER_BYTES: usize = 0x40;
        let number = |file: &[u8], at: usize| u64::from_le_bytes(*file[at..].first_chunk().expect("it is in a header"));
        // The headers end the file, and the last is that of their names.
        let names = number(file, file.len() - HEADER_BYTES + SH_OFFSET) as usize;
        for header in (number(file, E_SHOFF) as usize..file.len()).step_by(HEADER_BYTES) {
            let name = std::ffi::CStr::from_bytes_until_nul(&file[names + number(file, header) as u32 as usize..]);
            let section = name.ok().and_then(|name| self.sections.get(name.to_str().ok()?));
            if let Some(Section { entry_size: size @ 1.., .. }) = section {
                file[header + SH_ENTSIZE..][..size_of::<u64>()].copy_from_slice(&size.to_le_bytes());
            }
        }
    }
}

fn note_alignment(section: &str) -> usize {
    if section == PROPERTIES { size_of::<u64>() } else { NOTE_ALIGNMENT }
}
