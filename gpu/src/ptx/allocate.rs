//! Hands one class of a function's registers to the allocator, and puts the answer into the function.

use std::ops::Range;

use opsmith_regalloc::{
    Action, Allocation, AllocationError, AllocationErrorKind, Edit, InstructionKind, Location, Operand, Part, Registers,
};

use super::program::{Instruction, LabelId, PtxFunction, Role, Statement};
use crate::Peak;
use crate::colouring::{CLASS, Colouring};
use crate::error::{Error, ErrorKind, Result};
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

/// Turns the allocation of one class into PTX.
pub trait Writer {
    /// The instructions for an edit. `constant` is the one that it materialises, if it does.
    fn edit(&mut self, function: &mut PtxFunction, edit: &Edit, line: usize, constant: Option<&Instruction>) -> Code;

    /// Rewrites an instruction to use the machine's registers. `numbers` is parallel to its `use_defs`, and has the
    /// first register of those in this class.
    fn assign(
        &mut self,
        function: &mut PtxFunction,
        instruction: Instruction,
        numbers: &[Option<u8>],
    ) -> Vec<Instruction>;
}

/// A function as a problem for the allocator.
pub struct LoweredFunction<'p> {
    colouring: Colouring<'p>,
    /// For each PTX register of this class, the part of a value that stands for it.
    homes: Vec<Option<Part>>,
    /// The statements of each block.
    blocks: Vec<Range<usize>>,
    /// The statement of each of the problem's instructions, or none for the end of a block that falls through.
    origins: Vec<Option<usize>>,
}

/// For each of the allocator's operands, the positions in `use_defs` that make it up. Tuples come first.
fn operand_members(instruction: &Instruction, homes: &[Option<Part>]) -> Vec<Vec<usize>> {
    let mut is_alone = vec![true; instruction.use_defs.len()];
    instruction.tuple_registers().for_each(|index| is_alone[index] = false);
    let alone = (0..is_alone.len()).filter(|&index| is_alone[index]).map(|index| vec![index]);
    let all = instruction.tuples.iter().map(|tuple| tuple.registers().collect::<Vec<_>>()).chain(alone);
    let has_home = |&index: &usize| homes.get(instruction.use_defs[index].register.0).is_some_and(Option::is_some);
    all.filter(|members| members.first().is_some_and(has_home)).collect()
}

impl<'p> LoweredFunction<'p> {
    pub fn new(function: &PtxFunction, colouring: Colouring<'p>, homes: Vec<Option<Part>>, rules: &Rules) -> Self {
        let body = &function.body;
        let starts_block = |&at: &usize| {
            matches!(body[at], Statement::Label(_)) || body[at - 1].instruction().is_some_and(Instruction::ends_block)
        };
        let starts: Vec<_> = [0].into_iter().chain((1..body.len()).filter(starts_block)).chain([body.len()]).collect();
        let blocks = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let mut lowered = Self { colouring, homes, blocks, origins: Vec::new() };

        let successors = function.successors();
        for block in lowered.blocks.clone() {
            for at in block.clone() {
                if let Some(instruction) = body[at].instruction() {
                    lowered.push(instruction, rules, rules.budgets[at]);
                    lowered.origins.push(Some(at));
                }
            }
            if !body[block.end - 1].instruction().is_some_and(Instruction::ends_block) {
                lowered.colouring.problem.push([]);
                lowered.origins.push(None);
            }
            let block_at = |at: &usize| starts.partition_point(|start| start < at);
            lowered.colouring.problem.end_block(successors[block.end - 1].iter().map(block_at));
        }
        lowered
    }

    fn push(&mut self, instruction: &Instruction, rules: &Rules, budget: u32) {
        let mut operands = Vec::new();
        for members in operand_members(instruction, &self.homes) {
            let use_def = instruction.use_defs[members[0]];
            let parts = members.iter().filter_map(|&index| self.homes[instruction.use_defs[index].register.0]);
            let Some(part) = parts.reduce(|all, next| Part { count: all.count + next.count, ..all }) else { continue };
            let operand = Operand::new(part, use_def.access);
            let accumulates = instruction.tuples.get(operands.len()).and_then(|tuple| tuple.accumulates);
            let floor = if accumulates == Some(Tensor::Wgmma) { rules.warpgroup_floor } else { 0 };
            operands.push(self.colouring.confine(
                use_def.fixed.map_or(operand, |first| operand.fixed(first)),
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
                self.colouring.clobber_beyond(budget);
            }
        }
    }

    /// The PTX instruction that the problem's instruction `index` stands for, or else the nearest one before it.
    fn origin<'f>(&self, function: &'f PtxFunction, index: usize) -> Option<&'f Instruction> {
        self.origins[..=index].iter().rev().find_map(|at| function.body[(*at)?].instruction())
    }

    /// The first PTX instruction that is not silent, from the problem's instruction `index` on.
    fn named<'f>(&self, function: &'f PtxFunction, index: usize) -> Option<&'f Instruction> {
        let later = self.origins[index..].iter().filter_map(|at| function.body[(*at)?].instruction());
        later.into_iter().find(|instruction| !instruction.name.is_empty()).or_else(|| self.origin(function, index))
    }

    fn error(&self, function: &PtxFunction, error: &AllocationError, limit: u32) -> Error {
        // The allocator blames the first mention of a pinned value. The cause is the asynchronous operation that pins
        // it.
        let problem = &self.colouring.problem;
        let values = |index: usize| problem.operands(index).iter().map(|operand| operand.part.value);
        let holder = |index: usize| {
            let pinned: Vec<_> = values(index).filter(|&value| problem.value(value).is_pinned).collect();
            let issues =
                |other: usize| self.origins[other].is_some_and(|at| matches!(function.body[at].role(), Role::Issue(_)));
            (index..self.origins.len())
                .find(|&other| issues(other) && values(other).any(|value| pinned.contains(&value)))
        };
        let instruction = error.instruction.and_then(|index| self.named(function, holder(index).unwrap_or(index)));
        let (line, name) = instruction.map_or((function.line, &function.name), |code| (code.line, &code.name));
        match error.kind {
            AllocationErrorKind::Unsatisfiable(_) => {
                ErrorKind::DoesNotFit.at(line, format!("what `{name}` needs at once does not fit in {limit} registers"))
            }
            _ => ErrorKind::Allocation.at(line, format!("`{name}` cannot be allocated: {}", error.kind)),
        }
    }

    pub fn peak(&self, function: &PtxFunction) -> Result<Peak> {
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

    /// `limit` only goes into the message of an error.
    pub fn solve(&self, function: &PtxFunction, limit: u32) -> Result<Allocation> {
        self.colouring.solve().map_err(|error| self.error(function, &error, limit))
    }

    /// If nothing was spilled, looks for an allocation with fewer registers. Each register saved may cost one more
    /// edit.
    pub fn tighten(&self, function: &PtxFunction, first: Allocation, pressure: u32) -> Result<Allocation> {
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
    pub fn apply(&self, function: &mut PtxFunction, allocation: &Allocation, writer: &mut impl Writer, prefix: &str) {
        let old = std::mem::take(&mut function.body);
        let mut output = Output { lowered: self, old: &old, function, writer, prefix, line: 0 };
        for (block, statements) in self.blocks.iter().enumerate() {
            let mut indices = self.colouring.problem.instructions(block);
            let mut branch = None;
            for statement in &old[statements.clone()] {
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
    lowered: &'o LoweredFunction<'p>,
    old: &'o [Statement],
    function: &'o mut PtxFunction,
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
                    self.lowered.origins[instruction as usize].and_then(|at| self.old[at].instruction())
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
        let mut numbers = vec![None; instruction.use_defs.len()];
        for (members, location) in
            operand_members(instruction, &self.lowered.homes).iter().zip(allocation.locations(index))
        {
            let Location::Register(mut number) = *location else { continue };
            for &member in members {
                numbers[member] = Some(number);
                number =
                    number.saturating_add(self.function.register(instruction.use_defs[member].register).words() as u8);
            }
        }
        let instructions = self.writer.assign(self.function, instruction.clone(), &numbers);
        self.push(instructions);
    }

    fn label(&mut self) -> LabelId {
        self.function.add_label(format!("{}{}", self.prefix, self.function.labels.len()))
    }

    fn jump(&mut self, label: LabelId) {
        let jump = Instruction::new(self.line, "bra", "", Vec::new());
        self.push([Instruction { role: Role::Branch(vec![label]), ..jump }]);
    }

    /// Adds the edits for each way out of a block. A taken branch with edits gets a block that splits its edge. That
    /// block goes right behind the branch, so it is in the same scope and can see the branch's label.
    fn edges(&mut self, branch: Option<&Instruction>, edits: Vec<&[Edit]>) {
        let mut targets = branch.map(Instruction::targets).unwrap_or_default().to_vec();
        let (taken, onward) = edits.split_at(targets.len());
        let mut split_edges = Vec::new();
        for (target, edits) in targets.iter_mut().zip(taken).filter(|(_, edits)| !edits.is_empty()) {
            let split = self.label();
            split_edges.push((split, edits, std::mem::replace(target, split)));
        }
        if let (false, Some(Statement::Instruction(branch))) = (split_edges.is_empty(), self.function.body.last_mut()) {
            branch.role = Role::Branch(targets);
        }
        onward.iter().for_each(|edits| self.edits(edits));
        let past = (!split_edges.is_empty() && !onward.is_empty()).then(|| self.label());
        past.into_iter().for_each(|past| self.jump(past));
        for (split, edits, target) in split_edges {
            self.function.body.push(Statement::Label(split));
            self.edits(edits);
            self.jump(target);
        }
        self.function.body.extend(past.map(Statement::Label));
    }
}
