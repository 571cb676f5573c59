//! Unwind steps as the DWARF table that unwinders read.

#![cfg_attr(not(feature = "elf"), allow(dead_code, reason = "a loader needs only the host's part"))]

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable, Writer,
};
use gimli::{DwEhPe, Encoding, Format, Register};
use opsmith_core::{Code, Error, FunctionRecord, UnwindStep};

/// The state at a function's first instruction, in DWARF's register numbers.
#[derive(Clone, Copy)]
pub(crate) struct EntryState {
    stack_pointer: u16,
    return_address: u16,
    /// The bytes that the call has pushed.
    pushed: i32,
}

impl EntryState {
    pub const X64: Self = Self { stack_pointer: 7, return_address: 16, pushed: 8 };
    pub const AARCH64: Self = Self { stack_pointer: 31, return_address: 30, pushed: 0 };
    pub const RISCV64: Self = Self { stack_pointer: 2, return_address: 1, pushed: 0 };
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
        let depth = unwind.iter().try_fold(0_usize, |depth, (_, step)| match step {
            UnwindStep::RememberState => Some(depth + 1),
            UnwindStep::RestoreState => depth.checked_sub(1),
            _ => Some(depth),
        });
        depth.ok_or_else(|| Error::invalid(format_args!("function {name:?} restores a state it never remembered")))?;
    }
    Ok(())
}

/// Writes one CIE, then an FDE for each function [`with_unwind_info`]. `address` gives the address of an offset in the
/// code.
pub(crate) fn write<W: Writer>(
    out: W,
    entry: EntryState,
    functions: &[FunctionRecord],
    pointers: DwEhPe,
    address: impl Fn(usize) -> Address,
) -> Result<W, Error> {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    // With alignment factors of one byte, every offset can be expressed.
    let mut common = CommonInformationEntry::new(encoding, 1, -1, Register(entry.return_address));
    common.fde_address_encoding = pointers;
    common.add_instruction(CallFrameInstruction::Cfa(Register(entry.stack_pointer), entry.pushed));
    if entry.pushed != 0 {
        common.add_instruction(CallFrameInstruction::Offset(Register(entry.return_address), -entry.pushed));
    }
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for FunctionRecord { range, unwind, .. } in with_unwind_info(functions) {
        let mut frame = FrameDescriptionEntry::new(address(range.start), range.len() as u32);
        let at_entry = (range.start, UnwindStep::Cfa { register: entry.stack_pointer, offset: entry.pushed });
        for &(offset, step) in unwind.strip_prefix(&[at_entry]).unwrap_or(unwind) {
            frame.add_instruction((offset - range.start) as u32, instruction(step)?);
        }
        table.add_fde(common, frame);
    }
    let mut section = EhFrame(out);
    table.write_eh_frame(&mut section).map_err(Error::invalid)?;
    Ok(section.0)
}

fn instruction(step: UnwindStep) -> Result<CallFrameInstruction, Error> {
    Ok(match step {
        // Divided by the data alignment factor of -1, it would overflow.
        UnwindStep::Cfa { offset: i32::MIN, .. }
        | UnwindStep::CfaOffset(i32::MIN)
        | UnwindStep::Saved { offset: i32::MIN, .. } => {
            return Err(Error::invalid(format_args!("the offset in `{step}` is too far")));
        }
        UnwindStep::Cfa { register, offset } => CallFrameInstruction::Cfa(Register(register), offset),
        UnwindStep::CfaOffset(offset) => CallFrameInstruction::CfaOffset(offset),
        UnwindStep::CfaRegister(register) => CallFrameInstruction::CfaRegister(Register(register)),
        UnwindStep::Saved { register, offset } => CallFrameInstruction::Offset(Register(register), offset),
        UnwindStep::Restored(register) => CallFrameInstruction::Restore(Register(register)),
        UnwindStep::RememberState => CallFrameInstruction::RememberState,
        UnwindStep::RestoreState => CallFrameInstruction::RestoreState,
        _ => return Err(Error::invalid(format_args!("`{step}` has no DWARF form"))),
    })
}
