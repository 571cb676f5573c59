//! The choice of an allocator, and its options.

use super::{AllocationErrorKind, ClassId};

/// One of the allocators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocator {
    /// The Chaitin-Briggs allocator, which takes every problem.
    Colouring,
    /// The regalloc2 crate, behind the Cargo feature of that name. It takes no groups, aliasing or pinned values, and
    /// at most three classes of 64 registers.
    Regalloc2,
    /// Hands out registers in one walk, in a fraction of the time. It leaves a problem to colouring if that has groups,
    /// aliasing, pinned values, undefined uses, more than four classes or 64 registers, or constraints that it cannot meet.
    SinglePass,
}

/// The choices that a caller has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The allocator to run. Without one it is colouring, which inserts the least.
    pub allocator: Option<Allocator>,
    /// For each class listed, how many registers from the front of its order form the pool.
    pub limits: Vec<(ClassId, u16)>,
    /// Scales Briggs's test. With K registers, colouring coalesces a copy if the merged node would have fewer than K
    /// times this many neighbours of degree K or more. The default is 1; 0 turns coalescing off.
    pub coalescing_factor: f32,
    /// What a bank conflict costs colouring, where a move costs 1. The default is 0.5; 0 ignores banks.
    pub bank_weight: f32,
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), AllocationErrorKind> {
        if [self.coalescing_factor, self.bank_weight].iter().all(|number| (0.0..f32::INFINITY).contains(number)) {
            return Ok(());
        }
        let fault = "the coalescing factor and the bank weight must be finite and not negative";
        Err(AllocationErrorKind::Invalid(fault.into()))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { allocator: None, limits: Vec::new(), coalescing_factor: 1.0, bank_weight: 0.5 }
    }
}

impl From<Allocator> for Settings {
    fn from(allocator: Allocator) -> Self {
        Self { allocator: Some(allocator), ..Self::default() }
    }
}
