//! Register allocation for any machine: a [`Problem`] over a [`RegisterFile`] goes in, and an [`Allocation`] comes out.

#[cfg(feature = "regalloc2")]
mod adapter;
mod checker;
mod colouring;
mod draft;
mod file;
mod flow;
mod listing;
mod lists;
mod liveness;
mod lives;
mod machine;
mod problem;
mod result;
#[cfg(test)]
mod tests;
mod validate;

pub use checker::check;
pub use file::{Class, ClassId, RegisterFile, Registers};
pub use flow::ControlFlow;
pub use listing::listing;
pub use liveness::Liveness;
pub use opsmith_core::Access;
pub use problem::{Allowed, Clobber, InstructionKind, Operand, Part, Problem, Size, Value, ValueId};
pub use result::{
    Action, Allocation, AllocationError, AllocationErrorKind, Allocator, Edit, Location, Settings, Slot, SlotMember,
    Spill, SpillReason,
};

/// The most that the numbers of registers which are live into each block may add up to. Time and memory grow with that
/// sum, which can be the square of a function's size.
pub const MAX_LIVE_INS: usize = 1 << 24;

/// Finds registers for the values of a problem.
///
/// # Errors
/// If a value is read before it is written, if an instruction's constraints cannot be met, if the allocator that the
/// settings name does not take the problem, if it passes [`MAX_LIVE_INS`], or if an argument breaks the rules of its type.
pub fn allocate(file: &RegisterFile, problem: &Problem, settings: &Settings) -> Result<Allocation, AllocationError> {
    if ![settings.coalescing_factor, settings.bank_weight].iter().all(|number| (0.0..f32::INFINITY).contains(number)) {
        let fault = "the coalescing factor and the bank weight must be finite and not negative";
        return Err(AllocationErrorKind::Invalid(fault.into()).into());
    }
    let machine = machine::Machine::new(file, &settings.limits)?;
    validate::validate(&machine, problem)?;
    let lives = lives::Lives::new(problem)?;
    let allocation = match settings.allocator.unwrap_or(Allocator::Colouring) {
        Allocator::Colouring => colouring::allocate(&machine, problem, lives, settings)?,
        #[cfg(feature = "regalloc2")]
        Allocator::Regalloc2 => adapter::allocate(file, &machine, problem, &lives)?,
        #[cfg(not(feature = "regalloc2"))]
        Allocator::Regalloc2 => {
            return Err(AllocationErrorKind::Unsupported("the Cargo feature `regalloc2` is off").into());
        }
    };
    Ok(Allocation { limits: settings.limits.clone(), ..allocation })
}
