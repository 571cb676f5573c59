//! Chooses where the webs are at a loop's header. Every iteration has to end with them there again.

use opsmith_core::internal::sort_by_number;

use super::boundaries::{Incoming, LiveIn};
use crate::colouring::graph::WebId;
use crate::colouring::state::{Input, LoopId, LoopSummary, Position, State};
use crate::containers::{IdRange, IdVec};
use crate::problem::{ClassId, Pool, Registers};

/// A web that did not get its colour at once.
struct Waiting<'a> {
    live_in: LiveIn<'a>,
    /// How often the loop uses it.
    use_count: usize,
    has_usable_colour: bool,
}

struct HeaderPlanner<'a> {
    input: Input<'a>,
    body: IdRange<Position>,
    summary: LoopSummary,
    /// For each family, the units left at the loop's fullest point if all waiting webs stay in memory. It may be
    /// negative.
    spare_units: IdVec<ClassId, isize>,
}

/// The webs that the loop uses get their colours. What the pressure in the loop leaves then goes to its other webs, the
/// most used first, and last to the webs that are only live through it.
pub(super) fn choose_places(state: &mut State, incoming: &Incoming, id: LoopId) {
    let (input, summary) = (state.input, state.lookahead.take_summary(id));
    let spare = |(family, pool): (ClassId, &Pool)| pool.capacity() as isize - summary.pressure[family] as isize;
    let spare_units = input.pools.iter().map(spare).collect();
    let mut planner = HeaderPlanner { input, body: state.lookahead.loop_positions(id), summary, spare_units };
    let mut waiting: Vec<_> = incoming.live_ins().filter_map(|live_in| planner.offer_colour(state, live_in)).collect();
    sort_by_number(&mut waiting, |it| [!(it.use_count as u32), u32::from(!it.has_usable_colour)]);
    waiting.into_iter().for_each(|it| planner.offer_spare_register(state, it));
    incoming.live_ins().for_each(|live_in| planner.decide_if_stored(state, live_in));
    state.preferences.open_loop(id, incoming.webs(), &input, &state.places);
}

/// The register that a web has on the way into the loop.
fn incoming_register(live_in: LiveIn) -> Option<u8> {
    live_in.places().find_map(|place| place.register)
}

impl HeaderPlanner<'_> {
    /// Whether the loop needs more registers of a family than there are.
    fn is_over_pressure(&self, family: ClassId) -> bool {
        self.summary.pressure[family] > self.input.pools[family].capacity()
    }

    /// The registers in which the loop would destroy a web.
    fn clobbered(&self, web: WebId) -> Registers {
        let web = &self.input.webs[web];
        self.input.pools.clobbered(&self.summary.clobbers, web.class, web.size)
    }

    /// Gives a web its colour if the loop uses the web and leaves that register alone. Otherwise the web has to wait.
    fn offer_colour<'a>(&mut self, state: &mut State, live_in: LiveIn<'a>) -> Option<Waiting<'a>> {
        let (web, pool) = (live_in.web, self.input.pool(live_in.web));
        let colour = self.input.webs[web].colour.filter(|&colour| !self.clobbered(web).contains(colour));
        // If everything fits, a web that arrives in its colour keeps it, and its uses need not be looked up.
        let is_settled = incoming_register(live_in) == colour
            && !self.is_over_pressure(pool.family)
            && self.summary.clobbers.is_empty();
        if is_settled && live_in.take_first_free(state, colour) {
            return None;
        }
        let use_count = state.lookahead.uses_in(web, self.body).len();
        if live_in.take_first_free(state, colour.filter(|_| use_count > 0)) {
            return None;
        }
        self.spare_units[pool.family] += pool.width as isize;
        Some(Waiting { live_in, use_count, has_usable_colour: colour.is_some() })
    }

    /// Gives a waiting web a register, if one is worth having. The best is idle: no web of the loop has it as its
    /// colour.
    fn offer_spare_register(&mut self, state: &mut State, Waiting { live_in, use_count, .. }: Waiting) {
        let (web, pool) = (&self.input.webs[live_in.web], self.input.pool(live_in.web));
        let unclobbered = !self.clobbered(live_in.web);
        let idle = !self.input.pools.aliases_of_all(&self.summary.busy, web.class);
        let has_room = self.spare_units[pool.family] >= pool.width as isize;
        // A member of a group is of little use away from the others.
        let others = if web.is_group { &[][..] } else { &pool.order };
        let incoming = incoming_register(live_in);
        let candidates = incoming.into_iter().chain(web.colour).chain(others.iter().copied());
        let take_within = |state: &mut State, set: Registers| {
            live_in.take_first_free(state, candidates.clone().filter(|&register| set.contains(register)))
        };
        let is_placed = if use_count == 0 {
            // A web that the loop does not use is never loaded for it.
            let colour = web.colour.filter(|&colour| unclobbered.contains(colour));
            has_room
                && incoming.is_some()
                && (take_within(state, unclobbered & idle)
                    || live_in.take_first_free(state, colour)
                    || take_within(state, unclobbered))
        } else {
            // A register that the loop takes away still helps, if no clobber comes before the first use.
            let first_use = state.lookahead.uses_in(live_in.web, self.body)[0];
            let lasts_until_use = !state.lookahead.has_clobber_in(state.cursor.position.up_to(first_use));
            has_room && (take_within(state, unclobbered & idle) || take_within(state, unclobbered))
                || live_in.take_first_free(state, web.colour.filter(|_| lasts_until_use))
                || has_room && lasts_until_use && take_within(state, Registers::ALL)
        };
        self.spare_units[pool.family] -= if is_placed { pool.width as isize } else { 0 };
    }

    /// A web that the loop may evict but never redefines is stored once, on the way in. One that it redefines does not
    /// count as stored, or each iteration would end with a store.
    fn decide_if_stored(&self, state: &mut State, live_in: LiveIn) {
        live_in.decide_if_stored(state);
        let (web, place) = (live_in.web, state.places.get(live_in.web));
        let Some(register) = place.register else { return };
        let may_be_evicted = !self.input.webs[web].is_pinned
            && (self.is_over_pressure(self.input.pool(web).family) || self.clobbered(web).contains(register));
        if (place.is_stored || may_be_evicted) && !state.is_constant(web) {
            let is_redefined = state.lookahead.has_def_in(web, self.body);
            state.places.set_stored(web, !is_redefined);
        }
    }
}
