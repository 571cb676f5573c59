//! The single-pass allocator.
//!
//! One scan backwards finds each operand's next use, and `live` what crosses the edges. Then one walk forwards hands
//! out registers and never revises a choice, except that it may store a value right after its def.
//!
//! It gives up on what it has no case for, such as a group or a read of an undefined value. Colouring then takes over,
//! and words any error. `docs/allocator-design.md` in the repository has the reasons.

mod boundaries;
mod constrained;
mod live;
mod long;
mod scan;
mod slots;
mod state;
mod walk;

use self::boundaries::Boundaries;
use self::live::LiveSets;
use self::scan::Scan;
use self::state::State;
use crate::allocation::Allocation;
use crate::liveness::ControlFlow;
use crate::problem::{Function, Pools};

/// So that the registers of a class are one word.
const MAX_REGISTERS: usize = u64::BITS as usize;
const MAX_CLASSES: usize = 4;

/// The working memory of the allocators, to keep from one function to the next.
#[derive(Default)]
pub struct Memory {
    scan: Scan,
    live: LiveSets,
    boundaries: Boundaries,
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}

/// `None` if it gives up.
pub(crate) fn allocate(pools: &Pools, function: Function, memory: &mut Memory) -> Option<Allocation> {
    let is_simple = |(_, pool): (_, &crate::problem::Pool)| !pool.has_aliases && pool.count <= MAX_REGISTERS;
    if pools.iter().count() > MAX_CLASSES
        || !pools.iter().all(is_simple)
        || function.values().iter().any(|value| value.is_group() || value.is_pinned)
    {
        return None;
    }
    let Memory { scan, live, boundaries } = memory;
    let flow = ControlFlow::new(function.block_count(), |block| function.successor_numbers(block));
    scan.run(function, &flow)?;
    long::take_out(&flow, scan);
    live.solve(&flow, scan)?;
    let mut state = State::new(pools, function, &flow, scan, live);
    boundaries.reset(flow.order().len());
    for block in flow.blocks() {
        boundaries.enter(&mut state, block);
        state.block(block)?;
        boundaries.leave(&mut state, block);
    }
    let used = state.used_registers();
    Some(slots::assign(state).finish_with(function, &flow, used))
}
