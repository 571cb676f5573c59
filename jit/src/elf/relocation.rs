//! Which ELF relocation fills which field.

use object::elf::*;
use opsmith_core::{FixupKind, Relocation};

use super::Machine;

/// The relocation of a field, and that of the next instruction if the field goes on there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Types {
    pub first: RelocationType,
    pub second: Option<RelocationType>,
}

/// A signed 32-bit distance in data.
pub(super) fn distance(machine: Machine) -> RelocationType {
    match machine {
        Machine::X64 => R_X86_64_PC32,
        Machine::Aarch64 => R_AARCH64_PREL32,
        Machine::Riscv64 { .. } => R_RISCV_32_PCREL,
    }
}

/// The relocations for a field. ELF tells instructions apart that have the same field.
pub(super) fn types(machine: Machine, code: &[u8], relocation: &Relocation) -> Option<Types> {
    let Relocation { offset, kind, addend, .. } = *relocation;
    let (before, field) = code.split_at_checked(offset)?;
    let field = field.get(..kind.bytes())?;
    let word = field.first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
    let pair = |second| Some(Types { first: R_RISCV_PCREL_HI20, second: Some(second) });
    let first = match machine {
        Machine::X64 => match before {
            _ if *kind == FixupKind::ABSOLUTE_64 => R_X86_64_64,
            _ if *kind == FixupKind::ABSOLUTE_32 => R_X86_64_32S,
            _ if *kind == FixupKind::RELATIVE_8 => R_X86_64_PC8,
            _ if *kind != FixupKind::RELATIVE_32 => return None,
            // The ModR/M byte of a RIP-relative address, which no branch has before its distance.
            [.., byte] if byte & 0xC7 == 5 => R_X86_64_PC32,
            // An entry of the procedure linkage table stands only for the start of its function.
            _ if addend != -4 => R_X86_64_PC32,
            _ => R_X86_64_PLT32,
        },
        _ if *kind == FixupKind::RELATIVE_32 => distance(machine),
        Machine::Aarch64 => match kind.name() {
            _ if *kind == FixupKind::ABSOLUTE_64 => R_AARCH64_ABS64,
            "26-bit branch distance" if word >> 31 == 1 => R_AARCH64_CALL26,
            "26-bit branch distance" => R_AARCH64_JUMP26,
            "19-bit distance" if word >> 24 & 0x3B == 0x18 => R_AARCH64_LD_PREL_LO19,
            "19-bit distance" => R_AARCH64_CONDBR19,
            "14-bit branch distance" => R_AARCH64_TSTBR14,
            "21-bit distance" => R_AARCH64_ADR_PREL_LO21,
            "page distance" => R_AARCH64_ADR_PREL_PG_HI21,
            "page offset" if word >> 24 & 0x1F == 0x11 => R_AARCH64_ADD_ABS_LO12_NC,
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
    Some(Types { first, second: None })
}
