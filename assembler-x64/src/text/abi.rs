//! The x86-64 psABI: which relocation a field gets, and the conventions of unwind tables.

use opsmith_core::FixupKind;
use opsmith_core::internal::BranchEncoding;
use opsmith_core::internal::text::{Abi, Field, LinkedBranch, Unwinding};

use super::bytes::Anatomy;
use super::relocations::*;
use crate::architecture::ARCHITECTURE;
use crate::assembler::nops;
use crate::veneers;

const EM_X86_64: u16 = 62;
const SHT_X86_64_UNWIND: u32 = 0x7000_0001;

// DWARF register numbers.
const DWARF_RSP: u16 = 7;
const DWARF_RIP: u16 = 16;

/// A reference to this symbol is one to the global offset table, relative to the field.
pub(super) const GOT: &str = "_GLOBAL_OFFSET_TABLE_";

#[rustfmt::skip]
pub(super) const SPECIFIERS: [&str; 15] = [
    "plt", "got", "gotoff", "gotplt", "pltoff", "gotpcrel", "gotpcrel_norelax", "size",
    "tlsgd", "tlsld", "dtpoff", "gottpoff", "tpoff", "tlsdesc", "tlscall",
];

pub(super) static ABI: Abi = Abi {
    architecture: &ARCHITECTURE,
    has_hash_comments: true,
    word_bytes: 2,
    align_takes_exponent: false,
    nops,
    machine: EM_X86_64,
    has_mapping_symbols: false,
    unwinding: Unwinding {
        entry_cfa: (DWARF_RSP, 8),
        return_column: DWARF_RIP,
        return_address_offset: Some(-8),
        data_alignment: -8,
        section_kind: SHT_X86_64_UNWIND,
        register: dwarf_register,
    },
    specifiers: &SPECIFIERS,
    relocations: NAMES,
    data_field,
    linked_branch: Some(linked_branch),
    relaxation: None,
};

fn dwarf_register(name: &str) -> Option<u16> {
    /// Each prefix with a range of its numbers, and the DWARF number of the first of those.
    #[rustfmt::skip]
    const NUMBERED: [(&str, u16, u16, u16); 11] = [
        ("r", 8, 16, 8), ("r", 16, 32, 130), ("xmm", 0, 16, 17), ("xmm", 16, 32, 67), ("ymm", 0, 16, 17),
        ("ymm", 16, 32, 67), ("zmm", 0, 16, 17), ("zmm", 16, 32, 67), ("st", 0, 8, 33), ("mm", 0, 8, 41), ("k", 0, 8, 118),
    ];
    #[rustfmt::skip]
    const NAMED: [(&str, u16); 18] = [
        ("rax", 0), ("rdx", 1), ("rcx", 2), ("rbx", 3), ("rsi", 4), ("rdi", 5), ("rbp", 6), ("rsp", DWARF_RSP),
        ("rip", DWARF_RIP), ("rflags", 49), ("es", 50), ("cs", 51), ("ss", 52), ("ds", 53), ("fs", 54), ("gs", 55),
        ("fs.base", 58), ("gs.base", 59),
    ];
    let numbered = |&(prefix, start, end, first): &(&str, u16, u16, u16)| {
        name.strip_prefix(prefix)?.parse().ok().filter(|it| (start..end).contains(it)).map(|it: u16| first + it - start)
    };
    NAMED.iter().find(|named| named.0 == name).map(|named| named.1).or_else(|| NUMBERED.iter().find_map(numbered))
}

/// The distance at the end of a branch or call.
pub(super) const fn branch_field(bytes: u8) -> Field {
    let field = match bytes {
        1 => Field::new(&FixupKind::RELATIVE_8, PC8),
        _ => Field { if_relative: PC32, ..Field::new(&veneers::BRANCH, PLT32) },
    };
    Field { bias: -(bytes as i8), ..field }.with(Field::TO_ADDRESS)
}

/// For a linker, a branch takes its longest encoding, which ends in a distance of four bytes.
fn linked_branch(encodings: &'static [BranchEncoding], _: u32) -> LinkedBranch {
    let bytes = encodings[encodings.len() - 1].bytes;
    LinkedBranch { bytes, offset: bytes - 4, field: branch_field(4) }
}

/// The field of data, of an immediate, or of a displacement that is not relative to rip.
pub(super) fn data_field(bytes: usize, specifier: Option<&'static str>) -> Option<Field> {
    let Some(specifier) = specifier else {
        let (absolute, relative) = [(ABS8, PC8), (ABS16, PC16), (ABS32, PC32), (ABS64, PC64)][bytes.ilog2() as usize];
        return Some(Field::data(bytes, absolute, relative));
    };
    let (narrow, wide, flags) = match specifier {
        "plt" => return (bytes == 4).then(|| Field::data(bytes, PLT32, PLT32).with(Field::LINKED)),
        "got" => (GOT32, GOT64, Field::LINKED),
        "gotoff" => (NONE, GOTOFF64, Field::LINKED),
        "gotplt" => (NONE, GOTPLT64, Field::LINKED),
        "pltoff" => (NONE, PLTOFF64, Field::LINKED),
        "gotpcrel" | "gotpcrel_norelax" => (GOTPCREL, GOTPCREL64, Field::LINKED),
        "size" => (SIZE32, SIZE64, Field::LINKED),
        "dtpoff" => (DTPOFF32, DTPOFF64, Field::THREAD_LOCAL),
        "tpoff" => (TPOFF32, TPOFF64, Field::THREAD_LOCAL),
        "gottpoff" => (GOTTPOFF, NONE, Field::THREAD_LOCAL),
        _ => return None,
    };
    let relocation = [NONE, NONE, narrow, wide][bytes.ilog2() as usize];
    (relocation != NONE).then(|| Field::data(bytes, relocation, NONE).with(flags))
}

/// As [`data_field`], for four bytes that the processor extends to eight with their sign.
pub(super) fn signed_field(specifier: Option<&'static str>) -> Option<Field> {
    let field = Field { kind: &FixupKind::ABSOLUTE_32, ..data_field(4, specifier)? };
    Some(if specifier.is_none() { Field { relocation: ABS32S, ..field } } else { field })
}

/// The displacement of an address that is relative to rip. `may_relax` allows a linker to rewrite the instruction.
pub(super) fn relative_field(
    kind: &'static FixupKind,
    specifier: Option<&'static str>,
    anatomy: &Anatomy,
    may_relax: bool,
) -> Option<Field> {
    // A relocation that lets a linker rewrite the instruction tells it how far before the field that starts.
    let by_prefix = |plain, rex, rex2, evex| match anatomy.prefix_len {
        _ if anatomy.is_vector => plain,
        0 => plain,
        1 => rex,
        2 => rex2,
        _ => evex,
    };
    let (relocation, flags) = match specifier {
        None => (PC32, 0),
        Some("plt") => (PLT32, 0),
        Some("gotpcrel") if may_relax && anatomy.is_relaxable() => {
            (by_prefix(GOTPCRELX, REX_GOTPCRELX, CODE_4_GOTPCRELX, GOTPCREL), Field::LINKED)
        }
        Some("gotpcrel" | "gotpcrel_norelax") => (GOTPCREL, Field::LINKED),
        Some("tlsgd") => (TLSGD, Field::THREAD_LOCAL),
        Some("tlsld") => (TLSLD, Field::THREAD_LOCAL),
        Some("gottpoff") => (by_prefix(GOTTPOFF, GOTTPOFF, CODE_4_GOTTPOFF, CODE_6_GOTTPOFF), Field::THREAD_LOCAL),
        Some("tlsdesc") => {
            (by_prefix(GOTPC32_TLSDESC, GOTPC32_TLSDESC, CODE_4_GOTPC32_TLSDESC, NONE), Field::THREAD_LOCAL)
        }
        _ => return None,
    };
    Some(Field::new(kind, relocation).with(flags))
}

/// Turns a field into one for the address of the global offset table. It lies `offset` bytes into its instruction.
pub(super) fn got_field(field: Field, offset: usize, is_difference: bool) -> Field {
    let relocation = if field.kind.bytes() == 8 { GOTPC64 } else { GOTPC32 };
    // As an immediate by itself, it counts from the start of the instruction.
    let bias = if field.kind.is_relative() || is_difference { field.bias } else { offset as i8 };
    Field { relocation, if_relative: relocation, bias, ..field }.with(Field::LINKED)
}

/// The mark of `call *name@tlscall(%rax)`.
pub(super) const DESCRIPTOR_CALL: Field = Field::new(Field::MARK, TLSDESC_CALL).with(Field::THREAD_LOCAL);
