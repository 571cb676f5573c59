//! Sweeps over the whole x86-64 table.

mod addresses;
mod builder;
mod constant_path;
mod effects;
mod features;
mod immediates;
mod intel;
mod refusals;
mod registers;
mod roundtrip;
mod text;
mod twins;
mod typed;
