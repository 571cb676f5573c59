//! Liveness across edges, by path exploration for 64 values at a time.
//!
//! A block keeps only the words in which some value is live, so time and memory follow the size of the answer.

use std::collections::BinaryHeap;

use super::scan::{BlockSpan, GlobalId, Scan, ValueInfo};
use crate::containers::{Id, IdVec, Lists, id_types};
use crate::liveness::{ControlFlow, Rank};
use crate::problem::MAX_LIVE_INS;

const WORD_BITS: usize = u64::BITS as usize;
/// A word takes the memory of this many live-ins of the colouring allocator, and then the same limit holds.
const LIVE_INS_PER_WORD: usize = 8;

id_types! {
    /// The number of 64 neighbouring [`GlobalId`]s.
    struct Chunk;
}

fn locate(global: GlobalId) -> (Chunk, u64) {
    (Chunk::new(global.index() / WORD_BITS), 1 << (global.index() % WORD_BITS))
}

/// The values of one chunk that are live into and out of one block.
#[derive(Clone, Copy, Default)]
struct Word {
    chunk: Chunk,
    live_in: u64,
    live_out: u64,
}

/// One block, while one chunk is solved.
#[derive(Clone, Copy, Default)]
struct Facts {
    live_in: u64,
    live_out: u64,
    defined: u64,
    is_listed: bool,
    is_pending: bool,
}

#[derive(Default)]
pub(super) struct LiveSets {
    words: Lists<Rank, Word>,
    /// The sets of the block that was [selected](Self::select) last.
    selected: IdVec<Chunk, Word>,
    selected_rank: Option<Rank>,
    selected_span: BlockSpan,
    facts: IdVec<Rank, Facts>,
    listed: Vec<Rank>,
    pending: BinaryHeap<Rank>,
    found: Vec<(Rank, Word)>,
    events: Vec<(Chunk, (Rank, u64, u64))>,
}

impl LiveSets {
    /// It also completes each value's interval, and whether it crosses a call. `None` if a value is live into the
    /// entry, or if too many are live.
    pub fn solve(&mut self, flow: &ControlFlow, scan: &mut Scan) -> Option<()> {
        let (chunks, blocks) = (scan.globals.len().div_ceil(WORD_BITS), scan.spans.len());
        self.events.clear();
        self.events.extend(scan.events.iter().filter_map(|event| {
            let (chunk, bit) = locate(scan.values[event.value].global.get()?);
            Some((chunk, (event.rank, bit * u64::from(event.is_exposed), bit * u64::from(event.defines))))
        }));
        let events = Lists::group(chunks, &self.events);
        self.facts.refill(std::iter::repeat_n(Facts::default(), blocks));
        self.found.clear();
        for chunk in (0..chunks).map(Chunk::new) {
            self.explore(flow, &events[chunk]);
            let mut crossing = 0;
            for rank in self.listed.drain(..) {
                let Facts { live_in, live_out, defined, .. } = std::mem::take(&mut self.facts[rank]);
                let span = scan.spans[rank];
                crossing |= if span.next_call < span.end { live_out & !defined } else { 0 };
                self.found.push((rank, Word { chunk, live_in, live_out }));
            }
            members(chunk, crossing).for_each(|global| scan.values[scan.globals[global]].crosses_call = true);
            if self.found.len() > MAX_LIVE_INS / LIVE_INS_PER_WORD {
                return None;
            }
        }
        self.words = Lists::group(blocks, &self.found);
        self.selected.refill(std::iter::repeat_n(Word::default(), chunks));
        self.selected_rank = None;
        for &(value, rank) in &scan.before_calls {
            let info = &mut scan.values[value];
            if !info.crosses_call && info.global.is_some() {
                self.select(rank, scan.spans[rank]);
                info.crosses_call = self.is_live_out(info);
            }
        }
        self.widen_intervals(scan);
        self.words[Rank::new(0)].iter().all(|word| word.live_in == 0).then_some(())
    }

    /// Takes the blocks from the last to the first, so that only a back edge brings one up again.
    fn explore(&mut self, flow: &ControlFlow, events: &[(Rank, u64, u64)]) {
        for &(rank, exposed, defined) in events {
            self.facts[rank].defined |= defined;
            self.add_live_in(rank, exposed);
        }
        while let Some(rank) = self.pending.pop() {
            self.facts[rank].is_pending = false;
            let live_in = self.facts[rank].live_in;
            for predecessor in flow.predecessor_ids(flow.block_at(rank)).map(|block| flow.rank(block)) {
                let facts = &mut self.facts[predecessor];
                if live_in & !facts.live_out != 0 {
                    facts.live_out |= live_in;
                    let through = live_in & !facts.defined;
                    self.add_live_in(predecessor, through);
                }
            }
        }
    }

    #[inline]
    fn add_live_in(&mut self, rank: Rank, values: u64) {
        let facts = &mut self.facts[rank];
        if !std::mem::replace(&mut facts.is_listed, true) {
            self.listed.push(rank);
        }
        if values & !facts.live_in != 0 && !std::mem::replace(&mut facts.is_pending, true) {
            self.pending.push(rank);
        }
        facts.live_in |= values;
    }

    fn widen_intervals(&self, scan: &mut Scan) {
        let mut seen = IdVec::filled(self.selected.len(), Word::default());
        for (early, late) in scan.spans.ids().zip((0..scan.spans.len()).rev().map(Rank::new)) {
            for word in &self.words[early] {
                for global in members(word.chunk, word.live_in & !seen[word.chunk].live_in) {
                    let info = &mut scan.values[scan.globals[global]];
                    info.first = info.first.min(scan.spans[early].start);
                }
                seen[word.chunk].live_in |= word.live_in;
            }
            for word in &self.words[late] {
                for global in members(word.chunk, word.live_out & !seen[word.chunk].live_out) {
                    let info = &mut scan.values[scan.globals[global]];
                    info.last = info.last.max(scan.spans[late].end);
                }
                seen[word.chunk].live_out |= word.live_out;
            }
        }
    }

    /// Chooses the block that the questions are about.
    #[inline]
    pub fn select(&mut self, rank: Rank, span: BlockSpan) {
        self.selected_span = span;
        match self.selected_rank.replace(rank) {
            Some(earlier) if earlier == rank => return,
            Some(earlier) => self.words[earlier].iter().for_each(|word| self.selected[word.chunk] = Word::default()),
            None => {}
        }
        self.words[rank].iter().for_each(|&word| self.selected[word.chunk] = word);
    }

    #[inline]
    pub fn is_live_in(&self, info: &ValueInfo) -> bool {
        match info.global.get().map(locate) {
            Some((chunk, bit)) => self.selected[chunk].live_in & bit != 0,
            None => info.is_long && info.first < self.selected_span.start && self.selected_span.start < info.last,
        }
    }

    /// For a value that the block mentions.
    #[inline]
    pub fn is_live_out(&self, info: &ValueInfo) -> bool {
        match info.global.get().map(locate) {
            Some((chunk, bit)) => self.selected[chunk].live_out & bit != 0,
            None => info.is_long,
        }
    }
}

fn members(chunk: Chunk, bits: u64) -> impl Iterator<Item = GlobalId> {
    super::state::numbers(bits).map(move |bit| GlobalId::new(chunk.index() * WORD_BITS + usize::from(bit)))
}
