//! Code that is appended in one place and laid out in another: cold code, and what follows a function.
//!
//! The buffer appends everything in one sequence, which it cuts into *runs*. `finish` sorts them by rank. Each run ends
//! in an empty fragment, so the count of fragments in a [`Position`] tells its run, even at either end.

use alloc::vec::Vec;

use super::Buffer;
use super::frame::Mark;
use crate::error::Error;
use crate::label::Label;
use crate::layout::fragment::{Fill, FragmentKind};
use crate::layout::position::Position;
use crate::sort::sort_by_number;

/// The order of the runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rank {
    /// It rises after each function that has runs of its own.
    group: u32,
    /// Zero for ordinary code, and one more for each level of cold code. The constants below come after those.
    depth: u32,
}

impl Rank {
    /// The mark of a function's end.
    const END: u32 = u32::MAX - 1;
    /// Veneers and tables.
    const APPENDIX: u32 = u32::MAX;
    /// The group of what is set aside outside a function.
    const LAST_GROUP: u32 = u32::MAX;
}

/// The start of a run, in each of the buffer's lists that are in order. The first run is not listed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub start: Position,
    rank: Rank,
    marks: usize,
    lines: usize,
    pub literals: usize,
}

/// Cold code that has begun.
#[derive(Debug)]
#[must_use]
pub struct ColdCode {
    /// Where execution goes on after it.
    pub resume: Label,
    outer: Rank,
    open_end: Option<Position>,
}

#[doc(hidden)]
impl Buffer {
    /// Starts cold code at `label`, with the unwind rules and the source position that hold here.
    pub fn begin_cold(&mut self, label: Label) -> Result<ColdCode, Error> {
        self.check_no_prefix()?;
        self.check_unbound(label)?;
        let (resume, outer, fork) = (self.internal_label(), self.rank(), self.marks.list.len() as u32);
        self.bind(resume)?;
        self.mark(Mark::Fork(fork));
        self.set_aside(outer.depth + 1);
        if self.instruction_alignment() > 1 {
            // The code before it may end in data.
            self.pad(self.instruction_alignment(), usize::MAX, Fill::Byte(0))?;
        }
        self.mark(Mark::Resume(fork));
        self.bind(label)?;
        Ok(ColdCode { resume, outer, open_end: self.watch().and_then(|watch| watch.open_end) })
    }

    /// Goes back to the code that was interrupted.
    pub fn end_cold(&mut self, cold: ColdCode) {
        self.start_run(cold.outer);
        self.watch().into_iter().for_each(|watch| watch.open_end = cold.open_end);
    }

    /// The positions that stand for whatever is appended next. There are several if cold code has just been appended.
    pub fn positions_here(&self) -> Vec<Position> {
        let (mut all, mut end) = (alloc::vec![self.position()], self.position());
        for (index, run) in self.runs.iter().enumerate().rev() {
            if run.rank == self.rank() && run.start != end {
                break;
            }
            end = Position { fragments: run.start.fragments - 1, ..run.start };
            let before = index.checked_sub(1).map_or(Rank::default(), |before| self.runs[before].rank);
            all.extend((before == self.rank()).then_some(end));
        }
        all.reverse();
        all
    }

    /// Whether the open function has code or data that will follow its last instruction.
    pub fn has_runs_in_function(&self) -> bool {
        self.runs.len() > self.marks.runs_before_function
    }
}

impl Buffer {
    fn rank(&self) -> Rank {
        self.runs.last().map_or(Rank::default(), |run| run.rank)
    }

    pub(super) fn check_not_cold(&self) -> Result<(), Error> {
        if self.rank().depth == 0 { Ok(()) } else { Err(Error::invalid("cold code cannot begin or end a function")) }
    }

    fn set_aside(&mut self, depth: u32) {
        let group = if self.marks.is_in_function { self.rank().group } else { Rank::LAST_GROUP };
        self.start_run(Rank { group, depth });
    }

    /// What follows is laid out after the subsections with lower numbers.
    #[cfg(feature = "text")]
    pub(crate) fn start_subsection(&mut self, number: u32) {
        self.start_run(Rank { group: number, depth: 0 });
    }

    fn start_run(&mut self, rank: Rank) {
        self.push_fragment(FragmentKind::Gap(0));
        let (marks, lines) = (self.marks.list.len(), self.listing.as_ref().map_or(0, Vec::len));
        self.runs.push(Run { start: self.position(), rank, marks, lines, literals: self.literals.len() });
    }

    /// Has `append` add data at a multiple of `alignment` after the open function, or else after all code.
    pub(super) fn append_after_function(
        &mut self,
        label: Label,
        alignment: usize,
        append: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let outer = self.rank();
        self.set_aside(Rank::APPENDIX);
        let appended = self.pad(alignment, usize::MAX, Fill::Byte(0));
        let appended = appended.and_then(|()| self.bind(label)).and_then(|()| append(self));
        self.start_run(outer);
        appended
    }

    /// Marks the end of the function, after its cold code.
    pub(super) fn mark_end(&mut self) {
        if !self.has_runs_in_function() {
            return self.mark(Mark::End);
        }
        let group = self.rank().group;
        self.start_run(Rank { group, depth: Rank::END });
        self.mark(Mark::End);
        self.start_run(Rank { group: group + 1, depth: 0 });
    }

    /// Puts the runs in the order of their ranks.
    #[cold]
    pub(super) fn sort_runs(&mut self) {
        // The last entry only tells where the run before it ends.
        self.start_run(Rank::default());
        let start = Position { bytes: 0, fragments: 0 };
        let first = Run { start, rank: Rank::default(), marks: 0, lines: 0, literals: 0 };
        let runs: Vec<_> = [first].into_iter().chain(self.runs.drain(..)).collect();
        let mut order: Vec<_> = (0..runs.len() - 1).collect();
        sort_by_number(&mut order, |&index| [runs[index].rank.group, runs[index].rank.depth]);

        // By run, where it will start.
        let (mut moved, mut next) = (runs.clone(), first);
        for &index in &order {
            let (run, end) = (runs[index], runs[index + 1]);
            moved[index] = next;
            next.start.bytes += end.start.bytes - run.start.bytes;
            next.start.fragments += end.start.fragments - run.start.fragments;
            next.lines += end.lines - run.lines;
        }
        for ([run, end], to) in runs.array_windows().zip(&moved) {
            for fragment in &mut self.fragments[run.start.fragments..end.start.fragments] {
                fragment.at = fragment.at - run.start.bytes + to.start.bytes;
            }
            for (_, mark) in &mut self.marks.list[run.marks..end.marks] {
                if let Mark::Gap { lines_before, .. } = mark {
                    *lines_before = *lines_before - run.lines + to.lines;
                }
            }
        }
        self.move_positions(|position| {
            let index = runs.partition_point(|run| run.start.fragments <= position.fragments) - 1;
            let (from, to) = (runs[index].start, moved[index].start);
            position.bytes = position.bytes - from.bytes + to.bytes;
            position.fragments = position.fragments - from.fragments + to.fragments;
        });

        let spans = |start: fn(&Run) -> usize| order.iter().map(|&at| start(&runs[at])..start(&runs[at + 1])).collect();
        let fixed: Vec<core::ops::Range<usize>> = spans(|run| run.start.bytes);
        self.bytes.edit(|bytes| *bytes = fixed.iter().map(|span| &bytes[span.clone()]).collect::<Vec<_>>().concat());
        permute(&mut self.fragments, spans(|run| run.start.fragments));
        permute(&mut self.marks.list, spans(|run| run.marks));
        permute(&mut self.literals, spans(|run| run.literals));
        self.listing.iter_mut().for_each(|lines| permute(lines, spans(|run| run.lines)));
        sort_by_number(&mut self.data_runs, |run| run.span.start.bytes);
    }
}

/// Replaces `items` by those of `spans`, which have each once.
fn permute<T>(items: &mut Vec<T>, spans: Vec<core::ops::Range<usize>>) {
    let mut old: Vec<_> = items.drain(..).map(Some).collect();
    items.extend(spans.into_iter().flatten().filter_map(|index| old[index].take()));
}
