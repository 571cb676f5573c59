//! Bytes that are no instructions, and the alignment of the instructions after them.

use alloc::format;
use alloc::vec::Vec;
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

    fn data_field(&mut self, fixup: Fixup, minus: Option<Label>) -> Result<(), Error> {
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
        let run_start = self.runs.last().map_or(0, |run| run.start.fragments);
        match self.data_runs.last_mut() {
            Some(last) if last.span.end.bytes == start.bytes && last.span.end.fragments >= run_start => {
                (last.span.end, last.origin) = (end, origin)
            }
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

/// A number that can be a part of a [constant](Buffer::constants).
pub trait Number: Copy {
    #[doc(hidden)]
    fn append_to(self, bytes: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            #[inline]
            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}
numbers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 f32 f64);

/// Constants and tables, which are placed after the code.
impl Buffer {
    /// The label of a [`constant`](Self::constant) with these numbers. It is aligned for a load of all of it, up to the
    /// 64 bytes of the widest vector.
    pub fn constants<T: Number>(&mut self, numbers: &[T]) -> Result<Label, Error> {
        const WIDEST_VECTOR: usize = 64;
        let mut bytes = Vec::with_capacity(size_of_val(numbers));
        numbers.iter().for_each(|number| number.append_to(&mut bytes));
        self.constant(&bytes, bytes.len().next_power_of_two().min(WIDEST_VECTOR))
    }

    /// The label of a table with the signed 32-bit distance from itself to each of `entries`. It needs no relocation.
    pub fn jump_table(&mut self, entries: &[Label]) -> Result<Label, Error> {
        self.table(entries, size_of::<i32>(), |buffer, table, entry| buffer.distance(entry, table))
    }

    /// The label of a table with the 64-bit address of each of `entries`.
    pub fn address_table(&mut self, entries: &[Label]) -> Result<Label, Error> {
        self.table(entries, size_of::<u64>(), |buffer, _, entry| buffer.address(entry, 0))
    }

    fn table(
        &mut self,
        entries: &[Label],
        entry_bytes: usize,
        append: fn(&mut Self, Label, Label) -> Result<(), Error>,
    ) -> Result<Label, Error> {
        self.check_no_prefix()?;
        self.check_room(entry_bytes * entries.len())?;
        entries.iter().try_for_each(|&entry| self.check_label(entry))?;
        let table = self.internal_label();
        self.append_after_function(table, entry_bytes, &mut |buffer| {
            let all = |buffer: &mut Self| entries.iter().try_for_each(|&entry| append(buffer, table, entry));
            buffer.append_listed(format_args!("# table of {} labels", entries.len()), all)
        })?;
        Ok(table)
    }
}
