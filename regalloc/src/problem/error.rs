//! Why a problem is refused.

use std::fmt;

use super::{InstId, ValueId};
use crate::containers::Id;

/// The limit on the sizes of all blocks' live-in sets together, where each member of a group counts as one. Time and
/// memory grow with that sum, which can be the square of a function's size.
pub const MAX_LIVE_INS: usize = 1 << 24;

/// Why a problem has no allocation, or why an allocation is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AllocationError {
    /// The instruction at fault, if it is one.
    pub instruction: Option<usize>,
    /// What is wrong. It prints without the instruction, for callers that name that themselves.
    pub kind: AllocationErrorKind,
}

impl AllocationError {
    pub(crate) fn at(instruction: InstId, kind: AllocationErrorKind) -> Self {
        Self { instruction: Some(instruction.index()), kind }
    }
}

impl From<AllocationErrorKind> for AllocationError {
    fn from(kind: AllocationErrorKind) -> Self {
        Self { instruction: None, kind }
    }
}

/// The kinds of [`AllocationError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AllocationErrorKind {
    /// On some path, the value is read before anything has written it.
    Undefined(ValueId),
    /// The operands do not fit into the registers of the class with this name, even with all else spilled.
    Unsatisfiable(&'static str),
    /// The allocator that was asked for cannot take the problem, for this reason.
    Unsupported(&'static str),
    /// The registers that are live into each block add up to more than [`MAX_LIVE_INS`].
    TooMuchLive,
    /// The register file, the problem or the settings break a rule of their own.
    Invalid(String),
    /// The checker found this fault.
    Wrong(String),
}

impl fmt::Display for AllocationErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(value) => write!(f, "{value} is read before it is written"),
            Self::Unsatisfiable(class) => write!(f, "no choice of `{class}` registers meets the constraints"),
            Self::Unsupported(reason) => write!(f, "regalloc2 cannot allocate this function: {reason}"),
            Self::TooMuchLive => write!(
                f,
                "the registers that are live into each block add up to more than {}; split the function, or keep \
                 values in memory",
                MAX_LIVE_INS
            ),
            Self::Invalid(reason) => f.write_str(reason),
            Self::Wrong(fault) => write!(f, "wrong allocation: {fault}"),
        }
    }
}

impl fmt::Display for AllocationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(instruction) = self.instruction {
            write!(f, "instruction {instruction}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for AllocationError {}
