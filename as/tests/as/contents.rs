//! What an object says, less what its writer is free to choose.

use std::collections::BTreeSet;

use object::read::elf::{ElfFile64, ElfSymbol64, FileHeader, SectionHeader, Sym};
use object::{LittleEndian, Object, ObjectComdat, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};

/// Writers encode these in different ways, so they are compared once they are decoded.
const ENCODED: [&str; 6] =
    [".eh_frame", ".debug_line", ".debug_line_str", ".debug_frame", ".llvm_addrsig", ".note.GNU-stack"];

/// One line for each section, relocation, symbol and group.
pub fn facts(bytes: &[u8]) -> BTreeSet<String> {
    let file = ElfFile64::<LittleEndian>::parse(bytes).unwrap();
    let section_name = |index| file.section_by_index(index).unwrap().name().unwrap();
    let place = |symbol: &ElfSymbol64<'_, '_, LittleEndian>| match symbol.section_index() {
        Some(index) => section_name(index).to_string(),
        None => format!("{:?}", symbol.section()),
    };
    let mut facts = BTreeSet::from([format!("flags {:x}", file.elf_header().e_flags(LittleEndian))]);
    for section in file.sections().filter(|section| section.size() > 0 && !ENCODED.contains(&section.name().unwrap())) {
        let (name, header) = (section.name().unwrap(), section.elf_section_header());
        let (kind, flags) = (header.sh_type(LittleEndian), header.sh_flags(LittleEndian));
        if [elf::SHT_SYMTAB, elf::SHT_STRTAB, elf::SHT_RELA, elf::SHT_GROUP].contains(&kind) {
            continue;
        }
        // LLVM aligns all code to 4, and leaves the entry size of an array of addresses out.
        let alignment = section.align().max(if flags.0 & elf::SHF_EXECINSTR.0 != 0 { 4 } else { 1 });
        let entry_size = if kind == elf::SHT_INIT_ARRAY { 8 } else { header.sh_entsize(LittleEndian) };
        let link = (flags.0 & elf::SHF_LINK_ORDER.0 != 0).then(|| section_name(header.link(LittleEndian)));
        facts.insert(format!(
            "{name}: {kind:x} {flags:x} size {} align {alignment} entry {entry_size} {link:?}",
            section.size()
        ));
        let rows = section.data().unwrap().chunks(8).enumerate();
        facts.extend(rows.map(|(row, bytes)| format!("{name}+{:#06x}: {bytes:02x?}", 8 * row)));
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { panic!("it is ELF") };
            let (target, value) = match relocation.target() {
                RelocationTarget::Symbol(index) => match file.symbol_by_index(index).unwrap() {
                    symbol if symbol.is_local() => (place(&symbol), symbol.address() as i64),
                    symbol => (symbol.name().unwrap().into(), 0),
                },
                _ => (String::new(), 0),
            };
            facts.insert(format!(
                "{name}+{offset:#06x}: type {} to {target} {:+}",
                r_type.0,
                value + relocation.addend()
            ));
        }
    }
    for symbol in file.symbols() {
        let (name, raw) = (symbol.name().unwrap(), symbol.elf_symbol());
        if !name.is_empty()
            && !name.starts_with(".L")
            && raw.st_type() != elf::STT_SECTION
            && name != "_GLOBAL_OFFSET_TABLE_"
        {
            // A mapping symbol can have the extensions after its letter.
            let name = if name.starts_with('$') { &name[..2] } else { name };
            let (info, other, value, size) = (raw.st_info().0, raw.st_other().0, symbol.address(), symbol.size());
            let is_data_mapping = name == "$d" && !place(&symbol).starts_with(".text");
            facts.extend(
                (!is_data_mapping)
                    .then(|| format!("{name}: {info:#x} {other:#x} in {} at {value} size {size}", place(&symbol))),
            );
        }
    }
    for group in file.comdats() {
        let members: BTreeSet<_> = group.sections().map(section_name).collect();
        facts.insert(format!("group {}: {members:?}", group.name().unwrap()));
    }
    facts
}

/// Fails with what only one of the two has.
#[track_caller]
pub fn assert_same(what: &str, ours: &BTreeSet<String>, theirs: &BTreeSet<String>) {
    let [own, other] = [(ours, theirs), (theirs, ours)].map(|(left, right)| left.difference(right).collect::<Vec<_>>());
    assert!(ours == theirs, "{what}: only ours has {own:#?}, and only theirs {other:#?}");
}
