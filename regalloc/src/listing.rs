//! A problem and its allocation as text.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::checker::{EditSite, trace};
use super::machine::Machine;
use super::{
    Action, Allocation, AllocationError, ClassId, Edit, InstructionKind, Liveness, Location, Problem, RegisterFile,
    SlotMember, SpillReason, ValueId,
};

/// Lists the instructions with the register pressure of each class, and then each value's live ranges. With an
/// allocation, it adds the edits, each value's registers, and why it was spilled. `text` gives the text of the
/// instruction with a number.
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
    let classes = (0..file.classes.len()).map(|class| ClassId(class as u8));
    let classes = classes.filter(|&class| problem.values().iter().any(|value| value.class == class));
    let mut lister = Lister {
        file,
        problem,
        machine: Machine::new(file, allocation.map_or(&[], |allocation| &allocation.limits))?,
        pressures: classes.map(|class| (class, liveness.pressure(class))).collect(),
        carried: allocation.map(|allocation| trace(file, problem, allocation)).transpose()?.unwrap_or_default(),
        homes: vec![Vec::new(); problem.values().len()],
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
    machine: Machine,
    pressures: BTreeMap<ClassId, Vec<u32>>,
    carried: BTreeMap<EditSite, Vec<ValueId>>,
    /// The names of the places in which each value has been seen.
    homes: Vec<Vec<String>>,
    /// Where each value is first stored.
    stores: BTreeMap<ValueId, usize>,
    lines: Vec<String>,
}

fn slot_name(place: SlotMember) -> String {
    if place.member == 0 { format!("slot{}", place.slot) } else { format!("slot{}.{}", place.slot, place.member) }
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Lister<'_> {
    fn columns(&self, cell: impl Fn(ClassId, &[u32]) -> String) -> String {
        let column = |(&class, pressure): (&ClassId, &Vec<u32>)| {
            format!(" {:>1$}", cell(class, pressure), self.file.class(class).name.len().max(3))
        };
        self.pressures.iter().map(column).collect()
    }

    fn registers(&self, class: ClassId, first: u8, count: u8) -> String {
        let name = self.file.class(class).register_name(first);
        if count == 1 { name } else { format!("{name} (x{count})") }
    }

    fn note_home(&mut self, value: ValueId, name: String) {
        let homes = &mut self.homes[value.0 as usize];
        if !homes.contains(&name) {
            homes.push(name);
        }
    }

    fn instruction(&mut self, instruction: usize, allocation: Option<&Allocation>, mut text: String) {
        if let Some(allocation) = allocation {
            self.edits(allocation.edits_before(instruction), instruction, None);
            for (operand, location) in self.problem.operands(instruction).iter().zip(allocation.locations(instruction))
            {
                if let Location::Register(first) = *location {
                    let class = self.problem.value(operand.part.value).class;
                    self.note_home(operand.part.value, self.registers(class, first, operand.part.count));
                }
            }
            if self.problem.kind(instruction) != InstructionKind::Plain {
                text = format!("({text})");
            }
        }
        let pressures = self.columns(|_, pressure| pressure[instruction].to_string());
        self.lines.push(format!("{instruction:>6}{pressures}  {text}"));
    }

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
            let values = self.carried.remove(&EditSite { instruction, edge, index }).unwrap_or_default();
            let blank = self.columns(|_, _| String::new());
            self.lines.push(format!("{:>6}{blank}    {verb} {to} <- {from}  {}", "", joined(&values)));
            for value in values {
                self.note_home(value, to.clone());
                if matches!(edit.action, Action::Spill { .. }) {
                    self.stores.entry(value).or_insert(instruction);
                }
            }
        }
    }

    /// For a spill whose allocator gave no reason, the first one that the value's ranges show.
    fn likely_reason(
        &self,
        value: ValueId,
        ranges: &[RangeInclusive<usize>],
        stored_at: usize,
    ) -> (usize, SpillReason) {
        let value = self.problem.value(value);
        let pool = &self.machine[value.class];
        let is_full = |&at: &usize| self.pressures[&value.class][at] as usize > pool.order.len();
        let is_clobbered =
            |&at: &usize| !self.machine.destroyed(self.problem.clobbers(at), value.class, value.size).is_empty();
        let mut within = ranges.iter().flat_map(|range| range.start() + 1..*range.end());
        (within.clone().find(is_full).map(|at| (at, SpillReason::Pressure)))
            .or_else(|| within.find(is_clobbered).map(|at| (at, SpillReason::Clobbered)))
            .unwrap_or((stored_at, SpillReason::Constraint))
    }

    fn summary(&mut self, ranges: &[Vec<RangeInclusive<usize>>], allocation: Option<&Allocation>) {
        self.lines.push(String::new());
        let spills = allocation.into_iter().flat_map(Allocation::spills);
        let reasons: BTreeMap<_, _> = spills.map(|spill| (spill.value, (spill.instruction, spill.reason))).collect();
        for (id, ranges) in (0..).map(ValueId).zip(ranges).filter(|(_, ranges)| !ranges.is_empty()) {
            let spans = joined(ranges.iter().map(|range| format!("{}-{}", range.start(), range.end())));
            let mut line = format!("{id} is live at {spans}");
            if !self.homes[id.0 as usize].is_empty() {
                line += &format!("; in {}", joined(&self.homes[id.0 as usize]));
            }
            let likely = || self.stores.get(&id).map(|&at| self.likely_reason(id, ranges, at));
            if let Some((at, reason)) = reasons.get(&id).copied().or_else(likely) {
                line += &format!("; spilled since at {at} {reason}");
            }
            self.lines.push(line);
        }
        for (&class, pressure) in &self.pressures {
            let (at, most) = pressure.iter().enumerate().rev().max_by_key(|(_, live)| **live).unwrap_or((0, &0));
            let pool = &self.machine[class];
            self.lines.push(format!("{}: at most {most} live, at {at}, for {} registers", pool.name, pool.order.len()));
        }
    }
}
