//! Puts an object into an ELF file.

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use opsmith_core::internal::text::{Object, ObjectSection, ObjectSymbol, Place};

/// The contents of a section lie at most at a multiple of this, since a linker copies them anyway.
const FILE_ALIGNMENT: u64 = 8;

/// A file with its contents so far, and the headers of those.
struct File {
    encoder: Encoder<LittleEndian>,
    bytes: Vec<u8>,
    headers: Vec<SectionHeader>,
    names: Vec<u8>,
}

impl File {
    /// Adds a section, whose contents `write` appends.
    fn add(&mut self, name: [&str; 2], header: SectionHeader, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len().next_multiple_of(header.sh_addralign.clamp(1, FILE_ALIGNMENT) as usize);
        self.bytes.resize(start, 0);
        write(&mut self.bytes);
        let sh_size = header.sh_size.max((self.bytes.len() - start) as u64);
        self.headers.push(SectionHeader {
            sh_name: self.names.len() as u32,
            sh_offset: start as u64,
            sh_size,
            ..header
        });
        self.names.extend(name.iter().flat_map(|part| part.bytes()).chain([0]));
    }
}

/// The indices of the sections: first the groups, then each section followed by its relocations, then the tables.
struct Indices {
    sections: Vec<u32>,
    symbols: u32,
}

impl Indices {
    fn of(object: &Object) -> Self {
        let mut next = 1 + object.groups.len() as u32;
        let mut sections = Vec::with_capacity(object.sections.len());
        for section in &object.sections {
            sections.push(next);
            next += 1 + u32::from(!section.relocations.is_empty());
        }
        Self { sections, symbols: next }
    }
}

pub(crate) fn write(object: &Object) -> Vec<u8> {
    let (encoder, indices) = (Encoder::new(LittleEndian, true, elf::Machine(object.machine)), Indices::of(object));
    let relocation_bytes = |section: &ObjectSection| section.relocations.len() * encoder.rel_size(true) as usize;
    let contents: usize = object.sections.iter().map(|section| section.bytes.len() + relocation_bytes(section)).sum();
    let tables = object.names.len() + object.symbols.len() * encoder.sym_size() as usize;
    let mut bytes = Vec::with_capacity(
        contents + tables + 2 * (indices.symbols as usize + 4) * encoder.section_header_size() as usize,
    );
    bytes.resize(encoder.file_header_size() as usize, 0);
    let mut file = File { encoder, bytes, headers: Vec::new(), names: vec![0] };

    add_groups(&mut file, object, &indices);
    for (section, &index) in object.sections.iter().zip(&indices.sections) {
        add_section(&mut file, section, index, &indices);
    }
    add_symbols(&mut file, object, &indices);
    let names = [&file.names[..], b".shstrtab\0"].concat();
    file.add([".shstrtab", ""], encoder.strtab_section_header(), |bytes| bytes.extend(names));

    let (mut bytes, last) = (file.bytes, file.headers.len() as u32);
    bytes.resize(bytes.len().next_multiple_of(FILE_ALIGNMENT as usize), 0);
    let layout = FileHeaderLayout {
        e_shoff: bytes.len() as u64,
        section_num: last + 1,
        shstrtab_index: last,
        ..Default::default()
    };
    encoder.null_section_header(&mut bytes, &layout);
    file.headers.iter().for_each(|header| encoder.section_header(&mut bytes, header));
    let header = FileHeader {
        os_abi: if object.is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
        e_type: elf::ET_REL,
        e_machine: elf::Machine(object.machine),
        e_flags: elf::FileFlags(object.flags),
        ..Default::default()
    };
    let mut start = Vec::new();
    encoder.file_header(&mut start, &header, &layout).expect("the file has sections and no segments");
    bytes[..start.len()].copy_from_slice(&start);
    bytes
}

fn add_groups(file: &mut File, object: &Object, indices: &Indices) {
    for group in &object.groups {
        let members = group.members.iter().flat_map(|&member| {
            let index = indices.sections[member as usize];
            index..=index + u32::from(!object.sections[member as usize].relocations.is_empty())
        });
        // The first word is the flags, of which `GRP_COMDAT` is 1.
        let words = [group.is_comdat.into()].into_iter().chain(members);
        let header = file.encoder.comdat_section_header();
        let header = SectionHeader { sh_link: indices.symbols, sh_info: group.signature, ..header };
        file.add([".group", ""], header, |bytes| bytes.extend(words.flat_map(u32::to_le_bytes)));
    }
}

fn add_section(file: &mut File, section: &ObjectSection, index: u32, indices: &Indices) {
    let link = section.link.map_or(0, |other| indices.sections[other as usize]);
    let header = SectionHeader {
        sh_type: elf::SectionType(section.kind),
        sh_flags: elf::SectionFlags(section.flags),
        sh_size: section.size,
        sh_link: if section.names_symbols { indices.symbols } else { link },
        sh_addralign: section.alignment,
        sh_entsize: section.entry_size,
        ..Default::default()
    };
    file.add([&section.name, ""], header, |bytes| bytes.extend_from_slice(&section.bytes));
    if section.relocations.is_empty() {
        return;
    }
    let (encoder, sh_flags) =
        (file.encoder, elf::SectionFlags(elf::SHF_INFO_LINK.0 | section.flags & elf::SHF_GROUP.0));
    let header =
        SectionHeader { sh_flags, sh_link: indices.symbols, sh_info: index, ..encoder.relocation_section_header(true) };
    file.add([".rela", &section.name], header, |bytes| {
        for it in &section.relocations {
            let entry = Rel {
                r_offset: it.offset,
                r_sym: it.symbol,
                r_type: elf::RelocationType(it.kind),
                r_addend: it.addend,
            };
            encoder.relocation(bytes, true, &entry);
        }
    });
}

fn add_symbols(file: &mut File, object: &Object, indices: &Indices) {
    let (encoder, mut extended) = (file.encoder, Vec::new());
    let header = encoder.symtab_section_header(indices.symbols + 1, object.locals as u32);
    file.add([".symtab", ""], header, |bytes| {
        extended.extend(object.symbols.iter().map(|symbol| encoder.symbol(bytes, &entry(symbol, indices))));
    });
    file.add([".strtab", ""], encoder.strtab_section_header(), |bytes| bytes.extend_from_slice(&object.names));
    // A symbol has only 16 bits for its section.
    if indices.symbols >= elf::SHN_LORESERVE.into() {
        let words = extended.into_iter().flat_map(|index| index.unwrap_or(0).to_le_bytes());
        file.add([".symtab_shndx", ""], encoder.symtab_shndx_section_header(indices.symbols), |bytes| {
            bytes.extend(words)
        });
    }
}

fn entry(symbol: &ObjectSymbol, indices: &Indices) -> Sym {
    let (section, reserved) = match symbol.place {
        Place::Undefined => (None, 0),
        Place::Reserved(index) => (None, index),
        Place::Section(index) => (Some(indices.sections[index as usize]), 0),
        Place::Group(index) => (Some(1 + index), 0),
    };
    Sym {
        section,
        st_name: symbol.name,
        st_info: elf::SymbolInfo(symbol.binding << 4 | symbol.kind),
        st_other: elf::SymbolOther(symbol.other),
        st_shndx: elf::SymbolSection(reserved),
        st_value: symbol.value,
        st_size: symbol.size,
    }
}
