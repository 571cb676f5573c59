//! Unwind steps as the DWARF table that unwinders read.

#![cfg_attr(not(feature = "elf"), allow(dead_code, reason = "a loader needs only the host's part"))]

use std::ops::Range;

use opsmith_core::internal::cfa;
use opsmith_core::{Code, Error, FunctionRecord, InstructionSet, UnwindStep};

/// The state at a function's first instruction, in DWARF's register numbers.
#[derive(Clone, Copy)]
pub(crate) struct EntryState {
    stack_pointer: u16,
    return_address: u16,
    /// The bytes that the call has pushed.
    pushed: i32,
}

impl EntryState {
    pub const X64: Self = Self::new(InstructionSet::X64, 16);
    pub const AARCH64: Self = Self::new(InstructionSet::Aarch64, 30);
    pub const RISCV64: Self = Self::new(InstructionSet::Riscv64, 1);
    #[cfg(all(feature = "executable", unix))]
    pub const HOST: Self = cfg_select! {
        target_arch = "aarch64" => Self::AARCH64,
        target_arch = "riscv64" => Self::RISCV64,
        _ => Self::X64,
    };

    const fn new(set: InstructionSet, return_address: u16) -> Self {
        Self { stack_pointer: set.entry_cfa().0, return_address, pushed: set.entry_cfa().1 }
    }
}

/// The functions that get an entry in the table.
pub(crate) fn with_unwind_info(functions: &[FunctionRecord]) -> impl Iterator<Item = &FunctionRecord> {
    functions.iter().filter(|function| !function.unwind.is_empty() && !function.range.is_empty())
}

/// Refuses steps that would be lost, or that would make an unwinder crash.
pub(crate) fn check(code: &Code) -> Result<(), Error> {
    if let Some((offset, step)) = code.loose_unwind_steps().first() {
        return Err(Error::invalid(format_args!("`{step}` at offset {offset} lies in no function")));
    }
    for FunctionRecord { name, unwind, .. } in code.functions() {
        unwind.iter().try_for_each(|&(_, step)| check_step(step, code.instruction_set()))?;
        let depth = unwind.iter().try_fold(0_usize, |depth, (_, step)| match step {
            UnwindStep::RememberState => Some(depth + 1),
            UnwindStep::RestoreState => depth.checked_sub(1),
            _ => Some(depth),
        });
        depth.ok_or_else(|| Error::invalid(format_args!("function {name:?} restores a state it never remembered")))?;
    }
    Ok(())
}

fn check_step(step: UnwindStep, set: Option<InstructionSet>) -> Result<(), Error> {
    use UnwindStep::*;
    match step {
        Cfa { offset: i32::MIN, .. } | CfaOffset(i32::MIN) | Saved { offset: i32::MIN, .. } => {
            Err(Error::invalid(format_args!("the offset in `{step}` is too far")))
        }
        // Its opcode means something else, or nothing, on the others.
        NegateReturnAddressState if set != Some(InstructionSet::Aarch64) => {
            Err(Error::invalid(format_args!("only AArch64 has `{step}`")))
        }
        _ => Ok(()),
    }
}

/// How an FDE gives the place of its function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Addresses {
    /// In 8 bytes, for code that starts at this address.
    #[cfg_attr(not(all(feature = "executable", unix)), allow(dead_code, reason = "only the loader knows an address"))]
    Absolute(usize),
    /// As a distance in 4 bytes, which is left to a relocation.
    Relative,
}

/// The contents of `.eh_frame`, without a terminator.
pub(crate) struct Table {
    pub bytes: Vec<u8>,
    /// For each relative address, the offset of its field in `bytes` and that of its function in the code.
    pub distances: Vec<(usize, usize)>,
}

/// Writes one CIE, then an FDE for each function [`with_unwind_info`]. Their code has passed [`check`].
pub(crate) fn write(entry: EntryState, functions: &[FunctionRecord], addresses: Addresses) -> Table {
    const CIE_ID: u32 = 0;
    const VERSION: u8 = 1;
    /// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`
    const RELATIVE_IN_4_BYTES: u8 = 0x1B;
    let is_relative = addresses == Addresses::Relative;
    let at_entry = UnwindStep::Cfa { register: entry.stack_pointer, offset: entry.pushed };
    let mut table = Table { bytes: Vec::new(), distances: Vec::new() };

    let start = table.begin_entry(CIE_ID);
    table.put(&[VERSION]);
    table.put(if is_relative { b"zR\0" } else { b"\0" });
    // With alignment factors of one byte, every offset can be expressed.
    table.unsigned(1).signed(-1).unsigned(entry.return_address.into());
    if is_relative {
        table.unsigned(1).put(&[RELATIVE_IN_4_BYTES]);
    }
    table.step(at_entry);
    if entry.pushed != 0 {
        table.step(UnwindStep::Saved { register: entry.return_address, offset: -entry.pushed });
    }
    table.end_entry(start);

    for FunctionRecord { range, unwind, .. } in with_unwind_info(functions) {
        let start = table.begin_entry((table.bytes.len() + LENGTH_BYTES) as u32);
        if let Addresses::Absolute(code) = addresses {
            table.put(&((code + range.start) as u64).to_le_bytes()).put(&(range.len() as u64).to_le_bytes());
        } else {
            table.distances.push((table.bytes.len(), range.start));
            // The last number is the length of the data that the CIE's `z` announces.
            table.put(&[0; 4]).put(&(range.len() as u32).to_le_bytes()).unsigned(0);
        }
        let mut place = range.start;
        for &(offset, step) in unwind.strip_prefix(&[(place, at_entry)]).unwrap_or(unwind) {
            table.advance((offset - place) as u32);
            table.step(step);
            place = offset;
        }
        table.end_entry(start);
    }
    table
}

/// An entry starts with the length of its rest.
const LENGTH_BYTES: usize = 4;

/// In LEB128, the bit of each byte but the last.
const MORE: u8 = 0x80;

impl Table {
    /// Returns where the entry starts. An FDE's `id` is the distance from that field back to the CIE.
    fn begin_entry(&mut self, id: u32) -> usize {
        let start = self.bytes.len();
        self.put(&[0; LENGTH_BYTES]).put(&id.to_le_bytes());
        start
    }

    fn end_entry(&mut self, start: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(size_of::<u64>()), cfa::NOP);
        let (length, rest) = self.bytes[start..].split_at_mut(LENGTH_BYTES);
        length.copy_from_slice(&(rest.len() as u32).to_le_bytes());
    }

    fn advance(&mut self, distance: u32) {
        let bytes = distance.to_le_bytes();
        match distance {
            0 => self,
            1..=0x3F => self.put(&[cfa::ADVANCE_LOC | bytes[0]]),
            0x40..=0xFF => self.put(&[cfa::ADVANCE_LOC1]).put(&bytes[..1]),
            0x100..=0xFFFF => self.put(&[cfa::ADVANCE_LOC2]).put(&bytes[..2]),
            _ => self.put(&[cfa::ADVANCE_LOC4]).put(&bytes),
        };
    }

    /// Every offset but the unsigned one of the CFA is negated, because the data alignment factor is -1.
    fn step(&mut self, step: UnwindStep) {
        use UnwindStep::*;
        use cfa::*;
        const MAX_EMBEDDED: u16 = LOW_OPERAND as u16;
        match step {
            Cfa { register, offset: offset @ 0.. } => self.put(&[DEF_CFA]).unsigned(register.into()).unsigned(offset),
            Cfa { register, offset } => self.put(&[DEF_CFA_SF]).unsigned(register.into()).signed(-offset),
            CfaOffset(offset @ 0..) => self.put(&[DEF_CFA_OFFSET]).unsigned(offset),
            CfaOffset(offset) => self.put(&[DEF_CFA_OFFSET_SF]).signed(-offset),
            CfaRegister(register) => self.put(&[DEF_CFA_REGISTER]).unsigned(register.into()),
            Saved { register, offset: offset @ 1.. } => {
                self.put(&[OFFSET_EXTENDED_SF]).unsigned(register.into()).signed(-offset)
            }
            Saved { register: register @ ..=MAX_EMBEDDED, offset } => {
                self.put(&[OFFSET | register as u8]).unsigned(-offset)
            }
            Saved { register, offset } => self.put(&[OFFSET_EXTENDED]).unsigned(register.into()).unsigned(-offset),
            Restored(register @ ..=MAX_EMBEDDED) => self.put(&[RESTORE | register as u8]),
            Restored(register) => self.put(&[RESTORE_EXTENDED]).unsigned(register.into()),
            RememberState => self.put(&[REMEMBER_STATE]),
            RestoreState => self.put(&[RESTORE_STATE]),
            NegateReturnAddressState => self.put(&[NEGATE_RA_STATE]),
            _ => unreachable!("this crate is of the same release as the core"),
        };
    }

    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    /// ULEB128, of a value that is not negative.
    fn unsigned(&mut self, value: i32) -> &mut Self {
        self.leb128(value, 0..128)
    }

    fn signed(&mut self, value: i32) -> &mut Self {
        self.leb128(value, -64..64)
    }

    /// Seven bits to a byte, lowest first, until the rest is among the values that a `last` byte can have.
    fn leb128(&mut self, mut value: i32, last: Range<i32>) -> &mut Self {
        while !last.contains(&value) {
            self.put(&[value as u8 | MORE]);
            value >>= 7;
        }
        self.put(&[value as u8 & !MORE])
    }
}

#[cfg(test)]
mod tests;
