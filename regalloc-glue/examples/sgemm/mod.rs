//! Matrix multiplication, with a kernel for each instruction set. `main.rs` runs that of the host.

pub mod aarch64;
pub mod riscv;
mod shape;
pub mod x64;

pub use shape::Shape;
