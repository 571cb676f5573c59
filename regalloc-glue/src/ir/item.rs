//! The items of a body.

use std::sync::Arc;

use opsmith_core::internal::{Bare, PLAIN_OPERANDS, PackedSource};
use opsmith_core::{BranchSite, Label, Role, Target, ValueLocation};
use opsmith_regalloc::{Size, ValueId};

use crate::address::{Address, Callee};
use crate::convention::Places;
use crate::register::{MachineRegister, MoveSize, Virtual};
use crate::value_type::Type;

/// What the allocator sees as one instruction. A block is a `Bind`, then other items, then one that
/// [ends](Self::ends_block) it.
#[derive(Clone)]
pub enum Item<N, C> {
    Bind(Label),
    /// Defines the arguments that arrive in registers.
    Entry(Vec<RegisterArgument>),
    Inst {
        inst: N,
        context: C,
        /// Nothing may be inserted between it and the item before it.
        is_joined: bool,
    },
    Plain(PlainItem),
    Copy {
        to: Virtual,
        from: Virtual,
        count: u8,
        size: Size,
    },
    Constant {
        to: Virtual,
        bits: u128,
        bytes: u16,
    },
    /// A def that emits no code.
    Undefined {
        to: Virtual,
        count: u8,
    },
    Fetch {
        to: Virtual,
        from: FetchSource,
    },
    /// Stores an argument that is passed by reference, or a value that has been demoted to memory.
    Store {
        from: Virtual,
        ty: Type,
        at: Address,
    },
    Call(Box<CallItem>),
    Note(Note),

    Jump(Label),
    /// Emits no code. Execution goes on at the first label. The others are blocks that are entered from outside, by
    /// their address.
    Entries(Vec<Label>),
    Branch {
        inst: N,
        is_joined: bool,
        taken: Label,
        next: Label,
    },
    /// A branch on the flags. The condition has its code in the instruction set, whose lowest bit inverts it.
    FlagBranch {
        condition: u8,
        taken: Label,
        next: Label,
    },
    Table(Box<TableItem>),
    /// Ends a *dispatch block*, through which all indirect jumps with a common target go. Each of them gets its own copy
    /// of that block's code, so a target has one incoming edge whose moves serve them all.
    Dispatch(Box<DispatchItem>),
    TailCall(Box<CallItem>),
    Return(Vec<Virtual>),
    /// Execution never gets past here.
    Stop,
}

/// An instruction whose operands are virtual registers without constraints, of which only the first can be written.
#[derive(Clone, Copy)]
pub struct PlainItem {
    pub bare: Bare,
    pub values: [ValueId; PLAIN_OPERANDS],
    pub count: u8,
    pub first: Role,
    /// The source position, if a new one starts here.
    pub source: Option<PackedSource>,
}

/// An item without registers.
#[derive(Clone, Copy)]
pub enum Note {
    Source(PackedSource),
    /// The instruction before it is the patch site with this label.
    Field {
        label: Label,
        is_displacement: bool,
    },
    Region {
        label: Label,
        bytes: usize,
    },
    /// The jump to a dispatch block that follows is this site.
    Jump(BranchSite),
    /// Sets the stack pointer from the frame pointer.
    ResetStack,
}

#[derive(Clone)]
pub struct DispatchItem {
    pub address: Virtual,
    /// The user's labels, where the jumps arrive.
    pub entries: Vec<Label>,
    /// By entry, its block, or a block on the edge to it.
    pub targets: Vec<Label>,
}

#[derive(Clone, Copy)]
pub struct RegisterArgument {
    pub value: Virtual,
    pub register: MachineRegister,
}

/// What an [`Item::Fetch`] puts into its register.
#[derive(Clone, Copy, Debug)]
pub enum FetchSource {
    SlotAddress(Address),
    Address(Target),
    /// A load of a call's result from the result area, or of a value that has been demoted to memory.
    Memory(Address, Type),
    /// An argument on the stack.
    Caller {
        offset: u32,
        size: MoveSize,
    },
    /// The address of a struct among the arguments on the stack.
    CallerAddress(u32),
    /// A constant that is the patch site with this label.
    Site(Label, u64),
    /// An argument that came by reference.
    Through(Virtual, Type),
    /// A floating-point argument that came in a general register.
    Bits(Virtual, Type),
}

#[derive(Clone)]
pub struct CallItem {
    pub callee: Callee<Virtual>,
    pub places: Arc<Places>,
    pub arguments: Vec<CallArgument>,
    pub result_area: Option<Address>,
    /// `None` for a result in the result area.
    pub results: Vec<Option<Virtual>>,
    /// Whether the allocator alone puts each argument and result into its place.
    pub is_simple: bool,
    /// The tag and the values of its record.
    pub note: Option<(u64, Vec<ValueLocation>)>,
}

#[derive(Clone, Copy)]
pub enum CallArgument {
    Value(Virtual),
    /// The address of the caller's copy.
    Reference(Address),
}

#[derive(Clone)]
pub struct TableItem {
    pub index: Virtual,
    pub temporaries: [Virtual; 2],
    pub entries: Vec<Label>,
    pub default: Label,
    /// The entries and the default, sorted and without duplicates.
    pub targets: Vec<Label>,
}

impl<N, C> Item<N, C> {
    /// The source position that starts here.
    #[inline]
    pub fn source(&self) -> Option<PackedSource> {
        match *self {
            Self::Note(Note::Source(source)) => Some(source),
            Self::Plain(PlainItem { source, .. }) => source,
            _ => None,
        }
    }

    #[inline]
    pub fn ends_block(&self) -> bool {
        matches!(
            self,
            Self::Jump(_)
                | Self::Entries(_)
                | Self::Branch { .. }
                | Self::FlagBranch { .. }
                | Self::Table(_)
                | Self::Dispatch(_)
                | Self::TailCall(_)
                | Self::Return(_)
                | Self::Stop
        )
    }

    /// Where execution can go on after an item that ends a block.
    pub fn successors(&self) -> impl Iterator<Item = Label> {
        let (few, many) = match self {
            Self::Jump(target) => ([Some(*target), None], &[][..]),
            Self::Branch { taken, next, .. } | Self::FlagBranch { taken, next, .. } => {
                ([Some(*taken), Some(*next)], &[][..])
            }
            Self::Table(table) => ([None; 2], &table.targets[..]),
            Self::Dispatch(dispatch) => ([None; 2], &dispatch.targets[..]),
            Self::Entries(labels) => ([None; 2], &labels[..]),
            _ => ([None; 2], &[][..]),
        };
        few.into_iter().flatten().chain(many.iter().copied())
    }
}
