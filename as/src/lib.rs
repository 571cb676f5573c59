//! Assembles the files that GNU as and LLVM take into ELF objects, for x86-64, AArch64 and RISC-V, on any host.
//!
//! A build script uses [`Build`], a program [`Assembler`], and a compiler driver the command that [`run_as`] is.
//!
//! ```
//! use opsmith_as::{Assembler, InstructionSet};
//!
//! let source = ".globl answer; answer: mov w0, #42; ret";
//! let object = Assembler::new(InstructionSet::Aarch64).assemble("answer.s", source)?;
//! assert!(object.bytes().starts_with(b"\x7fELF"));
//! # Ok::<(), opsmith_as::Error>(())
//! ```

mod archive;
mod assembler;
mod build;
mod driver;
mod elf;
mod error;
#[doc(hidden)]
pub mod files;
mod flags;
mod includes;
mod preprocessor;
mod target;

pub use archive::archive;
pub use assembler::{Assembler, Object};
pub use build::Build;
pub use driver::{is_named_as, run_as};
pub use error::Error;
#[doc(hidden)]
pub use includes::Includes;
pub use opsmith_core::InstructionSet;
pub use opsmith_core::text::TextError;
