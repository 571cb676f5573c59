mod checkpoint;
mod data;
mod frame;
mod literal;
#[cfg(feature = "text")]
mod source;
mod veneers;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use crate::architecture::RequirementSet;
use crate::error::check_range;
use crate::fixup::PAGE_BYTES;
use crate::layout::{Binding, Branch, Fragment, FragmentKind, Layout};
use crate::listing::Line;
use crate::pool::{Entry, Pool};
use crate::watch::Watch;
use crate::{
    Architecture, BranchStep, Code, Error, ErrorKind, Fill, Fixup, Label, LateOffset, Position, Relocation,
    RelocationTarget, Sink, Stamp, Symbol, Target, Trap, TrapCode, Window,
};

pub use checkpoint::Checkpoint;
pub use frame::Gap;
#[cfg(feature = "text")]
pub use source::LinkedBranch;

/// The largest size of a buffer's code.
pub const MAX_CODE_BYTES: usize = 1 << 30;
/// The largest alignment.
pub const MAX_ALIGNMENT: usize = 1 << 16;

/// A [`Sink`] with labels, shortest branches, alignment, a constant pool and a listing.
///
/// A call that returns an error leaves the buffer as it was.
#[derive(Debug)]
pub struct Buffer {
    /// Everything but the fragments, whose sizes are open until the end.
    bytes: Vec<u8>,
    fragments: Vec<Fragment>,
    /// What its labels and gaps bear since it was last cleared.
    stamp: Stamp,
    labels: Vec<Binding>,
    /// Labels that have an offset, but that nothing may refer to.
    barred: Vec<frame::Barred>,
    fields: Vec<Field>,
    traps: Vec<(Position, TrapCode)>,
    late_offsets: BTreeMap<LateOffset, i32>,
    pool: Pool,
    literals: Vec<literal::Literal>,
    marks: frame::Marks,
    layout: Layout,
    alignment: usize,
    listing: Option<Vec<Line<Position>>>,
    architecture: Option<&'static Architecture>,
    /// By requirement, whether an instruction has it. A store is cheaper than setting a bit.
    requirements: [bool; 256],
    /// Kept only where instructions have an alignment.
    data_runs: Vec<data::DataRun>,
    /// Whether the length of some data is no multiple of that.
    has_odd_data: bool,
    /// AArch64's `movprfx`, while it waits for its instruction.
    prefix: Option<u32>,
    pub(crate) watch: Option<Box<Watch>>,
    /// Where in a source text the current statement is, for errors that only the layout finds.
    pub(crate) origin: usize,
    /// The labels of a source text that a linker resolves, whether or not they are bound.
    pub(crate) linked: BTreeMap<Label, Symbol>,
}

#[derive(Debug)]
struct Field {
    instruction: Position,
    fixup: Fixup,
    /// A label whose offset is subtracted.
    minus: Option<Label>,
    origin: usize,
}

/// An error with the origin of what caused it.
pub(crate) type Located = (Error, usize);

impl Default for Buffer {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            fragments: Vec::new(),
            stamp: Stamp::fresh(),
            labels: Vec::new(),
            barred: Vec::new(),
            fields: Vec::new(),
            traps: Vec::new(),
            late_offsets: BTreeMap::new(),
            pool: Pool::default(),
            literals: Vec::new(),
            marks: frame::Marks::default(),
            layout: Layout::default(),
            alignment: 0,
            listing: None,
            architecture: None,
            requirements: [false; _],
            data_runs: Vec::new(),
            has_odd_data: false,
            prefix: None,
            watch: None,
            origin: 0,
            linked: BTreeMap::new(),
        }
    }
}

impl Buffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty buffer that keeps the text of its contents for [`Code::listing`].
    pub fn with_listing() -> Self {
        Self { listing: Some(Vec::new()), ..Self::default() }
    }

    /// An empty buffer for an assembler.
    #[doc(hidden)]
    pub fn for_architecture(architecture: &'static Architecture, with_listing: bool) -> Self {
        Self { architecture: Some(architecture), listing: with_listing.then(Vec::new), ..Self::default() }
    }

    /// Forgets all contents, and keeps the memory. The labels so far are refused from now on.
    pub fn clear(&mut self) {
        self.stamp = Stamp::fresh();
        self.barred.clear();
        self.requirements = [false; _];
        self.data_runs.clear();
        (self.has_odd_data, self.prefix, self.watch) = (false, None, None);
        self.bytes.clear();
        self.fragments.clear();
        self.labels.clear();
        self.fields.clear();
        self.traps.clear();
        self.late_offsets.clear();
        self.pool = Pool::default();
        self.literals.clear();
        self.marks.clear();
        self.alignment = 0;
        self.listing.iter_mut().for_each(Vec::clear);
    }

    /// A new label, not bound yet. Past [`Label::MAX_INDEX`] labels, every use of the result is an error.
    #[inline]
    pub fn label(&mut self) -> Label {
        let label = Label(self.labels.len() as u32, self.stamp);
        if label.0 < Label::MAX_INDEX {
            self.labels.push(Binding::NONE);
        }
        label
    }

    /// Makes `label` stand for the current position.
    #[inline]
    pub fn bind(&mut self, label: Label) -> Result<(), Error> {
        self.bind_unlisted(label)?;
        self.list(self.position(), fmt::from_fn(move |f| write!(f, "{label}:")));
        Ok(())
    }

    #[inline]
    pub(crate) fn bind_unlisted(&mut self, label: Label) -> Result<(), Error> {
        self.check_label(label)?;
        let here = self.position();
        let binding = &mut self.labels[label.0 as usize];
        if binding.get().is_some() {
            return Err(ErrorKind::DefinedTwice(label.into()).into());
        }
        *binding = Binding::new(here);
        Ok(())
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
        let label = self.label();
        self.check_label(label)?;
        self.pool.insert(bytes, Entry { label, alignment });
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

    /// Appends a branch to `label + addend` that takes the first of `steps` that reaches. The assemblers call this.
    #[inline]
    #[doc(hidden)]
    pub fn branch(
        &mut self,
        steps: &'static [BranchStep],
        payload: u32,
        label: Label,
        addend: i32,
    ) -> Result<(), Error> {
        if steps.is_empty() || !steps.is_sorted_by_key(|step| step.bytes) {
            return Err(Error::invalid("a branch needs its steps, from the shortest to the longest"));
        }
        self.check_label(label)?;
        self.push_fragment(FragmentKind::Branch(Branch { steps, payload, label, addend }));
        Ok(())
    }

    /// Records which features an instruction needs that an assembler has just appended.
    #[doc(hidden)]
    #[inline(always)]
    pub fn require(&mut self, index: u8) {
        self.requirements[usize::from(index)] = true;
    }

    /// The `movprfx` that waits for its instruction.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefix(&self) -> Option<u32> {
        self.prefix
    }

    /// Says whether the instruction just appended is a `movprfx`.
    #[doc(hidden)]
    #[inline]
    pub fn set_prefix(&mut self, word: Option<u32>) {
        self.prefix = word;
    }

    /// Refuses to let anything but a plain instruction follow a `movprfx`.
    #[doc(hidden)]
    #[inline]
    pub fn check_no_prefix(&self) -> Result<(), Error> {
        if self.prefix.is_some() { Err(Error::invalid("this cannot follow a movprfx")) } else { Ok(()) }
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
            // A copy, so that nothing is put into memory unless there is a listing.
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

    /// Places the constants, sizes the branches and fills in the fields.
    pub fn finish(mut self) -> Result<Code, Error> {
        self.finish_located(true).map_err(|(error, _)| error)
    }

    /// As [`finish`](Self::finish), and then as [`clear`](Self::clear) whatever the result. A JIT that keeps its buffer
    /// so allocates little but the code.
    pub fn finish_and_clear(&mut self) -> Result<Code, Error> {
        let code = self.lay_out(true, false).map_err(|(error, _)| error);
        self.clear();
        code
    }

    pub(crate) fn finish_located(&mut self, may_relocate: bool) -> Result<Code, Located> {
        self.lay_out(may_relocate, true)
    }

    fn lay_out(&mut self, may_relocate: bool, is_last_use: bool) -> Result<Code, Located> {
        self.check_marks()?;
        self.place_literals().and_then(|()| self.place_constants()).map_err(|error| (error, self.origin))?;
        check_range("count of branches", self.fragments.len() as i128, 0..=i32::MAX.into())
            .and_then(|()| self.check_room(0))
            .map_err(|error| (error, self.origin))?;
        // In most code every branch reaches at its shortest, and trying that is cheaper than proving it.
        self.layout.place(&self.fragments);
        let mut written = self.write(is_last_use);
        let are_branches_bound = written.is_ok() || self.layout.settle(&mut self.fragments, &self.labels).is_some();
        self.check_bound(are_branches_bound)?;
        if written.is_err() {
            self.reach_far_targets()?;
            written = self.write(is_last_use);
        }
        self.check_instruction_alignment()?;
        self.check_barred()?;
        let ((mut bytes, labels), layout) = (written?, &self.layout);
        let label_offset = |label: Label| labels[label.0 as usize].expect("every label in use is bound") as usize;

        let mut relocations = Vec::new();
        for field in &self.fields {
            let relocation = self.resolve(field, layout.offset(field.instruction), &mut bytes, label_offset);
            relocations.extend(relocation.map_err(|error| (error, field.origin))?);
            if !may_relocate && !relocations.is_empty() {
                let reason = "an absolute address needs a relocation, which plain bytes cannot carry";
                return Err((Error::invalid(reason), field.origin));
            }
        }
        let lines = self.listing.iter_mut().flat_map(|lines| lines.drain(..));
        let place =
            |Line { span, text }: Line<_>| Line { span: layout.offset(span.start)..layout.offset(span.end), text };
        let mut code = Code {
            bytes,
            alignment: self.alignment.max(1),
            architecture: self.architecture,
            requirements: RequirementSet::of(&self.requirements),
            stamp: self.stamp,
            labels,
            traps: self.traps.iter().map(|&(position, code)| Trap { offset: layout.offset(position), code }).collect(),
            relocations,
            lines: lines.map(place).collect(),
            functions: Vec::new(),
            loose_steps: Vec::new(),
        };
        if !self.marks.list.is_empty() {
            code.add_marks(core::mem::take(&mut self.marks), layout);
        }
        Ok(code)
    }

    /// The code as the layout has it now, without its fields, and the offset of each label.
    fn write(&mut self, is_last_use: bool) -> Result<(Vec<u8>, Vec<Option<u32>>), Located> {
        let layout = &self.layout;
        check_size(layout.offset(self.position()) as i128).map_err(|error| (error, self.origin))?;
        let offset = |binding: &Binding| binding.get().map(|position| layout.offset(position) as u32);
        let labels: Vec<_> = self.labels.iter().map(offset).collect();
        if is_last_use && self.fragments.is_empty() && !self.has_odd_data {
            return Ok((core::mem::take(&mut self.bytes), labels));
        }
        Ok((layout.write(&self.fragments, &self.bytes, &labels)?, labels))
    }

    /// Fills in a field, or returns the relocation that has to.
    fn resolve(
        &self,
        field: &Field,
        instruction: usize,
        code: &mut [u8],
        label_offset: impl Fn(Label) -> usize,
    ) -> Result<Option<Relocation>, Error> {
        let Fixup { offset, kind, target, addend } = field.fixup;
        let offset = instruction + usize::from(offset);
        let relocation = |target, addend| Ok(Some(Relocation { offset, kind, target, addend }));
        let value = match (target, field.minus) {
            (Target::Symbol(symbol), _) => return relocation(RelocationTarget::Symbol(symbol), addend),
            (Target::Label(label), None) if let Some(&symbol) = self.linked.get(&label) => {
                return relocation(RelocationTarget::Symbol(symbol), addend);
            }
            (Target::Label(label), None) if !kind.is_relative() && !kind.is_paged() => {
                return relocation(RelocationTarget::Start, addend.wrapping_add(label_offset(label) as i64));
            }
            (Target::Label(label), minus) => label_offset(label) as i128 - minus.map_or(0, &label_offset) as i128,
            (Target::LateOffset(late), _) => self.late_offset(late).ok_or(ErrorKind::Unresolved(target))?.into(),
        };
        kind.patch(code.get_mut(offset..).unwrap_or_default(), offset as u64, value + i128::from(addend))?;
        Ok(None)
    }

    fn place_constants(&mut self) -> Result<(), Error> {
        for (bytes, Entry { label, alignment }) in self.pool.take() {
            self.pad(alignment, usize::MAX, Fill::Byte(0))?;
            self.bind(label)?;
            let start = self.position();
            self.data(&bytes)?;
            self.list(start, format_args!("# constant of {} bytes", bytes.len()));
        }
        Ok(())
    }

    /// Refuses the first use of a label that is not bound.
    fn check_bound(&self, are_branches_bound: bool) -> Result<(), Located> {
        let fragments = if are_branches_bound { &[] } else { &self.fragments[..] };
        match self.label_uses(fragments).filter(|&(_, label)| !self.is_bound(label)).min() {
            Some((origin, label)) => Err((ErrorKind::Unresolved(label.into()).into(), origin)),
            None => Ok(()),
        }
    }

    /// The labels that `fragments` and all fields need the place of, each with the origin of its use.
    fn label_uses(&self, fragments: &[Fragment]) -> impl Iterator<Item = (usize, Label)> {
        let branches = fragments.iter().filter_map(|fragment| Some((fragment.origin, fragment.branch()?.label)));
        let fields = self.fields.iter().flat_map(|field| {
            let target = if let Target::Label(label) = field.fixup.target { Some(label) } else { None };
            let target = target.filter(|label| field.minus.is_some() || !self.linked.contains_key(label));
            target.into_iter().chain(field.minus).map(|label| (field.origin, label))
        });
        branches.chain(fields)
    }

    #[inline]
    pub(crate) fn is_bound(&self, label: Label) -> bool {
        self.labels.get(label.0 as usize).is_some_and(|binding| binding.get().is_some())
    }

    #[inline]
    fn push_fragment(&mut self, kind: FragmentKind) {
        self.fragments.push(Fragment { at: self.bytes.len(), origin: self.origin, kind });
    }

    fn record_field(&mut self, fixup: Fixup, minus: Option<Label>) -> Result<(), Error> {
        if let Target::Label(label) = fixup.target {
            self.check_label(label)?;
            if fixup.kind.is_paged() {
                self.alignment = self.alignment.max(PAGE_BYTES);
            }
        }
        self.fields.push(Field { instruction: self.position(), fixup, minus, origin: self.origin });
        Ok(())
    }

    /// Refuses a label that is not of this buffer as it is now.
    #[doc(hidden)]
    #[inline]
    pub fn check_label(&self, label: Label) -> Result<(), Error> {
        match (label.0 as usize) < self.labels.len() && self.stamp.owns(label.1) {
            true => Ok(()),
            false => Err(refuse_label(label)),
        }
    }

    /// `label` as this buffer has handed it out, which differs if the user has made it from its index.
    #[doc(hidden)]
    #[inline]
    pub fn own_label(&self, label: Label) -> Result<Label, Error> {
        self.check_label(label).map(|()| Label(label.0, self.stamp))
    }

    /// Changes every position that it keeps, for when something is inserted. The fragments are the caller's matter.
    fn move_positions(&mut self, shift: impl Fn(&mut Position)) {
        for binding in &mut self.labels {
            if let Some(mut position) = binding.get() {
                shift(&mut position);
                *binding = Binding::new(position);
            }
        }
        self.fields.iter_mut().for_each(|field| shift(&mut field.instruction));
        self.traps.iter_mut().for_each(|(position, _)| shift(position));
        self.marks.list.iter_mut().for_each(|(position, _)| shift(position));
        let lines = self.listing.iter_mut().flatten().map(|line| &mut line.span);
        for span in lines.chain(self.data_runs.iter_mut().map(|run| &mut run.span)) {
            shift(&mut span.start);
            shift(&mut span.end);
        }
    }

    fn check_room(&self, more: usize) -> Result<(), Error> {
        check_size(self.bytes.len() as i128 + more as i128)
    }
}

#[cold]
fn refuse_label(label: Label) -> Error {
    match label.0 {
        Label::MAX_INDEX => Error::invalid(format_args!("a buffer has at most {} labels", Label::MAX_INDEX)),
        _ => ErrorKind::ForeignLabel(label).into(),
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
        self.bytes.extend_from_slice(instruction);
    }

    #[inline(always)]
    fn append_with(&mut self, write: impl FnOnce(&mut Window<'_>)) {
        self.bytes.append_with(write);
    }

    #[inline(always)]
    fn append_word(&mut self, word: u32) {
        self.bytes.append_word(word);
    }

    fn annotate(&mut self, trap: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        fixup.map_or(Ok(()), |fixup| self.record_field(fixup, None))?;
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
    fn note_requirement(&mut self, architecture: &'static Architecture, index: u8) {
        self.architecture = Some(architecture);
        self.require(index);
    }
}
