//! Register allocation for any machine: a [`Problem`] over a [`RegisterFile`] goes in, and an [`Allocation`] comes out.

mod file;
mod flow;
mod lists;
mod problem;
mod result;

pub use file::{Class, ClassId, RegisterFile, Registers};
pub use flow::ControlFlow;
pub use opsmith_core::Access;
pub use problem::{Allowed, Clobber, InstructionKind, Operand, Part, Problem, Size, Value, ValueId};
pub use result::{
    Action, Allocation, AllocationError, AllocationErrorKind, Allocator, Edit, Location, Settings, Slot, SlotMember,
    Spill, SpillReason,
};
