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
//!
//! The Cargo features `executable` and `elf` are on by default. Without them, only [`Host`] and [`LoadError`] are
//! left. The feature `debug` adds GDB's JIT interface and `perf`'s jitdump, on Linux.

#![allow(unsafe_code)]

#[cfg(feature = "executable")]
mod arena;
#[cfg(all(feature = "debug", target_os = "linux"))]
mod debug;
#[cfg(any(feature = "executable", feature = "elf"))]
mod eh_frame;
#[cfg(feature = "elf")]
mod elf;
mod error;
#[cfg(feature = "executable")]
mod executable;
#[cfg(feature = "executable")]
mod fork;
#[cfg(feature = "executable")]
mod function;
#[cfg(feature = "executable")]
mod heap;
mod host;
#[cfg(feature = "executable")]
mod icache;
#[cfg(feature = "executable")]
mod image;
#[cfg(feature = "executable")]
mod loaded;
#[cfg(feature = "executable")]
mod pages;
#[cfg(feature = "executable")]
mod perf;
#[cfg(feature = "executable")]
mod placement;
#[cfg(feature = "executable")]
mod unwinder;

#[cfg(all(feature = "debug", target_os = "linux"))]
pub use debug::jitdump::JitDump;
#[cfg(feature = "elf")]
pub use elf::{DataObject, Machine, ObjectFile, Section};
pub use error::LoadError;
pub use host::Host;
#[cfg(feature = "executable")]
pub use {
    executable::Executable,
    function::{Function, FunctionPointer},
    heap::{Batch, CodeHeap, Destination, Found, Patch, Retired},
    perf::PerfMap,
};
