//! Opsmith's instruction tables, the DSL that they are written in, and the generators that read them.
//!
//! The assemblers call this crate from their `build.rs`. Nothing of it is left in a program, and its items can change
//! in any release.

// Each table uses its own part of the shared code.
#![cfg_attr(not(feature = "pretty"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod build_script;
mod generate;
#[cfg(feature = "isle")]
pub mod isle;
mod model;
#[cfg(feature = "riscv")]
pub mod riscv;
#[cfg(feature = "x64")]
pub mod x64;

pub use build_script::run_build_script;
pub use generate::GeneratedFile;
pub use model::TableError;
