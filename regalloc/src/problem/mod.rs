//! What an allocator is given: a register file, settings, and a function that has values, operands and blocks but no
//! opcodes.

mod error;
mod file;
mod function;
mod operand;
mod pools;
mod registers;
mod settings;
mod validate;
mod value;

use std::ops::Range;

use opsmith_core::Access;

pub use error::{AllocationError, AllocationErrorKind, MAX_LIVE_INS};
pub use file::{Class, ClassId, RegisterFile};
pub(crate) use function::{BlockId, Edge, Function, InstId, Instruction, OperandId};
pub use operand::{Allowed, Clobber, Operand};
pub(crate) use pools::{Pool, Pools, Unit};
pub use registers::Registers;
pub use settings::{Allocator, Settings};
pub(crate) use validate::validate;
pub use value::{Part, Size, Value, ValueId};

use crate::containers::Id;

/// What an instruction is to the allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionKind {
    /// Something that the caller emits.
    Plain,
    /// See [`Problem::push_copy`]. Its operands are the destination and the source.
    Copy,
    /// See [`Problem::push_constant`].
    Constant,
}

/// An instruction. Its operands and clobbers lie in the problem's arrays, up to where the next instruction's start.
#[derive(Clone, Copy, Debug)]
struct InstructionHeader {
    first_operand: u32,
    first_clobber: u32,
    kind: InstructionKind,
    is_joined: bool,
}

/// The end of one block's share of the problem's arrays, and so the start of the next block's.
#[derive(Clone, Copy, Debug, Default)]
struct BlockBoundary {
    instruction: u32,
    successor: u32,
}

/// A function to allocate. Instructions and blocks are numbered in the order in which they are added, and block 0 is
/// the entry. Arguments are the fixed results of a first instruction that emits nothing.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    values: Vec<Value>,
    headers: Vec<InstructionHeader>,
    operands: Vec<Operand>,
    clobbers: Vec<Clobber>,
    /// The sets that [`Allowed`] refers to.
    sets: Vec<Registers>,
    block_ends: Vec<BlockBoundary>,
    successors: Vec<u32>,
    allows_undefined: bool,
    is_known_valid: bool,
}

impl Problem {
    /// An empty function.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty function with memory reserved for this many values, instructions and blocks.
    pub fn with_capacity(values: usize, instructions: usize, blocks: usize) -> Self {
        let mut problem = Self::default();
        problem.reserve(values, instructions, blocks);
        problem
    }

    /// Reserves memory for this many more values, instructions and blocks.
    pub fn reserve(&mut self, values: usize, instructions: usize, blocks: usize) {
        self.values.reserve(values);
        self.headers.reserve(instructions);
        self.operands.reserve(2 * instructions);
        self.block_ends.reserve(blocks);
        self.successors.reserve(2 * blocks);
    }

    /// Makes it an empty function again, and keeps its memory.
    pub fn clear(&mut self) {
        let Self { values, headers, operands, clobbers, sets, block_ends, successors, .. } = self;
        values.clear();
        headers.clear();
        operands.clear();
        clobbers.clear();
        sets.clear();
        block_ends.clear();
        successors.clear();
        (self.allows_undefined, self.is_known_valid) = (false, false);
    }

    /// Spares the single pass the validation. The function builder's problems are valid by construction.
    #[doc(hidden)]
    pub fn assume_valid(&mut self) {
        self.is_known_valid = true;
    }

    /// Lets values be read on a path that has not written them, as PTX does. Such a read gets any register.
    pub fn allow_undefined(&mut self) {
        self.allows_undefined = true;
    }

    /// Adds a virtual register.
    #[inline]
    pub fn add_value(&mut self, value: Value) -> ValueId {
        self.values.push(value);
        ValueId(self.values.len() as u32 - 1)
    }

    /// The constraint for a set of registers. A set of one is [`Allowed::fixed`]; of a larger one, only the registers
    /// in the pool are used.
    ///
    /// # Panics
    /// At more than 65,000 different sets.
    pub fn allow(&mut self, registers: impl Into<Registers>) -> Allowed {
        let registers = registers.into();
        if let Some(index) = self.sets.iter().position(|set| *set == registers) {
            return Allowed::set(index);
        }
        let mut members = registers.iter();
        if let (Some(only), None) = (members.next(), members.next()) {
            return Allowed::fixed(only);
        }
        assert!(self.sets.len() < Allowed::MAX_SETS, "a problem has at most 65,000 different sets of registers");
        self.sets.push(registers);
        Allowed::set(self.sets.len() - 1)
    }

    /// Adds an instruction to the open block and returns its number. A value may be several of its operands, each with
    /// a constraint of its own, but no member may be written twice.
    #[inline]
    pub fn push(&mut self, operands: impl IntoIterator<Item = Operand>) -> usize {
        self.push_kind(InstructionKind::Plain, operands)
    }

    /// As [`push`](Self::push), for single registers without constraints, of which all but the first are read.
    #[doc(hidden)]
    #[inline]
    pub fn push_singles(&mut self, first: Access, values: &[ValueId]) {
        let (first_operand, first_clobber) = (self.operands.len() as u32, self.clobbers.len() as u32);
        let kind = InstructionKind::Plain;
        self.headers.push(InstructionHeader { first_operand, first_clobber, kind, is_joined: false });
        let mut access = first;
        self.operands
            .extend(values.iter().map(|it| Operand::new(it.part(0, 1), std::mem::replace(&mut access, Access::Read))));
    }

    /// Adds a copy. Both sides must be of one class and have equally many members. The caller emits nothing for it: if
    /// it is not coalesced, the move comes as an edit. Bytes of the destination beyond the source's size are undefined.
    #[inline]
    pub fn push_copy(&mut self, to: impl Into<Part>, from: impl Into<Part>) -> usize {
        self.push_kind(InstructionKind::Copy, [Operand::write(to), Operand::read(from)])
    }

    /// Adds an instruction that sets one register to a constant, and may be repeated in place of a reload. The caller
    /// emits nothing for it here: it comes as [`Action::Materialise`](crate::Action::Materialise) wherever it is
    /// needed.
    pub fn push_constant(&mut self, to: impl Into<Part>) -> usize {
        self.push_kind(InstructionKind::Constant, [Operand::write(to)])
    }

    #[inline]
    fn push_kind(&mut self, kind: InstructionKind, operands: impl IntoIterator<Item = Operand>) -> usize {
        let (first_operand, first_clobber) = (self.operands.len() as u32, self.clobbers.len() as u32);
        self.headers.push(InstructionHeader { first_operand, first_clobber, kind, is_joined: false });
        self.operands.extend(operands.into_iter().map(|mut operand| {
            if let (0, Some(value)) = (operand.part.count, self.values.get(operand.part.value.index())) {
                operand.part.count = value.count.saturating_sub(operand.part.first);
            }
            operand
        }));
        self.headers.len() - 1
    }

    /// Adds a clobber to the latest instruction.
    pub fn clobber(&mut self, class: ClassId, registers: impl Into<Registers>, surviving_bytes: u16) {
        self.clobbers.push(Clobber { class, registers: registers.into(), surviving_bytes });
    }

    /// Forbids edits between the latest instruction and the one before it. Both must be plain and in one block.
    pub fn join_to_previous(&mut self) {
        if let Some(header) = self.headers.last_mut() {
            header.is_joined = true;
        }
    }

    /// Closes the open block and returns its number. Its last instruction, which must be plain, is its terminator:
    /// no edit comes after that. So a block that falls through ends with an instruction that emits nothing.
    pub fn end_block(&mut self, successors: impl IntoIterator<Item = usize>) -> usize {
        self.successors.extend(successors.into_iter().map(|block| u32::try_from(block).unwrap_or(u32::MAX)));
        self.block_ends
            .push(BlockBoundary { instruction: self.headers.len() as u32, successor: self.successors.len() as u32 });
        self.block_ends.len() - 1
    }

    /// All values.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The value that `id` stands for.
    #[inline]
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }

    /// How many instructions there are.
    pub fn instruction_count(&self) -> usize {
        self.headers.len()
    }

    /// How many closed blocks there are.
    pub fn block_count(&self) -> usize {
        self.block_ends.len()
    }

    #[inline]
    fn block_start(&self, block: usize) -> BlockBoundary {
        block.checked_sub(1).map_or(BlockBoundary::default(), |previous| self.block_ends[previous])
    }

    /// The numbers of a block's instructions.
    #[inline]
    pub fn instructions(&self, block: usize) -> Range<usize> {
        self.block_start(block).instruction as usize..self.block_ends[block].instruction as usize
    }

    /// The block that an instruction is in.
    pub fn block_of(&self, instruction: usize) -> usize {
        self.block_ends.partition_point(|end| end.instruction as usize <= instruction)
    }

    /// The blocks that can follow `block`.
    #[inline]
    pub fn successors(&self, block: usize) -> &[u32] {
        &self.successors[self.block_start(block).successor as usize..self.block_ends[block].successor as usize]
    }

    /// An instruction's kind.
    #[inline]
    pub fn kind(&self, instruction: usize) -> InstructionKind {
        self.headers[instruction].kind
    }

    /// Whether no edit may come between an instruction and the one before it.
    #[inline]
    pub fn is_joined(&self, instruction: usize) -> bool {
        self.headers[instruction].is_joined
    }

    /// An instruction's operands.
    #[inline]
    pub fn operands(&self, instruction: usize) -> &[Operand] {
        &self.operands[self.operand_range(instruction)]
    }

    /// An instruction's clobbers.
    #[inline]
    pub fn clobbers(&self, instruction: usize) -> &[Clobber] {
        let end = self.headers.get(instruction + 1).map_or(self.clobbers.len(), |next| next.first_clobber as usize);
        &self.clobbers[self.headers[instruction].first_clobber as usize..end]
    }

    /// The registers of a constraint.
    pub fn registers(&self, allowed: Allowed) -> Registers {
        match allowed.as_fixed() {
            Some(number) => Registers::from_iter([number]),
            None if allowed == Allowed::ANY => Registers::ALL,
            None => allowed.as_set().and_then(|index| self.sets.get(index)).copied().unwrap_or_default(),
        }
    }

    /// Whether [`allow_undefined`](Self::allow_undefined) was called.
    pub fn allows_undefined(&self) -> bool {
        self.allows_undefined
    }

    /// Where an instruction's operands lie among those of all instructions.
    #[inline]
    fn operand_range(&self, instruction: usize) -> Range<usize> {
        let end = self.headers.get(instruction + 1).map_or(self.operands.len(), |next| next.first_operand as usize);
        self.headers[instruction].first_operand as usize..end
    }
}
