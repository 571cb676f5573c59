//! Liveness and register pressure, for reports and for decisions that come before allocation.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::lives::Lives;
use super::machine::Machine;
use super::validate::validate;
use super::{Access, AllocationError, ClassId, ControlFlow, Part, Problem, RegisterFile, ValueId};

/// Where the values of a problem are live: written on some path before, and read on some path after.
#[derive(Clone, Debug)]
pub struct Liveness<'a> {
    problem: &'a Problem,
    machine: Machine,
    lives: Lives,
}

/// What happens to the live cells as a block runs.
enum Change {
    Add(u32),
    Remove(u32),
    /// This instruction reads its inputs now, or has just written its results.
    Moment(usize),
}

impl<'a> Liveness<'a> {
    /// Analyses a problem.
    ///
    /// # Errors
    /// If it is invalid, or reads a value before writing it.
    pub fn new(file: &RegisterFile, problem: &'a Problem) -> Result<Self, AllocationError> {
        let machine = Machine::new(file, &[])?;
        validate(&machine, problem)?;
        Ok(Self { problem, machine, lives: Lives::new(problem)? })
    }

    /// The loops and the order of the blocks.
    pub fn flow(&self) -> &ControlFlow {
        &self.lives.flow
    }

    /// What is live at the start of a block.
    pub fn live_in(&self, block: usize) -> Vec<Part> {
        self.parts(self.lives.live_in[block].iter().copied())
    }

    /// For each instruction, how many registers of a class are in use there: as it reads its inputs or once it has
    /// written its results, whichever is more. Classes that alias it count too. Alignment does not.
    pub fn pressure(&self, class: ClassId) -> Vec<u32> {
        let units = self.units(class);
        let mut pressure = vec![0; self.problem.instruction_count()];
        for &block in self.flow().order() {
            let mut sum = 0u32;
            self.replay(block as usize, |change| match change {
                Change::Add(cell) => sum += units[cell as usize],
                Change::Remove(cell) => sum -= units[cell as usize],
                Change::Moment(at) => pressure[at] = pressure[at].max(sum.div_ceil(self.machine[class].width as u32)),
            });
        }
        pressure
    }

    /// What makes up the [pressure](Self::pressure) of a class at an instruction.
    pub fn live_at(&self, class: ClassId, instruction: usize) -> Vec<Part> {
        let (units, block) = (self.units(class), self.problem.block_of(instruction));
        let (mut live, mut most) = (BTreeSet::new(), (0, BTreeSet::new()));
        if self.flow().is_reachable(block) {
            self.replay(block, |change| match change {
                Change::Add(cell) if units[cell as usize] != 0 => _ = live.insert(cell),
                Change::Remove(cell) => _ = live.remove(&cell),
                Change::Moment(at) if at == instruction => {
                    let sum: u32 = live.iter().map(|&cell| units[cell as usize]).sum();
                    if sum > most.0 {
                        most = (sum, live.clone());
                    }
                }
                _ => {}
            });
        }
        self.parts(most.1.into_iter())
    }

    /// For each value, the instructions at which any of it is live, in ascending order.
    pub fn ranges(&self) -> Vec<Vec<RangeInclusive<usize>>> {
        let mut ranges: Vec<Vec<RangeInclusive<usize>>> = vec![Vec::new(); self.problem.values().len()];
        // The live values, each with how many of its members are.
        let mut live: BTreeMap<ValueId, u32> = BTreeMap::new();
        for block in (0..self.problem.block_count()).filter(|&block| self.flow().is_reachable(block)) {
            live.clear();
            self.replay(block, |change| match change {
                Change::Add(cell) => *live.entry(self.lives.owner(cell).0).or_default() += 1,
                Change::Remove(cell) => {
                    live.entry(self.lives.owner(cell).0).and_modify(|members| *members -= 1);
                }
                Change::Moment(at) => {
                    live.retain(|_, members| *members != 0);
                    for value in live.keys() {
                        match ranges[value.0 as usize].last_mut() {
                            Some(last) if last.end() + 1 >= at => *last = *last.start()..=at,
                            _ => ranges[value.0 as usize].push(at..=at),
                        }
                    }
                }
            });
        }
        ranges
    }

    /// How many units of the class's family each cell takes.
    fn units(&self, class: ClassId) -> Vec<u32> {
        let family = self.machine[class].family;
        let cells = self.problem.values().iter().flat_map(|value| {
            let pool = &self.machine[value.class];
            std::iter::repeat_n(if pool.family == family { pool.width as u32 } else { 0 }, value.count.into())
        });
        cells.collect()
    }

    fn replay(&self, block: usize, mut each: impl FnMut(Change)) {
        self.lives.live_in[block].iter().for_each(|&cell| each(Change::Add(cell)));
        for instruction in self.problem.instructions(block) {
            let touches = &self.lives.touches[instruction];
            let early = self.lives.operands(self.problem, instruction).filter(|(operand, own)| {
                let is_read = |cell| touches.iter().any(|touch| touch.reads && touch.id == cell);
                operand.access == Access::EarlyWrite && operand.tied_to.is_none() && !own.iter().any(|t| is_read(t.id))
            });
            let early = early.flat_map(|(_, own)| own);
            early.clone().for_each(|touch| each(Change::Add(touch.id)));
            each(Change::Moment(instruction));
            early.chain(touches.iter().filter(|touch| touch.ends)).for_each(|touch| each(Change::Remove(touch.id)));
            let written = touches.iter().filter(|touch| touch.writes);
            written.clone().for_each(|touch| each(Change::Add(touch.id)));
            each(Change::Moment(instruction));
            written.filter(|touch| !touch.lives_on).for_each(|touch| each(Change::Remove(touch.id)));
        }
    }

    fn parts(&self, sorted_cells: impl Iterator<Item = u32>) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for (value, member) in sorted_cells.map(|cell| self.lives.owner(cell)) {
            match parts.last_mut() {
                Some(last) if last.value == value && last.first + last.count == member => last.count += 1,
                _ => parts.push(value.part(member, 1)),
            }
        }
        parts
    }
}
