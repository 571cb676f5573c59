//! The ELF ABI of AArch64: which relocation a field gets, and the conventions of unwind tables.

use opsmith_core::FixupKind;
use opsmith_core::internal::text::{Abi, Field, Unwinding};

use super::relocations::*;
use crate::architecture::ARCHITECTURE;
use crate::assembler::nops;
use crate::registers::{FP, LR, SP_NUMBER};

const EM_AARCH64: u16 = 183;
const SHT_PROGBITS: u32 = 1;

pub(super) static ABI: Abi = Abi {
    architecture: &ARCHITECTURE,
    has_hash_comments: false,
    word_bytes: 4,
    align_takes_exponent: true,
    nops,
    machine: EM_AARCH64,
    has_mapping_symbols: true,
    unwinding: Unwinding {
        entry_cfa: (SP_NUMBER as u16, 0),
        return_column: LR.number() as u16,
        return_address_offset: None,
        data_alignment: -4,
        section_kind: SHT_PROGBITS,
        register: dwarf_register,
    },
    specifiers: &["plt", "gotpcrel", "%pltpcrel", "%gotpcrel", "%dtprel"],
    relocations: NAMES,
    data_field,
    linked_branch: None,
    relaxation: None,
};

fn dwarf_register(name: &str) -> Option<u16> {
    // The DWARF numbers of register 0 of each file. A general register has its own number.
    const P0: u16 = 48;
    const V0: u16 = 64;
    const Z0: u16 = 96;
    match (name, name.split_at_checked(1).map(|(letter, digits)| (letter, digits.parse()))?) {
        ("fp", _) => Some(FP.number().into()),
        ("lr", _) => Some(LR.number().into()),
        ("sp" | "wsp", _) => Some(SP_NUMBER.into()),
        ("ra_sign_state", _) => Some(34),
        ("vg", _) => Some(46),
        ("ffr", _) => Some(47),
        (_, ("w" | "x", Ok(number @ ..31))) => Some(number),
        (_, ("b" | "h" | "s" | "d" | "q" | "v", Ok(number @ ..32))) => Some(V0 + number),
        (_, ("p", Ok(number @ ..16))) => Some(P0 + number),
        (_, ("z", Ok(number @ ..32))) => Some(Z0 + number),
        _ => None,
    }
}

fn data_field(bytes: usize, specifier: Option<&'static str>) -> Option<Field> {
    let (absolute, relative, flags) = match (bytes, specifier) {
        (1, None) => (NONE, NONE, 0),
        (2, None) => (ABS16, PREL16, 0),
        (4, None) => (ABS32, PREL32, 0),
        (8, None) => (ABS64, PREL64, 0),
        (4, Some("plt")) => (NONE, PLT32, Field::LINKED),
        (4, Some("%pltpcrel")) => (PLT32, NONE, Field::LINKED),
        (4, Some("gotpcrel" | "%gotpcrel")) => (GOTPCREL32, NONE, Field::LINKED),
        (8, Some("%dtprel")) => (TLS_DTPREL, NONE, Field::THREAD_LOCAL),
        _ => return None,
    };
    Some(Field::data(bytes, absolute, relative).with(flags))
}

/// The kinds of instruction that relocations tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Page,
    Address,
    Literal,
    Call,
    Jump,
    Conditional,
    TestBit,
    Add,
    /// With the base-2 logarithm of its size.
    Access(usize),
    /// `movz` or `movn`.
    Move,
    Keep,
    Other,
}

impl Class {
    pub fn of(word: u32) -> Self {
        /// The bits V and opc<1>, which together make an access one of 16 bytes.
        const QUADWORD: u32 = 1 << 26 | 1 << 23;
        // The classes of the manual's index by encoding, each as a mask and its value.
        let is = |mask: u32, value: u32| word & mask == value;
        match () {
            () if is(0x9F00_0000, 0x9000_0000) => Self::Page,
            () if is(0x9F00_0000, 0x1000_0000) => Self::Address,
            () if is(0x3B00_0000, 0x1800_0000) => Self::Literal,
            () if is(0xFC00_0000, 0x9400_0000) => Self::Call,
            () if is(0xFC00_0000, 0x1400_0000) => Self::Jump,
            () if is(0xFF00_0000, 0x5400_0000) || is(0x7E00_0000, 0x3400_0000) => Self::Conditional,
            () if is(0x7E00_0000, 0x3600_0000) => Self::TestBit,
            () if is(0x1F80_0000, 0x1100_0000) => Self::Add,
            () if is(0x3B00_0000, 0x3900_0000) => {
                Self::Access(if is(QUADWORD, QUADWORD) { 4 } else { word as usize >> 30 })
            }
            () if is(0x7F80_0000, 0x7280_0000) => Self::Keep,
            () if is(0x1F80_0000, 0x1280_0000) => Self::Move,
            () => Self::Other,
        }
    }

    /// The field of a label without an operator.
    pub fn field(self, kind: &'static FixupKind) -> Field {
        let relocation = match self {
            Self::Page => ADR_PREL_PG_HI21,
            Self::Address => ADR_PREL_LO21,
            Self::Literal => LD_PREL_LO19,
            Self::Call => CALL26,
            Self::Jump => JUMP26,
            Self::Conditional => CONDBR19,
            Self::TestBit => TSTBR14,
            _ => NONE,
        };
        Field::new(kind, relocation)
    }
}
