//! Registers, frames and register allocation for the instructions of the assemblers.
//!
//! - A [`RegisterManager`] hands out machine registers, and a [`Frame`] makes a function of the code that uses them.
//! - A [`FunctionBuilder`] takes instructions with virtual registers, and chooses the machine registers itself.
//! - [`allocation`] has the allocators themselves, for any machine.

#![cfg_attr(not(any(feature = "x64", feature = "aarch64", feature = "riscv")), allow(dead_code))]

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod error;
mod frame;
mod function;
mod isa;
mod manager;
mod register;
#[cfg(feature = "riscv")]
pub mod riscv;
mod signature;
#[cfg(feature = "x64")]
pub mod x64;

pub use error::{Error, Holder, NamedRegister};
pub use frame::{Callee, Frame, Input, MAX_FRAME_BYTES, MAX_SLOT_ALIGNMENT, StackSlot};
pub use function::{
    Allocated, FunctionBuilder, MAX_TABLE_ENTRIES, MAX_VALUES, Virtual, VirtualGroup, VirtualType, pinned,
};
pub use isa::{Convention, Isa};
pub use manager::{Family, Owned, RegisterGroup, RegisterManager, Scoped};
pub use opsmith_core::{RegisterClass, RegisterSet};
pub use opsmith_jit::Host;
pub use opsmith_regalloc as allocation;
pub use register::{MachineRegister, RegisterType};
pub use signature::{CraneliftConvention, Location, MAX_SIGNATURE_VALUES, Placement, Signature, Type};
