//! Which ELF relocation fills which field.

use object::elf::*;
use opsmith_core::{FixupKind, Relocation};

use super::Machine;

/// A field's relocation. A RISC-V field that spans two instructions has a second one for the later.
#[derive(Clone, Copy, Debug)]
pub(super) struct RelocationTypes {
    pub first: RelocationType,
    pub second: Option<RelocationType>,
}

/// Whether an x86-64 ModR/M byte has mod 00 and r/m 101.
const fn is_rip_relative(modrm: u8) -> bool {
    modrm & 0b11_000_111 == 0b00_000_101
}

/// Tells AArch64's `bl` from `b`.
const fn is_bl(word: u32) -> bool {
    word >> 31 == 1
}

/// Whether an AArch64 instruction is in the class "Load register (literal)".
const fn is_literal_load(word: u32) -> bool {
    word >> 24 & 0b11_1011 == 0b01_1000
}

/// Whether an AArch64 instruction is in the class "Add/subtract (immediate)".
const fn is_add_immediate(word: u32) -> bool {
    word >> 24 & 0b1_1111 == 0b1_0001
}

/// A signed 32-bit distance in data.
pub(super) fn distance(machine: Machine) -> RelocationType {
    match machine {
        Machine::X64 => R_X86_64_PC32,
        Machine::Aarch64 => R_AARCH64_PREL32,
        Machine::Riscv64 { .. } => R_RISCV_32_PCREL,
    }
}

/// The relocations for a field. ELF can have several for one kind of field, so this looks at the instruction too.
#[inline]
pub(super) fn types(machine: Machine, code: &[u8], relocation: &Relocation) -> Option<RelocationTypes> {
    let Relocation { offset, kind, addend, .. } = *relocation;
    let (before, field) = code.split_at_checked(offset)?;
    let field = field.get(..kind.bytes())?;
    let word = field.first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
    let pair = |second| Some(RelocationTypes { first: R_RISCV_PCREL_HI20, second: Some(second) });
    let first = match machine {
        Machine::X64 => match before {
            _ if *kind == FixupKind::ABSOLUTE_64 => R_X86_64_64,
            _ if *kind == FixupKind::ABSOLUTE_32 => R_X86_64_32S,
            _ if *kind == FixupKind::RELATIVE_8 => R_X86_64_PC8,
            _ if *kind != FixupKind::RELATIVE_32 => return None,
            // A branch's opcode never looks like the ModR/M byte of a RIP-relative address.
            [.., byte] if is_rip_relative(*byte) => R_X86_64_PC32,
            // A PLT entry stands only for the start of its function, which is an addend of -4.
            _ if addend != -4 => R_X86_64_PC32,
            _ => R_X86_64_PLT32,
        },
        _ if *kind == FixupKind::RELATIVE_32 => distance(machine),
        Machine::Aarch64 => match kind.name() {
            _ if *kind == FixupKind::ABSOLUTE_64 => R_AARCH64_ABS64,
            "26-bit branch distance" if is_bl(word) => R_AARCH64_CALL26,
            "26-bit branch distance" => R_AARCH64_JUMP26,
            "19-bit distance" if is_literal_load(word) => R_AARCH64_LD_PREL_LO19,
            "19-bit distance" => R_AARCH64_CONDBR19,
            "14-bit branch distance" => R_AARCH64_TSTBR14,
            "21-bit distance" => R_AARCH64_ADR_PREL_LO21,
            "page distance" => R_AARCH64_ADR_PREL_PG_HI21,
            "page offset" if is_add_immediate(word) => R_AARCH64_ADD_ABS_LO12_NC,
            "page offset" => R_AARCH64_LDST8_ABS_LO12_NC,
            "page offset of 2 bytes" => R_AARCH64_LDST16_ABS_LO12_NC,
            "page offset of 4 bytes" => R_AARCH64_LDST32_ABS_LO12_NC,
            "page offset of 8 bytes" => R_AARCH64_LDST64_ABS_LO12_NC,
            "page offset of 16 bytes" => R_AARCH64_LDST128_ABS_LO12_NC,
            _ => return None,
        },
        Machine::Riscv64 { .. } => match kind.name() {
            _ if *kind == FixupKind::ABSOLUTE_64 => R_RISCV_64,
            "13-bit branch distance" => R_RISCV_BRANCH,
            "21-bit jump distance" => R_RISCV_JAL,
            "9-bit branch distance" => R_RISCV_RVC_BRANCH,
            "12-bit jump distance" => R_RISCV_RVC_JUMP,
            "call distance" => R_RISCV_CALL_PLT,
            "distance to load" => return pair(R_RISCV_PCREL_LO12_I),
            "distance to store" => return pair(R_RISCV_PCREL_LO12_S),
            _ => return None,
        },
    };
    Some(RelocationTypes { first, second: None })
}
