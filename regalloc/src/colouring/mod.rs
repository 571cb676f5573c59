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

use self::graph::{Graph, Pinned, Search};
use self::state::Input;
use crate::allocation::Allocation;
use crate::liveness::LaneLiveness;
use crate::problem::{AllocationError, Function, Pools, Settings};

/// A random walk gets through the placements of a few pinned registers. Among many it would only delay the refusal.
const MOST_MEMBERS_FOR_RANDOM_WALK: usize = 64;

pub(crate) fn allocate(
    pools: &Pools,
    function: Function,
    liveness: LaneLiveness,
    settings: &Settings,
) -> Result<Allocation, AllocationError> {
    let pinned_members: usize =
        function.values().iter().filter(|value| value.is_pinned).map(|it| usize::from(it.count)).sum();
    let attempt = |liveness, pinned, search| attempt(pools, function, liveness, settings, pinned, search);
    if pinned_members == 0 {
        return attempt(liveness, Pinned::KeepApart, Search::Greedy);
    }
    // A web that is coalesced with a pinned one becomes pinned too, and then there may be more pinned webs than fit.
    attempt(liveness.clone(), Pinned::Coalesce, Search::Greedy)
        .or_else(|_| attempt(liveness.clone(), Pinned::KeepApart, Search::Greedy))
        .or_else(|error| match pinned_members <= MOST_MEMBERS_FOR_RANDOM_WALK {
            true => attempt(liveness, Pinned::KeepApart, Search::RandomWalk).map_err(|_| error),
            false => Err(error),
        })
}

fn attempt(
    pools: &Pools,
    function: Function,
    liveness: LaneLiveness,
    settings: &Settings,
    pinned: Pinned,
    search: Search,
) -> Result<Allocation, AllocationError> {
    let LaneLiveness { flow, lanes, sets, undefined } = liveness;
    let (webs, mut live) = graph::renumber(function, &flow, sets, lanes.count(), &undefined);
    let mut graph = Graph::build(pools, function, &flow, &live, webs, !undefined.is_empty());
    let coalesces = settings.coalescing_factor > 0.0;
    if coalesces {
        graph::coalesce(&mut graph, settings.coalescing_factor, pinned);
    }
    graph::colour(&mut graph, &live, settings.bank_weight, search)?;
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
