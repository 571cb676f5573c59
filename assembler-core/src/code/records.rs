//! What a runtime wants to know of an address in the code: source positions, and the records of calls.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::site::Site;
use super::unwind::FunctionRecord;
use super::{Code, Trap};
use crate::label::Label;

/// The place in the user's program that some code was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition<'a> {
    /// The name of its file.
    pub file: &'a str,
    /// From one on.
    pub line: u32,
    /// From one on, or zero if it is not known.
    pub column: u32,
}

/// A [`SourcePosition`] with the index of its file. Line zero stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedSource {
    pub(crate) file: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl PackedSource {
    /// Another line of the same file. `None` if this is no position, and so has no file.
    #[inline]
    pub fn at_line(self, line: u32) -> Option<Self> {
        (self.line != 0 && line != 0).then_some(Self { line, ..self })
    }
}

/// Where a value is while a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueLocation {
    /// In memory, this many bytes above the stack pointer as it was just before the call instruction.
    Stack(i32),
    /// In the preserved register with this DWARF number.
    Register(u16),
    /// Nowhere, as it is this number.
    Constant(u64),
}

/// A call that was recorded with [`Buffer::record_call`](crate::Buffer::record_call).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallRecord {
    /// The offset of its return address.
    pub offset: usize,
    /// The number that it was given.
    pub tag: u64,
    /// The values that were chosen, in their order.
    pub values: Box<[ValueLocation]>,
}

/// The data cells of a buffer or of its code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    pub words: Vec<u64>,
    /// Each one's label and its part of `words`, in the order of the labels.
    pub places: Vec<(Label, Range<usize>)>,
}

impl Cells {
    /// It stays out of line, since the paths that ask are hot and seldom have cells.
    #[inline(never)]
    pub fn range(&self, label: Label) -> Option<Range<usize>> {
        let index = self.places.binary_search_by_key(&label.0, |(own, _)| own.0).ok()?;
        Some(self.places[index].1.clone())
    }
}

/// What most code has none of.
#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    pub sites: Vec<Site>,
    pub cells: Cells,
    pub files: Vec<String>,
    /// Each with the offset from which it holds.
    pub sources: Vec<(usize, PackedSource)>,
    pub calls: Vec<CallRecord>,
}

impl Records {
    /// A later position at the same offset replaces an earlier one.
    pub fn add_source(&mut self, offset: usize, source: PackedSource) {
        self.sources.pop_if(|last| last.0 == offset);
        if self.sources.last().map_or(PackedSource::default(), |last| last.1) != source {
            self.sources.push((offset, source));
        }
    }

    fn unpack(&self, PackedSource { file, line, column }: PackedSource) -> Option<SourcePosition<'_>> {
        (line != 0).then(|| SourcePosition { file: &self.files[file as usize], line, column })
    }
}

// The lookups neither lock nor allocate, so a signal handler can make them.
impl Code {
    #[inline]
    pub(crate) fn records(&self) -> &Records {
        static NONE: Records = Records {
            sites: Vec::new(),
            cells: Cells { words: Vec::new(), places: Vec::new() },
            files: Vec::new(),
            sources: Vec::new(),
            calls: Vec::new(),
        };
        self.records.as_deref().unwrap_or(&NONE)
    }

    /// What its data cells start out as. A loader copies this to a multiple of 16 bytes in writable memory.
    #[inline]
    pub fn cells(&self) -> &[u64] {
        &self.records().cells.words
    }

    /// The calls that were recorded, by rising offset.
    pub fn calls(&self) -> &[CallRecord] {
        &self.records().calls
    }

    /// Each range of the code that has a source position, by rising offset.
    pub fn sources(&self) -> impl Iterator<Item = (Range<usize>, SourcePosition<'_>)> {
        let records = self.records();
        let ends = records.sources.iter().skip(1).map(|next| next.0).chain([self.bytes.len()]);
        let ranges = records.sources.iter().zip(ends).filter(|((start, _), end)| start < end);
        ranges.filter_map(|(&(start, source), end)| Some((start..end, records.unpack(source)?)))
    }

    /// The function that has the byte at `offset`.
    pub fn function_at(&self, offset: usize) -> Option<&FunctionRecord> {
        let first = self.functions.partition_point(|function| function.range.end <= offset);
        self.functions.get(first).filter(|function| function.range.start <= offset)
    }

    /// The source position of the byte at `offset`.
    pub fn source_at(&self, offset: usize) -> Option<SourcePosition<'_>> {
        let records = self.records();
        let (_, source) = records.sources[..records.sources.partition_point(|it| it.0 <= offset)].last()?;
        records.unpack(*source).filter(|_| offset < self.bytes.len())
    }

    /// The trap of the instruction that starts at `offset`.
    pub fn trap_at(&self, offset: usize) -> Option<&Trap> {
        self.traps.binary_search_by_key(&offset, |trap| trap.offset).ok().map(|index| &self.traps[index])
    }

    /// The record of the call that returns to `offset`.
    pub fn call_at(&self, offset: usize) -> Option<&CallRecord> {
        self.calls().binary_search_by_key(&offset, |call| call.offset).ok().map(|index| &self.calls()[index])
    }
}
