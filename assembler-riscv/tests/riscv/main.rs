//! Hand-picked cases. The sweeps over the whole table are in the crate `conformance`.

mod api;
mod branches;
mod builder;
mod constants;
mod displacements;
mod error_kinds;
mod parameters;
mod text;
mod veneers;
