//! Colours ptxas's live ranges again. Every value is pinned, so the same instructions could run on the new registers.

use std::collections::BTreeSet;

use opsmith_regalloc::{Access, Allocation, AllocationError, AllocationErrorKind, Operand, Registers, ValueId};

use super::code::{Control, MachineInstruction};
use super::liveness::{SectionLiveness, callees};
use super::rules::Context;
use super::webs::{self, Grouping, Web};
use crate::colouring::{self, CLASS, Colouring};
use crate::error::{ErrorKind, Result};
use crate::profile::MAX_REGISTERS;
use crate::{Peak, Profile};

/// The live ranges of one section.
pub struct Ranges<'r> {
    code: &'r [MachineInstruction<'r>],
    context: &'r Context,
    profile: &'r Profile,
    liveness: SectionLiveness,
    grouping: Grouping,
}

/// A section as a problem for the allocator.
pub struct LoweredSection<'p> {
    colouring: Colouring<'p>,
    /// For each of the problem's instructions, the machine instruction that it comes from.
    origins: Vec<usize>,
}

impl<'r> Ranges<'r> {
    pub fn new(code: &'r [MachineInstruction<'r>], context: &'r Context, profile: &'r Profile) -> Self {
        let liveness = SectionLiveness::new(code, context, profile);
        let grouping = webs::group(code, &liveness);
        Self { code, context, profile, liveness, grouping }
    }

    fn operand(&self, Web { register, owner }: Web, access: Access) -> Operand {
        Operand::new(ValueId(owner.0 as u32).part(register - self.grouping.groups[owner.0].first, 1), access)
    }

    pub fn lower(&self) -> LoweredSection<'r> {
        let mut lowered =
            LoweredSection { colouring: Colouring::general(self.profile, MAX_REGISTERS), origins: Vec::new() };
        let problem = &mut lowered.colouring.problem;
        for group in &self.grouping.groups {
            problem.add_value(colouring::tuple(1).group(group.count, group.alignment).pinned());
        }
        let (liveness, routines) = (&self.liveness, &self.liveness.routines);
        let starts: Vec<_> = (0..self.code.len()).filter(|&at| liveness.starts_block[at]).collect();
        // The problem's blocks are an entry, one for each subroutine's arguments, and then those of the code.
        let block = |at: &usize| 1 + routines.len() + starts.partition_point(|start| start < at);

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
            let goes_on = |&at: &usize| self.code[at].successors.iter().any(|&next| !liveness.starts_block[next]);
            let last = (start..self.code.len()).find(|at| !goes_on(at)).unwrap_or(start);
            for at in start..=last {
                self.push(&mut lowered.colouring, at);
                if at == last {
                    lowered.colouring.problem.push([]);
                }
                lowered.origins.resize(lowered.colouring.problem.instruction_count(), at);
            }
            lowered.colouring.problem.end_block(self.code[last].successors.iter().map(block));
        }
        lowered
    }

    fn push(&self, colouring: &mut Colouring, at: usize) {
        let (instruction, budget) = (&self.code[at], self.context.budgets[at]);
        let is_standard = instruction.control == Control::StandardCall;
        let mut operand = |web: Web, access: Access| {
            let is_target = instruction.reads.contains(web.register) && !access.writes();
            let floor =
                if instruction.is_warpgroup_product() && access.writes() { self.profile.warpgroup_floor } else { 0 };
            let operand = self.operand(web, access);
            colouring.confine(
                if is_standard && !is_target { operand.fixed(web.register) } else { operand },
                floor,
                budget,
            )
        };
        let mut operands: Vec<_> = self.grouping.inputs[at].iter().map(|&web| operand(web, Access::Read)).collect();
        let keeps = |register| {
            let may_keep = instruction.guard.is_some() && !self.liveness.kills[at].contains(register);
            may_keep && instruction.control == Control::Plain && self.liveness.live_in[at].contains(register)
        };
        let access = |register| if keeps(register) { Access::ConditionalWrite } else { Access::Write };
        let outputs: Vec<_> = self.grouping.outputs[at].iter().map(|&web| operand(web, access(web.register))).collect();

        let problem = &mut colouring.problem;
        if !callees(instruction).is_empty() {
            // What is live across the call must interfere with each web that the subroutine writes. Those webs need not
            // interfere with each other, so each gets an instruction of its own.
            problem.push(std::mem::take(&mut operands));
            let inside = callees(instruction).iter().flat_map(|entry| &self.liveness.routines[entry].instructions);
            let written: BTreeSet<_> = inside.clone().flat_map(|&at| &self.grouping.outputs[at]).collect();
            written.into_iter().for_each(|&web| _ = problem.push([self.operand(web, Access::Write)]));
            if inside.into_iter().any(|&at| self.code[at].control == Control::StandardCall) {
                problem.clobber(CLASS, self.profile.volatile(), 0);
            }
        }
        problem.push(operands.into_iter().chain(outputs));
        if is_standard {
            problem.clobber(CLASS, self.profile.volatile(), 0);
        }
        colouring.clobber_beyond(budget);
    }

    pub fn peak(&self, LoweredSection { colouring, origins }: &LoweredSection) -> Result<Peak> {
        let (index, parts) =
            colouring.peak().map_err(|error| ErrorKind::Allocation.at(self.code[0].row.line, error.kind))?;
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

    /// A lower bound on the registers needed. The accumulators that are in flight together must all lie above the
    /// warpgroup floor, even if the registers below it are free.
    fn least_for_accumulators(&self) -> u32 {
        let held = |products: &Vec<usize>| products.iter().fold(Registers::NONE, |all, &at| all | self.code[at].writes);
        let most = self.context.in_flight.iter().map(|products| held(products).len()).filter(|&held| held > 0).max();
        let below = self.profile.pool(MAX_REGISTERS).iter().take_while(|&number| number < self.profile.warpgroup_floor);
        most.map_or(0, |most| (below.count() + most) as u32)
    }

    /// The lowest count that the allocator reaches.
    pub fn recolour(&self, lowered: &LoweredSection, pressure: u32) -> Result<Option<u32>> {
        let pressure = pressure.max(self.least_for_accumulators());
        let is_unchanged = |allocation: &Allocation| allocation.edits().next().is_none();
        match lowered.colouring.solve().and_then(|first| lowered.colouring.tighten(first, pressure, is_unchanged)) {
            Ok(best) => Ok(is_unchanged(&best).then(|| self.profile.count(best.used_registers(CLASS)))),
            Err(AllocationError { kind: AllocationErrorKind::Unsatisfiable(_), .. }) => Ok(None),
            Err(error) => {
                let instruction = &self.code[error.instruction.map_or(0, |index| lowered.origins[index])];
                Err(instruction.error(ErrorKind::Allocation, format!("cannot be coloured again: {}", error.kind)))
            }
        }
    }
}
