//! A problem as the allocators read it. The public API numbers blocks and instructions with `usize`; here they have
//! types.

use super::{Allowed, Clobber, InstructionKind, Operand, Problem, Registers, Value, ValueId};
use crate::containers::{Id, IdRange, id_types};

id_types! {
    /// The number of a block.
    pub(crate) struct BlockId;
    /// The number of an instruction.
    pub(crate) struct InstId;
    /// The number of an operand among those of all instructions.
    pub(crate) struct OperandId;
}

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

/// An edge of the control-flow graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub from: BlockId,
    /// The position of its target among the successors of `from`.
    pub position: u32,
}

impl Edge {
    #[inline]
    pub fn sort_key(self) -> [u32; 2] {
        [self.from.number(), self.position]
    }
}

/// All of one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub operands: &'a [Operand],
    pub first: OperandId,
    pub kind: InstructionKind,
    pub has_clobbers: bool,
    pub is_joined: bool,
}

/// A view of a valid [`Problem`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Function<'a> {
    problem: &'a Problem,
}

impl<'a> Function<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem }
    }

    pub fn values(self) -> &'a [Value] {
        self.problem.values()
    }

    #[inline]
    pub fn value(self, id: ValueId) -> &'a Value {
        self.problem.value(id)
    }

    #[inline]
    pub fn value_of(self, operand: &Operand) -> &'a Value {
        self.problem.value(operand.part.value)
    }

    #[inline]
    pub fn registers(self, allowed: Allowed) -> Registers {
        self.problem.registers(allowed)
    }

    /// Whether an operand's own constraint lets it start at `register`.
    #[inline]
    pub fn allows(self, operand: &Operand, register: u8) -> bool {
        operand.allowed == Allowed::ANY || self.registers(operand.allowed).contains(register)
    }

    pub fn allows_undefined(self) -> bool {
        self.problem.allows_undefined()
    }

    pub fn is_known_valid(self) -> bool {
        self.problem.is_known_valid
    }

    pub fn has_clobbers(self) -> bool {
        !self.problem.clobbers.is_empty()
    }

    pub fn block_count(self) -> usize {
        self.problem.block_count()
    }

    pub fn instruction_count(self) -> usize {
        self.problem.instruction_count()
    }

    pub fn operand_count(self) -> usize {
        self.problem.operands.len()
    }

    /// All blocks by number, those that cannot be reached too.
    pub fn all_blocks(self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.block_count()).map(BlockId::new)
    }

    /// All instructions by number, those that cannot be reached too.
    pub fn all_instructions(self) -> impl Iterator<Item = InstId> + use<> {
        (0..self.instruction_count()).map(InstId::new)
    }

    /// The operands of all instructions, in the order of their ids.
    pub fn all_operands(self) -> &'a [Operand] {
        &self.problem.operands
    }

    #[inline]
    pub fn instructions(self, block: BlockId) -> IdRange<InstId> {
        let numbers = self.problem.instructions(block.index());
        IdRange::new(InstId::new(numbers.start), InstId::new(numbers.end))
    }

    /// Cuts a block into runs. A run is an instruction and those joined to it, so no edit can go inside one.
    #[inline]
    pub fn runs(self, block: BlockId) -> impl Iterator<Item = IdRange<InstId>> + use<'a> {
        let mut rest = self.instructions(block);
        std::iter::from_fn(move || {
            let first = rest.iter().next()?;
            rest.start = first.plus(1);
            while rest.start < rest.end && self.is_joined(rest.start) {
                rest.start = rest.start.plus(1);
            }
            Some(IdRange::new(first, rest.start))
        })
    }

    #[inline]
    pub fn terminator(self, block: BlockId) -> InstId {
        self.instructions(block).last()
    }

    pub fn block_of(self, instruction: InstId) -> BlockId {
        BlockId::new(self.problem.block_of(instruction.index()))
    }

    /// The successors in the form that [`ControlFlow::new`](crate::ControlFlow::new) takes.
    #[inline]
    pub fn successor_numbers(self, block: usize) -> &'a [u32] {
        self.problem.successors(block)
    }

    #[inline]
    pub fn successors(self, block: BlockId) -> impl ExactSizeIterator<Item = BlockId> + Clone + use<'a> {
        self.problem.successors(block.index()).iter().map(|&number| BlockId(number))
    }

    /// The edges out of a block, each with its target.
    #[inline]
    pub fn edges(self, from: BlockId) -> impl Iterator<Item = (Edge, BlockId)> + use<'a> {
        (0..).zip(self.successors(from)).map(move |(position, target)| (Edge { from, position }, target))
    }

    pub fn target(self, edge: Edge) -> BlockId {
        BlockId(self.problem.successors(edge.from.index())[edge.position as usize])
    }

    /// Whether a block ends in a jump that touches no register, so that the edits of its only edge can go before that.
    pub fn ends_in_bare_jump(self, block: BlockId) -> bool {
        let last = self.terminator(block);
        self.successors(block).len() == 1
            && self.operands(last).is_empty()
            && self.clobbers(last).is_empty()
            && !self.is_joined(last)
    }

    #[inline(always)]
    pub fn instruction(self, instruction: InstId) -> Instruction<'a> {
        let (problem, own) = (self.problem, self.problem.headers[instruction.index()]);
        let (operands, clobbers) = match problem.headers.get(instruction.index() + 1) {
            Some(next) => (next.first_operand as usize, next.first_clobber as usize),
            None => (problem.operands.len(), problem.clobbers.len()),
        };
        Instruction {
            operands: &problem.operands[own.first_operand as usize..operands],
            first: OperandId(own.first_operand),
            kind: own.kind,
            has_clobbers: own.first_clobber as usize != clobbers,
            is_joined: own.is_joined,
        }
    }

    #[inline]
    pub fn kind(self, instruction: InstId) -> InstructionKind {
        self.problem.kind(instruction.index())
    }

    #[inline]
    pub fn is_copy(self, instruction: InstId) -> bool {
        self.kind(instruction) == InstructionKind::Copy
    }

    #[inline]
    pub fn is_joined(self, instruction: InstId) -> bool {
        self.problem.is_joined(instruction.index())
    }

    #[inline]
    pub fn operands(self, instruction: InstId) -> &'a [Operand] {
        self.problem.operands(instruction.index())
    }

    #[inline]
    pub fn operand_ids(self, instruction: InstId) -> IdRange<OperandId> {
        let numbers = self.problem.operand_range(instruction.index());
        IdRange::new(OperandId::new(numbers.start), OperandId::new(numbers.end))
    }

    #[inline]
    pub fn clobbers(self, instruction: InstId) -> &'a [Clobber] {
        self.problem.clobbers(instruction.index())
    }
}
