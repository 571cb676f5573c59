//! Hands one class of a function's registers to the allocator, and puts the answer into the function.

use std::ops::Range;

use opsmith_regalloc::{
    Action, Allocation, AllocationError, AllocationErrorKind, Edit, InstructionKind, Location, Operand, Part, Registers,
};

use super::program::{Function, Instruction, Role, Statement};
use crate::Peak;
use crate::colouring::{CLASS, Colouring};
use crate::error::{Error, Result};
use crate::profile::Tensor;

/// The rules of a class that are not in its operands.
pub struct Rules {
    /// What a call destroys.
    pub volatile: Registers,
    pub warpgroup_floor: u8,
    /// The register limit at each statement.
    pub budgets: Vec<u32>,
}

pub type Code = Vec<Instruction>;

/// How a class writes its share of an allocation.
pub trait Writer {
    /// The instructions for an edit. `constant` is the one that it materialises, if it does.
    fn edit(&mut self, function: &mut Function, edit: &Edit, line: usize, constant: Option<&Instruction>) -> Code;

    /// The instruction on its registers, of which `numbers` has the first for each use in this class.
    fn assign(&mut self, function: &mut Function, instruction: Instruction, numbers: &[Option<u8>])
    -> Vec<Instruction>;
}

/// A function as a problem.
pub struct Lowered<'p> {
    colouring: Colouring<'p>,
    homes: Vec<Option<Part>>,
    /// The statements of each block.
    blocks: Vec<Range<usize>>,
    /// The statement of each of the problem's instructions, or none for the end of a block that falls through.
    origins: Vec<Option<usize>>,
}

/// The uses that make up each operand of the allocator.
fn operand_uses(instruction: &Instruction, homes: &[Option<Part>]) -> Vec<Vec<usize>> {
    let mut is_alone = vec![true; instruction.uses.len()];
    instruction.tuple_uses().for_each(|index| is_alone[index] = false);
    let alone = (0..is_alone.len()).filter(|&index| is_alone[index]).map(|index| vec![index]);
    let all = instruction.tuples.iter().map(|tuple| tuple.uses().collect::<Vec<_>>()).chain(alone);
    let has_home = |&index: &usize| homes.get(instruction.uses[index].register).is_some_and(Option::is_some);
    all.filter(|uses| uses.first().is_some_and(has_home)).collect()
}

impl<'p> Lowered<'p> {
    /// `homes` has a part for each register of the class.
    pub fn new(function: &Function, colouring: Colouring<'p>, homes: Vec<Option<Part>>, rules: &Rules) -> Self {
        let body = &function.body;
        let starts_block = |&place: &usize| {
            matches!(body[place], Statement::Label(_))
                || body[place - 1].instruction().is_some_and(Instruction::ends_block)
        };
        let starts: Vec<_> = [0].into_iter().chain((1..body.len()).filter(starts_block)).chain([body.len()]).collect();
        let blocks = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let mut lowered = Self { colouring, homes, blocks, origins: Vec::new() };

        let successors = function.successors();
        for block in lowered.blocks.clone() {
            for place in block.clone() {
                if let Some(instruction) = body[place].instruction() {
                    lowered.push(instruction, rules, rules.budgets[place]);
                    lowered.origins.push(Some(place));
                }
            }
            if !body[block.end - 1].instruction().is_some_and(Instruction::ends_block) {
                lowered.colouring.problem.push([]);
                lowered.origins.push(None);
            }
            let block_at = |place: &usize| starts.partition_point(|start| start < place);
            lowered.colouring.problem.end_block(successors[block.end - 1].iter().map(block_at));
        }
        lowered
    }

    fn push(&mut self, instruction: &Instruction, rules: &Rules, budget: u32) {
        let mut operands = Vec::new();
        for uses in operand_uses(instruction, &self.homes) {
            let used = instruction.uses[uses[0]];
            let parts = uses.iter().filter_map(|&index| self.homes[instruction.uses[index].register]);
            let Some(part) = parts.reduce(|all, next| Part { count: all.count + next.count, ..all }) else { continue };
            let operand = Operand::new(part, used.access);
            let accumulates = instruction.tuples.get(operands.len()).and_then(|tuple| tuple.accumulates);
            let floor = if accumulates == Some(Tensor::Wgmma) { rules.warpgroup_floor } else { 0 };
            operands.push(self.colouring.confine(
                used.fixed.map_or(operand, |first| operand.fixed(first)),
                floor,
                budget,
            ));
        }
        let problem = &mut self.colouring.problem;
        match (&instruction.role, &operands[..]) {
            (Role::Copy, [to, from]) => drop(problem.push_copy(to.part, from.part)),
            (Role::Constant, [to]) => drop(problem.push_constant(to.part)),
            (role, _) => {
                problem.push(operands);
                if *role == Role::Call {
                    problem.clobber(CLASS, rules.volatile, 0);
                }
                self.colouring.vacate(budget);
            }
        }
    }

    /// The instruction of the file at or before one of the problem's.
    fn origin<'f>(&self, function: &'f Function, index: usize) -> Option<&'f Instruction> {
        self.origins[..=index].iter().rev().find_map(|place| function.body[(*place)?].instruction())
    }

    /// The first instruction that has a name, from one of the problem's on.
    fn named<'f>(&self, function: &'f Function, index: usize) -> Option<&'f Instruction> {
        let later = self.origins[index..].iter().filter_map(|place| function.body[(*place)?].instruction());
        later.into_iter().find(|instruction| !instruction.name.is_empty()).or_else(|| self.origin(function, index))
    }

    fn error(&self, function: &Function, error: &AllocationError, limit: u32) -> Error {
        // A pinned value is reported where it first appears, but is pinned for the operation that holds it.
        let problem = &self.colouring.problem;
        let values = |index: usize| problem.operands(index).iter().map(|operand| operand.part.value);
        let holder = |index: usize| {
            let pinned: Vec<_> = values(index).filter(|&value| problem.value(value).is_pinned).collect();
            let issues = |other: usize| {
                self.origins[other].is_some_and(|place| matches!(function.body[place].role(), Role::Issue(_)))
            };
            (index..self.origins.len())
                .find(|&other| issues(other) && values(other).any(|value| pinned.contains(&value)))
        };
        let instruction = error.instruction.and_then(|index| self.named(function, holder(index).unwrap_or(index)));
        let (line, name) = instruction.map_or((function.line, &function.name), |code| (code.line, &code.name));
        match error.kind {
            AllocationErrorKind::Unsatisfiable(_) => {
                Error::at(line, format!("what `{name}` needs at once does not fit in {limit} registers"))
            }
            _ => Error::at(line, format!("`{name}` cannot be allocated: {}", error.kind)),
        }
    }

    pub fn peak(&self, function: &Function) -> Result<Peak> {
        let (index, parts) = self.colouring.peak().map_err(|error| self.error(function, &error, 0))?;
        let is_live = |home: &Part| {
            let overlaps = |part: &Part| (part.first..part.first + part.count).contains(&home.first);
            parts.iter().any(|part| part.value == home.value && overlaps(part))
        };
        let live = function.registers.iter().zip(&self.homes).filter(|(_, home)| home.as_ref().is_some_and(is_live));
        let instruction = self.named(function, index);
        Ok(Peak {
            line: instruction.map_or(function.line, |instruction| instruction.line),
            instruction: instruction.map(|instruction| instruction.name.clone()).unwrap_or_default(),
            registers: parts.iter().map(|part| u32::from(part.count)).sum(),
            values: live.map(|(register, _)| register.name.clone()).collect(),
        })
    }

    /// `limit` is for the error.
    pub fn solve(&self, function: &Function, limit: u32) -> Result<Allocation> {
        self.colouring.solve().map_err(|error| self.error(function, &error, limit))
    }

    /// Trades a few moves for registers, where nothing had to be spilled.
    pub fn tighten(&self, function: &Function, first: Allocation, pressure: u32) -> Result<Allocation> {
        if !first.slots().is_empty() {
            return Ok(first);
        }
        let cost = |allocation: &Allocation| {
            allocation.edits().map(|edit| usize::from(edit.count)).sum::<usize>()
                + allocation.used_registers(CLASS).len()
        };
        let most = cost(&first);
        let is_worth_it = |allocation: &Allocation| allocation.slots().is_empty() && cost(allocation) <= most;
        self.colouring.tighten(first, pressure, is_worth_it).map_err(|error| self.error(function, &error, 0))
    }

    /// Replaces the function's body. New labels start with `prefix`.
    pub fn apply(&self, function: &mut Function, allocation: &Allocation, writer: &mut impl Writer, prefix: &str) {
        let old = std::mem::take(&mut function.body);
        let mut output = Output { lowered: self, old: &old, function, writer, prefix, line: 0 };
        for (block, places) in self.blocks.iter().enumerate() {
            let mut indices = self.colouring.problem.instructions(block);
            let mut branch = None;
            for statement in &old[places.clone()] {
                match statement.instruction().and_then(|instruction| Some((instruction, indices.next()?))) {
                    Some((instruction, index)) if allocation.is_reachable(block) => {
                        output.instruction(instruction, index, allocation);
                        branch = Some(instruction).filter(|instruction| instruction.ends_block());
                    }
                    _ => output.function.body.push(statement.clone()),
                }
            }
            if allocation.is_reachable(block) {
                indices.for_each(|index| output.edits(allocation.edits_before(index)));
                let count = self.colouring.problem.successors(block).len();
                output.edges(branch, (0..count).map(|position| allocation.edits_on_edge(block, position)).collect());
            }
        }
    }
}

struct Output<'o, 'p, W> {
    lowered: &'o Lowered<'p>,
    old: &'o [Statement],
    function: &'o mut Function,
    writer: &'o mut W,
    prefix: &'o str,
    line: usize,
}

impl<W: Writer> Output<'_, '_, W> {
    fn push(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        self.function.body.extend(instructions.into_iter().map(Statement::Instruction));
    }

    fn edits(&mut self, edits: &[Edit]) {
        for edit in edits {
            let constant = match edit.action {
                Action::Materialise { instruction, .. } => {
                    self.lowered.origins[instruction as usize].and_then(|place| self.old[place].instruction())
                }
                _ => None,
            };
            let instructions = self.writer.edit(self.function, edit, self.line, constant);
            self.push(instructions);
        }
    }

    fn instruction(&mut self, instruction: &Instruction, index: usize, allocation: &Allocation) {
        self.line = instruction.line;
        self.edits(allocation.edits_before(index));
        if self.lowered.colouring.problem.kind(index) != InstructionKind::Plain {
            return;
        }
        let mut numbers = vec![None; instruction.uses.len()];
        for (uses, location) in operand_uses(instruction, &self.lowered.homes).iter().zip(allocation.locations(index)) {
            let Location::Register(mut number) = *location else { continue };
            for &used in uses {
                numbers[used] = Some(number);
                number = number.saturating_add(self.function.registers[instruction.uses[used].register].words() as u8);
            }
        }
        let instructions = self.writer.assign(self.function, instruction.clone(), &numbers);
        self.push(instructions);
    }

    fn label(&mut self) -> usize {
        self.function.labels.push(format!("{}{}", self.prefix, self.function.labels.len()));
        self.function.labels.len() - 1
    }

    fn jump(&mut self, label: usize) {
        let jump = Instruction::new(self.line, "bra", "", Vec::new());
        self.push([Instruction { role: Role::Branch(vec![label]), ..jump }]);
    }

    /// Adds the edits for each way out of a block. Those of a taken branch go right behind it, where the scope is the
    /// same and so its label is visible.
    fn edges(&mut self, branch: Option<&Instruction>, edits: Vec<&[Edit]>) {
        let mut targets = branch.map(Instruction::targets).unwrap_or_default().to_vec();
        let (taken, onward) = edits.split_at(targets.len());
        let mut detours = Vec::new();
        for (target, edits) in targets.iter_mut().zip(taken).filter(|(_, edits)| !edits.is_empty()) {
            let detour = self.label();
            detours.push((detour, edits, std::mem::replace(target, detour)));
        }
        if let (false, Some(Statement::Instruction(branch))) = (detours.is_empty(), self.function.body.last_mut()) {
            branch.role = Role::Branch(targets);
        }
        onward.iter().for_each(|edits| self.edits(edits));
        let past = (!detours.is_empty() && !onward.is_empty()).then(|| self.label());
        past.into_iter().for_each(|past| self.jump(past));
        for (detour, edits, target) in detours {
            self.function.body.push(Statement::Label(detour));
            self.edits(edits);
            self.jump(target);
        }
        self.function.body.extend(past.map(Statement::Label));
    }
}
