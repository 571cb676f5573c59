//! Bundles: sets of operands whose registers all follow from the first register of one of them, the leader.

use std::ops::Range;

use opsmith_core::internal::sort_by_number;

use super::reservations::ReservationId;
use super::run::{Claim, ClaimId, Role, Run, RunOperandId, Time};
use crate::colouring::state::{Input, State};
use crate::containers::Id;
use crate::problem::Registers;

#[derive(Clone, Debug)]
pub(super) struct Bundle {
    pub leader: RunOperandId,
    /// Its share of [`Bundles::operands`].
    operands: Range<usize>,
    /// The first registers that the leader could have if there were no other bundles.
    pub domain: Registers,
    /// The part of the domain that the search has not tried under its present choices for the earlier bundles.
    pub untried: Registers,
    /// The state of the reservations before the search placed it.
    pub checkpoint: ReservationId,
}

/// Among equally constrained bundles, the order in which they choose. Inputs that are in registers are first, so that
/// they can stay there.
enum Precedence {
    InputInRegister,
    InputInMemory,
    Result,
    Placeholder,
}

#[derive(Default)]
pub(super) struct Bundles {
    /// In the order in which the search places them.
    pub in_order: Vec<Bundle>,
    /// The operands that take part in the search, sorted by bundle.
    operands: Vec<RunOperandId>,
}

impl Bundles {
    /// Replaces the bundles by those of `run`.
    pub fn collect(&mut self, state: &State, run: &Run) {
        self.operands.clear();
        self.operands.extend(run.operands.ids().filter(|&id| !run.operands[id].is_deferred));
        sort_by_number(&mut self.operands, |&id| run.operands[id].leader.number());
        self.in_order.clear();
        let mut start = 0;
        for members in self.operands.chunk_by(|&a, &b| run.operands[a].leader == run.operands[b].leader) {
            let (leader, operands) = (run.operands[members[0]].leader, start..start + members.len());
            start = operands.end;
            let (domain, checkpoint) = (domain(&state.input, run, members), ReservationId::default());
            self.in_order.push(Bundle { leader, operands, domain, untried: domain, checkpoint });
        }
        // The most constrained go first: those without a choice, then the widest, then those with the smallest domain.
        sort_by_number(&mut self.in_order, |bundle| {
            let claim = run.first_claim(bundle.leader);
            let precedence = match claim.role {
                Role::Result => Precedence::Result,
                Role::Placeholder => Precedence::Placeholder,
                _ if state.places.register(claim.web).is_some() => Precedence::InputInRegister,
                _ => Precedence::InputInMemory,
            };
            let (choices, width) = (bundle.domain.len(), run.operands[bundle.leader].operand.part.count);
            [u16::from(choices > 1), !u16::from(width), choices as u16, precedence as u16]
        });
    }

    #[inline]
    pub fn operands(&self, bundle: &Bundle) -> &[RunOperandId] {
        &self.operands[bundle.operands.clone()]
    }
}

/// The claims of some operands.
#[inline]
pub(super) fn claims_of<'a>(run: &'a Run, operands: &'a [RunOperandId]) -> impl Iterator<Item = &'a Claim> + Clone {
    let ids = operands.iter().flat_map(|&operand| run.operands[operand].claims.iter());
    ids.map(|id: ClaimId| &run.claims[id])
}

/// The first registers for a bundle's leader that meet the constraints of each of its operands.
fn domain(input: &Input, run: &Run, members: &[RunOperandId]) -> Registers {
    let Input { function, webs, .. } = *input;
    let (operands, claims) = (members.iter().map(|&id| &run.operands[id]), claims_of(run, members));
    let pool = input.pool(run.first_claim(members[0]).web);
    let is_fixed = operands.clone().any(|it| it.operand.allowed.as_fixed().is_some());
    let usable = if is_fixed { Registers::ALL } else { pool.registers };
    let at_leader = operands.clone().filter(|it| it.offset == 0);
    let allowed = at_leader.fold(usable, |set, it| set & function.registers(it.operand.allowed));
    if run.instructions.len() == 1
        && claims.clone().all(|claim| !webs[claim.web].is_pinned)
        && operands.clone().all(|it| !function.value_of(&it.operand).is_group())
    {
        return allowed;
    }
    let suits = |claim: &Claim, first: u8| {
        let Some(register) = run.register_of(input, claim.operand, claim.member, first) else { return false };
        let (operand, web) = (&run.operands[claim.operand].operand, &webs[claim.web]);
        let value = function.value_of(operand);
        let fits_operand = match claim.member.checked_sub(1) {
            None => value.is_aligned(operand.part, register) && function.allows(operand, register),
            // The operand may stride or wrap differently from the leader.
            Some(previous) => pool.step(value, register, -1) == run.register_of(input, claim.operand, previous, first),
        };
        // A result is safe from the clobbers of its own instruction, even an early one.
        let exposed_from = if claim.role == Role::Result { claim.from.write_stage() } else { Time::START };
        fits_operand
            && usable.contains(register)
            && (!web.is_pinned || claim.role == Role::Placeholder || web.colour == Some(register))
            && run.escapes_clobbers(input, claim.web, register, exposed_from..claim.until)
    };
    allowed.iter().filter(|&first| claims.clone().all(|claim| suits(claim, first))).collect()
}
