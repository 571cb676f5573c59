//! Sweeps over the whole RV64 table.

#![cfg(unix)]

mod branches;
mod builder;
mod cases;
mod compressed;
mod constants;
mod effects;
mod features;
mod operands;
mod roundtrip;
mod text;
mod vector;
