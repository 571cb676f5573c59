//! The instruction sets: for each its conventions, its register types, and the instructions that frames and the
//! function builder insert.
//!
//! The builder's methods here are `#[inline]` or generic. Otherwise the generic code behind them would be compiled in
//! this crate, and again in the user's.

#[cfg(feature = "aarch64")]
pub mod aarch64;
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
mod macros;
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
mod mnemonics;
#[cfg(feature = "riscv")]
pub mod riscv;
#[cfg(any(feature = "x64", feature = "aarch64", feature = "riscv"))]
mod writer;
#[cfg(feature = "x64")]
pub mod x64;
