//! `cranelift_module::Module` with Opsmith's backend, in place of cranelift-jit and cranelift-object.
//!
//! The types have the names that they have there. They take a Cranelift ISA for its triple and its flags, and do not use
//! its code generator. `docs/module.md` has what differs.

// `ModuleError` is Cranelift's.
#![allow(clippy::result_large_err)]

mod definitions;
mod jit;
mod object;

pub use jit::{JITBuilder, JITModule};
pub use object::{ObjectBuilder, ObjectModule, ObjectProduct};
pub use opsmith_backend::Tier;

/// Names the C function for each library call, as `cranelift_module::default_libcall_names` does.
pub type LibcallNames = Box<dyn Fn(cranelift_codegen::ir::LibCall) -> String + Send + Sync>;
