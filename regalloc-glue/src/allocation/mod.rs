//! Register allocation for any machine: a [`Problem`] over a [`RegisterFile`] goes in, and an [`Allocation`] comes out.

mod colouring;
mod draft;
mod file;
mod flow;
mod lists;
mod liveness;
mod lives;
mod machine;
mod problem;
mod result;
mod validate;

pub use file::{Class, ClassId, RegisterFile, Registers};
pub use flow::ControlFlow;
pub use liveness::Liveness;
pub use opsmith_core::Access;
pub use problem::{Allowed, Clobber, InstructionKind, Operand, Part, Problem, Size, Value, ValueId};
pub use result::{
    Action, Allocation, AllocationError, AllocationErrorKind, Allocator, Edit, Location, Settings, Slot, SlotMember,
    Spill, SpillReason,
};

/// Finds registers for the values of a problem.
///
/// # Errors
/// If a value is read before it is written, if an instruction's constraints cannot be met, if the allocator that the
/// settings name does not take the problem, or if an argument breaks the rules of its type.
pub fn allocate(file: &RegisterFile, problem: &Problem, settings: &Settings) -> Result<Allocation, AllocationError> {
    if ![settings.coalescing_factor, settings.bank_weight].iter().all(|number| (0.0..f32::INFINITY).contains(number)) {
        let fault = "the coalescing factor and the bank weight must be finite and not negative";
        return Err(AllocationErrorKind::Invalid(fault.into()).into());
    }
    let machine = machine::Machine::new(file, &settings.limits)?;
    validate::validate(&machine, problem)?;
    let lives = lives::Lives::new(problem)?;
    colouring::allocate(&machine, problem, lives, settings)
}
