//! What the core crate is told of x86-64.

use opsmith_core::{Architecture, InstructionSet, Requirement};

use crate::{Feature, FormId};

pub(crate) const INSTRUCTION_SET: InstructionSet = InstructionSet::X64;
/// Every branch has a form that spans all code, so there are no veneers.
pub(crate) static ARCHITECTURE: Architecture = Architecture::of::<Feature>(1, None);

/// What r16 to r31 need, in a form that does not, and the index under which a sink is told of it.
pub(crate) const EXTENDED_REGISTERS: Requirement<Feature> = Requirement(&[&[Feature::APX_F]]);
pub(crate) const EXTENDED_REGISTERS_INDEX: u8 = u8::MAX;

pub(crate) fn requirement(index: u8) -> Option<Requirement<Feature>> {
    if index == EXTENDED_REGISTERS_INDEX { Some(EXTENDED_REGISTERS) } else { FormId::features_at(index) }
}
