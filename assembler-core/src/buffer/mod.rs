//! The code buffer: what is appended to it, and how that becomes finished code.

pub(crate) mod bytes;
pub(crate) mod checkpoint;
pub(crate) mod cold;
pub(crate) mod data;
mod finish;
pub(crate) mod frame;
mod internal;
mod literal;
mod marks;
pub(crate) mod observer;
pub(crate) mod owned;
mod pool;
pub(crate) mod records;
pub(crate) mod sink;
#[cfg(feature = "text")]
pub(crate) mod source;
mod veneers;
pub mod watch;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;
use core::panic::Location;

use self::bytes::{Bytes, Gate};
use self::observer::Observer;
use self::pool::Pool;
use self::sink::{InstructionBytes, Sink, Window};
use self::watch::Watch;
use crate::architecture::Architecture;
use crate::code::fixup::{Fixup, PAGE_BYTES};
use crate::code::listing::Line;
use crate::code::records::Cells;
use crate::error::{Error, ErrorKind, check_range};
use crate::features::requirement::{RequirementFlags, RequirementId};
use crate::label::{Label, LateOffset, Target};
use crate::layout::Layout;
use crate::layout::fragment::{Fill, Fragment, FragmentKind};
use crate::layout::position::{PackedPosition, Position};
use crate::operand::TrapCode;
use crate::stamp::Stamp;

/// The largest size of a buffer's code.
pub const MAX_CODE_BYTES: usize = 1 << 30;
/// The largest alignment.
pub const MAX_ALIGNMENT: usize = 1 << 16;

/// A [`Sink`] with labels, shortest branches, alignment, a constant pool and a listing.
///
/// A call that returns an error leaves the buffer as it was.
#[derive(Debug)]
// The fields of the fast path come first, where a short displacement reaches them.
#[repr(C)]
pub struct Buffer {
    /// The bytes of a fixed size. The fragments lie between them.
    bytes: Bytes,
    fragments: Vec<Fragment>,
    /// Marks its labels and gaps as its own. It changes when the buffer is cleared.
    stamp: Stamp,
    labels: Vec<PackedPosition>,
    /// Uses of labels that `finish` has to refuse.
    barred: Vec<frame::Barred>,
    fixups: Vec<PendingFixup>,
    traps: Vec<(Position, TrapCode)>,
    late_offsets: BTreeMap<LateOffset, i32>,
    pool: Pool,
    literals: Vec<literal::Literal>,
    marks: frame::Marks,
    layout: Layout,
    alignment: usize,
    listing: Option<Vec<Line<Position>>>,
    architecture: Option<&'static Architecture>,
    /// What its instructions need.
    requirements: RequirementFlags,
    /// Where the data lies. It is kept only if instructions have an alignment.
    data_runs: Vec<data::DataRun>,
    /// Whether some data has a length that is no multiple of the instructions' alignment.
    has_odd_data: bool,
    /// The word of an AArch64 `movprfx` that was appended last, and so still needs its instruction.
    prefix: Option<u32>,
    /// Whether a RISC-V assembler compresses.
    compresses: bool,
    watch: Option<Box<Watch>>,
    observer: Option<&'static Observer>,
    /// With a listing, where the user has made each label.
    label_sites: Vec<(Label, &'static Location<'static>)>,
    /// Where in a source text the current statement is, for errors that only the layout finds.
    pub(crate) origin: usize,
    runs: Vec<cold::Run>,
    cells: Cells,
}

/// A fixup that waits for the layout.
#[derive(Debug)]
struct PendingFixup {
    instruction: Position,
    fixup: Fixup,
    /// A label whose offset is subtracted.
    minus: Option<Label>,
    origin: usize,
}

impl Default for Buffer {
    fn default() -> Self {
        Self {
            bytes: Bytes::default(),
            fragments: Vec::new(),
            stamp: Stamp::fresh(),
            labels: Vec::new(),
            barred: Vec::new(),
            fixups: Vec::new(),
            traps: Vec::new(),
            late_offsets: BTreeMap::new(),
            pool: Pool::default(),
            literals: Vec::new(),
            marks: frame::Marks::default(),
            runs: Vec::new(),
            cells: Cells::default(),
            layout: Layout::default(),
            alignment: 0,
            listing: None,
            architecture: None,
            requirements: [false; _],
            data_runs: Vec::new(),
            has_odd_data: false,
            prefix: None,
            compresses: false,
            watch: None,
            observer: None,
            label_sites: Vec::new(),
            origin: 0,
        }
    }
}

impl Buffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty buffer that keeps the text of its contents for [`Code::listing`](crate::Code::listing).
    pub fn with_listing() -> Self {
        let mut buffer = Self { listing: Some(Vec::new()), ..Self::default() };
        buffer.update_gates();
        buffer
    }

    /// Forgets all contents, and keeps the memory. The labels so far are refused from now on.
    #[inline]
    pub fn clear(&mut self) {
        self.stamp = Stamp::fresh();
        self.barred.clear();
        self.requirements = [false; _];
        self.data_runs.clear();
        (self.has_odd_data, self.prefix, self.watch) = (false, None, None);
        self.update_gates();
        self.bytes.truncate(0);
        self.label_sites.clear();
        self.fragments.clear();
        self.labels.clear();
        self.fixups.clear();
        self.traps.clear();
        if !self.late_offsets.is_empty() || !self.pool.is_empty() {
            self.late_offsets.clear();
            self.pool.clear();
        }
        self.literals.clear();
        self.marks.clear();
        self.runs.clear();
        self.cells.words.clear();
        self.cells.places.clear();
        self.alignment = 0;
        self.listing.iter_mut().for_each(Vec::clear);
    }

    /// A new label, not bound yet. Past [`Label::MAX_INDEX`] labels, every use of the result is an error.
    #[inline]
    #[track_caller]
    pub fn label(&mut self) -> Label {
        let label = self.internal_label();
        if cfg!(debug_assertions) && self.is_listing() {
            self.note_label_site(label, Location::caller());
        }
        label
    }

    #[cold]
    fn note_label_site(&mut self, label: Label, site: &'static Location<'static>) {
        self.label_sites.push((label, site));
    }

    #[inline]
    pub(crate) fn internal_label(&mut self) -> Label {
        let label = Label(self.labels.len() as u32, self.stamp);
        if label.0 < Label::MAX_INDEX {
            self.labels.push(PackedPosition::NONE);
        }
        label
    }

    /// Makes `label` stand for the current position.
    #[inline]
    #[track_caller]
    pub fn bind(&mut self, label: Label) -> Result<(), Error> {
        if self.is_listing() { crate::located!(self, self.bind_listed(label)) } else { self.bind_unlisted(label) }
    }

    #[cold]
    fn bind_listed(&mut self, label: Label) -> Result<(), Error> {
        self.bind_unlisted(label)?;
        self.push_line(self.position(), &format_args!("{label}:"));
        Ok(())
    }

    #[inline]
    pub(crate) fn bind_unlisted(&mut self, label: Label) -> Result<(), Error> {
        let here = self.position();
        match self.labels.get_mut(label.0 as usize) {
            Some(binding) if self.stamp.owns(label.1) && binding.get().is_none() => {
                *binding = PackedPosition::new(here)
            }
            _ => return Err(self.refuse_binding(label)),
        }
        Ok(())
    }

    #[cold]
    fn refuse_binding(&self, label: Label) -> Error {
        self.check_label(label).err().unwrap_or_else(|| ErrorKind::DefinedTwice(label.into()).into())
    }

    /// Gives a late offset its value, before or after the instructions that use it. Before is shorter.
    pub fn set_late_offset(&mut self, offset: LateOffset, value: i32) -> Result<(), Error> {
        if self.late_offsets.contains_key(&offset) {
            return Err(ErrorKind::DefinedTwice(offset.into()).into());
        }
        self.late_offsets.insert(offset, value);
        Ok(())
    }

    /// The label of a constant that is placed after the code. Equal constants share one place.
    pub fn constant(&mut self, bytes: &[u8], alignment: usize) -> Result<Label, Error> {
        check_alignment(alignment)?;
        if let Some(label) = self.pool.reuse(bytes, alignment) {
            return Ok(label);
        }
        self.check_room(bytes.len())?;
        let label = self.internal_label();
        self.check_label(label)?;
        self.pool.insert(bytes, label, alignment);
        Ok(label)
    }

    /// Pads to a multiple of `boundary`, unless that takes more than `most` bytes.
    pub fn pad(&mut self, boundary: usize, most: usize, fill: Fill) -> Result<(), Error> {
        check_alignment(boundary)?;
        self.check_no_prefix()?;
        self.alignment = self.alignment.max(boundary);
        self.push_fragment(FragmentKind::Padding { boundary: boundary as u32, most: most.min(boundary) as u32, fill });
        Ok(())
    }

    /// The place of whatever is appended next.
    #[inline]
    pub fn position(&self) -> Position {
        Position { bytes: self.bytes.len(), fragments: self.fragments.len() }
    }

    /// Whether the buffer keeps a listing.
    #[inline]
    pub fn is_listing(&self) -> bool {
        self.listing.is_some()
    }

    /// Shows `text` in the listing, beside what has been appended since `start`.
    #[inline]
    pub fn list(&mut self, start: Position, text: impl fmt::Display) {
        if self.is_listing() {
            // A copy of `text`, so that only this path puts it into memory.
            self.push_line(start, &{ text });
        }
    }

    #[cold]
    fn push_line(&mut self, start: Position, text: &dyn fmt::Display) {
        let end = self.position();
        // A position from another buffer must not index this one.
        let start = if start.fragments <= end.fragments && start.bytes <= end.bytes { start } else { end };
        self.listing.get_or_insert_default().push(Line { span: start..end, text: text.to_string() });
    }

    #[inline]
    pub(crate) fn is_bound(&self, label: Label) -> bool {
        self.labels.get(label.0 as usize).is_some_and(|binding| binding.get().is_some())
    }

    #[inline]
    fn push_fragment(&mut self, kind: FragmentKind) {
        self.fragments.push(Fragment { at: self.bytes.len(), origin: self.origin, reserved: 0, kind });
    }

    #[inline]
    fn record_fixup(&mut self, fixup: Fixup, minus: Option<Label>) -> Result<(), Error> {
        if let Target::Label(label) = fixup.target {
            self.check_label(label)?;
            if fixup.kind.is_paged() && self.cells.range(label).is_none() {
                self.alignment = self.alignment.max(PAGE_BYTES);
            }
        }
        self.fixups.push(PendingFixup { instruction: self.position(), fixup, minus, origin: self.origin });
        Ok(())
    }

    /// Applies `shift` to every position that it keeps, after something was inserted. The caller moves the fragments.
    #[inline]
    fn move_positions(&mut self, shift: impl Fn(&mut Position)) {
        for binding in &mut self.labels {
            if let Some(mut position) = binding.get() {
                shift(&mut position);
                *binding = PackedPosition::new(position);
            }
        }
        self.fixups.iter_mut().for_each(|field| shift(&mut field.instruction));
        self.traps.iter_mut().for_each(|(position, _)| shift(position));
        self.marks.list.iter_mut().for_each(|(position, _)| shift(position));
        let lines = self.listing.iter_mut().flatten().map(|line| &mut line.span);
        for span in lines.chain(self.data_runs.iter_mut().map(|run| &mut run.span)) {
            shift(&mut span.start);
            shift(&mut span.end);
        }
    }

    /// Has to follow every change of what it reads.
    #[inline]
    fn update_gates(&mut self) {
        let last = if self.compresses { Gate::Final } else { Gate::Uncompressed };
        self.bytes.open((!self.is_observed() && self.prefix.is_none()).then_some(last));
    }

    fn check_room(&self, more: usize) -> Result<(), Error> {
        check_size(self.bytes.len() as i128 + more as i128)
    }
}

fn check_size(bytes: i128) -> Result<(), Error> {
    check_range("code size", bytes, 0..=MAX_CODE_BYTES as i128)
}

fn check_alignment(alignment: usize) -> Result<(), Error> {
    check_range("alignment", alignment as i128, 1..=MAX_ALIGNMENT as i128)?;
    if !alignment.is_power_of_two() {
        return Err(Error::invalid(format_args!("alignment {alignment} is not a power of two")));
    }
    Ok(())
}

impl Sink for Buffer {
    #[inline]
    fn append(&mut self, instruction: &[u8]) {
        self.bytes.extend(instruction);
    }

    #[inline(always)]
    fn append_with(&mut self, write: impl FnOnce(&mut Window<'_>)) {
        if self.bytes.is_open(Gate::Final) {
            if let Some(tail) = self.bytes.try_write(Gate::Final, write) {
                tail.commit();
            }
        } else {
            core::hint::cold_path();
            self.bytes.extend(&InstructionBytes::new(write));
        }
    }

    #[inline(always)]
    fn append_word(&mut self, word: u32) {
        self.append_with(|window| window.put(word.to_le_bytes(), size_of::<u32>()));
    }

    #[inline]
    fn annotate(&mut self, trap: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        fixup.map_or(Ok(()), |fixup| self.record_fixup(fixup, None))?;
        self.traps.extend(trap.map(|code| (self.position(), code)));
        Ok(())
    }

    fn late_offset(&self, offset: LateOffset) -> Option<i32> {
        self.late_offsets.get(&offset).copied()
    }

    #[inline(always)]
    fn in_frame(&mut self) -> Option<&mut Buffer> {
        self.is_watched().then_some(self)
    }

    #[inline(always)]
    fn note_requirement(&mut self, architecture: &'static Architecture, id: RequirementId) {
        self.architecture = Some(architecture);
        self.require(id);
    }
}

/// Zero, then the sum after each of `sizes`.
fn running_totals(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    [0].into_iter().chain(totals).collect()
}
