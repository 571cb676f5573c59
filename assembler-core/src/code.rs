use alloc::vec::Vec;

use crate::listing::Line;
use crate::{Error, ErrorKind, FixupKind, FunctionRecord, Label, Listing, Symbol, TrapCode, UnwindStep};

/// Finished machine code, from [`Buffer::finish`](crate::Buffer::finish).
#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) bytes: Vec<u8>,
    pub(crate) alignment: usize,
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) traps: Vec<Trap>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) lines: Vec<Line<usize>>,
    pub(crate) functions: Vec<FunctionRecord>,
    pub(crate) loose_steps: Vec<(usize, UnwindStep)>,
}

/// An instruction that may fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trap {
    /// Where the instruction starts.
    pub offset: usize,
    /// The code that it was given.
    pub code: TrapCode,
}

/// A field that can be filled only when the code has its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field starts.
    pub offset: usize,
    /// The field's layout.
    pub kind: &'static FixupKind,
    /// What it refers to.
    pub target: RelocationTarget,
    /// What is added to the target's address.
    pub addend: i64,
}

/// What a [`Relocation`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationTarget {
    /// The first byte of this code.
    Start,
    /// An address outside it.
    Symbol(Symbol),
}

impl Code {
    /// The code and its constants. The fields of [`relocations`](Self::relocations) are still zero.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The code must be loaded at a multiple of this for its alignments to hold.
    pub fn alignment(&self) -> usize {
        self.alignment
    }

    /// Where `label` was bound.
    pub fn offset(&self, label: Label) -> Result<usize, Error> {
        match self.labels.get(label.index() as usize) {
            Some(Some(offset)) => Ok(*offset as usize),
            Some(None) => Err(ErrorKind::Unresolved(label.into()).into()),
            None => Err(ErrorKind::ForeignLabel(label).into()),
        }
    }

    /// The instructions that may fault, by rising offset.
    pub fn traps(&self) -> &[Trap] {
        &self.traps
    }

    /// The fields that are left to the loader, by rising offset.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// The functions, by rising offset.
    pub fn functions(&self) -> &[FunctionRecord] {
        &self.functions
    }

    /// The unwind steps that lie outside all functions, as those of a prologue do until it fills its gap.
    pub fn loose_unwind_steps(&self) -> &[(usize, UnwindStep)] {
        &self.loose_steps
    }

    /// Offsets and bytes, with their text if the buffer kept a listing.
    pub fn listing(&self) -> Listing<'_> {
        Listing { bytes: &self.bytes, lines: &self.lines }
    }

    /// Copies the code into `memory`, which will run at `address`, and fills in the relocations.
    pub fn load(
        &self,
        memory: &mut [u8],
        address: u64,
        mut symbol: impl FnMut(Symbol) -> Option<u64>,
    ) -> Result<(), Error> {
        if !address.is_multiple_of(self.alignment as u64) {
            return Err(Error::invalid(format_args!("address {address:#x} is no multiple of {}", self.alignment)));
        }
        let (needed, given) = (self.bytes.len(), memory.len());
        let too_small = || Error::invalid(format_args!("the code has {needed} bytes and the memory only {given}"));
        memory.get_mut(..needed).ok_or_else(too_small)?.copy_from_slice(&self.bytes);
        for &Relocation { offset, kind, target, addend } in &self.relocations {
            let target = match target {
                RelocationTarget::Start => address,
                RelocationTarget::Symbol(name) => symbol(name).ok_or(ErrorKind::Unresolved(name.into()))?,
            };
            // Addresses wrap, so the upper half of the address space is negative.
            let target = target.wrapping_add_signed(addend);
            let field = address.wrapping_add(offset as u64);
            let base = if kind.is_relative() { field } else { 0 };
            kind.patch(&mut memory[offset..], field, i128::from(base) + i128::from(target.wrapping_sub(base) as i64))?;
        }
        Ok(())
    }
}
