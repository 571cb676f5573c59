//! Sweeps over the whole of each table, and tests of the oracles themselves.
//!
//! The ignored tests need LLVM 22 or qemu-user, which `scripts/test` installs.

mod aarch64;
mod arrows;
mod common_names;
mod exhaustive;
mod oracles;
mod qemu;
mod riscv;
mod ssa;
mod x64;
mod x64_native;
