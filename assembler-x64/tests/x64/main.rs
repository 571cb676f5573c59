//! Hand-picked cases. The sweeps over the whole table are in the crate `conformance`.

mod allocation;
mod assembler;
mod builder;
mod displacements;
mod error_kinds;
mod parameters;
mod programs;
mod text;
mod typed;
mod virtual_registers;
