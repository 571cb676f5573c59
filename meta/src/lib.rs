//! Opsmith's instruction tables, the DSL that they are written in, and the generators that read them.
//!
//! The assemblers call this crate from their `build.rs`. Nothing of it is left in a program, and its items can change
//! in any release.

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod build_script;
// A build for one assembler uses only a part of the model and the generators. One with `isle` uses all.
#[cfg_attr(not(feature = "isle"), allow(dead_code))]
mod generate;
#[cfg(feature = "isle")]
pub mod isle;
#[cfg_attr(not(feature = "isle"), allow(dead_code, unused_imports, unused_macros))]
mod model;
#[cfg(feature = "riscv")]
pub mod riscv;
#[cfg(feature = "x64")]
pub mod x64;

pub use build_script::run_build_script;
pub use generate::GeneratedFile;
pub use model::TableError;
