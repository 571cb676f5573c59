//! The RISC-V psABI: which relocation a field gets, and the conventions of unwind tables.

use opsmith_core::internal::BranchEncoding;
use opsmith_core::internal::text::{Abi, Field, LinkedBranch, Names, Relaxation, Unwinding};
use opsmith_core::{FixupKind, RegisterClass};

use super::operand::register_number;
use super::relocations::*;
use crate::architecture::ARCHITECTURE;
use crate::assembler::nops;
use crate::encode::{
    B_TYPE, CALL_PAIR, CB_TYPE, CJ_TYPE, I_TYPE, J_TYPE, LOAD_PAIR, PAIR_MAX, PAIR_MIN, S_TYPE, STORE_PAIR, U_TYPE,
    kind_of,
};
use crate::fields::{OPCODE, upper_part};
use crate::forms::{auipc, jal};
use crate::registers::{RA, SP};
use crate::signature::Parameter;
use crate::table::bytes_of;

const EM_RISCV: u16 = 243;
const SHT_PROGBITS: u32 = 1;

pub(super) static ABI: Abi = Abi {
    architecture: &ARCHITECTURE,
    has_hash_comments: true,
    word_bytes: 4,
    align_takes_exponent: true,
    nops,
    machine: EM_RISCV,
    has_mapping_symbols: true,
    unwinding: Unwinding {
        entry_cfa: (SP.number() as u16, 0),
        return_column: RA.number() as u16,
        return_address_offset: None,
        data_alignment: -4,
        section_kind: SHT_PROGBITS,
        register: dwarf_register,
    },
    specifiers: &["plt", "gotpcrel", "%pltpcrel", "%gotpcrel", "%dtprel"],
    relocations: NAMES,
    data_field,
    linked_branch: Some(linked_branch),
    relaxation: Some(Relaxation {
        relax: RELAX,
        align: ALIGN,
        differences: [[ADD8, SUB8], [ADD16, SUB16], [ADD32, SUB32], [ADD64, SUB64]],
        uleb128_difference: [SET_ULEB128, SUB_ULEB128],
        branch: branch_relocation,
    }),
};

fn dwarf_register(name: &str) -> Option<u16> {
    // Each class with the DWARF number of its register 0.
    let classes = [(RegisterClass::General, 0), (RegisterClass::Float, 32), (RegisterClass::Vector, 96)];
    classes.into_iter().find_map(|(class, first)| Some(first + u16::from(register_number(class, name)?)))
}

fn data_field(bytes: usize, specifier: Option<&'static str>) -> Option<Field> {
    let (absolute, relative, flags) = match (bytes, specifier) {
        (1 | 2, None) => (NONE, NONE, 0),
        (4, None) => (ABS32, PCREL32, 0),
        (8, None) => (ABS64, NONE, 0),
        (4, Some("plt")) => (NONE, PLT32, Field::LINKED),
        (4, Some("%pltpcrel")) => (PLT32, NONE, Field::LINKED),
        (4, Some("gotpcrel" | "%gotpcrel")) => (GOT32_PCREL, NONE, Field::LINKED),
        (4, Some("%dtprel")) => (TLS_DTPREL32, NONE, Field::THREAD_LOCAL),
        (8, Some("%dtprel")) => (TLS_DTPREL64, NONE, Field::THREAD_LOCAL),
        _ => return None,
    };
    Some(Field::data(bytes, absolute, relative).with(flags))
}

/// Another file is seldom within the 4 KiB of a conditional branch, so that becomes its opposite over a `jal`.
fn linked_branch(encodings: &'static [BranchEncoding], payload: u32) -> LinkedBranch {
    let least = if payload & OPCODE == <jal>::ID.word() { 4 } else { 6 };
    let bytes = encodings.iter().map(|encoding| encoding.bytes).find(|&bytes| bytes >= least).expect("it has a `jal`");
    LinkedBranch { bytes, offset: bytes - 4, field: Field::new(kind_of(&J_TYPE), JAL).with(Field::TO_ADDRESS) }
}

fn branch_relocation(code: &[u8]) -> (u8, u16) {
    /// The bit in which `c.beqz` and `c.bnez` differ from `c.j`.
    const IS_CONDITIONAL: u8 = 0x40;
    let (first_len, opcode) = (bytes_of(code[0].into()), u32::from(code[0]) & OPCODE);
    match first_len {
        _ if opcode == <auipc>::ID.word() => (0, CALL_PLT),
        // The first is the opposite branch.
        _ if code.len() > first_len => (first_len as u8, branch_relocation(&code[first_len..]).1),
        2 => (0, if code[1] & IS_CONDITIONAL != 0 { RVC_BRANCH } else { RVC_JUMP }),
        _ => (0, if opcode == <jal>::ID.word() { JAL } else { BRANCH }),
    }
}

/// The field of a branch that keeps the encoding that it is written in.
pub(super) fn exact_branch(parameter: &Parameter) -> Field {
    let formats = [(B_TYPE, BRANCH), (J_TYPE, JAL), (CB_TYPE, RVC_BRANCH), (CJ_TYPE, RVC_JUMP)];
    let (_, relocation) = formats.iter().find(|format| format.0.value == parameter.value).expect("it is a branch");
    Field::new(kind_of(parameter), *relocation)
}

/// `auipc` and `jalr`
pub(super) const CALL_FIELD: Field = Field::new(&CALL_PAIR, CALL_PLT).with(Field::RELAXABLE | Field::TO_ADDRESS);

/// `auipc` with `operator`, and the instruction that has the low part.
pub(super) fn pair(operator: &str, is_store: bool) -> Field {
    let high = OPERATORS.find(operator).expect("it is an operator").1;
    let (kind, low_part) = if is_store { (&STORE_PAIR, PCREL_LO12_S) } else { (&LOAD_PAIR, PCREL_LO12_I) };
    Field { low_part, ..Field::new(kind, high.relocations[0]).with(high.flags | Field::TO_ADDRESS) }
}

/// What an operator goes into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// `lui`
    High,
    /// `auipc`
    RelativeHigh,
    /// The 12 bits of the formats I and S.
    Low,
    /// A last operand of this instruction, which only marks it.
    Mark(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub part: Part,
    /// The second is for a store.
    relocations: [u16; 2],
    flags: u8,
}

const fn operator(part: Part, relocations: [u16; 2], flags: u8) -> Operator {
    Operator { part, relocations, flags }
}

const RELAXED_TLS: u8 = Field::THREAD_LOCAL | Field::RELAXABLE;

#[rustfmt::skip]
pub(super) static OPERATORS: Names<Operator, 64> = Names::new(&[
    ("hi", operator(Part::High, [HI20, NONE], Field::RELAXABLE)),
    ("lo", operator(Part::Low, [LO12_I, LO12_S], Field::RELAXABLE)),
    ("pcrel_hi", operator(Part::RelativeHigh, [PCREL_HI20, NONE], Field::RELAXABLE | Field::TO_ADDRESS)),
    ("pcrel_lo", operator(Part::Low, [PCREL_LO12_I, PCREL_LO12_S], Field::PAIRED | Field::RELAXABLE)),
    ("got_pcrel_hi", operator(Part::RelativeHigh, [GOT_HI20, NONE], Field::LINKED | Field::RELAXABLE)),
    ("tprel_hi", operator(Part::High, [TPREL_HI20, NONE], RELAXED_TLS)),
    ("tprel_lo", operator(Part::Low, [TPREL_LO12_I, TPREL_LO12_S], RELAXED_TLS)),
    ("tprel_add", operator(Part::Mark("add"), [TPREL_ADD, NONE], RELAXED_TLS)),
    ("tls_ie_pcrel_hi", operator(Part::RelativeHigh, [TLS_GOT_HI20, NONE], Field::THREAD_LOCAL)),
    ("tls_gd_pcrel_hi", operator(Part::RelativeHigh, [TLS_GD_HI20, NONE], Field::THREAD_LOCAL)),
    ("tlsdesc_hi", operator(Part::RelativeHigh, [TLSDESC_HI20, NONE], RELAXED_TLS)),
    ("tlsdesc_load_lo", operator(Part::Low, [TLSDESC_LOAD_LO12, NONE], Field::PAIRED)),
    ("tlsdesc_add_lo", operator(Part::Low, [TLSDESC_ADD_LO12, NONE], Field::PAIRED)),
    ("tlsdesc_call", operator(Part::Mark("jalr"), [TLSDESC_CALL, NONE], Field::PAIRED)),
]);

fn write_high(code: &mut [u8], value: i64) {
    U_TYPE.value.patch(code, upper_part(value));
}

static HIGH: FixupKind = FixupKind::new("32-bit number", 4, false, i32::MIN as i64..=u32::MAX as i64, 1, write_high);
static RELATIVE_HIGH: FixupKind = FixupKind::new("distance of `auipc`", 4, true, PAIR_MIN..=PAIR_MAX, 1, write_high);
static LOW: [FixupKind; 2] = [
    FixupKind::new("low part", 4, false, i64::MIN..=i64::MAX, 1, |code, value| I_TYPE.value.patch(code, value as u32)),
    FixupKind::new("low part of a store", 4, false, i64::MIN..=i64::MAX, 1, |code, value| {
        S_TYPE.value.patch(code, value as u32)
    }),
];

impl Operator {
    /// `None` if a store cannot have it.
    pub fn field(&self, is_store: bool) -> Option<Field> {
        let kind = match self.part {
            Part::High => &HIGH,
            Part::RelativeHigh => &RELATIVE_HIGH,
            Part::Low => &LOW[usize::from(is_store)],
            Part::Mark(_) => Field::MARK,
        };
        let relocation = self.relocations[usize::from(is_store)];
        (relocation != NONE).then(|| Field::new(kind, relocation).with(self.flags))
    }

    /// Whether it is `%hi` or `%lo`, which the assembler works out for a number.
    pub fn takes_numbers(&self) -> bool {
        matches!(self.relocations[0], HI20 | LO12_I)
    }
}
