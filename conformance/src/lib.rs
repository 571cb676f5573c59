//! Oracles that share nothing with Opsmith, and the harnesses that compare it with them.
//!
//! The other crates' tests use this one as a dev-dependency. Its own tests sweep the whole of each table, for which an
//! instruction set implements [`Isa`].

#[cfg(feature = "assemblers")]
pub mod aarch64;
#[cfg(feature = "assemblers")]
pub mod calls;
#[cfg(feature = "assemblers")]
mod encoded;
#[cfg(feature = "assemblers")]
pub mod exhaustive;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "regalloc")]
pub mod mistakes;
#[cfg(feature = "assemblers")]
mod oracle;
#[cfg(feature = "assemblers")]
pub mod qemu;
#[cfg(feature = "regalloc")]
pub mod regalloc;
#[cfg(feature = "assemblers")]
mod report;
#[cfg(feature = "assemblers")]
pub mod riscv;
#[cfg(feature = "assemblers")]
pub mod roundtrip;
#[cfg(feature = "assemblers")]
mod seeded;
#[cfg(feature = "assemblers")]
pub mod veneers;
#[cfg(feature = "assemblers")]
pub mod x64;

#[cfg(feature = "assemblers")]
pub use self::{
    encoded::{ADDRESS, Encoded},
    oracle::{Arch, Oracle, Reading, llvm},
    report::Faults,
    roundtrip::Isa,
    seeded::Seeded,
};
