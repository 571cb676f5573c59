//! The interface between the function builder and a stage that runs between recording and emission.

use opsmith_core::{Buffer, FeatureSet};
use opsmith_regalloc::{Allocation, Problem, Size};

use super::{Blocks, Body};
use crate::error::Error;
use crate::register::{MachineRegister, RegisterSets};

/// Turns a recorded body into an allocated one.
///
/// A stage calls the allocator itself, because it may try several rewritings and keep the one that spills least.
pub trait Stage<N, C, F> {
    /// Whether the allocator would get another body than this.
    fn rewrites(_body: &Body<N, C>) -> bool {
        false
    }

    /// `labels` makes the labels of new blocks.
    fn run(
        body: Body<N, C>,
        target: &FeatureSet<F>,
        labels: &mut Buffer,
        allocator: &impl Allocate<N, C>,
    ) -> Result<Solution<N, C>, Error>;
}

/// The register allocator, set up with one function's registers and signature.
pub trait Allocate<N, C> {
    /// The uses, defs and control flow of `body`.
    fn describe(&self, body: &Body<N, C>) -> Result<Description, Error>;
    fn allocate(&self, body: Body<N, C>) -> Result<Solution<N, C>, Error>;
}

/// A body as the allocator's problem. Item n is instruction n of the problem.
pub struct Description {
    pub problem: Problem,
    pub blocks: Blocks,
    /// The items that hold an assembler's instruction.
    pub instructions: Vec<usize>,
    /// The problem's values after those of the body.
    pub pinned: Vec<PinnedValue>,
    /// The registers that the function changes, or that its frame has to set up, although no operand names them.
    pub written: RegisterSets,
}

/// A free machine register that the function names, and that the allocator therefore treats as a value.
#[derive(Clone, Copy)]
pub struct PinnedValue {
    pub register: MachineRegister,
    pub size: Size,
}

/// An allocated body.
pub struct Solution<N, C> {
    pub body: Body<N, C>,
    pub description: Description,
    pub allocation: Allocation,
    /// Sorted by place, with at most one at each.
    pub insertions: Vec<Insertion<N>>,
}

/// An instruction that a stage puts ahead of the allocator's edits at one place. It names only machine registers.
pub struct Insertion<N> {
    pub place: EditPlace,
    pub inst: N,
}

/// A place where the allocator can put edits: moves, spills and reloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EditPlace {
    /// Before the item with this index.
    Before(usize),
    /// On the edge from `block` to its successor at `position`.
    Edge { block: usize, position: usize },
}

/// Allocates the body as it is.
pub enum NoStage {}

impl<N, C, F> Stage<N, C, F> for NoStage {
    fn run(
        body: Body<N, C>,
        _: &FeatureSet<F>,
        _: &mut Buffer,
        allocator: &impl Allocate<N, C>,
    ) -> Result<Solution<N, C>, Error> {
        allocator.allocate(body)
    }
}

/// What is recorded beside an instruction where there is no stage. It prints as nothing.
#[derive(Clone, Copy, Default)]
pub struct NoContext;

impl std::fmt::Display for NoContext {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}
