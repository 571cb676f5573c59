//! Hand-picked cases. The sweeps over the whole table are in the crate `conformance`.

mod assembler;
mod builder;
mod execution;
mod text;
mod veneers;
