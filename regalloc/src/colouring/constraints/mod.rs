//! Finds registers for the operands of one instruction, or of several joined ones, whatever their constraints.
//!
//! Instruction n of the run reads at time 3n, clobbers at 3n + 1 and writes at 3n + 2. Each member of each operand
//! claims a register for a span of time. Operands that must keep a distance form a bundle, and a search places the
//! bundles, the cheapest choice first, going back when one has no place.

mod collect;
mod commit;
mod search;

use std::ops::Range;

use super::rewrite::Rewriter;
use crate::lists::NONE;
use crate::machine::Machine;
use crate::{AllocationError, Operand, Registers};

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// The variable must be brought here. Other reads of it may share the register.
    Input,
    /// The same, where the register is overwritten early, so that nothing may share it.
    OwnInput,
    Result,
    /// It takes no time and needs no contents, and counts only for keeping operands apart.
    Name,
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    demand: u32,
    member: u8,
    variable: u32,
    role: Role,
    from: u32,
    to: u32,
    /// For a result, the input that it overwrites.
    replaces: u32,
    register: u8,
}

/// One operand.
#[derive(Clone, Debug)]
struct Demand {
    operand: Operand,
    instruction: usize,
    position: usize,
    claims: Range<usize>,
    /// The demand that leads its bundle, and how many members after that one's first it starts.
    leader: usize,
    offset: i32,
    /// Whether it accepts a slot and is not in the search.
    is_optional: bool,
}

#[derive(Clone, Debug)]
struct Bundle {
    leader: usize,
    /// Its part of [`Solver::members`].
    members: Range<usize>,
    /// The first registers that the leader can have.
    options: Registers,
    /// Those that have not been tried under the present choices for earlier bundles.
    untried: Registers,
    /// How long [`Solver::holds`] was before it was placed.
    holds: usize,
}

#[derive(Default)]
pub(super) struct Solver {
    instructions: Range<usize>,
    demands: Vec<Demand>,
    claims: Vec<Claim>,
    bundles: Vec<Bundle>,
    /// The demands, sorted by bundle.
    members: Vec<usize>,
    /// The placed claims on each unit, as a list: the latest entry of `holds`.
    latest: Vec<u32>,
    /// A unit, a claim on it, and the entry before.
    holds: Vec<(usize, u32, u32)>,
    /// The variables written so far, each with the claim of its last write.
    written: Vec<(u32, usize)>,
    /// The variables that outlive the run and may have to move, with the distances of their next reads.
    survivors: Vec<(u32, u32)>,
    settled: Vec<(u32, Option<u8>)>,
}

impl Solver {
    pub fn new(machine: &Machine) -> Self {
        Self { latest: vec![NONE; machine.units], ..Self::default() }
    }

    fn claims_on(&self, unit: usize) -> impl Iterator<Item = &Claim> {
        let entry = |index: u32| self.holds.get(index as usize);
        std::iter::successors(entry(self.latest[unit]), move |hold| entry(hold.2))
            .map(|hold| &self.claims[hold.1 as usize])
    }

    fn release(&mut self, holds: usize) {
        self.holds.drain(holds..).rev().for_each(|(unit, _, before)| self.latest[unit] = before);
    }

    fn are_in_conflict(&self, a: &Claim, b: &Claim) -> bool {
        let (first, second) = (&self.demands[a.demand as usize], &self.demands[b.demand as usize]);
        let avoids = |a: &Demand, b: &Demand| b.position < 32 && a.operand.apart_from >> b.position & 1 != 0;
        if a.demand != b.demand
            && first.instruction == second.instruction
            && (avoids(first, second) || avoids(second, first))
        {
            return true;
        }
        let is_shared = (a.role, b.role) == (Role::Input, Role::Input) && a.variable == b.variable;
        a.role != Role::Name && b.role != Role::Name && !is_shared && a.from <= b.to && b.from <= a.to
    }

    /// Demands that member `a.1` of demand `a.0` and member `b.1` of demand `b.0` share a register.
    fn link(&mut self, a: (usize, u8), b: (usize, u8)) -> bool {
        let [(leader, at), (other, other_at)] = [a, b]
            .map(|(demand, member)| (self.demands[demand].leader, self.demands[demand].offset + i32::from(member)));
        if leader == other {
            return at == other_at;
        }
        // The longer operand leads, since its shape says how to step from member to member.
        let is_longer = self.demands[leader].operand.part.count >= self.demands[other].operand.part.count;
        let (kept, gone, shift) =
            if is_longer { (leader, other, at - other_at) } else { (other, leader, other_at - at) };
        for demand in self.demands.iter_mut().filter(|demand| demand.leader == gone) {
            demand.leader = kept;
            demand.offset += shift;
        }
        true
    }
}

impl Rewriter<'_> {
    pub fn solve(&mut self, instructions: Range<usize>) -> Result<(), AllocationError> {
        self.solver.instructions = instructions;
        self.collect()?;
        self.bundle();
        self.search()?;
        self.place_optional();
        self.save_survivors()?;
        self.commit();
        Ok(())
    }

    fn survives(&self, variable: u32) -> bool {
        self.states[variable as usize].ends_at != self.position
    }
}
