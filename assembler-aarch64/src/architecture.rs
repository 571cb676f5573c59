//! What the core crate is told of AArch64.

use opsmith_core::internal::{Architecture, Table};
use opsmith_core::{InstructionSet, Requirement};

use crate::branch::VENEER;
use crate::features::Feature;

/// The marker for which this crate implements core's traits.
pub(crate) enum Aarch64 {}

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::Aarch64;
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(4, Some(&VENEER));

/// The requirement that a buffer has recorded under `index`.
pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    Aarch64::REQUIREMENTS.get(usize::from(index)).copied()
}
