//! What the core crate is told of AArch64.

use opsmith_core::{Architecture, InstructionSet, Requirement};

use crate::branch::VENEER;
use crate::{Feature, FormId};

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::Aarch64;
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(4, Some(&VENEER));

pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    FormId::features_at(index)
}
