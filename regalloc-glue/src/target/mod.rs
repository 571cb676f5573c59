//! The instruction sets: for each its conventions, its register types, and the instructions that frames and the
//! function builder insert.

#[cfg(feature = "aarch64")]
pub mod aarch64;
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
mod macros;
#[cfg(feature = "riscv")]
pub mod riscv;
#[cfg(feature = "x64")]
pub mod x64;
