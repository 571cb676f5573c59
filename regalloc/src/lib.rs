//! Register allocation for any machine: a [`Problem`] over a [`RegisterFile`] goes in, and an [`Allocation`] comes out.
//!
//! [`allocate`] runs graph colouring or regalloc2, [`check`] proves the result right, and [`listing()`] prints it.
//! [`Liveness`] and [`ControlFlow`] analyse a problem without allocating.

mod allocation;
mod checker;
mod colouring;
mod containers;
mod listing;
mod liveness;
mod problem;
#[cfg(feature = "regalloc2")]
mod regalloc2;
#[cfg(test)]
mod tests;

pub use allocation::{Action, Allocation, Edit, Location, Slot, SlotMember, Spill, SpillReason};
pub use checker::check;
pub use listing::listing;
pub use liveness::{ControlFlow, Liveness};
pub use opsmith_core::Access;
pub use problem::{
    AllocationError, AllocationErrorKind, Allocator, Allowed, Class, ClassId, Clobber, InstructionKind, MAX_LIVE_INS,
    Operand, Part, Problem, RegisterFile, Registers, Settings, Size, Value, ValueId,
};

use liveness::LaneLiveness;
use problem::{Function, Pools, validate};

/// Finds registers for the values of a problem.
///
/// # Errors
/// If a value is read before it is written, if an instruction's constraints cannot be met, if the allocator that the
/// settings name does not take the problem, if it passes [`MAX_LIVE_INS`], or if an argument breaks the rules of its
/// type.
pub fn allocate(file: &RegisterFile, problem: &Problem, settings: &Settings) -> Result<Allocation, AllocationError> {
    settings.validate()?;
    let pools = Pools::new(file, &settings.limits)?;
    validate(&pools, problem)?;
    let function = Function::new(problem);
    let liveness = LaneLiveness::new(function)?;
    let allocation = match settings.allocator.unwrap_or(Allocator::Colouring) {
        Allocator::Colouring => colouring::allocate(&pools, function, liveness, settings)?,
        #[cfg(feature = "regalloc2")]
        Allocator::Regalloc2 => regalloc2::allocate(file, &pools, function, &liveness)?,
        #[cfg(not(feature = "regalloc2"))]
        Allocator::Regalloc2 => {
            return Err(AllocationErrorKind::Unsupported("the Cargo feature `regalloc2` is off").into());
        }
    };
    Ok(Allocation { limits: settings.limits.clone(), ..allocation })
}
