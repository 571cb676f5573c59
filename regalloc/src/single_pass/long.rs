//! Takes the values that span many blocks out of the liveness analysis, where many of them would make it quadratic.
//!
//! Such a value counts as live from its def to its last use, and on to the end of the loops around that. This is safe if
//! it is defined in a block that every path to the later blocks goes through, since it then has contents in all of them.

use super::scan::{GlobalId, Scan};
use crate::containers::{Id, IdVec, PackedOption};
use crate::liveness::{ControlFlow, Rank};

/// Up to this many values, exact liveness takes few words for each block. The random problems of the tests are small.
const MANY_VALUES: usize = if cfg!(test) { 8 } else { 512 };
/// A value that spans fewer blocks costs little.
const MANY_BLOCKS: usize = if cfg!(test) { 2 } else { 128 };

#[derive(Clone, Copy)]
struct Extent {
    def: Option<Rank>,
    first_use: Rank,
    last_use: Rank,
}

pub(super) fn take_out(flow: &ControlFlow, scan: &mut Scan) {
    if scan.globals.len() <= MANY_VALUES {
        return;
    }
    let end = scan.spans.next_id();
    let mut extents =
        IdVec::<GlobalId, _>::filled(scan.globals.len(), Extent { def: None, first_use: end, last_use: Rank::new(0) });
    for event in &scan.events {
        let extent = &mut extents[scan.values[event.value].global.get().expect("only those have events")];
        extent.def = extent.def.or(event.defines.then_some(event.rank));
        if event.is_exposed {
            (extent.first_use, extent.last_use) = (extent.first_use.min(event.rank), extent.last_use.max(event.rank));
        }
    }
    let (is_passed, loop_ends) = (passed_by_all_paths(flow, end), loop_ends(flow, end));
    for (&value, &Extent { def, first_use, last_use }) in scan.globals.iter().zip(extents.iter()) {
        let info = &mut scan.values[value];
        if let Some(def) = def.filter(|&def| is_passed[def] && def < first_use && def.plus(MANY_BLOCKS) < last_use)
            && !info.has_defs_in_several_blocks
        {
            (info.global, info.is_long, info.last) = (PackedOption::NONE, true, scan.spans[loop_ends[last_use]].end);
            info.crosses_call |= scan.spans[def.plus(1)].next_call < info.last;
        }
    }
}

fn sources(flow: &ControlFlow, rank: Rank) -> impl Iterator<Item = Rank> {
    flow.predecessor_ids(flow.block_at(rank)).map(|block| flow.rank(block))
}

/// By rank, whether no edge leads from an earlier block to a later one.
fn passed_by_all_paths(flow: &ControlFlow, end: Rank) -> IdVec<Rank, bool> {
    let (mut is_passed, mut earliest_source) = (IdVec::filled(end.index(), false), end);
    for rank in is_passed.ids().rev() {
        is_passed[rank] = earliest_source >= rank;
        earliest_source = sources(flow, rank).fold(earliest_source, Rank::min);
    }
    is_passed
}

/// By rank, the last block from which back edges lead to it or to an earlier one.
fn loop_ends(flow: &ControlFlow, end: Rank) -> IdVec<Rank, Rank> {
    let mut latest = Rank::new(0);
    let mut ends: IdVec<Rank, Rank> = (0..end.index())
        .map(Rank::new)
        .map(|rank| {
            latest = sources(flow, rank).fold(latest.max(rank), Rank::max);
            latest
        })
        .collect();
    for rank in ends.ids().rev() {
        ends[rank] = ends[ends[rank]];
    }
    ends
}
