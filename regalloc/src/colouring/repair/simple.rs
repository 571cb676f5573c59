//! The instructions that need no constraint solver: copies, constants, and those whose operands are in place already.

use opsmith_core::Access;

use crate::allocation::{Location, SpillReason};
use crate::colouring::graph::{WebId, sort_key};
use crate::colouring::state::{Place, State, Step};
use crate::containers::PackedOption;
use crate::problem::AllocationError;

/// Frees the cheapest register of the pool for a web that is in none of them, and returns it.
fn make_room(state: &mut State, web: WebId) -> Option<u8> {
    let (pool, preferred) = (state.input.pool(web), state.preferences.register(web));
    if preferred.is_some_and(|register| state.places.is_free(pool, register)) {
        return preferred;
    }
    let candidates = if state.input.webs[web].is_pinned { preferred.as_slice() } else { &pool.order };
    let cost = |register: u8| {
        let occupants = state.places.occupants(pool, register).chunk_by(|a, b| a == b).filter_map(|same| same[0].get());
        state.copy_cost(web, register) + occupants.map(|occupant| state.eviction_cost(occupant)).sum::<f32>()
    };
    let costs = candidates.iter().map(|&register| (register, cost(register))).filter(|(_, cost)| cost.is_finite());
    let (register, _) = costs.min_by_key(|&(_, cost)| sort_key(cost))?;
    for unit in pool.units(register).iter() {
        if let Some(occupant) = state.places.occupant(unit) {
            state.store(occupant, SpillReason::Pressure);
            state.places.vacate(occupant);
        }
    }
    Some(register)
}

fn require_room(state: &mut State, web: WebId) -> Result<u8, AllocationError> {
    make_room(state, web).ok_or_else(|| state.input.unsatisfiable(state.cursor.instruction, web))
}

/// Takes the results of the previous instruction out of reserved registers.
pub(super) fn leave_reserved_registers(state: &mut State) {
    while let Some(web) = state.places.in_reserved_registers.pop() {
        let Some(from) = state.places.register(web) else { continue };
        // If the pool is full, the web goes straight to memory. That is a store, where an eviction is a store and a
        // move.
        let pool = state.input.pool(web);
        let has_room = pool.order.iter().any(|&register| state.places.is_free(pool, register));
        let to = if has_room { make_room(state, web) } else { None };
        match to {
            Some(to) => state.log.emit(web, Step::Move { from, to }),
            None => state.store(web, SpillReason::Pressure),
        }
        state.places.vacate(web);
        if let Some(to) = to {
            state.places.occupy(web, to);
        }
    }
}

/// Handles a constant instruction. If its web can be rematerialised, nothing is emitted until a use needs it.
pub(super) fn constant(state: &mut State) -> Result<(), AllocationError> {
    let instruction = state.cursor.instruction;
    let def = state.input.live.use_defs[instruction][0];
    state.places.forget(def.id);
    if def.is_live_after && state.is_constant(def.id) {
        state.places.set_stored(def.id, true);
    } else if def.is_live_after {
        let to = require_room(state, def.id)?;
        state.log.emit(def.id, Step::Materialise { instruction, to });
        state.define(def.id, to, instruction);
    }
    Ok(())
}

/// Handles a copy, member by member. A destination takes over the register of a source that dies, so that no move is
/// needed, unless it has a strong reason to be in its preferred register.
pub(super) fn copy(state: &mut State) -> Result<(), AllocationError> {
    let instruction = state.cursor.instruction;
    for (destination, source) in state.input.live.copied_members(instruction) {
        let web = destination.id;
        if web == source.id && source.is_use {
            if !destination.is_live_after {
                state.places.forget(web);
            }
            continue;
        }
        let from = if source.is_use { state.places.get(source.id) } else { Place::NOWHERE };
        if source.is_kill {
            state.places.forget(source.id);
        }
        state.places.forget(web);
        if !destination.is_live_after {
            continue;
        }
        let pool = state.input.pool(web);
        let takes_preferred = state.input.webs[web].is_pinned
            || state.preferences.is_strong(web, pool.family)
                && state.preferences.register(web).is_some_and(|preferred| state.places.is_free(pool, preferred));
        let to = match from.register {
            Some(register) if source.is_kill && !takes_preferred => register,
            _ => require_room(state, web)?,
        };
        match from.register {
            Some(from) if from != to => state.log.emit(source.id, Step::Move { from, to }),
            None if from.is_stored => state.log.emit(source.id, Step::Load { to }),
            _ => {}
        }
        state.define(web, to, instruction);
    }
    Ok(())
}

/// The fast path for a plain instruction. It applies if each operand is one register, each input is where it can be
/// used, and there is at most one new result, whose register is free. Otherwise it returns false, and has changed only
/// locations that the solver will overwrite.
#[inline]
pub(super) fn try_without_edits(state: &mut State) -> bool {
    let (input, instruction) = (state.input, state.cursor.instruction);
    let (operands, use_defs) = (input.function.operands(instruction), &input.live.use_defs[instruction]);
    if operands.len() != use_defs.len() || !input.function.clobbers(instruction).is_empty() {
        return false;
    }
    let ids = input.function.operand_ids(instruction);
    let mut has_new_result = false;
    for ((operand, use_def), id) in operands.iter().zip(use_defs).zip(ids.iter()) {
        let register = match operand.tie().map(|position| use_defs[position]) {
            None if use_def.is_use => state.places.register(use_def.id),
            _ if use_def.is_use || !use_def.is_def || has_new_result => None,
            None => state.preferences.register(use_def.id),
            Some(tied) if tied.is_use => state.places.register(tied.id),
            Some(_) => None,
        };
        let Some(register) = register.filter(|_| operand.apart_from == 0) else { return false };
        let web = &input.webs[use_def.id];
        // One member of a larger group may be anywhere, but a value of one member may ask for an alignment.
        let needs_alignment = web.is_group && {
            let value = input.function.value_of(operand);
            value.count == 1 && value.alignment > 1
        };
        if needs_alignment || !input.function.allows(operand, register) {
            return false;
        }
        if !use_def.is_use {
            // The result may replace an input that dies here, unless that is changed in place or the result is early.
            let is_replaceable = |occupant: WebId| {
                let mut mentions = use_defs.iter().filter(|other| other.id == occupant);
                operand.access != Access::EarlyWrite
                    && mentions.clone().any(|other| other.is_kill)
                    && !mentions.any(|other| other.is_use && other.is_def)
            };
            let is_available = |occupant: &PackedOption<WebId>| occupant.get().is_none_or(is_replaceable);
            let is_misplaced =
                (web.is_pinned || web.is_group) && state.preferences.register(use_def.id) != Some(register);
            if is_misplaced || !state.places.occupants(&input.pools[web.class], register).iter().all(is_available) {
                return false;
            }
            has_new_result = true;
        }
        state.log.locations[id] = Location::Register(register);
    }
    use_defs.iter().filter(|it| it.is_kill).for_each(|kill| state.places.forget(kill.id));
    for (def, id) in use_defs.iter().zip(ids.iter()).filter(|(it, _)| it.is_def) {
        state.places.forget(def.id);
        if let (true, Location::Register(register)) = (def.is_live_after, state.log.locations[id]) {
            state.define(def.id, register, instruction);
        }
    }
    true
}
