//! What a buffer and its code know of their instruction set.

use alloc::string::{String, ToString};
use core::marker::PhantomData;

use crate::features::probe::Answer;
use crate::features::requirement::RequirementSet;
use crate::features::{Feature, FeatureSet};
use crate::instruction_set::InstructionSet;
use crate::layout::branch::Veneer;

/// An instruction set, without the type of its features. Each assembler has one.
#[derive(Debug)]
pub struct Architecture {
    pub(crate) set: InstructionSet,
    /// Every instruction lies at a multiple of this.
    pub(crate) instruction_alignment: usize,
    pub(crate) veneer: Option<&'static Veneer>,
    pub(crate) absent: fn(Answer<'_>) -> [u64; 4],
    pub(crate) first_unmet: fn(&RequirementSet, [u64; 4]) -> Option<String>,
}

impl Architecture {
    /// The one whose features are `F`.
    pub const fn of<F: Feature>(instruction_alignment: usize, veneer: Option<&'static Veneer>) -> Self {
        Self {
            set: F::INSTRUCTION_SET,
            instruction_alignment,
            veneer,
            absent: |answer| FeatureSet::<F>::probed(answer).1.0,
            first_unmet: first_unmet::<F>,
        }
    }
}

/// Names what is missing for the first of `used` that is known not to be met.
fn first_unmet<F: Feature>(used: &RequirementSet, absent: [u64; 4]) -> Option<String> {
    let possible = FeatureSet::<F>(absent.map(|bits| !bits), PhantomData);
    used.iter().find(|requirement| !requirement.is_met_by(&possible)).map(|unmet| unmet.beyond(possible).to_string())
}
