//! Bytes that are no instructions, and the alignment of the instructions after them.

use alloc::format;
use core::ops::Range;

use super::Buffer;
use crate::code::fixup::{Fixup, FixupKind};
use crate::error::{Error, ErrorKind, Located};
use crate::label::{Label, Target};
use crate::layout::fragment::FragmentKind;
use crate::layout::position::Position;

/// Data with no instruction in between, though there may be fragments.
#[derive(Clone, Debug)]
pub(super) struct DataRun {
    pub span: Range<Position>,
    /// The origin of its last part.
    origin: usize,
}

impl Buffer {
    /// Appends bytes as they are. An instruction after them has to lie at its alignment, or `finish` fails.
    pub fn data(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.start_data(bytes.len())?;
        self.bytes.extend(bytes);
        Ok(())
    }

    /// Appends `count` copies of `byte`, as [`data`](Self::data).
    pub fn skip(&mut self, count: usize, byte: u8) -> Result<(), Error> {
        self.start_data(count)?;
        self.bytes.edit(|bytes| bytes.resize(bytes.len() + count, byte));
        Ok(())
    }

    /// Appends the 64-bit address of a label or symbol, which becomes a relocation.
    pub fn address(&mut self, target: impl Into<Target>, addend: i64) -> Result<(), Error> {
        self.data_field(Fixup { offset: 0, kind: &FixupKind::ABSOLUTE_64, target: target.into(), addend }, None)
    }

    /// Appends `to - from` as a signed 32-bit number: an entry of a jump table.
    pub fn distance(&mut self, to: Label, from: Label) -> Result<(), Error> {
        self.data_field(Fixup { offset: 0, kind: &FixupKind::ABSOLUTE_32, target: to.into(), addend: 0 }, Some(from))
    }

    pub(crate) fn data_field(&mut self, fixup: Fixup, minus: Option<Label>) -> Result<(), Error> {
        self.check_room(fixup.kind.bytes())?;
        self.check_no_prefix()?;
        minus.map_or(Ok(()), |label| self.check_label(label))?;
        self.record_fixup(fixup, minus)?;
        self.skip(fixup.kind.bytes(), 0)
    }

    /// Records that `count` bytes of data follow. The caller has to append them, unless this fails.
    fn start_data(&mut self, count: usize) -> Result<(), Error> {
        self.check_room(count)?;
        if count == 0 || self.instruction_alignment() == 1 {
            return Ok(());
        }
        self.check_no_prefix()?;
        self.has_odd_data |= !count.is_multiple_of(self.instruction_alignment());
        let (start, origin) = (self.position(), self.origin);
        let end = Position { bytes: start.bytes + count, ..start };
        match self.data_runs.last_mut() {
            Some(last) if last.span.end.bytes == start.bytes => (last.span.end, last.origin) = (end, origin),
            _ => self.data_runs.push(DataRun { span: start..end, origin }),
        }
        Ok(())
    }

    pub(super) fn instruction_alignment(&self) -> usize {
        self.architecture.map_or(1, |architecture| architecture.instruction_alignment)
    }

    /// Refuses an instruction that data has pushed off its alignment. Inserting padding would be a guess, since a label
    /// between the two may mean either the end of the data or the instruction.
    pub(super) fn check_instruction_alignment(&self) -> Result<(), Located> {
        if !self.has_odd_data {
            return Ok(());
        }
        let after_data = self.data_runs.iter().map(|run| run.span.end.bytes).filter(|&end| end < self.bytes.len());
        let fixed = after_data
            .map(|bytes| Position { bytes, fragments: self.fragments.partition_point(|next| next.at <= bytes) });
        let variable = self.fragments.iter().enumerate().filter_map(|(fragments, fragment)| {
            let is_code = matches!(fragment.kind, FragmentKind::Branch(_) | FragmentKind::Gap(1..));
            is_code.then_some(Position { bytes: fragment.at, fragments })
        });
        let alignment = self.instruction_alignment();
        let places = fixed.chain(variable).map(|position| (self.layout.offset(position), position.bytes));
        let Some((offset, bytes)) = places.filter(|(offset, _)| !offset.is_multiple_of(alignment)).min() else {
            return Ok(());
        };
        let culprit = self.data_runs.iter().rfind(|run| run.span.start.bytes < bytes);
        let reason = format!(
            "data leaves the instruction after it at offset {offset}, which is no multiple of {alignment}; \
             align to {alignment} after the data"
        );
        let kind = ErrorKind::Misaligned { value: offset as i128, alignment: alignment as u64, reason };
        Err((kind.into(), culprit.map_or(self.origin, |run| run.origin)))
    }
}
