//! Runs code from the Opsmith assemblers, and writes it into object files.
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

mod eh_frame;
mod elf;
mod executable;
mod fork;
mod function;
mod heap;
mod host;
mod memory;
mod pages;
mod perf;
mod placement;
#[cfg(unix)]
mod unwinder;

pub use elf::{Machine, ObjectFile};
pub use executable::{Executable, LoadError};
pub use function::{Function, FunctionPointer};
pub use heap::CodeHeap;
pub use host::Host;
pub use perf::PerfMap;
