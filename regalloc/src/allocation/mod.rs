//! What an allocator answers: a location for each operand, and edits to insert.

mod draft;

use std::fmt;

pub(crate) use draft::{Draft, Site};

use crate::containers::{Id, Lists};
use crate::problem::{Allocator, ClassId, Edge, InstId, Registers, Size, ValueId};

/// Stack space for `count` registers of `size` each. Values whose live ranges do not overlap share one.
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
    /// In a spill slot, because it [accepts one](crate::Operand::accepts_slot).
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
    /// Runs the [constant instruction](crate::Problem::push_constant) with this number.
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

/// The edits on a critical edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EdgeEdits {
    pub edge: Edge,
    pub edits: Vec<Edit>,
}

/// A solved [`Problem`](crate::Problem).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub(crate) allocator: Allocator,
    /// For all operands of all instructions.
    pub(crate) locations: Vec<Location>,
    /// Where each instruction's locations start, and then where the last one's end.
    pub(crate) starts: Vec<u32>,
    /// The edits before each instruction.
    pub(crate) edits: Lists<InstId, Edit>,
    /// Sorted by edge.
    pub(crate) edges: Vec<EdgeEdits>,
    /// For each block.
    pub(crate) reachable: Vec<bool>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) spills: Vec<Spill>,
    /// For each class.
    pub(crate) used: Vec<Registers>,
    /// Those of the settings, which tell the checker what the pools were.
    pub(crate) limits: Vec<(ClassId, u16)>,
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
        &self.edits[InstId::new(instruction)]
    }

    /// What to run on the way from `block` to its successor at `position`, in a block of its own. It is empty unless
    /// the edits fit neither at the end of `block` nor at the start of the successor, as on a critical edge.
    #[inline]
    pub fn edits_on_edge(&self, block: usize, position: usize) -> &[Edit] {
        let found = self.edges.binary_search_by_key(&(block, position), |EdgeEdits { edge, .. }| {
            (edge.from.index(), edge.position as usize)
        });
        found.map_or(&[], |index| &self.edges[index].edits)
    }

    /// All edits, those on edges too.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.edits.items.iter().chain(self.edges.iter().flat_map(|edge| &edge.edits))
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
        self.used[class.index()]
    }
}
