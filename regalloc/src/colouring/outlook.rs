//! What lies ahead in the code: loops, clobbers and each variable's next read.
//!
//! A position numbers the instructions in the order of the walk, in which each loop is one range.

use std::cell::OnceCell;
use std::ops::Range;

use super::variables::Variable;
use crate::lists::{Lists, NONE};
use crate::lives::{Lives, Touch};
use crate::machine::Machine;
use crate::{Clobber, InstructionKind, Problem, Registers};

/// Added to the distance of a read for each loop that ends before it.
pub(super) const FAR: u32 = 10_000;

/// One loop, with those inside it.
#[derive(Debug, Default)]
pub(super) struct Loop {
    pub positions: Range<u32>,
    /// For each family, the most units that are live at once.
    pub pressure: Vec<usize>,
    /// For each class, the colours of the variables that it touches, and the registers of its fixed operands.
    pub busy: Vec<Registers>,
    pub clobbers: Vec<Clobber>,
}

pub(super) struct Outlook<'a> {
    problem: &'a Problem,
    lives: &'a Lives,
    variable_count: usize,
    /// The position of each block's first instruction.
    pub starts: Vec<u32>,
    pub loops: Vec<Loop>,
    /// For each block, the loop that it heads.
    pub headed: Vec<u32>,
    clobbering: Vec<u32>,
    /// The positions at which each variable is read and written. Code that fits its registers never asks.
    reads: OnceCell<Lists<u32>>,
    writes: OnceCell<Lists<u32>>,
}

impl Loop {
    fn add_clobbers(&mut self, clobbers: &[Clobber]) {
        for clobber in clobbers {
            let kind = |clobber: &Clobber| (clobber.class, clobber.surviving_bytes);
            match self.clobbers.iter_mut().find(|known| kind(known) == kind(clobber)) {
                Some(known) => known.registers |= clobber.registers,
                None => self.clobbers.push(*clobber),
            }
        }
    }
}

impl<'a> Outlook<'a> {
    pub fn new(machine: &Machine, problem: &'a Problem, lives: &'a Lives, variables: &[Variable]) -> Self {
        let (blocks, classes, flow) = (problem.block_count(), machine.pools.len(), &lives.flow);
        let mut outlook = Self {
            problem,
            lives,
            variable_count: variables.len(),
            starts: vec![NONE; blocks],
            loops: Vec::new(),
            headed: vec![NONE; blocks],
            clobbering: Vec::new(),
            reads: OnceCell::new(),
            writes: OnceCell::new(),
        };
        let (mut position, mut live) = (0, vec![0; classes]);
        for block in flow.order().iter().map(|&block| block as usize) {
            let instructions = problem.instructions(block);
            outlook.starts[block] = position;
            if problem.totals().1 != 0 {
                let clobbering =
                    (position..).zip(instructions.clone()).filter(|&(_, at)| !problem.clobbers(at).is_empty());
                outlook.clobbering.extend(clobbering.map(|(position, _)| position));
            }
            let start = position;
            position += instructions.len() as u32;
            let Some(header) = flow.loop_header(block) else { continue };
            if header == block {
                outlook.headed[block] = outlook.loops.len() as u32;
                let (pressure, busy) = (vec![0; classes], vec![Registers::NONE; classes]);
                outlook.loops.push(Loop { positions: start..start, pressure, busy, clobbers: Vec::new() });
            }
            let innermost = &mut outlook.loops[outlook.headed[header] as usize];
            innermost.positions.end = position;
            let pool = |variable: u32| &machine[variables[variable as usize].class];
            live.fill(0);
            lives.live_in[block].iter().for_each(|&variable| live[pool(variable).family] += pool(variable).width);
            innermost.pressure.iter_mut().zip(&live).for_each(|(most, &live)| *most = live.max(*most));
            for instruction in instructions {
                innermost.add_clobbers(problem.clobbers(instruction));
                for operand in problem.operands(instruction) {
                    if let Some(register) = operand.allowed.as_fixed() {
                        innermost.busy[usize::from(problem.value(operand.part.value).class.0)].insert(register);
                    }
                }
                let touches = &lives.touches[instruction];
                for touch in touches {
                    let Variable { class, colour, .. } = variables[touch.id as usize];
                    colour.into_iter().for_each(|colour| innermost.busy[usize::from(class.0)].insert(colour));
                    let Some(pool) = touch.ends.then(|| pool(touch.id)) else { continue };
                    live[pool.family] = live[pool.family].saturating_sub(pool.width);
                }
                for touch in touches.iter().filter(|touch| touch.writes) {
                    let (pool, most) = (pool(touch.id), &mut innermost.pressure[pool(touch.id).family]);
                    *most = (*most).max(live[pool.family] + pool.width);
                    live[pool.family] += if touch.lives_on { pool.width } else { 0 };
                }
            }
        }
        for &block in flow.order().iter().rev() {
            let (inner, Some(outer)) = (outlook.headed[block as usize], flow.outer_header(block as usize)) else {
                continue;
            };
            if let Ok([inner, outer]) = outlook.loops.get_disjoint_mut([inner as usize, outlook.headed[outer] as usize])
            {
                outer.positions.end = outer.positions.end.max(inner.positions.end);
                outer.pressure.iter_mut().zip(&inner.pressure).for_each(|(most, &inner)| *most = inner.max(*most));
                outer.busy.iter_mut().zip(&inner.busy).for_each(|(all, &inner)| *all |= inner);
                outer.add_clobbers(&inner.clobbers);
            }
        }
        outlook
    }

    fn positions(&self, wanted: impl Fn(&Touch) -> bool) -> Lists<u32> {
        let mut pairs = Vec::with_capacity(self.lives.touches.items.len());
        for &block in self.lives.flow.order() {
            for (position, instruction) in
                (self.starts[block as usize]..).zip(self.problem.instructions(block as usize))
            {
                let touches = &self.lives.touches[instruction];
                if self.problem.kind(instruction) != InstructionKind::Copy
                    || touches[0].id != touches[touches.len() / 2].id
                {
                    pairs.extend(touches.iter().filter(|touch| wanted(touch)).map(|touch| (touch.id, position)));
                }
            }
        }
        Lists::group(self.variable_count, pairs.iter().copied())
    }

    /// The positions in a range at which a variable is read.
    pub fn reads(&self, variable: u32, range: Range<u32>) -> &[u32] {
        within(&self.reads.get_or_init(|| self.positions(|touch| touch.reads))[variable as usize], range)
    }

    pub fn is_written(&self, variable: u32, range: Range<u32>) -> bool {
        !within(&self.writes.get_or_init(|| self.positions(|touch| touch.writes))[variable as usize], range).is_empty()
    }

    pub fn has_clobber(&self, range: Range<u32>) -> bool {
        !within(&self.clobbering, range).is_empty()
    }

    /// How many instructions after `position` a variable is next read, in the loops with these numbers, outermost
    /// first. Unless it `stays` in a register at the innermost one's header, a read in the next round counts as far.
    pub fn distance(
        &self,
        variable: u32,
        position: u32,
        loops: impl DoubleEndedIterator<Item = u32>,
        stays: bool,
    ) -> u32 {
        let reads = &self.reads.get_or_init(|| self.positions(|touch| touch.reads))[variable as usize];
        let (past, coming) = reads.split_at(reads.partition_point(|&read| read <= position));
        let next = coming.first().copied().unwrap_or(NONE);
        let mut beyond = 0;
        for index in loops.rev().take(8) {
            let Range { start, end } = self.loops[index as usize].positions;
            if next < end {
                break;
            }
            if let Some(first) = past.get(past.partition_point(|&read| read < start)) {
                return beyond + (end - position) + (first - start) + if stays || beyond != 0 { 0 } else { FAR };
            }
            beyond += 2 * FAR;
        }
        beyond + (next - position).min(16 * FAR)
    }
}

fn within(sorted: &[u32], range: Range<u32>) -> &[u32] {
    let rest = &sorted[sorted.partition_point(|&position| position < range.start)..];
    &rest[..rest.partition_point(|&position| position < range.end)]
}
