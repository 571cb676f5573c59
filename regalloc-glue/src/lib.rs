//! Registers, frames and register allocation for the instructions of the assemblers.
//!
//! - A [`RegisterManager`] hands out machine registers, and a [`Frame`] makes a function of the code that uses them.
//! - A [`FunctionBuilder`] takes instructions with virtual registers, and chooses the machine registers itself.
//! - Code that is written once for both takes its instruction set's `FunctionWriter`, which a [`FunctionBuilder`] and a
//!   [`MachineBuilder`] implement.
//! - [`allocation`] has the allocators themselves, for any machine.

// Parts of the common code serve only some instruction sets.
#![cfg_attr(not(all(feature = "x64", feature = "aarch64", feature = "riscv")), allow(dead_code, unused_imports))]

// The modules in layers. Each imports only modules that come before it in this list.
mod sealed;

mod register;

mod value_type;

mod error;

mod address;
mod convention;

mod ir;

mod isa;

#[cfg(feature = "riscv")]
mod vsetvli;

mod manager;

mod signature;

mod runtime;

mod frame;

mod function;

mod machine_builder;

mod target;

mod instruction_sets;

pub use address::{CallNote, Callee};
pub use convention::{CraneliftConvention, Location, Part, Placement};
pub use error::{BuilderError, Error, FrameError, Holder, SignatureError, VectorError};
pub use frame::{Frame, Input, MAX_FRAME_BYTES, MAX_SLOT_ALIGNMENT, StackLimit, StackSlot};
pub use function::{Allocated, FunctionBuilder, MAX_TABLE_ENTRIES, VirtualGroup, Workspace};
#[cfg(feature = "aarch64")]
pub use instruction_sets::aarch64;
#[cfg(feature = "riscv")]
pub use instruction_sets::riscv;
#[cfg(feature = "x64")]
pub use instruction_sets::x64;
pub use isa::{Convention, Isa, RegisterType, VirtualType, pinned};
pub use machine_builder::MachineBuilder;
pub use manager::{Family, Owned, Protection, RegisterGroup, RegisterManager, Scoped};
pub use opsmith_core::{RegisterClass, RegisterSet};
pub use opsmith_jit::Host;
pub use opsmith_regalloc as allocation;
pub use register::{MAX_VALUES, MachineRegister, NamedRegister, UntypedRegister, Virtual};
pub use signature::{MAX_SIGNATURE_VALUES, Signature};
pub use value_type::{MAX_STRUCT_BYTES, StructType, Type};
