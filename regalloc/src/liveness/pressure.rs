//! Live ranges and register pressure, for reports and for decisions that come before allocation.
//!
//! What only reports need is `#[inline]`, so that other programs do not compile it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use opsmith_core::Access;

use super::{ControlFlow, LaneId, LaneLiveness};
use crate::containers::{Id, IdVec};
use crate::problem::{
    AllocationError, BlockId, ClassId, Function, InstId, Part, Pools, Problem, RegisterFile, ValueId, validate,
};

/// Where the values of a problem are live: written on some path before, and read on some path after.
#[derive(Clone, Debug)]
pub struct Liveness<'a> {
    function: Function<'a>,
    pools: Pools,
    live: LaneLiveness,
}

/// A step in the replay of a block.
enum Replayed {
    BecomesLive(LaneId),
    Dies(LaneId),
    /// A point at which to look at the live set. An instruction has two: as it reads its inputs, and when it has
    /// written its results.
    Point(InstId),
}

impl<'a> Liveness<'a> {
    /// Analyses a problem.
    ///
    /// # Errors
    /// If it is invalid, or reads a value before writing it.
    pub fn new(file: &RegisterFile, problem: &'a Problem) -> Result<Self, AllocationError> {
        let pools = Pools::new(file, &[])?;
        validate(&pools, problem)?;
        let function = Function::new(problem);
        Ok(Self { function, pools, live: LaneLiveness::new(function)? })
    }

    /// The loops and the order of the blocks.
    pub fn flow(&self) -> &ControlFlow {
        &self.live.flow
    }

    /// What is live at the start of a block.
    pub fn live_in(&self, block: usize) -> Vec<Part> {
        self.parts(self.live.sets.live_in[BlockId::new(block)].iter().copied())
    }

    /// For each instruction, how many registers of a class are in use there: as it reads its inputs or once it has
    /// written its results, whichever is more. Classes that alias it count too. Gaps due to alignment do not.
    #[inline]
    pub fn pressure(&self, class: ClassId) -> Vec<u32> {
        let (widths, register_width) = (self.lane_widths(class), self.pools[class].width as u32);
        let mut pressure = IdVec::filled(self.function.instruction_count(), 0);
        for block in self.flow().blocks() {
            let mut live_units = 0u32;
            self.replay(block, |step| match step {
                Replayed::BecomesLive(lane) => live_units += widths[lane],
                Replayed::Dies(lane) => live_units -= widths[lane],
                Replayed::Point(at) => pressure[at] = live_units.div_ceil(register_width).max(pressure[at]),
            });
        }
        pressure.into_vec()
    }

    /// What makes up the [pressure](Self::pressure) of a class at an instruction.
    #[inline]
    pub fn live_at(&self, class: ClassId, instruction: usize) -> Vec<Part> {
        let (widths, block) = (self.lane_widths(class), self.function.block_of(InstId::new(instruction)));
        let (mut live, mut fullest, mut most_units) = (BTreeSet::new(), BTreeSet::new(), 0);
        if self.flow().is_reachable(block.index()) {
            self.replay(block, |step| match step {
                Replayed::BecomesLive(lane) if widths[lane] != 0 => _ = live.insert(lane),
                Replayed::Dies(lane) => _ = live.remove(&lane),
                Replayed::Point(at) if at.index() == instruction => {
                    let units: u32 = live.iter().map(|&lane| widths[lane]).sum();
                    if units > most_units {
                        (fullest, most_units) = (live.clone(), units);
                    }
                }
                _ => {}
            });
        }
        self.parts(fullest.into_iter())
    }

    /// For each value, the instructions at which any of it is live, in ascending order.
    #[inline]
    pub fn ranges(&self) -> Vec<Vec<RangeInclusive<usize>>> {
        let mut ranges: Vec<Vec<RangeInclusive<usize>>> = vec![Vec::new(); self.function.values().len()];
        // By value, how many of its members are live; and the values for which that is or lately was not zero.
        let (mut live_members, mut live) = (IdVec::filled(ranges.len(), 0_u32), Vec::<ValueId>::new());
        let mut is_listed = IdVec::filled(ranges.len(), false);
        for block in self.function.all_blocks().filter(|block| self.flow().is_reachable(block.index())) {
            live.drain(..).for_each(|value| (live_members[value], is_listed[value]) = (0, false));
            self.replay(block, |step| match step {
                Replayed::BecomesLive(lane) => {
                    let value = self.live.lanes.value(lane);
                    live_members[value] += 1;
                    if !std::mem::replace(&mut is_listed[value], true) {
                        live.push(value);
                    }
                }
                Replayed::Dies(lane) => live_members[self.live.lanes.value(lane)] -= 1,
                Replayed::Point(instruction) => {
                    let at = instruction.index();
                    live.retain(|&value| {
                        is_listed[value] = live_members[value] != 0;
                        is_listed[value]
                    });
                    for value in &live {
                        match ranges[value.index()].last_mut() {
                            Some(last) if last.end() + 1 >= at => *last = *last.start()..=at,
                            _ => ranges[value.index()].push(at..=at),
                        }
                    }
                }
            });
        }
        ranges
    }

    /// How many register units each lane takes in the family of `class`. Lanes of other families take none.
    #[inline]
    fn lane_widths(&self, class: ClassId) -> IdVec<LaneId, u32> {
        let family = self.pools[class].family;
        let widths = self.function.values().iter().flat_map(|value| {
            let pool = &self.pools[value.class];
            std::iter::repeat_n(if pool.family == family { pool.width as u32 } else { 0 }, value.count.into())
        });
        widths.collect()
    }

    /// Tells `observe` how the live set, empty at first, changes as a block runs.
    fn replay(&self, block: BlockId, mut observe: impl FnMut(Replayed)) {
        let sets = &self.live.sets;
        sets.live_in[block].iter().for_each(|&lane| observe(Replayed::BecomesLive(lane)));
        for instruction in self.function.instructions(block).iter() {
            let use_defs = &sets.use_defs[instruction];
            let is_input = |lane| use_defs.iter().any(|it| it.is_use && it.id == lane);
            // An early result needs its register while the inputs still have theirs.
            let early = sets.operands(self.function, instruction).filter(|(operand, members)| {
                operand.access == Access::EarlyWrite
                    && operand.tied_to.is_none()
                    && !members.iter().any(|member| is_input(member.id))
            });
            let early = early.flat_map(|(_, members)| members);
            early.clone().for_each(|def| observe(Replayed::BecomesLive(def.id)));
            observe(Replayed::Point(instruction));
            early.chain(use_defs.iter().filter(|it| it.is_kill)).for_each(|it| observe(Replayed::Dies(it.id)));
            let defs = use_defs.iter().filter(|it| it.is_def);
            defs.clone().for_each(|def| observe(Replayed::BecomesLive(def.id)));
            observe(Replayed::Point(instruction));
            defs.filter(|def| !def.is_live_after).for_each(|def| observe(Replayed::Dies(def.id)));
        }
    }

    /// Joins neighbouring lanes of one value into parts.
    fn parts(&self, sorted_lanes: impl Iterator<Item = LaneId>) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for lane in sorted_lanes {
            let (value, member) = (self.live.lanes.value(lane), self.live.lanes.member(lane));
            match parts.last_mut() {
                Some(last) if last.value == value && last.first + last.count == member => last.count += 1,
                _ => parts.push(value.part(member, 1)),
            }
        }
        parts
    }
}
