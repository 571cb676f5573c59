//! A problem and its allocation as text.
//!
//! The functions are `#[inline]` or generic so that only a program that lists compiles them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::allocation::{Action, Allocation, Edit, Location, SlotMember, SpillReason};
use crate::checker::{EditId, trace};
use crate::containers::{Id, IdVec};
use crate::liveness::Liveness;
use crate::problem::{AllocationError, ClassId, InstructionKind, Pools, Problem, RegisterFile, ValueId};

/// The least width of a column of pressures, which is enough for any class's size.
const MIN_COLUMN_WIDTH: usize = 3;

/// Lists the instructions with the register pressure of each class, and then each value's live ranges. With an
/// allocation, it adds the edits, each value's registers, and why it was spilled. `text` is called with each
/// instruction's number, and returns its text.
///
/// # Errors
/// If the problem is invalid or reads a value before writing it, or if the allocation fails the checker.
pub fn listing(
    file: &RegisterFile,
    problem: &Problem,
    allocation: Option<&Allocation>,
    mut text: impl FnMut(usize) -> String,
) -> Result<String, AllocationError> {
    let liveness = Liveness::new(file, problem)?;
    let classes = (0..file.classes.len()).map(ClassId::new);
    let classes = classes.filter(|&class| problem.values().iter().any(|value| value.class == class));
    let mut lister = Lister {
        file,
        problem,
        pools: Pools::new(file, allocation.map_or(&[], |allocation| &allocation.limits))?,
        pressures: classes.map(|class| (class, liveness.pressure(class))).collect(),
        carried: allocation.map(|allocation| trace(file, problem, allocation)).transpose()?.unwrap_or_default(),
        locations: IdVec::filled(problem.values().len(), Vec::new()),
        stores: BTreeMap::new(),
        lines: Vec::new(),
    };
    let heading = lister.columns(|class, _| file.class(class).name.into());
    lister.lines.push(format!("{:>6}{heading}  (live registers)", ""));
    for block in (0..problem.block_count()).filter(|&block| liveness.flow().is_reachable(block)) {
        let depth = liveness.flow().loop_depth(block);
        lister.lines.push(if depth == 0 {
            format!("block {block}:")
        } else {
            format!("block {block}, loop depth {depth}:")
        });
        for instruction in problem.instructions(block) {
            lister.instruction(instruction, allocation, text(instruction));
        }
        for (position, next) in problem.successors(block).iter().enumerate() {
            let edits = allocation.map_or(&[][..], |allocation| allocation.edits_on_edge(block, position));
            if !edits.is_empty() {
                lister.lines.push(format!("on the edge from block {block} to block {next}:"));
                lister.edits(edits, problem.instructions(block).end - 1, Some(position));
            }
        }
    }
    lister.summary(&liveness.ranges(), allocation);
    Ok(lister.lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

struct Lister<'a> {
    file: &'a RegisterFile,
    problem: &'a Problem,
    pools: Pools,
    /// For each class that has values, the pressure at each instruction.
    pressures: BTreeMap<ClassId, Vec<u32>>,
    /// The values that each edit carries, as the checker found them.
    carried: BTreeMap<EditId, Vec<ValueId>>,
    /// The names of the registers and slots in which each value has been seen.
    locations: IdVec<ValueId, Vec<String>>,
    /// Where each value is first stored.
    stores: BTreeMap<ValueId, usize>,
    lines: Vec<String>,
}

#[inline]
fn slot_name(place: SlotMember) -> String {
    if place.member == 0 { format!("slot{}", place.slot) } else { format!("slot{}.{}", place.slot, place.member) }
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Lister<'_> {
    fn columns(&self, cell: impl Fn(ClassId, &[u32]) -> String) -> String {
        let column = |(&class, pressure): (&ClassId, &Vec<u32>)| {
            format!(" {:>1$}", cell(class, pressure), self.file.class(class).name.len().max(MIN_COLUMN_WIDTH))
        };
        self.pressures.iter().map(column).collect()
    }

    #[inline]
    fn registers(&self, class: ClassId, first: u8, count: u8) -> String {
        let name = self.file.class(class).register_name(first);
        if count == 1 { name } else { format!("{name} (x{count})") }
    }

    #[inline]
    fn note_location(&mut self, value: ValueId, name: String) {
        let locations = &mut self.locations[value];
        if !locations.contains(&name) {
            locations.push(name);
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: usize, allocation: Option<&Allocation>, mut text: String) {
        if let Some(allocation) = allocation {
            self.edits(allocation.edits_before(instruction), instruction, None);
            for (operand, location) in self.problem.operands(instruction).iter().zip(allocation.locations(instruction))
            {
                if let Location::Register(first) = *location {
                    let class = self.problem.value(operand.part.value).class;
                    self.note_location(operand.part.value, self.registers(class, first, operand.part.count));
                }
            }
            if self.problem.kind(instruction) != InstructionKind::Plain {
                text = format!("({text})");
            }
        }
        let pressures = self.columns(|_, pressure| pressure[instruction].to_string());
        self.lines.push(format!("{instruction:>6}{pressures}  {text}"));
    }

    #[inline]
    fn edits(&mut self, edits: &[Edit], instruction: usize, edge: Option<usize>) {
        for (index, edit) in edits.iter().enumerate() {
            let registers = |first| self.registers(edit.class, first, edit.count);
            let (verb, to, from) = match edit.action {
                Action::Move { from, to } => ("move", registers(to), registers(from)),
                Action::Spill { from, to } => ("spill", slot_name(to), registers(from)),
                Action::Reload { from, to } => ("reload", registers(to), slot_name(from)),
                Action::Materialise { instruction, to } => {
                    ("make", registers(to), format!("constant of {instruction}"))
                }
            };
            let values = self.carried.remove(&EditId { instruction, edge, index }).unwrap_or_default();
            let blank = self.columns(|_, _| String::new());
            self.lines.push(format!("{:>6}{blank}    {verb} {to} <- {from}  {}", "", joined(&values)));
            for value in values {
                self.note_location(value, to.clone());
                if matches!(edit.action, Action::Spill { .. }) {
                    self.stores.entry(value).or_insert(instruction);
                }
            }
        }
    }

    /// Guesses where and why a value was spilled, for an allocator that does not tell: too much pressure within its
    /// live ranges, else a clobber there, else a constraint.
    #[inline]
    fn likely_reason(
        &self,
        value: ValueId,
        ranges: &[RangeInclusive<usize>],
        stored_at: usize,
    ) -> (usize, SpillReason) {
        let value = self.problem.value(value);
        let pool = &self.pools[value.class];
        let is_full = |&at: &usize| self.pressures[&value.class][at] as usize > pool.order.len();
        let is_clobbered =
            |&at: &usize| !self.pools.clobbered(self.problem.clobbers(at), value.class, value.size).is_empty();
        let mut within = ranges.iter().flat_map(|range| range.start() + 1..*range.end());
        (within.clone().find(is_full).map(|at| (at, SpillReason::Pressure)))
            .or_else(|| within.find(is_clobbered).map(|at| (at, SpillReason::Clobbered)))
            .unwrap_or((stored_at, SpillReason::Constraint))
    }

    #[inline]
    fn summary(&mut self, ranges: &[Vec<RangeInclusive<usize>>], allocation: Option<&Allocation>) {
        self.lines.push(String::new());
        let spills = allocation.into_iter().flat_map(Allocation::spills);
        let reasons: BTreeMap<_, _> = spills.map(|spill| (spill.value, (spill.instruction, spill.reason))).collect();
        for (id, ranges) in (0..).map(ValueId).zip(ranges).filter(|(_, ranges)| !ranges.is_empty()) {
            let spans = joined(ranges.iter().map(|range| format!("{}-{}", range.start(), range.end())));
            let mut line = format!("{id} is live at {spans}");
            if !self.locations[id].is_empty() {
                line += &format!("; in {}", joined(&self.locations[id]));
            }
            let likely = || self.stores.get(&id).map(|&at| self.likely_reason(id, ranges, at));
            if let Some((at, reason)) = reasons.get(&id).copied().or_else(likely) {
                line += &format!("; spilled since at {at} {reason}");
            }
            self.lines.push(line);
        }
        for (&class, pressure) in &self.pressures {
            let (at, most) = pressure.iter().enumerate().rev().max_by_key(|(_, live)| **live).unwrap_or((0, &0));
            let pool = &self.pools[class];
            self.lines.push(format!("{}: at most {most} live, at {at}, for {} registers", pool.name, pool.order.len()));
        }
    }
}
