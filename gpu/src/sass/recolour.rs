//! Colours ptxas's live ranges again. Every value is pinned, so the same instructions could run on the new registers.

use std::collections::BTreeSet;

use opsmith_regalloc::{Access, Allocation, AllocationError, AllocationErrorKind, Operand, Registers, ValueId};

use super::code::{Instruction, Role};
use super::liveness::{Liveness, callees};
use super::rules::Context;
use super::webs::{self, Grouping};
use crate::colouring::{self, CLASS, Colouring};
use crate::error::{Error, Result};
use crate::profile::MAX_REGISTERS;
use crate::{Peak, Profile};

pub struct Ranges<'r> {
    code: &'r [Instruction<'r>],
    context: &'r Context,
    profile: &'r Profile,
    liveness: Liveness,
    grouping: Grouping,
}

/// A problem, and the instruction that each of its own belongs to.
pub struct Lowered<'p> {
    colouring: Colouring<'p>,
    origins: Vec<usize>,
}

impl<'r> Ranges<'r> {
    pub fn new(code: &'r [Instruction<'r>], context: &'r Context, profile: &'r Profile) -> Self {
        let liveness = Liveness::new(code, context, profile);
        let grouping = webs::group(code, &liveness);
        Self { code, context, profile, liveness, grouping }
    }

    fn operand(&self, (register, group): (u8, usize), access: Access) -> Operand {
        Operand::new(ValueId(group as u32).part(register - self.grouping.groups[group].first, 1), access)
    }

    pub fn lower(&self) -> Lowered<'r> {
        let mut lowered = Lowered { colouring: Colouring::general(self.profile, MAX_REGISTERS), origins: Vec::new() };
        let problem = &mut lowered.colouring.problem;
        for group in &self.grouping.groups {
            problem.add_value(colouring::tuple(1).group(group.count, group.alignment).pinned());
        }
        let (liveness, routines) = (&self.liveness, &self.liveness.routines);
        let starts: Vec<_> = (0..self.code.len()).filter(|&place| liveness.starts_block[place]).collect();
        let block = |place: &usize| 1 + routines.len() + starts.partition_point(|start| start < place);

        // Each subroutine is entered from a block of its own, which defines its arguments.
        problem.push([]);
        problem.end_block([block(&0)].into_iter().chain(1..=routines.len()));
        lowered.origins.push(0);
        for entry in routines.keys() {
            problem.push(self.grouping.arguments[entry].iter().map(|&web| self.operand(web, Access::Write)));
            problem.push([]);
            problem.end_block([block(entry)]);
            lowered.origins.extend([entry; 2]);
        }
        for &start in &starts {
            let goes_on = |&place: &usize| self.code[place].successors.iter().any(|&next| !liveness.starts_block[next]);
            let last = (start..self.code.len()).find(|place| !goes_on(place)).unwrap_or(start);
            for place in start..=last {
                self.push(&mut lowered.colouring, place);
                if place == last {
                    lowered.colouring.problem.push([]);
                }
                lowered.origins.resize(lowered.colouring.problem.instruction_count(), place);
            }
            lowered.colouring.problem.end_block(self.code[last].successors.iter().map(block));
        }
        lowered
    }

    fn push(&self, colouring: &mut Colouring, place: usize) {
        let (instruction, budget) = (&self.code[place], self.context.budgets[place]);
        let is_standard = instruction.role == Role::StandardCall;
        let mut operand = |web: (u8, usize), access: Access| {
            let is_target = instruction.reads.contains(web.0) && !access.writes();
            let floor =
                if instruction.is_warpgroup_product() && access.writes() { self.profile.warpgroup_floor } else { 0 };
            let operand = self.operand(web, access);
            colouring.confine(if is_standard && !is_target { operand.fixed(web.0) } else { operand }, floor, budget)
        };
        let mut operands: Vec<_> = self.grouping.inputs[place].iter().map(|&web| operand(web, Access::Read)).collect();
        let keeps = |register| {
            let may_keep = instruction.guard.is_some() && !self.liveness.kills[place].contains(register);
            may_keep && instruction.role == Role::Plain && self.liveness.live_in[place].contains(register)
        };
        let access = |register| if keeps(register) { Access::ConditionalWrite } else { Access::Write };
        let outputs: Vec<_> = self.grouping.outputs[place].iter().map(|&web| operand(web, access(web.0))).collect();

        let problem = &mut colouring.problem;
        if !callees(instruction).is_empty() {
            // What lives across the call must differ from each value that the subroutine writes, but those need not
            // differ from each other. So they are written one by one.
            problem.push(std::mem::take(&mut operands));
            let inside = callees(instruction).iter().flat_map(|entry| &self.liveness.routines[entry].instructions);
            let written: BTreeSet<_> = inside.clone().flat_map(|&place| &self.grouping.outputs[place]).collect();
            written.into_iter().for_each(|&web| _ = problem.push([self.operand(web, Access::Write)]));
            if inside.into_iter().any(|&place| self.code[place].role == Role::StandardCall) {
                problem.clobber(CLASS, self.profile.volatile(), 0);
            }
        }
        problem.push(operands.into_iter().chain(outputs));
        if is_standard {
            problem.clobber(CLASS, self.profile.volatile(), 0);
        }
        colouring.vacate(budget);
    }

    pub fn peak(&self, Lowered { colouring, origins }: &Lowered) -> Result<Peak> {
        let (index, parts) = colouring.peak().map_err(|error| Error::at(self.code[0].row.line, error.kind))?;
        let firsts =
            parts.iter().map(|part| (self.grouping.groups[part.value.0 as usize].first + part.first, part.count));
        let registers: BTreeSet<_> = firsts.flat_map(|(first, count)| (first..=u8::MAX).take(count.into())).collect();
        let instruction = &self.code[origins[index]];
        Ok(Peak {
            line: instruction.row.line,
            instruction: instruction.mnemonic.into(),
            registers: registers.len() as u32,
            values: registers.iter().map(|number| format!("R{number}")).collect(),
        })
    }

    /// Accumulators that are in flight together lie above a floor, however little is live below it.
    fn least_for_accumulators(&self) -> u32 {
        let held = |products: &Vec<usize>| products.iter().fold(Registers::NONE, |all, &at| all | self.code[at].writes);
        let most = self.context.in_flight.iter().map(|products| held(products).len()).filter(|&held| held > 0).max();
        let below = self.profile.pool(MAX_REGISTERS).iter().take_while(|&number| number < self.profile.warpgroup_floor);
        most.map_or(0, |most| (below.count() + most) as u32)
    }

    /// The lowest count that the allocator reaches.
    pub fn recolour(&self, lowered: &Lowered, pressure: u32) -> Result<Option<u32>> {
        let pressure = pressure.max(self.least_for_accumulators());
        let is_unchanged = |allocation: &Allocation| allocation.edits().next().is_none();
        match lowered.colouring.solve().and_then(|first| lowered.colouring.tighten(first, pressure, is_unchanged)) {
            Ok(best) => Ok(is_unchanged(&best).then(|| self.profile.count(best.used_registers(CLASS)))),
            Err(AllocationError { kind: AllocationErrorKind::Unsatisfiable(_), .. }) => Ok(None),
            Err(error) => {
                let instruction = &self.code[error.instruction.map_or(0, |index| lowered.origins[index])];
                Err(instruction.fault(format!("cannot be coloured again: {}", error.kind)))
            }
        }
    }
}
