//! What the core crate is told of RISC-V.

use opsmith_core::{Architecture, InstructionSet, Requirement};

use crate::branch::VENEER;
use crate::{Feature, FormId};

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::Riscv64;
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(2, Some(&VENEER));

/// What a `vsetvli` needs whose type takes an ELEN of 64, and the index under which a sink is told of it.
pub(crate) const WIDE_ELEMENTS: Requirement<Feature> = Requirement(&[&[Feature::ZVE64X]]);
pub(crate) const WIDE_ELEMENTS_INDEX: u8 = u8::MAX;

pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    if index == WIDE_ELEMENTS_INDEX { Some(WIDE_ELEMENTS) } else { FormId::features_at(index) }
}
