//! What an allocator is told besides the problem, and what it answers.

use std::fmt;

use super::lists::Lists;
use super::{ClassId, Registers, Size, ValueId};

/// One of the two allocators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocator {
    /// The Chaitin-Briggs allocator, which takes every problem.
    Colouring,
    /// The regalloc2 crate, behind the Cargo feature of that name. It takes no groups, aliasing or pinned values, and
    /// at most three classes of 64 registers.
    Regalloc2,
}

/// The choices that a caller has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The allocator to run. Without one it is colouring, which is the faster and inserts less.
    pub allocator: Option<Allocator>,
    /// For each class listed, how many registers from the front of its order form the pool.
    pub limits: Vec<(ClassId, u16)>,
    /// Colouring merges the ends of a copy if they have fewer hard neighbours than this times the registers that they
    /// can use. 1 is Briggs's rule and the default; 0 turns coalescing off.
    pub coalescing_factor: f32,
    /// What a bank conflict costs colouring, where a move costs 1. The default is 0.5; 0 ignores banks.
    pub bank_weight: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { allocator: None, limits: Vec::new(), coalescing_factor: 1.0, bank_weight: 0.5 }
    }
}

impl From<Allocator> for Settings {
    fn from(allocator: Allocator) -> Self {
        Self { allocator: Some(allocator), ..Self::default() }
    }
}

/// Stack space for `count` registers of `size` each. Values whose lives do not overlap share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Slot {
    /// The class of those registers.
    pub class: ClassId,
    /// The size of each member. An edit may use less of it.
    pub size: Size,
    /// How many members lie side by side.
    pub count: u8,
}

/// The place of one register in a spill slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotMember {
    /// The position in [`Allocation::slots`].
    pub slot: u32,
    /// Its offset, in units of [`Slot::size`].
    pub member: u8,
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// In this register and, if it has several members, those that follow.
    Register(u8),
    /// In a spill slot, because it [accepts one](super::Operand::accepts_slot).
    Slot(SlotMember),
    /// Nowhere: it belongs to a copy, to a constant or to a block that cannot be reached.
    None,
}

/// Code that the caller inserts. It must change nothing else that is live, such as flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The class of the registers.
    pub class: ClassId,
    /// How much of each register matters.
    pub size: Size,
    /// How many consecutive registers and slot members it covers: more than one only for groups. They need not be
    /// aligned. The two sides of a move never overlap.
    pub count: u8,
    /// What it does.
    pub action: Action,
}

/// What an [`Edit`] does. There is never a move from slot to slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are a source and a destination")]
pub enum Action {
    /// Copies between registers.
    Move { from: u8, to: u8 },
    /// Stores registers.
    Spill { from: u8, to: SlotMember },
    /// Loads registers.
    Reload { from: SlotMember, to: u8 },
    /// Runs the [constant instruction](super::Problem::push_constant) with this number.
    Materialise { instruction: u32, to: u8 },
}

/// A value that had to leave its register, and the first place where it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spill {
    /// The value.
    pub value: ValueId,
    /// The instruction.
    pub instruction: usize,
    /// Why.
    pub reason: SpillReason,
}

/// Why a value had to leave its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpillReason {
    /// All registers of its class were taken, and it was the cheapest to do without.
    Pressure,
    /// The instruction destroys its register, and none that survives was free.
    Clobbered,
    /// An operand that is fixed, limited or a group needed its register.
    Constraint,
    /// The loop that starts here needs the register more.
    Loop,
    /// It is in memory on another path to this point, or had to trade places without a free register.
    Merge,
}

impl fmt::Display for SpillReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pressure => "more values are live than there are registers",
            Self::Clobbered => "the instruction destroys its register",
            Self::Constraint => "a constrained operand needs its register",
            Self::Loop => "a loop needs its register",
            Self::Merge => "it has no register where paths meet",
        })
    }
}

/// A solved [`Problem`](super::Problem).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub(super) allocator: Allocator,
    pub(super) locations: Vec<Location>,
    /// Where each instruction's locations start, and where the last one's end.
    pub(super) starts: Vec<u32>,
    pub(super) edits: Lists<Edit>,
    /// The block, the position of its successor, and the edits; sorted.
    pub(super) edges: Vec<(u32, u32, Vec<Edit>)>,
    pub(super) reachable: Vec<bool>,
    pub(super) slots: Vec<Slot>,
    pub(super) spills: Vec<Spill>,
    pub(super) used: Vec<Registers>,
    pub(super) limits: Vec<(ClassId, u16)>,
}

impl Allocation {
    /// The allocator that ran.
    pub fn allocator(&self) -> Allocator {
        self.allocator
    }

    /// Whether a path leads from the entry to `block`. If none does, it has no registers and must be left out.
    #[inline]
    pub fn is_reachable(&self, block: usize) -> bool {
        self.reachable[block]
    }

    /// Where the operands of an instruction are, in their order.
    #[inline]
    pub fn locations(&self, instruction: usize) -> &[Location] {
        &self.locations[self.starts[instruction] as usize..self.starts[instruction + 1] as usize]
    }

    /// What to insert before an instruction, and after the label if it is the first of its block.
    #[inline]
    pub fn edits_before(&self, instruction: usize) -> &[Edit] {
        &self.edits[instruction]
    }

    /// What to run on the way from `block` to its successor at `position`, in a block of its own. There is something
    /// only where it fits in neither of the two.
    #[inline]
    pub fn edits_on_edge(&self, block: usize, position: usize) -> &[Edit] {
        let found = self.edges.binary_search_by_key(&(block, position), |edge| (edge.0 as usize, edge.1 as usize));
        found.map_or(&[], |index| &self.edges[index].2)
    }

    /// All edits, those on edges too.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.edits.items.iter().chain(self.edges.iter().flat_map(|edge| &edge.2))
    }

    /// The spill slots.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The values that colouring spilled, each once. regalloc2 does not tell; the listing works it out.
    pub fn spills(&self) -> &[Spill] {
        &self.spills
    }

    /// The registers of a class that an operand or an edit uses, whole or in part. Clobbers do not count.
    pub fn used_registers(&self, class: ClassId) -> Registers {
        self.used[usize::from(class.0)]
    }
}

/// Why a problem has no allocation, or why an allocation is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AllocationError {
    /// The instruction at fault, if it is one.
    pub instruction: Option<usize>,
    /// What is wrong. It prints without the instruction, for callers that name that themselves.
    pub kind: AllocationErrorKind,
}

impl AllocationError {
    pub(super) fn at(instruction: usize, kind: AllocationErrorKind) -> Self {
        Self { instruction: Some(instruction), kind }
    }
}

impl From<AllocationErrorKind> for AllocationError {
    fn from(kind: AllocationErrorKind) -> Self {
        Self { instruction: None, kind }
    }
}

/// The kinds of [`AllocationError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AllocationErrorKind {
    /// On some path, the value is read before anything has written it.
    Undefined(ValueId),
    /// The operands do not fit into the registers of the class with this name, even with all else spilled.
    Unsatisfiable(&'static str),
    /// The allocator that was asked for cannot take the problem, for this reason.
    Unsupported(&'static str),
    /// The registers that are live into each block add up to more than [`MAX_LIVE_INS`](super::MAX_LIVE_INS).
    TooMuchLive,
    /// The register file, the problem or the settings break a rule of their own.
    Invalid(String),
    /// The checker found this fault.
    Wrong(String),
}

impl fmt::Display for AllocationErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(value) => write!(f, "{value} is read before it is written"),
            Self::Unsatisfiable(class) => write!(f, "no choice of `{class}` registers meets the constraints"),
            Self::Unsupported(reason) => write!(f, "regalloc2 cannot allocate this function: {reason}"),
            Self::TooMuchLive => write!(
                f,
                "the registers that are live into each block add up to more than {}; split the function, or keep \
                 values in memory",
                super::MAX_LIVE_INS
            ),
            Self::Invalid(reason) => f.write_str(reason),
            Self::Wrong(fault) => write!(f, "wrong allocation: {fault}"),
        }
    }
}

impl fmt::Display for AllocationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(instruction) = self.instruction {
            write!(f, "instruction {instruction}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for AllocationError {}
