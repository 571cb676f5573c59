//! The Chaitin-Briggs allocator.
//!
//! It builds the interference graph, coalesces, simplifies and selects once. Where the classic algorithm would add
//! spill code and start again, one walk over the code keeps each variable in its colour as far as it can, and moves,
//! spills and reloads where it cannot. So ranges are split where that is needed, and the time does not depend on how
//! many rounds a function would take.

mod boundaries;
mod coalesce;
mod constraints;
mod direct;
mod displace;
mod finish;
mod graph;
mod outlook;
mod rewrite;
mod select;
mod shuffle;
mod variables;

use super::lives::Lives;
use super::machine::Machine;
use super::{Allocation, AllocationError, Problem, Settings};

pub(super) fn allocate(
    machine: &Machine,
    problem: &Problem,
    lives: Lives,
    settings: &Settings,
) -> Result<Allocation, AllocationError> {
    // What is merged with a pinned value is pinned too, which may be more than fits.
    if problem.values().iter().any(|value| value.is_pinned)
        && let Ok(allocation) = attempt(machine, problem, lives.clone(), settings, true)
    {
        return Ok(allocation);
    }
    attempt(machine, problem, lives, settings, false)
}

fn attempt(
    machine: &Machine,
    problem: &Problem,
    mut lives: Lives,
    settings: &Settings,
    merges_pinned: bool,
) -> Result<Allocation, AllocationError> {
    let variables = variables::split(problem, &mut lives);
    let mut graph = graph::Graph::build(machine, problem, &lives, variables);
    graph.merges_pinned = merges_pinned;
    graph.coalesce(settings.coalescing_factor);
    graph.colour(&lives, settings.bank_weight)?;
    // Both let the ends of a copy share a register.
    if settings.coalescing_factor > 0.0 {
        if let Some(draft) = graph.without_repair(&lives) {
            return Ok(draft.finish(machine, problem, &lives.flow));
        }
        graph.merge_settled();
    }
    graph.rename(&mut lives);
    let (variables, limits) = graph.into_variables();
    let draft = rewrite::Rewriter::new(machine, problem, &lives, &variables, &limits).run()?;
    Ok(draft.finish(machine, problem, &lives.flow))
}
