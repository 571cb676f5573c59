//! A backend for Cranelift's IR on x86-64, AArch64 and RISC-V.
//!
//! [`Backend`] lowers CLIF by the ISLE rules in `rules`, has `opsmith-regalloc-glue` allocate the registers, and gives
//! the code. [`run`] executes it, natively or under qemu-user. `docs/backend.md` says what is covered.

mod callees;
mod constants;
mod context;
mod convention;
mod error;
mod isa;
mod isa_flags;
mod legalize;
mod lower;
mod module;
mod plan;
mod prepare;
mod records;
pub mod run;
mod settings;
mod text;
mod tier;
mod types;
mod verify;

pub use callees::SymbolName;
pub use context::Context;
pub use cranelift_codegen::ir;
pub use error::Error;
pub use module::{Backend, Module, Target};
pub use records::{CallSite, FrameLayout, Handler, SequencePoint};
pub use text::parse;
pub use tier::Tier;
