//! The fast path for a colouring that needs no repair, as in most short functions: each web stays in its colour.

use opsmith_core::Access;

use super::graph::{Graph, WebId};
use crate::allocation::{Action, Draft, Edit, Location, Site};
use crate::containers::{Id, IdVec};
use crate::liveness::{LiveSets, UseDef};
use crate::problem::{Allocator, InstructionKind};

/// The allocation, if the colours alone meet every constraint. It gives up on groups, aliasing, ties and operands that
/// must be apart. Every use must be defined.
pub(super) fn allocate(graph: &Graph, live: &LiveSets<WebId>) -> Option<Draft> {
    let keeps_its_colour = |id: WebId| {
        let (web, merged) = (&graph.webs[id], &graph.webs[graph.merged.root(id)]);
        let is_clobbered = |colour| graph.penalties.get(merged).is_some_and(|it| it.clobbered.contains(colour));
        !web.is_group
            && !graph.pools[web.class].has_aliases
            && merged.colour.is_some_and(|colour| !is_clobbered(colour))
    };
    if !graph.webs.ids().all(keeps_its_colour) {
        return None;
    }
    let function = graph.function;
    let mut draft = Draft::new(Allocator::Colouring, IdVec::filled(function.operand_count(), Location::None));
    let colour = |it: &UseDef<WebId>| graph.webs[graph.merged.root(it.id)].colour;
    let edit = |it: &UseDef<WebId>, action| {
        let web = &graph.webs[it.id];
        Edit { class: web.class, size: web.size, count: 1, action }
    };
    for instruction in graph.flow.instructions(function) {
        let use_defs = &live.use_defs[instruction];
        match (function.kind(instruction), use_defs) {
            (InstructionKind::Constant, [to]) if to.is_live_after => {
                let action = Action::Materialise { instruction: instruction.index() as u32, to: colour(to)? };
                draft.add_edit(Site::Before(instruction), edit(to, action));
            }
            (InstructionKind::Copy, [to, from]) if to.is_live_after && colour(to) != colour(from) => {
                let action = Action::Move { from: colour(from)?, to: colour(to)? };
                draft.add_edit(Site::Before(instruction), edit(from, action));
            }
            (InstructionKind::Plain, _) => {
                let locations = &mut draft.locations[function.operand_ids(instruction)];
                for ((operand, use_def), location) in function.operands(instruction).iter().zip(use_defs).zip(locations)
                {
                    let register = colour(use_def)?;
                    // An early result that is also an input needs two registers, and a web has one colour.
                    let is_also_input = || use_defs.iter().any(|other| other.is_use && other.id == use_def.id);
                    if operand.apart_from != 0
                        || operand.access == Access::EarlyWrite && is_also_input()
                        || !function.allows(operand, register)
                        || operand.tied_to.is_some()
                    {
                        return None;
                    }
                    *location = Location::Register(register);
                }
            }
            _ => {}
        }
    }
    Some(draft)
}
