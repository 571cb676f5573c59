//! Checks the assemblers against disassemblers and an assembler that share nothing with them.
//!
//! An instruction set implements [`Isa`] and adds itself to [`roundtrip::fuzz`].

pub mod aarch64;
pub mod calls;
mod encoded;
pub mod exhaustive;
pub mod llvm;
mod oracle;
#[cfg(unix)]
pub mod qemu;
#[cfg(unix)]
pub mod regalloc;
mod report;
pub mod riscv;
pub mod roundtrip;
mod seeded;
pub mod target;
pub mod text;
pub mod x64;

pub use encoded::{ADDRESS, Encoded};
pub use oracle::{Arch, Oracle, Reading};
pub use report::Faults;
pub use roundtrip::Isa;
pub use seeded::Seeded;
// For the programs of `calls`, which link to this crate alone.
#[doc(hidden)]
pub use {opsmith_aarch64, opsmith_riscv, opsmith_x64};
