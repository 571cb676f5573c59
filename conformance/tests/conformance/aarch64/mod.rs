//! The AArch64 table against its oracles.

mod builder;
mod effects;
mod features;
mod late_offsets;
mod movprfx;
mod operands;
mod roundtrip;
