//! What the core crate is told of x86-64.

use opsmith_core::internal::{Architecture, RequirementId, Table};
use opsmith_core::{InstructionSet, Requirement};

use crate::features::Feature;

/// The marker for which this crate implements core's traits.
pub(crate) enum X64 {}

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::X64;
/// Every branch has a form that spans all code, so there are no veneers.
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(1, None);

/// What r16 to r31 need, in a form that does not.
pub(crate) const EXTENDED_REGISTERS: Requirement<Feature> = Requirement(&[&[Feature::APX_F]]);

/// The requirement that a buffer has recorded under `index`.
pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    match RequirementId(index) {
        RequirementId::OF_OPERANDS => Some(EXTENDED_REGISTERS),
        _ => X64::REQUIREMENTS.get(usize::from(index)).copied(),
    }
}
