//! Functions, their unwind steps, and the gaps that prologues and epilogues fill once the body is known.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Buffer;
use super::watch::SKIPS_EPILOGUE;
use crate::code::listing::Line;
use crate::code::unwind::{FunctionRecord, UnwindStep};
use crate::code::{Code, Relocation, RelocationTarget, Trap};
use crate::error::{Error, Located};
use crate::label::Label;
use crate::layout::Layout;
use crate::layout::fragment::FragmentKind;
use crate::layout::position::Position;
use crate::refuse;
use crate::sort::sort_by_number;
use crate::stamp::Stamp;

/// A place for code that is written later, from [`Buffer::gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    stamp: Stamp,
    mark: usize,
    position: Position,
}

/// Function boundaries, unwind steps and gaps, in the order in which they were appended.
#[derive(Debug, Default)]
pub(super) struct Marks {
    pub list: Vec<(Position, Mark)>,
    pub is_in_function: bool,
    /// Whether a gap was left between a `movprfx` and its instruction.
    splits_prefix: bool,
}

/// A rule about a label that can only be checked when the code is finished.
#[derive(Clone, Copy, Debug)]
pub(super) enum Barred {
    /// Its block was left out, so it must have no use.
    Removed(Label),
    /// A jump goes there from within a frame, so it must not be the start of a function.
    Entry(Label),
}

#[derive(Debug)]
pub(super) enum Mark {
    Begin(String),
    End,
    Step(UnwindStep),
    Gap { lines_before: usize, code: Option<Box<Code>> },
}

impl Marks {
    pub fn clear(&mut self) {
        self.list.clear();
        (self.is_in_function, self.splits_prefix) = (false, false);
    }
}

impl Buffer {
    /// Starts a function, and returns the label of its first byte. Functions do not nest.
    pub fn begin_function(&mut self, name: &str) -> Result<Label, Error> {
        let label = self.begin_unlisted(name)?;
        self.list(self.position(), format_args!("{name}:"));
        Ok(label)
    }

    pub(crate) fn begin_unlisted(&mut self, name: &str) -> Result<Label, Error> {
        if self.marks.is_in_function {
            return Err(Error::invalid(format_args!("function {name:?} begins before the one before it has ended")));
        }
        self.check_no_prefix()?;
        let label = self.label();
        self.bind_unlisted(label)?;
        self.marks.is_in_function = true;
        self.mark(Mark::Begin(name.into()));
        Ok(label)
    }

    /// Ends the function that was begun last.
    pub fn end_function(&mut self) -> Result<(), Error> {
        if !core::mem::take(&mut self.marks.is_in_function) {
            return Err(Error::invalid("a function ends that has not begun"));
        }
        self.mark(Mark::End);
        Ok(())
    }

    /// Records what the instruction just appended has changed for an unwinder. The step belongs to the function around
    /// it, or to the one whose gap this code will [`fill`](Self::fill).
    pub fn unwind(&mut self, step: UnwindStep) {
        self.list(self.position(), step);
        self.unwind_unlisted(step);
    }

    pub(crate) fn unwind_unlisted(&mut self, step: UnwindStep) {
        self.mark(Mark::Step(step));
    }

    /// Leaves a place of any size here. It has to be [filled](Self::fill) before the buffer is finished.
    pub fn gap(&mut self) -> Gap {
        self.marks.splits_prefix |= self.prefix.is_some();
        let gap = Gap { stamp: self.stamp, mark: self.marks.list.len(), position: self.position() };
        self.mark(Mark::Gap { lines_before: self.listing.as_ref().map_or(0, Vec::len), code: None });
        self.push_fragment(FragmentKind::Gap(0));
        gap
    }

    /// Puts `code` into `gap`, with its unwind steps, traps, relocations and listing. The code may be empty. It cannot
    /// have functions or an alignment of its own, and its labels do not become labels of this buffer.
    pub fn fill(&mut self, gap: Gap, code: &Code) -> Result<(), Error> {
        self.check_room(code.bytes.len())?;
        if code.alignment > 1 || !code.functions.is_empty() {
            return Err(Error::invalid("code that fills a gap can have neither alignment nor functions"));
        }
        if let Some((own, other)) =
            self.architecture.map(|it| it.set).zip(code.instruction_set()).filter(|(a, b)| a != b)
        {
            return Err(Error::invalid(format_args!("code for {other} cannot fill a gap in code for {own}")));
        }
        if !code.bytes.len().is_multiple_of(self.instruction_alignment()) {
            let bytes = code.bytes.len();
            return Err(Error::invalid(format_args!(
                "{bytes} bytes in a gap would misalign the instructions after it"
            )));
        }
        let is_own = |position: &Position| gap.stamp == self.stamp && *position == gap.position;
        match self.marks.list.get_mut(gap.mark).filter(|(position, _)| is_own(position)) {
            Some((_, Mark::Gap { code: Some(_), .. })) => return Err(Error::invalid("a gap is filled twice")),
            Some((_, Mark::Gap { code: empty, .. })) => *empty = Some(Box::new(code.clone())),
            _ => {
                return Err(Error::invalid("the gap was not made by this buffer, or dates from before it was cleared"));
            }
        }
        self.fragments[gap.position.fragments].kind = FragmentKind::Gap(code.bytes.len());
        self.architecture = self.architecture.or(code.architecture);
        code.requirements.ids().for_each(|id| self.require(id));
        Ok(())
    }

    pub(super) fn check_barred(&self) -> Result<(), Located> {
        if self.barred.is_empty() {
            return Ok(());
        }
        let starts = self.marks.list.iter().filter(|(_, mark)| matches!(mark, Mark::Begin(_)));
        let starts: Vec<_> = starts.map(|&(position, _)| self.layout.offset(position)).collect();
        let mut is_removed = alloc::vec![false; self.labels.len()];
        for barred in &self.barred {
            match *barred {
                Barred::Removed(label) => is_removed[label.0 as usize] = true,
                Barred::Entry(label) => {
                    let offset = self.labels[label.0 as usize].get().map(|position| self.layout.offset(position));
                    if offset.is_some_and(|offset| starts.binary_search(&offset).is_ok()) {
                        let reason = format_args!("a jump to the function at {label} {SKIPS_EPILOGUE}");
                        return Err((Error::invalid(reason), self.origin));
                    }
                }
            }
        }
        self.label_uses(&self.fragments).find(|(_, label)| is_removed[label.0 as usize]).map_or(
            Ok(()),
            |(origin, label)| {
                let reason =
                    "is used, but its block was left out, as nothing in its function goes there or takes its address";
                Err((Error::invalid(format_args!("label {label} {reason}")), origin))
            },
        )
    }

    fn mark(&mut self, mark: Mark) {
        self.marks.list.push((self.position(), mark));
    }

    pub(super) fn check_marks(&self) -> Result<(), Located> {
        let is_open = |(_, mark): &(_, Mark)| matches!(mark, Mark::Gap { code: None, .. });
        let error = if self.marks.list.iter().any(is_open) {
            Error::invalid("a gap is never filled")
        } else if self.marks.splits_prefix {
            refuse::after_movprfx("a gap cannot follow a movprfx")
        } else if self.marks.is_in_function {
            Error::invalid("a function is begun but never ended")
        } else {
            return Ok(());
        };
        Err((error, self.origin))
    }
}

/// For the glue.
#[doc(hidden)]
impl Buffer {
    /// Makes any use of `label` an error, as the code that it stood for was left out.
    pub fn bar_removed(&mut self, label: Label) {
        self.barred.push(Barred::Removed(label));
    }

    /// Makes it an error if `label`, which a jump from within a frame goes to, turns out to start a function.
    pub fn bar_entry(&mut self, label: Label) {
        self.barred.push(Barred::Entry(label));
    }

    /// Whether `label` is bound after `start`, with something in between.
    pub fn is_bound_after(&self, label: Label, start: Position) -> bool {
        let position = self.labels.get(label.0 as usize).and_then(|binding| binding.get());
        position.is_some_and(|at| at.bytes > start.bytes || at.fragments > start.fragments)
    }

    /// Whether `label` stands for whatever is appended next.
    pub fn is_bound_here(&self, label: Label) -> bool {
        self.labels.get(label.0 as usize).and_then(|binding| binding.get()) == Some(self.position())
    }
}

impl Code {
    /// Adds the functions, the unwind steps and the contents of the gaps.
    pub(super) fn add_marks(&mut self, marks: Marks, layout: &Layout) {
        let mut open: Option<FunctionRecord> = None;
        let mut own_lines = core::mem::take(&mut self.lines).into_iter();
        let line_count = own_lines.len();
        for (position, mark) in marks.list {
            let at = layout.offset(position);
            let steps = open.as_mut().map_or(&mut self.loose_steps, |function| &mut function.unwind);
            match mark {
                Mark::Begin(name) => open = Some(FunctionRecord { name, range: at..at, unwind: Vec::new() }),
                Mark::End => {
                    self.functions
                        .extend(open.take().map(|open| FunctionRecord { range: open.range.start..at, ..open }));
                }
                Mark::Step(step) => steps.push((at, step)),
                Mark::Gap { lines_before, code } => {
                    let code = code.expect("every gap is filled");
                    steps.extend(code.loose_steps.iter().map(|&(offset, step)| (at + offset, step)));
                    let waiting = lines_before - (line_count - own_lines.len());
                    self.lines.extend(own_lines.by_ref().take(waiting));
                    self.insert(at, *code);
                }
            }
        }
        self.lines.extend(own_lines);
        sort_by_number(&mut self.traps, |trap| trap.offset);
        sort_by_number(&mut self.relocations, |relocation| relocation.offset);
    }

    fn insert(&mut self, at: usize, code: Code) {
        self.bytes[at..][..code.bytes.len()].copy_from_slice(&code.bytes);
        self.traps.extend(code.traps.into_iter().map(|trap| Trap { offset: at + trap.offset, ..trap }));
        self.relocations.extend(code.relocations.into_iter().map(|relocation| {
            let start = if relocation.target == RelocationTarget::Start { at as i64 } else { 0 };
            Relocation { offset: at + relocation.offset, addend: relocation.addend.wrapping_add(start), ..relocation }
        }));
        let moved = |Line { span, text }: Line<usize>| Line {
            span: at + span.start..at + span.end,
            text: if code.labels.is_empty() { text } else { with_local_labels(&text, at) },
        };
        self.lines.extend(code.lines.into_iter().map(moved));
    }
}

/// The code in a gap numbers its labels from zero again. To keep them apart in a listing, `.L3` becomes `.L<offset of
/// the gap>_3`.
fn with_local_labels(text: &str, gap: usize) -> String {
    let mut parts = text.split(".L");
    let start = parts.next().unwrap_or_default().into();
    parts.fold(start, |done, part| match part.starts_with(|first: char| first.is_ascii_digit()) {
        true => format!("{done}.L{gap:x}_{part}"),
        false => format!("{done}.L{part}"),
    })
}
