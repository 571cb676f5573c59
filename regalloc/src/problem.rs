//! A function as the allocators see it: values, operands and blocks, and no opcodes.

use std::fmt;
use std::ops::Range;

use opsmith_core::Access;

use super::{ClassId, Registers};

/// How much of a register a move or a spill has to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    /// This many of its lowest bytes.
    Bytes(u16),
    /// All of a register whose size is known at run time only: SVE's VL or PL, or RISC-V's `vlenb`. It is greater than
    /// any number of bytes.
    Scalable,
}

/// A virtual register. It may be written any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// Where its registers come from.
    pub class: ClassId,
    /// The size of each member.
    pub size: Size,
    /// How many registers it takes. Each member is live or dead on its own.
    pub count: u8,
    /// The first register's number is a multiple of this. An operand that is a part of n members keeps its place
    /// modulo the lesser of this and the power of two at or above n.
    pub alignment: u8,
    /// The difference between the numbers of neighbouring members.
    pub stride: u8,
    /// Whether register 0 may follow the last one of the class, as in AArch64's lists.
    pub wraps: bool,
    /// Whether it is never moved or spilled while it is live. This is for what an asynchronous operation holds: make
    /// the value an operand of the operation and of its wait, and copy to and from it to keep its life short.
    pub is_pinned: bool,
}

impl Value {
    /// One register.
    pub const fn new(class: ClassId, size: Size) -> Self {
        Self { class, size, count: 1, alignment: 1, stride: 1, wraps: false, is_pinned: false }
    }

    /// `count` registers from a multiple of `alignment`.
    pub const fn group(self, count: u8, alignment: u8) -> Self {
        Self { count, alignment, ..self }
    }

    /// Sets [`stride`](Self::stride).
    pub const fn strided(self, stride: u8) -> Self {
        Self { stride, ..self }
    }

    /// Sets [`wraps`](Self::wraps).
    pub const fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// Sets [`is_pinned`](Self::is_pinned).
    pub const fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    /// Whether it needs more than any one register.
    pub(super) const fn is_group(&self) -> bool {
        self.count > 1 || self.alignment > 1
    }
}

/// The position of a value in [`Problem::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

impl ValueId {
    /// `count` members of a group, from member `first` on.
    pub const fn part(self, first: u8, count: u8) -> Part {
        Part { value: self, first, count }
    }
}

/// Prints `%7`.
impl fmt::Display for ValueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Neighbouring members of a value. A [`ValueId`] converts to the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Part {
    /// The value.
    pub value: ValueId,
    /// The first member.
    pub first: u8,
    /// How many members. Zero stands for all from `first` on, and [`Problem::push`] fills the number in.
    pub count: u8,
}

impl From<ValueId> for Part {
    fn from(value: ValueId) -> Self {
        value.part(0, 0)
    }
}

/// The registers that can serve as an operand's first. [`Problem::allow`] makes one from a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowed(u16);

impl Allowed {
    /// Any register of the pool.
    pub const ANY: Self = Self(256);

    /// This register alone, even if it is reserved. A value is brought to a reserved register just before the
    /// instruction, and taken out of it just after.
    pub const fn fixed(number: u8) -> Self {
        Self(number as u16)
    }

    /// The only register that can serve, if there is no choice.
    pub const fn as_fixed(self) -> Option<u8> {
        if self.0 < Self::ANY.0 { Some(self.0 as u8) } else { None }
    }
}

/// A use of a value by an instruction. Reserved registers that an instruction names itself, such as the stack
/// pointer, are no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// What is accessed.
    pub part: Part,
    /// How. A partial or conditional write may be the first definition.
    pub access: Access,
    /// Where it can be.
    pub allowed: Allowed,
    /// The position of an operand with as many members that must get the same registers.
    pub tied_to: Option<u8>,
    /// Bit n is set if the operand at position n must share no register with this one.
    pub apart_from: u32,
    /// Whether a spill slot will do as well as a register. Only for a read of one register with no other constraint.
    pub accepts_slot: bool,
}

impl Operand {
    /// An operand that can be in any register of the pool.
    pub fn new(part: impl Into<Part>, access: Access) -> Self {
        Self { part: part.into(), access, allowed: Allowed::ANY, tied_to: None, apart_from: 0, accepts_slot: false }
    }

    /// An input.
    pub fn read(part: impl Into<Part>) -> Self {
        Self::new(part, Access::Read)
    }

    /// A result.
    pub fn write(part: impl Into<Part>) -> Self {
        Self::new(part, Access::Write)
    }

    /// Sets [`allowed`](Self::allowed).
    pub const fn within(self, allowed: Allowed) -> Self {
        Self { allowed, ..self }
    }

    /// Allows one register alone.
    pub const fn fixed(self, number: u8) -> Self {
        self.within(Allowed::fixed(number))
    }

    /// Sets [`tied_to`](Self::tied_to).
    pub const fn tied(self, position: u8) -> Self {
        Self { tied_to: Some(position), ..self }
    }

    /// Adds to [`apart_from`](Self::apart_from).
    pub const fn apart(self, positions: u32) -> Self {
        Self { apart_from: self.apart_from | positions, ..self }
    }

    /// Sets [`accepts_slot`](Self::accepts_slot).
    pub const fn or_slot(self) -> Self {
        Self { accepts_slot: true, ..self }
    }
}

/// Registers that an instruction destroys after it has read its inputs. Its results may be among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clobber {
    /// Their class.
    pub class: ClassId,
    /// Their numbers.
    pub registers: Registers,
    /// How many of the lowest bytes of each survive, as 8 do of v8 to v15 across a call on AArch64.
    pub surviving_bytes: u16,
}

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

/// Where an instruction's share of the flat arrays begins.
#[derive(Clone, Copy, Debug)]
struct Head {
    operands: u32,
    clobbers: u32,
    kind: InstructionKind,
    is_joined: bool,
}

/// A function to allocate. Instructions and blocks are numbered in the order in which they are added, and block 0 is
/// the entry. Arguments are the fixed results of a first instruction that emits nothing.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    values: Vec<Value>,
    heads: Vec<Head>,
    operands: Vec<Operand>,
    clobbers: Vec<Clobber>,
    sets: Vec<Registers>,
    /// Where each block's instructions and successors end.
    block_ends: Vec<(u32, u32)>,
    successors: Vec<u32>,
    allows_undefined: bool,
}

impl Problem {
    /// An empty function.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty function with room for so many values, instructions and blocks.
    pub fn with_capacity(values: usize, instructions: usize, blocks: usize) -> Self {
        Self {
            values: Vec::with_capacity(values),
            heads: Vec::with_capacity(instructions),
            operands: Vec::with_capacity(2 * instructions),
            block_ends: Vec::with_capacity(blocks),
            successors: Vec::with_capacity(2 * blocks),
            ..Self::default()
        }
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
            return Allowed(Allowed::ANY.0 + 1 + index as u16);
        }
        let mut members = registers.iter();
        if let (Some(only), None) = (members.next(), members.next()) {
            return Allowed::fixed(only);
        }
        assert!(self.sets.len() < 65_000, "a problem has at most 65,000 different sets of registers");
        self.sets.push(registers);
        Allowed(Allowed::ANY.0 + self.sets.len() as u16)
    }

    /// Adds an instruction to the open block and returns its number. A value may be several of its operands, each with
    /// a constraint of its own, but no member may be written twice.
    pub fn push(&mut self, operands: impl IntoIterator<Item = Operand>) -> usize {
        self.push_kind(InstructionKind::Plain, operands)
    }

    /// Adds a copy between as many members of two values of one class. The caller emits nothing for it: a move that
    /// is needed after all comes as an edit. Bytes of the destination beyond the source's size are undefined.
    pub fn push_copy(&mut self, to: impl Into<Part>, from: impl Into<Part>) -> usize {
        self.push_kind(InstructionKind::Copy, [Operand::write(to), Operand::read(from)])
    }

    /// Adds an instruction that sets one register to a constant, and may be repeated in place of a reload. The caller
    /// emits nothing for it here: it comes as [`Action::Materialise`](super::Action::Materialise) wherever it is needed.
    pub fn push_constant(&mut self, to: impl Into<Part>) -> usize {
        self.push_kind(InstructionKind::Constant, [Operand::write(to)])
    }

    fn push_kind(&mut self, kind: InstructionKind, operands: impl IntoIterator<Item = Operand>) -> usize {
        let (first_operand, clobbers) = (self.operands.len() as u32, self.clobbers.len() as u32);
        self.heads.push(Head { operands: first_operand, clobbers, kind, is_joined: false });
        self.operands.extend(operands.into_iter().map(|mut operand| {
            if let (0, Some(value)) = (operand.part.count, self.values.get(operand.part.value.0 as usize)) {
                operand.part.count = value.count.saturating_sub(operand.part.first);
            }
            operand
        }));
        self.heads.len() - 1
    }

    /// Adds a clobber to the latest instruction.
    pub fn clobber(&mut self, class: ClassId, registers: impl Into<Registers>, surviving_bytes: u16) {
        self.clobbers.push(Clobber { class, registers: registers.into(), surviving_bytes });
    }

    /// Forbids edits between the latest instruction and the one before it. Both must be plain and in one block.
    pub fn join_to_previous(&mut self) {
        if let Some(head) = self.heads.last_mut() {
            head.is_joined = true;
        }
    }

    /// Closes the open block and returns its number. Its last instruction, which must be plain, is its terminator:
    /// no edit comes after that. So a block that falls through ends with an instruction that emits nothing.
    pub fn end_block(&mut self, successors: impl IntoIterator<Item = usize>) -> usize {
        self.successors.extend(successors.into_iter().map(|block| u32::try_from(block).unwrap_or(u32::MAX)));
        self.block_ends.push((self.heads.len() as u32, self.successors.len() as u32));
        self.block_ends.len() - 1
    }

    /// All values.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The value that `id` stands for.
    #[inline]
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }

    /// How many instructions there are.
    pub fn instruction_count(&self) -> usize {
        self.heads.len()
    }

    /// How many closed blocks there are.
    pub fn block_count(&self) -> usize {
        self.block_ends.len()
    }

    #[inline]
    fn block_start(&self, block: usize) -> (u32, u32) {
        block.checked_sub(1).map_or((0, 0), |previous| self.block_ends[previous])
    }

    /// The numbers of a block's instructions.
    #[inline]
    pub fn instructions(&self, block: usize) -> Range<usize> {
        self.block_start(block).0 as usize..self.block_ends[block].0 as usize
    }

    /// The block that an instruction is in.
    pub fn block_of(&self, instruction: usize) -> usize {
        self.block_ends.partition_point(|&(end, _)| end as usize <= instruction)
    }

    /// The blocks that can follow `block`.
    #[inline]
    pub fn successors(&self, block: usize) -> &[u32] {
        &self.successors[self.block_start(block).1 as usize..self.block_ends[block].1 as usize]
    }

    /// What kind an instruction is of.
    #[inline]
    pub fn kind(&self, instruction: usize) -> InstructionKind {
        self.heads[instruction].kind
    }

    /// Whether no edit may come between an instruction and the one before it.
    #[inline]
    pub fn is_joined(&self, instruction: usize) -> bool {
        self.heads[instruction].is_joined
    }

    /// An instruction's operands.
    #[inline]
    pub fn operands(&self, instruction: usize) -> &[Operand] {
        &self.operands[self.operand_range(instruction)]
    }

    /// An instruction's clobbers.
    #[inline]
    pub fn clobbers(&self, instruction: usize) -> &[Clobber] {
        let end = self.heads.get(instruction + 1).map_or(self.clobbers.len(), |next| next.clobbers as usize);
        &self.clobbers[self.heads[instruction].clobbers as usize..end]
    }

    /// The registers of a constraint.
    pub fn registers(&self, allowed: Allowed) -> Registers {
        match allowed.as_fixed() {
            Some(number) => Registers::from_iter([number]),
            None if allowed == Allowed::ANY => Registers::ALL,
            None => self.sets.get(usize::from(allowed.0 - Allowed::ANY.0 - 1)).copied().unwrap_or_default(),
        }
    }

    /// Whether [`allow_undefined`](Self::allow_undefined) was called.
    pub fn allows_undefined(&self) -> bool {
        self.allows_undefined
    }

    /// How many operands and clobbers all instructions have together.
    pub(super) fn totals(&self) -> (usize, usize) {
        (self.operands.len(), self.clobbers.len())
    }

    /// The positions of an instruction's operands among those of all instructions.
    #[inline]
    pub(super) fn operand_range(&self, instruction: usize) -> Range<usize> {
        let end = self.heads.get(instruction + 1).map_or(self.operands.len(), |next| next.operands as usize);
        self.heads[instruction].operands as usize..end
    }
}
