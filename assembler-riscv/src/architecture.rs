//! What the core crate is told of RISC-V.

use opsmith_core::internal::{Architecture, RequirementId, Table};
use opsmith_core::{InstructionSet, Requirement};

use crate::branch::VENEER;
use crate::features::Feature;

/// The marker for which this crate implements core's traits.
pub(crate) enum Riscv64 {}

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::Riscv64;
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(2, Some(&VENEER));

/// What a `vsetvli` needs whose type takes an ELEN of 64.
pub(crate) const WIDE_ELEMENTS: Requirement<Feature> = Requirement(&[&[Feature::ZVE64X]]);

/// The requirement that a buffer has recorded under `index`.
pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    match RequirementId(index) {
        RequirementId::OF_OPERANDS => Some(WIDE_ELEMENTS),
        _ => Riscv64::REQUIREMENTS.get(usize::from(index)).copied(),
    }
}
