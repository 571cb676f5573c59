//! The Chaitin-Briggs allocator.
//!
//! It builds the interference graph, coalesces, simplifies and selects once. The classic algorithm would then add spill
//! code and start again. Here a repair walk goes over the code instead: it keeps each web in its colour as far as it
//! can, and moves, spills and reloads where it cannot. So live ranges are split where that is needed, and there is one
//! round.
//!
//! `docs/allocator-design.md` in the repository describes each phase, with its reasons.

mod constraints;
mod fast_path;
mod graph;
mod repair;
mod state;

use self::graph::{Graph, Pinned};
use self::state::Input;
use crate::allocation::Allocation;
use crate::liveness::LaneLiveness;
use crate::problem::{AllocationError, Function, Pools, Settings};

pub(crate) fn allocate(
    pools: &Pools,
    function: Function,
    liveness: LaneLiveness,
    settings: &Settings,
) -> Result<Allocation, AllocationError> {
    // A web that is coalesced with a pinned one becomes pinned too, and then there may be more pinned webs than fit.
    if function.values().iter().any(|value| value.is_pinned)
        && let Ok(allocation) = attempt(pools, function, liveness.clone(), settings, Pinned::Coalesce)
    {
        return Ok(allocation);
    }
    attempt(pools, function, liveness, settings, Pinned::KeepApart)
}

fn attempt(
    pools: &Pools,
    function: Function,
    liveness: LaneLiveness,
    settings: &Settings,
    pinned: Pinned,
) -> Result<Allocation, AllocationError> {
    let LaneLiveness { flow, lanes, sets, undefined } = liveness;
    let (webs, mut live) = graph::renumber(function, &flow, sets, lanes.count(), &undefined);
    let mut graph = Graph::build(pools, function, &flow, &live, webs, !undefined.is_empty());
    let coalesces = settings.coalescing_factor > 0.0;
    if coalesces {
        graph::coalesce(&mut graph, settings.coalescing_factor, pinned);
    }
    graph::colour(&mut graph, &live, settings.bank_weight)?;
    // Both of these remove copies whose ends happen to have one colour, which is coalescing too.
    if coalesces {
        if undefined.is_empty()
            && let Some(draft) = fast_path::allocate(&graph, &live)
        {
            return Ok(draft.finish(pools, function, &flow));
        }
        graph::coalesce_equal_colours(&mut graph, pinned);
    }
    graph.rename_merged_webs(&mut live);
    let (webs, penalties) = graph.into_colouring();
    let input = Input { pools, function, flow: &flow, live: &live, webs: &webs, penalties: &penalties };
    Ok(repair::repair(input)?.finish(pools, function, &flow))
}
