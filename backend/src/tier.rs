//! The two tiers, and the allocator that each gives a function.

use std::str::FromStr;

use opsmith_regalloc_glue::allocation::Allocator;

use crate::error::Error;
use crate::plan::Plan;

/// Colouring doubles the time to compile a function, and more than that beyond this many instructions. It pays in loops.
const MAX_COLOURED_STEPS: usize = 1000;

/// How much time goes into the code. Both tiers take the same CLIF, and give the same kinds of record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// A function with a loop gets its registers by graph colouring, unless it is large.
    #[default]
    Default,
    /// For the shortest compile time: every function gets its registers in a single pass.
    Baseline,
}

impl Tier {
    pub(crate) fn allocator(self, plan: &Plan) -> Allocator {
        let is_worth_colouring = self == Self::Default && plan.has_back_edge && plan.steps.len() <= MAX_COLOURED_STEPS;
        if is_worth_colouring { Allocator::Colouring } else { Allocator::SinglePass }
    }
}

/// The names are `default` and `baseline`.
impl FromStr for Tier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "default" => Ok(Self::Default),
            "baseline" => Ok(Self::Baseline),
            _ => Err(Error::Invalid(format!("there is no tier {name:?}, only `default` and `baseline`"))),
        }
    }
}
