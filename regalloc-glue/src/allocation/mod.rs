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

/// regalloc2's time grows faster than a function does, so a longer one goes to it only by name.
const MOST_FOR_REGALLOC2: usize = 1 << 14;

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
    let is_short = problem.instruction_count() <= MOST_FOR_REGALLOC2;
    let by_regalloc2 = settings.allocator.map_or(is_short, |named| named == Allocator::Regalloc2).then(|| {
        #[cfg(feature = "regalloc2")]
        return adapter::allocate(file, &machine, problem, &lives);
        #[cfg(not(feature = "regalloc2"))]
        Err(AllocationErrorKind::Unsupported("the Cargo feature `regalloc2` is off").into())
    });
    let allocation = match by_regalloc2 {
        Some(Err(AllocationError { kind: AllocationErrorKind::Unsupported(_), .. }))
            if settings.allocator.is_none() =>
        {
            None
        }
        other => other,
    };
    let allocation = allocation.unwrap_or_else(|| colouring::allocate(&machine, problem, lives, settings))?;
    Ok(Allocation { limits: settings.limits.clone(), ..allocation })
}
