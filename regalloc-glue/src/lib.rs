//! Registers, frames and register allocation for the instructions of the assemblers.

pub mod allocation;
