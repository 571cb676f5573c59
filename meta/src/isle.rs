//! The generator of ISLE. `opsmith-isle` is its interface, and has the prelude that the output builds on.

pub use crate::generate::isle::{Description, Generated, REGISTER_TYPES};

/// Describes the forms of the Cargo features of an assembler that its argument accepts.
pub type Describe = fn(&mut dyn FnMut(&'static str) -> bool) -> Description;

/// x86-64.
pub const X64: Describe = crate::x64::describe;
/// AArch64.
pub const AARCH64: Describe = crate::aarch64::describe;
/// RV64.
pub const RISCV: Describe = crate::riscv::describe;
