//! The tests that corrupt allocations, which needs their private fields, and those that share their problem generator.

mod corruption;
mod generator;
mod random;

use crate::*;

/// The allocators that are compiled in.
const ALLOCATORS: &[Allocator] =
    if cfg!(feature = "regalloc2") { &[Allocator::Colouring, Allocator::Regalloc2] } else { &[Allocator::Colouring] };
