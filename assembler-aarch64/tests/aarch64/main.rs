//! Hand-picked cases. The sweeps over the whole table are in the crate `conformance`.

mod assembler;
mod builder;
mod displacements;
mod error_kinds;
mod execution;
mod parameters;
mod text;
mod veneers;
