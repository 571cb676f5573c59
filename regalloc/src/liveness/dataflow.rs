//! Computes the live-in sets by path exploration: each lane is followed backwards from its upward-exposed uses to its
//! defs. The work is proportional to the size of the sets, and there is no iteration to a fixed point.

use opsmith_core::Access;

use super::flow::Rank;
use super::sets::by_operand;
use super::{ControlFlow, LaneId, Lanes, UseDef};
use crate::containers::{Id, IdVec, Lists, PackedOption};
use crate::problem::{AllocationError, AllocationErrorKind, BlockId, Function, InstId, MAX_LIVE_INS};

pub(super) struct Solution {
    pub live_in: Lists<BlockId, LaneId>,
    /// The lanes that some path uses before it defines them, in ascending order.
    pub undefined: Vec<LaneId>,
}

/// What a block does to a lane, as far as other blocks can tell.
#[derive(Clone, Copy)]
struct Event {
    block: BlockId,
    kind: EventKind,
}

#[derive(Clone, Copy, PartialEq)]
enum EventKind {
    /// An upward-exposed use: the block has not defined the lane before this instruction reads it.
    Use(InstId),
    /// An upward-exposed partial or conditional write. It keeps the old contents, but there need not be any.
    PartialDef,
    Def,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UndefinedUse {
    instruction: InstId,
    lane: LaneId,
}

pub(super) fn solve(
    function: Function,
    flow: &ControlFlow,
    lanes: &Lanes,
    use_defs: &Lists<InstId, UseDef<LaneId>>,
) -> Result<Solution, AllocationError> {
    let events = collect_events(function, flow, lanes, use_defs)?;
    let mut search = PathSearch::new(function, flow);
    let (mut live_ins, mut undefined) = (Vec::with_capacity(2 * events.items.len()), Vec::new());
    for lane in (0..lanes.count()).map(LaneId::new).filter(|&lane| !events[lane].is_empty()) {
        search.walk_back_from_uses(lane, &events[lane]);
        if !search.pending.is_empty() {
            undefined.push(lane);
            search.find_undefined_uses(lane, &events[lane]);
            search.keep_blocks_that_defs_reach(lane, &events[lane]);
        }
        if live_ins.len() + search.live_in.len() > MAX_LIVE_INS {
            return Err(AllocationErrorKind::TooMuchLive.into());
        }
        live_ins.extend(search.live_in.iter().map(|&block| (block, lane)));
    }
    match search.first_undefined_use {
        Some(UndefinedUse { instruction, lane }) if !function.allows_undefined() => {
            Err(AllocationError::at(instruction, AllocationErrorKind::Undefined(lanes.value(lane))))
        }
        _ => Ok(Solution { live_in: Lists::group(function.block_count(), &live_ins), undefined }),
    }
}

/// The events of each lane. A lane that has no upward-exposed use is live into no block, and gets none.
fn collect_events(
    function: Function,
    flow: &ControlFlow,
    lanes: &Lanes,
    use_defs: &Lists<InstId, UseDef<LaneId>>,
) -> Result<Lists<LaneId, Event>, AllocationError> {
    /// Where a lane was last seen, so that a block has only one event of each kind.
    #[derive(Clone, Copy)]
    struct Seen {
        used_in: PackedOption<BlockId>,
        defined_in: PackedOption<BlockId>,
        defined_by: PackedOption<InstId>,
        is_upward_exposed: bool,
    }
    let (used_in, defined_in, defined_by) = (PackedOption::NONE, PackedOption::NONE, PackedOption::NONE);
    let mut seen = IdVec::filled(lanes.count(), Seen { used_in, defined_in, defined_by, is_upward_exposed: false });
    let mut events = Vec::with_capacity(2 * lanes.count());
    for block in flow.blocks() {
        for instruction in function.instructions(block).iter() {
            let use_defs = &use_defs[instruction];
            for (operand, members) in by_operand(function.operands(instruction), use_defs) {
                for member in members.iter().filter(|member| member.is_use) {
                    let seen = &mut seen[member.id];
                    if seen.used_in.is(block) || seen.defined_in.is(block) {
                        continue;
                    }
                    seen.is_upward_exposed = true;
                    let kind = if matches!(operand.access, Access::Read | Access::ReadWrite) {
                        seen.used_in = PackedOption::some(block);
                        EventKind::Use(instruction)
                    } else {
                        EventKind::PartialDef
                    };
                    events.push((member.id, Event { block, kind }));
                }
            }
            for def in use_defs.iter().filter(|it| it.is_def) {
                let seen = &mut seen[def.id];
                if !seen.defined_by.stamp(instruction) {
                    let fault = format!("{} is written twice", lanes.value(def.id));
                    return Err(AllocationError::at(instruction, AllocationErrorKind::Invalid(fault)));
                }
                if seen.defined_in.stamp(block) {
                    events.push((def.id, Event { block, kind: EventKind::Def }));
                }
            }
        }
    }
    events.retain(|&(lane, _)| seen[lane].is_upward_exposed);
    Ok(Lists::group(lanes.count(), &events))
}

/// What is known of a block. A fact holds for the current lane if its field names that lane, so nothing is cleared
/// between lanes.
#[derive(Clone, Copy)]
struct BlockFacts {
    defines: PackedOption<LaneId>,
    /// A path from the block's start reaches a use before a def.
    needs: PackedOption<LaneId>,
    /// A path reaches the block's start without a def.
    may_be_undefined: PackedOption<LaneId>,
    /// A path from a def reaches the block's start.
    may_be_defined: PackedOption<LaneId>,
}

/// The search for one lane after another.
struct PathSearch<'a> {
    function: Function<'a>,
    flow: &'a ControlFlow,
    lowest_reachable: IdVec<Rank, Rank>,
    facts: IdVec<BlockId, BlockFacts>,
    /// The blocks that the current lane is live into.
    live_in: Vec<BlockId>,
    /// The worklist of the forward searches.
    pending: Vec<BlockId>,
    first_undefined_use: Option<UndefinedUse>,
}

impl<'a> PathSearch<'a> {
    fn new(function: Function<'a>, flow: &'a ControlFlow) -> Self {
        let none = PackedOption::NONE;
        let unknown = BlockFacts { defines: none, needs: none, may_be_undefined: none, may_be_defined: none };
        Self {
            function,
            flow,
            lowest_reachable: lowest_reachable_ranks(function, flow),
            facts: IdVec::filled(function.block_count(), unknown),
            live_in: Vec::with_capacity(function.block_count()),
            pending: Vec::new(),
            first_undefined_use: None,
        }
    }

    /// Fills `live_in` with the blocks that need the lane, and `pending` with those among them that a path without a
    /// def leads into.
    #[inline]
    fn walk_back_from_uses(&mut self, lane: LaneId, events: &[Event]) {
        // No def reaches a block that ranks below this, so the search stops there. Otherwise each lane whose first def
        // is partial would cost a walk back to the entry.
        let mut lowest_defined = self.lowest_reachable.next_id();
        self.live_in.clear();
        for event in events {
            let facts = &mut self.facts[event.block];
            if event.kind == EventKind::Def {
                facts.defines = PackedOption::some(lane);
                lowest_defined = lowest_defined.min(self.lowest_reachable[self.flow.rank(event.block)]);
            } else if facts.needs.stamp(lane) {
                self.live_in.push(event.block);
            }
        }
        let mut visited = 0;
        while let Some(&block) = self.live_in.get(visited) {
            visited += 1;
            let mut is_entered_undefined = block == BlockId::ENTRY;
            for predecessor in self.flow.predecessor_ids(block) {
                let facts = &mut self.facts[predecessor];
                if self.flow.rank(predecessor) < lowest_defined {
                    is_entered_undefined = true;
                } else if !facts.defines.is(lane) && facts.needs.stamp(lane) {
                    self.live_in.push(predecessor);
                }
            }
            if is_entered_undefined {
                self.pending.push(block);
            }
        }
    }

    /// Follows the paths without a def forwards from `pending`, and notes the first use that they reach.
    fn find_undefined_uses(&mut self, lane: LaneId, events: &[Event]) {
        while let Some(block) = self.pending.pop() {
            let facts = &mut self.facts[block];
            if facts.needs.is(lane) && facts.may_be_undefined.stamp(lane) && !facts.defines.is(lane) {
                self.pending.extend(self.function.successors(block));
            }
        }
        for event in events {
            if let EventKind::Use(instruction) = event.kind
                && self.facts[event.block].may_be_undefined.is(lane)
            {
                let found = UndefinedUse { instruction, lane };
                self.first_undefined_use = Some(self.first_undefined_use.map_or(found, |first| first.min(found)));
            }
        }
    }

    /// Cuts `live_in` down to the blocks that a def reaches. In the others the lane has no contents to keep.
    fn keep_blocks_that_defs_reach(&mut self, lane: LaneId, events: &[Event]) {
        for def in events.iter().filter(|event| event.kind == EventKind::Def) {
            self.pending.extend(self.function.successors(def.block));
        }
        self.live_in.clear();
        while let Some(block) = self.pending.pop() {
            let facts = &mut self.facts[block];
            if facts.needs.is(lane) && facts.may_be_defined.stamp(lane) {
                self.live_in.push(block);
                self.pending.extend(self.function.successors(block));
            }
        }
    }
}

/// Indexed by a block's rank: a lower bound on the ranks of all blocks that can be reached from that block.
fn lowest_reachable_ranks(function: Function, flow: &ControlFlow) -> IdVec<Rank, Rank> {
    let mut bounds: IdVec<Rank, Rank> = IdVec::filled(flow.order().len(), Rank::new(0));
    // First the lowest target of a single edge, from this block or any later one.
    let mut lowest = bounds.next_id();
    for block in flow.blocks().rev() {
        let targets = function.successors(block).map(|successor| flow.rank(successor));
        lowest = targets.fold(lowest.min(flow.rank(block)), Rank::min);
        bounds[flow.rank(block)] = lowest;
    }
    // A path can go further back from that target, whose bound is final by now.
    for rank in bounds.ids() {
        bounds[rank] = bounds[bounds[rank]];
    }
    bounds
}
