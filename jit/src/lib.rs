//! Runs code from the Opsmith assemblers.
//!
//! ```
//! # #[cfg(target_arch = "x86_64")] {
//! use opsmith_jit::Executable;
//! use opsmith_x64::{forms::*, registers::*, *};
//!
//! let mut a = Assembler::new();
//! a.emit(leaq_rm::new(RAX, mem(RDI + RSI)))?;
//! a.emit(retq_zo::new())?;
//! let executable = Executable::new(a.finish()?)?;
//! // SAFETY: the code adds the first two arguments of System V's convention.
//! let add = unsafe { executable.entry::<extern "sysv64" fn(u64, u64) -> u64>() };
//! assert_eq!(add.call(40, 2), 42);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(unsafe_code)]

mod executable;
mod function;
mod host;
mod memory;

pub use executable::{Executable, LoadError};
pub use function::{Function, Signature};
pub use host::Host;

/// Runs the manual's examples as tests.
#[cfg(all(doctest, target_arch = "x86_64"))]
#[doc = concat!(include_str!("../../README.md"), include_str!("../../docs/x64.md"), include_str!("../../docs/aarch64.md"))]
struct Manual;
