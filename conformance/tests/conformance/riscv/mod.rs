//! Sweeps over the whole RV64 table.

#![cfg(unix)]

mod builder;
mod compressed;
mod effects;
mod features;
mod operands;
mod roundtrip;
mod text;
mod vector;
