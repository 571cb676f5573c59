//! The backtracking search for the registers of a run's bundles. It takes the first solution that it finds.

use super::bundles::{Bundle, Bundles, claims_of};
use super::reservations::Reservations;
use super::run::{Claim, Role, Run, Time};
use crate::colouring::state::{MIN_EVICTION_COST, MOVE_COST, State};
use crate::problem::AllocationError;

/// How many choices the search may take back before it gives up. Without a limit, one operand too many for a large
/// pool would have it try every permutation.
const BACKTRACK_LIMIT: u32 = 20_000;

/// The cost of taking the register of a web that dies in the run but has not been placed yet. That web will have to be
/// moved. It is a little less than [`MOVE_COST`], since a constraint may move the web anyway.
const DISPLACED_INPUT_COST: f32 = 0.9;

/// The bonus for bringing an input to a register that another use of it is brought to already, which saves an edit. It
/// only has to break the tie with a free register.
const SHARED_INPUT_BONUS: f32 = 0.01;

/// Gives every claim of every bundle a register.
pub(super) fn place_bundles(
    state: &State,
    run: &mut Run,
    bundles: &mut Bundles,
    reservations: &mut Reservations,
) -> Result<(), AllocationError> {
    // The bundles before `depth` have been placed.
    let (mut depth, mut deepest, mut backtracks_left) = (0, 0, BACKTRACK_LIMIT);
    while depth < bundles.in_order.len() {
        deepest = deepest.max(depth);
        let Some(first) = Pricing { state, run, bundles, reservations }.cheapest(&bundles.in_order[depth]) else {
            if depth == 0 || backtracks_left == 0 {
                let culprit = bundles.in_order[deepest].leader;
                return Err(state.input.unsatisfiable(run.operands[culprit].instruction, run.first_claim(culprit).web));
            }
            bundles.in_order[depth].untried = bundles.in_order[depth].domain;
            (depth, backtracks_left) = (depth - 1, backtracks_left - 1);
            reservations.roll_back(bundles.in_order[depth].checkpoint);
            continue;
        };
        let (bundle, checkpoint) = (&mut bundles.in_order[depth], reservations.checkpoint());
        bundle.untried.remove(first);
        bundle.checkpoint = checkpoint;
        let is_placed = bundles.operands(&bundles.in_order[depth]).iter().all(|&operand| {
            run.operands[operand].claims.iter().all(|claim| {
                run.register_of(&state.input, operand, run.claims[claim].member, first)
                    .is_some_and(|register| reservations.reserve(&state.input, run, claim, register))
            })
        });
        if is_placed {
            depth += 1;
        } else {
            reservations.roll_back(checkpoint);
        }
    }
    Ok(())
}

/// What the cost of a choice depends on.
struct Pricing<'a, 'b> {
    state: &'a State<'b>,
    run: &'a Run,
    bundles: &'a Bundles,
    reservations: &'a Reservations,
}

impl Pricing<'_, '_> {
    /// The cheapest untried first register of a bundle. The likeliest come first, as one that is free of cost ends the
    /// scan.
    fn cheapest(&self, bundle: &Bundle) -> Option<u8> {
        let web = self.run.first_claim(bundle.leader).web;
        let (pool, mut untried) = (self.state.input.pool(web), bundle.untried);
        let likeliest = self.state.places.register(web).into_iter().chain(self.state.preferences.register(web));
        let reserved = untried & !pool.registers;
        let (mut best, mut best_cost) = (None, f32::INFINITY);
        for first in likeliest.chain(reserved.iter()).chain(pool.order.iter().copied()) {
            if !untried.contains(first) {
                continue;
            }
            untried.remove(first);
            let cost = self.cost(bundle, first, best_cost);
            if cost < best_cost {
                (best, best_cost) = (Some(first), cost);
            }
            if best_cost <= 0.0 || untried.is_empty() {
                break;
            }
        }
        best
    }

    /// The cost, in moves, of starting a bundle at `first`. It is infinite if that is impossible, and may be if it
    /// cannot be less than `bound`.
    fn cost(&self, bundle: &Bundle, first: u8, bound: f32) -> f32 {
        let Self { state, run, bundles, reservations } = *self;
        let mut cost = 0.0;
        for claim in claims_of(run, bundles.operands(bundle)) {
            let Some(register) = run.register_of(&state.input, claim.operand, claim.member, first) else {
                return f32::INFINITY;
            };
            let is_there = claim.is_input() && state.places.register(claim.web) == Some(register);
            cost += if is_there { 0.0 } else { self.own_cost(claim, register) };
            let mut previous_occupant = None;
            for unit in state.input.pool(claim.web).units(register).iter() {
                let occupant = state.places.occupant(unit);
                let mut is_paid_for = false;
                for other in reservations.claims_on(run, unit) {
                    if run.are_in_conflict(claim, other) {
                        return f32::INFINITY;
                    }
                    is_paid_for |= other.role != Role::Placeholder && Some(other.web) != occupant;
                    let shares_input = claim.is_input() && other.role == Role::Input && !is_there;
                    cost -= if shares_input { SHARED_INPUT_BONUS } else { 0.0 };
                }
                // What remains is the cost to the web that is in the register now, charged once.
                if occupant == previous_occupant || is_there || is_paid_for || claim.role == Role::Placeholder {
                    continue;
                }
                let Some(occupant) = occupant else { continue };
                previous_occupant = Some(occupant);
                // If a result overwrites another web, that input's claim has paid for clearing the register.
                let is_paid_by_input = claim.overwrites.is_some() && !claim.overwrites.is(occupant);
                if run.is_survived_by(occupant) && (!is_paid_by_input || state.input.webs[occupant].is_pinned) {
                    // The bound saves looking up the occupant's next use.
                    cost +=
                        if cost + MIN_EVICTION_COST >= bound { f32::INFINITY } else { state.eviction_cost(occupant) };
                } else if claim.from == Time::START && !reservations.is_claimed(unit) {
                    cost += DISPLACED_INPUT_COST;
                }
            }
        }
        cost
    }

    /// What a register that a claim's web is not in yet costs that web. A load is not counted, as all registers need
    /// it.
    #[inline]
    fn own_cost(&self, claim: &Claim, register: u8) -> f32 {
        let stays_there = match claim.role {
            Role::Placeholder => false,
            Role::Result => claim.until == Time::AFTER_RUN,
            _ if self.state.places.register(claim.web).is_some() => return MOVE_COST,
            _ => self.run.is_survived_by(claim.web),
        };
        if stays_there { self.state.copy_cost(claim.web, register) } else { 0.0 }
    }
}
