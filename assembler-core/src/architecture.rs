//! What a buffer and its code know of their instruction set.

use alloc::string::{String, ToString};
use core::marker::PhantomData;

use crate::buffer::Buffer;
use crate::error::Located;
use crate::features::probe::Answer;
use crate::features::requirement::RequirementSet;
use crate::features::{Feature, FeatureBits, FeatureSet};
use crate::instruction_set::InstructionSet;
use crate::layout::branch::Veneer;

/// Routes the branches that are out of reach through veneers.
type Route = fn(&mut Buffer, &'static Veneer) -> Result<(), Located>;

/// An instruction set with the type of its features erased, so that buffers and code need no type parameter.
#[derive(Debug)]
pub struct Architecture {
    pub(crate) set: InstructionSet,
    /// Every instruction lies at a multiple of this.
    pub(crate) instruction_alignment: usize,
    /// `None` where a branch reaches all of a buffer by itself.
    pub(crate) veneer: Option<(&'static Veneer, Route)>,
    /// The features that a processor is known to lack.
    pub(crate) absent: fn(Answer<'_>) -> FeatureBits,
    pub(crate) first_unmet: fn(&RequirementSet, FeatureBits) -> Option<String>,
}

impl Architecture {
    /// The one whose features are `F`.
    pub const fn of<F: Feature>(instruction_alignment: usize, veneer: Option<&'static Veneer>) -> Self {
        let veneer = if let Some(veneer) = veneer { Some((veneer, Buffer::reach_far_targets as Route)) } else { None };
        Self {
            set: F::INSTRUCTION_SET,
            instruction_alignment,
            veneer,
            absent: |answer| FeatureSet::<F>::probed(answer).1.0,
            first_unmet: first_unmet::<F>,
        }
    }
}

/// The missing features of the first requirement in `used` that cannot be met without the `absent` ones.
fn first_unmet<F: Feature>(used: &RequirementSet, absent: FeatureBits) -> Option<String> {
    let possible = FeatureSet::<F>(absent.map(|bits| !bits), PhantomData);
    used.iter().find(|requirement| !requirement.is_met_by(&possible)).map(|unmet| unmet.beyond(possible).to_string())
}
