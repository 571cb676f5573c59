//! Register allocation for any machine: a [`Problem`] over a [`RegisterFile`] goes in, and an [`Allocation`] comes out.
//!
//! [`allocate`] runs graph colouring, a single pass or regalloc2, [`check`] proves the result right, and [`listing()`] prints it.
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
mod single_pass;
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
pub use single_pass::Memory;

use liveness::LaneLiveness;
use problem::{Function, Pools, validate};

/// Finds registers for the values of a problem.
///
/// # Errors
/// If a value is read before it is written, if an instruction's constraints cannot be met, if the allocator that the
/// settings name does not take the problem, if it passes [`MAX_LIVE_INS`], or if an argument breaks the rules of its
/// type.
pub fn allocate(file: &RegisterFile, problem: &Problem, settings: &Settings) -> Result<Allocation, AllocationError> {
    allocate_in(&mut Memory::default(), file, problem, settings)
}

/// As [`allocate`], for a caller that has many functions. It takes less from the heap.
pub fn allocate_in(
    memory: &mut Memory,
    file: &RegisterFile,
    problem: &Problem,
    settings: &Settings,
) -> Result<Allocation, AllocationError> {
    settings.validate()?;
    let (pools, function) = (Pools::new(file, &settings.limits)?, Function::new(problem));
    if !function.is_known_valid() {
        validate(&pools, problem)?;
    }
    // The single pass coalesces wherever it can.
    let is_single_pass = settings.allocator == Some(Allocator::SinglePass) && settings.coalescing_factor > 0.0;
    let allocation = match is_single_pass.then(|| single_pass::allocate(&pools, function, memory)).flatten() {
        Some(allocation) => allocation,
        None => {
            if function.is_known_valid() {
                validate(&pools, problem)?;
            }
            let liveness = LaneLiveness::new(function)?;
            match settings.allocator {
                #[cfg(feature = "regalloc2")]
                Some(Allocator::Regalloc2) => regalloc2::allocate(file, &pools, function, &liveness)?,
                #[cfg(not(feature = "regalloc2"))]
                Some(Allocator::Regalloc2) => {
                    return Err(AllocationErrorKind::Unsupported("the Cargo feature `regalloc2` is off").into());
                }
                _ => colouring::allocate(&pools, function, liveness, settings)?,
            }
        }
    };
    Ok(Allocation { limits: settings.limits.clone(), ..allocation })
}
