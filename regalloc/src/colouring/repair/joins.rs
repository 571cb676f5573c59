//! Chooses where the webs are at the start of a join: a block with several entries that heads no loop.

use super::boundaries::Incoming;
use crate::colouring::state::{FAR, Place, State};
use crate::containers::IdRange;
use crate::problem::Registers;

/// The webs choose in three rounds, so that as many as possible need no edit on at least one edge.
pub(super) fn choose_places(state: &mut State, incoming: &Incoming) {
    // First the webs that are in their preferred register on some edge.
    let mut unplaced = Vec::new();
    for live_in in incoming.live_ins() {
        if live_in.places().all(|place| place.register.is_none()) {
            continue;
        }
        // A register would cost a reload on some edge, which is wasted if the web loses it again before its next use.
        if live_in.places().any(Place::is_only_stored) {
            let distance = state.next_use_distance_from_here(live_in.web);
            if distance >= FAR
                || state.lookahead.has_clobber_in(IdRange::with_len(state.cursor.position, distance as usize))
            {
                continue;
            }
        }
        let preferred = state.preferences.register(live_in.web);
        let is_there = live_in.places().any(|place| place.register == preferred);
        if !live_in.take_first_free(state, preferred.filter(|_| is_there)) {
            unplaced.push(live_in);
        }
    }
    // Then any register that the web has on some edge.
    unplaced.retain(|live_in| {
        let registers: Registers = live_in.places().filter_map(|place| place.register).collect();
        !live_in.take_first_free(state, registers.iter())
    });
    // Then any free register, for the webs that would need no reload.
    for live_in in unplaced.into_iter().filter(|live_in| !live_in.places().any(Place::is_only_stored)) {
        let (preferred, pool) = (state.preferences.register(live_in.web), state.input.pool(live_in.web));
        live_in.take_first_free(state, preferred.into_iter().chain(pool.order.iter().copied()));
    }
    incoming.live_ins().for_each(|live_in| live_in.decide_if_stored(state));
}
