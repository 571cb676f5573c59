//! The cost model of the repair walk. Costs are in moves, and compare the choices at one instruction, so block
//! frequencies play no part. Loops count through next-use distances and preferences.

use super::State;
use crate::colouring::graph::WebId;
use crate::containers::Id;

/// The unit of all costs.
pub(crate) const MOVE_COST: f32 = 1.0;

/// A next-use distance from which on a use counts as out of sight. It is meant to exceed the length of a loop's body.
pub(crate) const FAR: u32 = 10_000;

/// Added to a distance for each loop that has to end before the use. It exceeds [`FAR`], so a use after the loop is
/// further away than one in its next iteration.
const LOOP_EXIT_DISTANCE: u32 = 2 * FAR;

/// How many of the enclosing loops a distance considers. It bounds the work for deep nests.
const MAX_LOOPS_CONSIDERED: usize = 8;

/// The straight-line distance of a use that is further away than this, or of no use at all.
const MAX_DISTANCE: u32 = MAX_LOOPS_CONSIDERED as u32 * LOOP_EXIT_DISTANCE;

/// The cost of evicting a web that is stored, that the loop's header wants in memory, and that this iteration is done
/// with. Nothing is lost, so this is less than even [`WEAK_PREFERENCE_COST`]. No eviction costs less.
pub(crate) const MIN_EVICTION_COST: f32 = 0.2;

/// What any other eviction costs at least, for its reload. It exceeds the greatest copy cost, 1.4, so a free register
/// always wins over such an eviction.
const RELOAD_COST: f32 = 1.5;

/// An eviction costs `NEAR_USE_WEIGHT / (distance + NEAR_USE_HALVING_DISTANCE)` more, so that the furthest next use is
/// the cheapest. The term is 8 moves for a use in the next instant, and half of that 8 instructions on.
const NEAR_USE_WEIGHT: f32 = 64.0;
const NEAR_USE_HALVING_DISTANCE: f32 = 8.0;

/// The next use of a stored web counts as this much further away: its eviction needs one edit in place of two.
const STORED_DISTANCE_FACTOR: f32 = 2.0;

/// The same for a constant, whose one edit does not even touch memory.
const CONSTANT_DISTANCE_FACTOR: f32 = 4.0;

/// The cost of missing a strong preference. That takes a move later, so it is better to pay for one now.
const STRONG_PREFERENCE_COST: f32 = 1.1;

/// The cost of missing any other preference. The web may take another's colour, but often no move comes of it.
const WEAK_PREFERENCE_COST: f32 = 0.3;

/// The cost of a register that has a penalty for the web. Of the three tie-breakers, it is the likeliest to cause an
/// edit.
const PENALISED_REGISTER_COST: f32 = 0.15;

/// The cost of a register that the loop's header expects to hold some web. It has to be free again by the back edge.
const HEADER_REGISTER_COST: f32 = 0.1;

/// The cost of missing the register of a fixed operand. It is the least, as any other register misses it too.
const MISSED_HINT_COST: f32 = 0.05;

impl State<'_> {
    /// How many instructions after the current one a web is next used. Loop exits add to it, as in Braun and Hack's
    /// spiller, so that what a loop does not use is evicted first.
    pub fn next_use_distance(&self, web: WebId) -> u32 {
        let (uses, now) = (self.lookahead.uses(web), self.cursor.position);
        let (past, coming) = uses.split_at(uses.partition_point(|&position| position <= now));
        let next = coming.first().copied();
        let mut exits = 0;
        for id in self.preferences.open_loops().take(MAX_LOOPS_CONSIDERED) {
            let body = self.lookahead.loop_positions(id);
            if next.is_some_and(|next| next < body.end) {
                break;
            }
            if let Some(&first_in_body) = past.get(past.partition_point(|&position| position < body.start)) {
                let via_back_edge = now.distance_to(body.end) + body.start.distance_to(first_in_body);
                // A web that the innermost header wants in memory is reloaded in the next iteration in any case.
                let is_reloaded_anyway = exits == 0 && self.preferences.register(web).is_none();
                return exits + via_back_edge + if is_reloaded_anyway { FAR } else { 0 };
            }
            exits += LOOP_EXIT_DISTANCE;
        }
        exits + next.map_or(MAX_DISTANCE, |next| now.distance_to(next).min(MAX_DISTANCE))
    }

    /// Like [`next_use_distance`](Self::next_use_distance), but a use by the current instruction counts.
    pub fn next_use_distance_from_here(&self, web: WebId) -> u32 {
        let here = self.cursor.position.up_to(self.cursor.position.plus(1));
        if self.lookahead.uses_in(web, here).is_empty() { self.next_use_distance(web) } else { 0 }
    }

    /// The cost of taking a live web's register away. It follows Belady's rule: the further the next use, the less.
    pub fn eviction_cost(&self, web: WebId) -> f32 {
        if self.input.webs[web].is_pinned {
            return f32::INFINITY;
        }
        let (distance, preference) = (self.next_use_distance(web), self.preferences.get(web));
        let is_stored = self.places.get(web).is_stored;
        if preference.is_loop_carried && preference.register.is_none() && distance >= FAR && is_stored {
            return MIN_EVICTION_COST;
        }
        let distance_factor = match (self.is_constant(web), is_stored) {
            (true, _) => CONSTANT_DISTANCE_FACTOR,
            (false, true) => STORED_DISTANCE_FACTOR,
            (false, false) => 1.0,
        };
        let near_use_cost = NEAR_USE_WEIGHT / (distance as f32 * distance_factor + NEAR_USE_HALVING_DISTANCE);
        RELOAD_COST + near_use_cost
    }

    /// The cost of the copies that may be needed later if a web is put into `register` now.
    pub fn copy_cost(&self, id: WebId, register: u8) -> f32 {
        let (web, preferred) = (&self.input.webs[id], self.preferences.register(id));
        if preferred == Some(register) {
            return 0.0;
        }
        let cost_if = |condition: bool, cost: f32| if condition { cost } else { 0.0 };
        let missed_preference = match preferred {
            Some(_) if self.preferences.is_strong(id, self.input.pools[web.class].family) => STRONG_PREFERENCE_COST,
            Some(_) => WEAK_PREFERENCE_COST,
            None => 0.0,
        };
        let penalised = cost_if(self.input.penalties.cost(web, register) > 0.0, PENALISED_REGISTER_COST);
        let missed_hint = cost_if(web.hint.is_some_and(|hint| hint != register), MISSED_HINT_COST);
        let header_register = cost_if(self.preferences.is_header_register(web.class, register), HEADER_REGISTER_COST);
        missed_preference + penalised + missed_hint + header_register
    }
}
