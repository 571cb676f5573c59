//! What only a source text asks of a buffer.

use alloc::collections::BTreeMap;

use super::sink::Sink;
use super::{Buffer, PendingFixup};
use crate::code::fixup::Fixup;
use crate::error::{Error, Located};
use crate::label::{Label, Symbol, Target};
use crate::layout::position::{PackedPosition, Position};
use crate::operand::TrapCode;

/// The encoding that a branch takes if a linker resolves its target. It is a sink, so an assembler describes the
/// encoding by appending it.
#[derive(Debug)]
pub struct LinkedBranch {
    fragment: usize,
    bytes: usize,
    fixup: Option<Fixup>,
}

impl Sink for LinkedBranch {
    fn append(&mut self, instruction: &[u8]) {
        self.bytes = instruction.len();
    }

    fn annotate(&mut self, _: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        self.fixup = fixup;
        Ok(())
    }
}

impl Buffer {
    /// Appends `count` copies of `unit`.
    pub(crate) fn repeat(&mut self, unit: &[u8], count: usize) -> Result<(), Error> {
        let start = self.bytes.len();
        self.skip(unit.len().saturating_mul(count), 0)?;
        self.bytes[start..].chunks_exact_mut(unit.len()).for_each(|room| room.copy_from_slice(unit));
        Ok(())
    }

    #[inline]
    pub(crate) fn last_branch(&self) -> LinkedBranch {
        LinkedBranch { fragment: self.fragments.len() - 1, bytes: 0, fixup: None }
    }

    /// Turns the references to the `linked` labels into relocations. Each of `branches` that goes to one gets its
    /// encoding for a linker.
    pub(crate) fn link(&mut self, linked: BTreeMap<Label, Symbol>, branches: &[LinkedBranch]) -> Result<(), Located> {
        let in_order = self.fixups.len();
        for &LinkedBranch { fragment: index, bytes, fixup } in branches {
            let is_linked = |fixup: &Fixup| matches!(fixup.target, Target::Label(to) if linked.contains_key(&to));
            let Some(fixup) = fixup.filter(is_linked) else { continue };
            let (origin, itself) = (self.fragments[index].origin, self.internal_label());
            self.check_label(itself).map_err(|error| (error, origin))?;
            let instruction = Position { bytes: self.fragments[index].at, fragments: index };
            self.labels[itself.0 as usize] = PackedPosition::new(instruction);
            let branch = self.fragments[index].branch_mut().expect("it was a branch");
            let encoding = branch
                .encodings
                .iter()
                .find(|encoding| usize::from(encoding.bytes) == bytes)
                .expect("it is one of them");
            // The field has to stay zero for the linker, so the branch is aimed at the place that its field counts
            // from.
            let distance = i64::from(fixup.offset) - (fixup.addend - i64::from(branch.addend));
            (branch.encodings, branch.label, branch.addend) =
                (core::slice::from_ref(encoding), itself, distance as i32);
            self.fixups.push(PendingFixup { instruction, fixup, minus: None, origin });
        }
        if self.fixups.len() > in_order {
            self.fixups.sort_by_key(|field| (field.instruction.bytes, field.instruction.fragments));
        }
        self.linked = linked;
        Ok(())
    }
}
