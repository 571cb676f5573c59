//! Relocatable ELF objects.
//!
//! The functions are `#[inline]` so that only a program that writes objects compiles them.

mod data;
mod relocation;
mod sections;
mod tls;

use std::collections::{BTreeMap, HashMap};

use object::write::{self, Object, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionKind, SymbolFlags, SymbolScope, elf};
use opsmith_core::{
    Binding, Code, Error, ErrorKind, FunctionRecord, MAX_CODE_BYTES, RelocationTarget, Symbol, SymbolKind,
    SymbolRecord, Visibility,
};

use crate::eh_frame::{self, Addresses, EntryState};
pub use data::DataObject;
use relocation::RelocationTypes;
use sections::Run;
pub use sections::Section;

/// The processor that an object file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Machine {
    /// x86-64
    X64,
    /// AArch64
    Aarch64,
    /// RV64. Linkers refuse to mix calling conventions.
    Riscv64 {
        /// The bytes of the widest argument that floating-point registers carry: 0, 4 or 8, for LP64, LP64F or LP64D.
        float_bytes: u8,
        /// Whether the code may have compressed instructions.
        compressed: bool,
        /// Whether the code relies on the memory order of Ztso.
        total_store_order: bool,
    },
}

impl Machine {
    /// RV64GC with LP64D, as Linux distributions have it.
    pub const RV64GC: Self = Self::Riscv64 { float_bytes: 8, compressed: true, total_store_order: false };

    #[inline]
    fn flags(self) -> Result<elf::FileFlags, Error> {
        let Self::Riscv64 { float_bytes, compressed, total_store_order } = self else { return Ok(elf::FileFlags(0)) };
        let convention = match float_bytes {
            // `EF_RISCV_FLOAT_ABI_SOFT`, `_SINGLE` and `_DOUBLE` are 0, 2 and 4.
            0 | 4 | 8 => u32::from(float_bytes / 2),
            _ => return Err(Error::invalid(format_args!("float_bytes is 0, 4 or 8, not {float_bytes}"))),
        };
        let flag = |is_set, flag: elf::FileFlags| if is_set { flag.0 } else { 0 };
        Ok(elf::FileFlags(
            convention | flag(compressed, elf::EF_RISCV_RVC) | flag(total_store_order, elf::EF_RISCV_TSO),
        ))
    }
}

/// A relocatable ELF file that is being built. Code and its constants go into `.text`, and data cells into `.data`.
/// [`add_data`](Self::add_data) adds other data, and [`add_section`](Self::add_section) other sections.
///
/// A call that returns an error leaves it as it was.
#[derive(Clone, Debug)]
pub struct ObjectFile {
    machine: Machine,
    /// The code of all sections. The offsets of symbols, relocations and functions count in this.
    text: Vec<u8>,
    runs: Vec<Run>,
    sections: BTreeMap<String, Section>,
    notes: BTreeMap<String, Vec<u8>>,
    /// The data cells, which go into `.data`.
    data: Vec<u8>,
    /// A [`Symbol`] is an index into this.
    symbols: Vec<SymbolRecord>,
    by_name: HashMap<String, Symbol>,
    relocations: Vec<Relocation>,
    functions: Vec<FunctionRecord>,
    objects: Vec<(Symbol, DataObject)>,
    /// By data object, the distances in it: the offset of each, its symbol, and what is added to that.
    distances: HashMap<Symbol, Vec<(usize, Symbol, i64)>>,
    /// Each with its alignment.
    commons: Vec<(Symbol, u64)>,
}

#[derive(Clone, Copy, Debug)]
struct Relocation {
    offset: usize,
    types: RelocationTypes,
    /// The start of the code is that of `.text` here, and the start of the cells that of `.data`.
    target: RelocationTarget,
    addend: i64,
}

/// Each piece of code starts at a multiple of this, as compilers align functions.
const FUNCTION_ALIGNMENT: usize = 16;

/// The cells of each piece of code start at a multiple of this.
const CELL_ALIGNMENT: usize = 16;

/// Pads x86-64 code, where zeros would not trap.
const INT3: u8 = 0xCC;

impl ObjectFile {
    /// An empty file.
    #[inline]
    pub fn new(machine: Machine) -> Self {
        let (text, data, symbols, by_name, relocations, functions, objects) = Default::default();
        let (sections, notes, distances, commons) = Default::default();
        let runs = vec![Run { start: 0, end: 0, alignment: FUNCTION_ALIGNMENT, section: None }];
        Self {
            machine,
            text,
            runs,
            sections,
            notes,
            data,
            symbols,
            by_name,
            relocations,
            functions,
            objects,
            distances,
            commons,
        }
    }

    /// A file that holds what a parser's `assemble_object` has returned.
    #[inline]
    pub fn with_symbols(machine: Machine, code: &Code, symbols: Vec<SymbolRecord>) -> Result<Self, Error> {
        let mut this = Self::new(machine);
        for (index, record) in symbols.into_iter().enumerate() {
            if this.symbol(&record.name)?.index() as usize != index {
                return Err(Error::invalid(format_args!("symbol {:?} is listed twice", record.name)));
            }
            if record.offset.map_or(record.binding == Binding::Local, |offset| offset > code.bytes().len()) {
                return Err(Error::invalid(format_args!("symbol {:?} has no place in the code", record.name)));
            }
            this.symbols[index] = record;
        }
        this.add(code)?;
        Ok(this)
    }

    /// The symbol by which code refers to `name`. That is a function which is added to this file, earlier or later, or
    /// else one that the linker finds.
    #[inline]
    pub fn symbol(&mut self, name: &str) -> Result<Symbol, Error> {
        if let Some(&symbol) = self.by_name.get(name) {
            return Ok(symbol);
        }
        check_name(name)?;
        let symbol = Symbol::new(self.symbols.len() as u32)?;
        let mut record = SymbolRecord::default();
        (record.name, record.binding) = (name.into(), Binding::Global);
        self.symbols.push(record);
        self.by_name.insert(name.into(), symbol);
        Ok(symbol)
    }

    /// Sets the binding and the visibility of `name`. By default it is global and exported.
    #[inline]
    pub fn set_linkage(&mut self, name: &str, binding: Binding, visibility: Visibility) -> Result<(), Error> {
        let index = self.symbol(name)?.index() as usize;
        (self.symbols[index].binding, self.symbols[index].visibility) = (binding, visibility);
        Ok(())
    }

    /// Appends code. Each function that has a name defines that symbol.
    #[inline]
    pub fn add(&mut self, code: &Code) -> Result<(), Error> {
        self.append(code, None)
    }

    #[inline]
    fn append(&mut self, code: &Code, section: Option<&str>) -> Result<(), Error> {
        eh_frame::check(code)?;
        let alignment = code.alignment().max(FUNCTION_ALIGNMENT);
        let start = self.next_start(section, alignment);
        if start + code.bytes().len() > MAX_CODE_BYTES {
            return Err(Error::invalid(format_args!("an object file holds at most {MAX_CODE_BYTES} bytes of code")));
        }
        let relocations = code.relocations().iter().map(|relocation| self.relocation(code, start, relocation));
        let relocations = relocations.collect::<Result<Vec<_>, _>>()?;
        let named = || code.functions().iter().filter(|function| !function.name.is_empty());
        let mut names = std::collections::HashSet::new();
        for FunctionRecord { name, .. } in named() {
            check_name(name)?;
            if !names.insert(name) || self.is_defined(name) {
                return Err(ErrorKind::DuplicateFunction { name: name.clone() }.into());
            }
        }

        for FunctionRecord { name, range, .. } in named() {
            let index = self.symbol(name)?.index() as usize;
            let record = &mut self.symbols[index];
            (record.offset, record.size) = (Some(start + range.start), range.len() as u64);
            record.kind = SymbolKind::Function;
        }
        self.functions.extend(eh_frame::with_unwind_info(code.functions()).cloned().map(|mut function| {
            function.range = start + function.range.start..start + function.range.end;
            function.unwind.iter_mut().for_each(|(offset, _)| *offset += start);
            function
        }));
        self.relocations.extend(relocations);
        self.append_text(section, alignment, code.bytes());
        self.data.extend(code.cells().iter().flat_map(|word| word.to_le_bytes()));
        self.data.resize(self.data.len().next_multiple_of(CELL_ALIGNMENT), 0);
        Ok(())
    }

    /// The last run, if more code of `section` goes on in it.
    #[inline]
    fn open_run(&self, section: Option<&str>) -> Option<&Run> {
        self.runs.last().filter(|run| run.section.as_deref() == section)
    }

    /// The offset that [`append_text`](Self::append_text) will return.
    #[inline]
    fn next_start(&self, section: Option<&str>, alignment: usize) -> usize {
        // Runs never touch, so that a symbol at the end of one is not taken for the start of the next.
        self.open_run(section)
            .map_or(self.text.len() + 1, |run| run.start + (run.end - run.start).next_multiple_of(alignment))
    }

    /// All code comes in here, which keeps the runs in step with it. The result is its offset.
    #[inline]
    fn append_text(&mut self, section: Option<&str>, alignment: usize, bytes: &[u8]) -> usize {
        let start = self.next_start(section, alignment);
        if self.open_run(section).is_none() {
            self.runs.push(Run { start, end: start, alignment, section: section.map(Into::into) });
        }
        self.text.resize(start, if self.machine == Machine::X64 { INT3 } else { 0 });
        self.text.extend_from_slice(bytes);
        let run = self.runs.last_mut().expect("there is always one");
        (run.end, run.alignment) = (self.text.len(), run.alignment.max(alignment));
        start
    }

    #[inline]
    fn is_defined(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|symbol| self.symbols[symbol.index() as usize].offset.is_some())
    }

    #[inline]
    fn relocation(&self, code: &Code, start: usize, from: &opsmith_core::Relocation) -> Result<Relocation, Error> {
        let (symbol, addend) = match from.target {
            RelocationTarget::Start => (None, from.addend.wrapping_add(start as i64)),
            RelocationTarget::Cells => (None, from.addend.wrapping_add(self.data.len() as i64)),
            RelocationTarget::Symbol(symbol) if (symbol.index() as usize) < self.symbols.len() => {
                (Some(symbol), from.addend)
            }
            _ => {
                let offset = from.offset;
                return Err(Error::invalid(format_args!("the symbol at offset {offset} is not one of this file's")));
            }
        };
        let types = relocation::types(self.machine, code.bytes(), from).ok_or_else(|| {
            let name = symbol.map_or(".text", |symbol| &self.symbols[symbol.index() as usize].name);
            ErrorKind::NoRelocation { name: name.into(), offset: from.offset, field: from.kind.name() }
        })?;
        Ok(Relocation { offset: start + from.offset, types, target: from.target, addend })
    }

    /// The bytes of the file.
    #[inline]
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (architecture, entry) = match self.machine {
            Machine::X64 => (object::Architecture::X86_64, EntryState::X64),
            Machine::Aarch64 => (object::Architecture::Aarch64, EntryState::AARCH64),
            Machine::Riscv64 { .. } => (object::Architecture::Riscv64, EntryState::RISCV64),
        };
        let mut file = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
        file.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags: self.machine.flags()? };
        let text = file.section_id(StandardSection::Text);
        let declared = self.declare_sections(&mut file);
        let places: Vec<_> = (self.runs.iter())
            .map(|run| {
                let section = run.section.as_deref().map_or(text, |name| declared[name]);
                (
                    section,
                    file.append_section_data(section, &self.text[run.start..run.end], run.alignment as u64) as usize,
                )
            })
            .collect();
        // From an offset in all code to its section and its offset there.
        let place = |offset: usize| {
            let run = self.runs.partition_point(|run| run.start <= offset) - 1;
            (places[run].0, places[run].1 + offset - self.runs[run].start)
        };
        // Without it, linkers make the stack executable.
        file.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Metadata);

        let symbols = self.symbols.iter().map(|record| add_symbol(&mut file, record.offset.map(place), record));
        let symbols = symbols.collect::<Result<Vec<_>, _>>()?;
        let data = (!self.data.is_empty()).then(|| file.section_id(StandardSection::Data));
        data.into_iter().for_each(|data| file.set_section_data(data, &self.data[..], CELL_ALIGNMENT as u64));
        for &Relocation { offset, types, target, addend } in &self.relocations {
            let (among_all, (text, offset)) = (offset, place(offset));
            let (symbol, addend) = match (target, data) {
                (RelocationTarget::Symbol(symbol), _) => (symbols[symbol.index() as usize], addend),
                (RelocationTarget::Cells, Some(data)) => (file.section_symbol(data), addend),
                _ => (file.section_symbol(text), addend.wrapping_add(offset as i64 - among_all as i64)),
            };
            relocate(&mut file, text, offset, types.first, symbol, addend)?;
            if let Some(low_part) = types.second {
                // RISC-V's low-part relocation refers to a label at the `auipc`, whose own relocation has the target.
                let mut auipc = SymbolRecord::default();
                (auipc.name, auipc.offset) = (format!(".Lpcrel_hi{among_all}"), Some(offset));
                let auipc = add_symbol(&mut file, Some((text, offset)), &auipc)?;
                relocate(&mut file, text, offset + 4, low_part, auipc, 0)?;
            }
        }

        self.write_objects(&mut file, &declared, &symbols)?;
        self.write_groups(&mut file, &declared, &symbols)?;
        if !self.functions.is_empty() {
            let table = eh_frame::write(entry, &self.functions, Addresses::Relative);
            let section = file.section_id(StandardSection::EhFrame);
            file.set_section_data(section, table.bytes, 8);
            for (field, function) in table.distances {
                let (text, function) = place(function);
                let start = file.section_symbol(text);
                relocate(&mut file, section, field, relocation::distance(self.machine), start, function as i64)?;
            }
        }
        let mut bytes = file.write().map_err(Error::invalid)?;
        if !self.sections.is_empty() {
            self.set_entry_sizes(&mut bytes);
        }
        Ok(bytes)
    }
}

#[inline]
fn check_name(name: &str) -> Result<(), Error> {
    match name.is_empty() || name.contains('\0') {
        true => Err(Error::invalid(format_args!("{name:?} cannot be the name of a symbol"))),
        false => Ok(()),
    }
}

#[inline]
fn add_symbol(
    file: &mut Object<'_>,
    place: Option<(SectionId, usize)>,
    record: &SymbolRecord,
) -> Result<SymbolId, Error> {
    let (binding, scope) = match record.binding {
        Binding::Global => (elf::STB_GLOBAL, SymbolScope::Dynamic),
        Binding::Weak => (elf::STB_WEAK, SymbolScope::Dynamic),
        _ if record.offset.is_some() => (elf::STB_LOCAL, SymbolScope::Compilation),
        _ => return Err(Error::invalid(format_args!("symbol {:?} is local but never defined", record.name))),
    };
    let kind = match record.kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        _ => elf::STT_NOTYPE,
    };
    let visibility = match record.visibility {
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
        _ => elf::STV_DEFAULT,
    };
    let (st_info, st_other) = (elf::SymbolInfo::new(binding, kind), elf::SymbolOther(0).with_visibility(visibility));
    Ok(file.add_symbol(write::Symbol {
        name: record.name.clone().into(),
        value: place.map_or(0, |(_, offset)| offset as u64),
        size: record.size,
        kind: object::SymbolKind::Label,
        scope,
        weak: record.binding == Binding::Weak,
        section: place.map_or(SymbolSection::Undefined, |(section, _)| SymbolSection::Section(section)),
        flags: SymbolFlags::Elf { st_info, st_other },
    }))
}

#[inline]
fn relocate(
    file: &mut Object<'_>,
    section: SectionId,
    offset: usize,
    r_type: elf::RelocationType,
    symbol: SymbolId,
    addend: i64,
) -> Result<(), Error> {
    let relocation =
        write::Relocation { offset: offset as u64, symbol, addend, flags: RelocationFlags::Elf { r_type } };
    file.add_relocation(section, relocation).map_err(Error::invalid)
}
