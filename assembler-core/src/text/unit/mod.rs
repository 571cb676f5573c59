//! What has been read of a text: its sections, its symbols, and the fields that wait for the layout.

pub(crate) mod abi;
pub(crate) mod debug;
mod evaluate;
pub(crate) mod leb128;
pub(crate) mod options;
pub(crate) mod section;
pub(crate) mod symbols;
pub(crate) mod value;

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use self::abi::Abi;
use self::debug::{Frames, LineTable};
use self::options::Options;
use self::section::{Attributes, Section, SectionId};
use self::symbols::{Definition, SymbolId, Symbols};
use self::value::Value;
use super::input::error::{Origin, TextError};
use super::input::sources::Sources;

/// Reading stops at this many errors.
pub const MAX_ERRORS: usize = 20;

/// What a text becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    /// One block of code, without relocations.
    Bytes,
    /// One block of code that defines every name that it uses.
    Code,
    /// One block of code, and a table of its symbols.
    CodeAndSymbols,
    /// An object file.
    Object,
}

/// `.reloc`
pub(crate) struct ExplicitRelocation {
    pub place: Value,
    pub kind: u16,
    pub target: Value,
    pub origin: Origin,
}

/// `.symver`
pub(crate) struct Version {
    pub symbol: SymbolId,
    pub name: String,
    pub replaces: bool,
    pub origin: Origin,
}

/// What tells sections apart: the name, the group, the symbol of `SHF_LINK_ORDER`, the number after `unique`, and
/// whether it is retained.
type SectionKey = (Rc<str>, Option<SymbolId>, Option<SymbolId>, Option<u32>, bool);

/// A translation unit.
pub(crate) struct Unit {
    pub abi: &'static Abi,
    pub output: Output,
    pub options: Options,
    pub sources: Sources,
    pub symbols: Symbols,
    pub sections: Vec<Section>,
    by_key: HashMap<SectionKey, SectionId>,
    pub current: SectionId,
    /// The statement that is being read.
    pub origin: Origin,
    pub errors: Vec<TextError>,
    pub warnings: Vec<TextError>,
    /// The bytes that `.skip` and its kin have asked for, in all sections.
    pub reserved: usize,
    pub lines: LineTable,
    pub frames: Frames,
    pub relocations: Vec<ExplicitRelocation>,
    pub versions: Vec<Version>,
    /// The names that `.file` has given without a number.
    pub file_names: Vec<String>,
    /// With `.addrsig`, the symbols whose address is significant.
    pub significant: Option<Vec<SymbolId>>,
    /// `e_flags`
    pub flags: u32,
    /// Whether a linker may shorten the code that is being read.
    pub relaxes: bool,
    /// The length of the shortest instruction that the object may have.
    pub shortest_instruction: usize,
    /// The names of the mapping symbols of code. The last is the current one.
    pub code_mappings: Vec<String>,
    /// Results that were worked out in an earlier epoch are stale.
    epoch: u32,
}

impl Unit {
    pub fn new(abi: &'static Abi, output: Output, options: Options, source: &str) -> Self {
        let mut unit = Self {
            abi,
            output,
            sources: Sources::after(source),
            symbols: Symbols::for_text(source.len()),
            sections: Vec::new(),
            by_key: HashMap::new(),
            current: 0,
            origin: 0,
            errors: Vec::new(),
            warnings: Vec::new(),
            reserved: 0,
            lines: LineTable::new(options.describes_source),
            frames: Frames::default(),
            relocations: Vec::new(),
            versions: Vec::new(),
            file_names: Vec::new(),
            significant: None,
            flags: 0,
            relaxes: false,
            shortest_instruction: abi.architecture.instruction_alignment,
            code_mappings: Vec::from(["$x".into()]),
            epoch: 1,
            options,
        };
        unit.section_named(".text");
        unit
    }

    #[inline(always)]
    pub fn section(&mut self) -> &mut Section {
        &mut self.sections[self.current as usize]
    }

    /// Finds a section, or adds it with these attributes.
    pub fn section_with(&mut self, name: &str, attributes: Attributes) -> SectionId {
        let name: Rc<str> = name.into();
        let is_retained = attributes.flags & section::elf::SHF_GNU_RETAIN != 0;
        let key =
            (name.clone(), attributes.group.map(|group| group.0), attributes.link, attributes.unique, is_retained);
        *self.by_key.entry(key).or_insert_with(|| {
            self.sections.push(Section::new(name, attributes, self.abi, self.options.has_listing));
            self.sections.len() as SectionId - 1
        })
    }

    /// Finds a section, or adds it with the attributes that go with its name.
    pub fn section_named(&mut self, name: &str) -> SectionId {
        self.section_with(name, Attributes::of(name))
    }

    pub fn find_section(&self, name: &str) -> Option<SectionId> {
        self.by_key.get(&(Rc::<str>::from(name), None, None, None, false)).copied()
    }

    /// The definition of a label at the current position.
    #[inline]
    pub fn here(&mut self) -> Definition {
        Definition::Label { section: self.current, anchor: self.section().buffer.anchor(0) }
    }

    /// A new symbol without a name, at the current position.
    pub fn label_here(&mut self) -> SymbolId {
        let here = self.here();
        self.symbols.anonymous(here, self.origin)
    }

    /// Records an error, unless it repeats the last one or there are too many.
    #[cold]
    pub fn report(&mut self, error: TextError) {
        if self.errors.len() < MAX_ERRORS && self.errors.last() != Some(&error) {
            self.errors.push(error);
        }
    }

    /// Fails if an error has been reported.
    pub fn check(&mut self, source: &str) -> Result<(), TextError> {
        let is_cut = self.errors.len() == MAX_ERRORS;
        if let Some(last) = self.errors.pop_if(|_| is_cut) {
            self.errors.push(last.followed_by(format_args!(" (stopping after {MAX_ERRORS} errors)")));
        }
        let mut errors = self.errors.drain(..).map(|error| self.sources.locate(source, error));
        errors.next().map_or(Ok(()), |first| Err(first.with_later(errors.collect())))
    }
}
