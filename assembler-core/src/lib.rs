//! The parts of the Opsmith assemblers that no instruction set owns.
//!
//! Instructions encode into a [`Sink`]. A compiler implements it over its own code buffer; everyone else uses
//! [`Buffer`], which adds labels, shortest branches, alignment, a constant pool and a listing, and finishes as
//! [`Code`]. Instructions describe themselves to a register allocator as a series of [`Operand`]s.
//!
//! What this documentation does not show is shared among Opsmith's own crates, and can change in any release.

#![no_std]

extern crate alloc;

mod architecture;
mod assembler;
mod buffer;
#[doc(hidden)]
pub mod builder;
mod code;
mod error;
mod features;
#[doc(hidden)]
pub mod fixed;
mod fixup;
mod form;
mod layout;
mod linkage;
mod listing;
mod operand;
mod pool;
mod register;
mod relocate;
mod sink;
mod stamp;
mod suggest;
#[doc(hidden)]
pub mod support;
#[cfg(feature = "text")]
pub mod text;
mod unwind;
#[doc(hidden)]
pub mod watch;

pub use architecture::InstructionSet;
pub use buffer::{Buffer, Gap, MAX_ALIGNMENT, MAX_CODE_BYTES};
pub use code::{Code, Relocation, RelocationTarget, Trap};
pub use error::{Error, ErrorKind};
pub use features::{Feature, FeatureSet, Requirement};
pub use fixup::{Fixup, FixupKind, Label, LateOffset, Symbol, Target};
pub use layout::{Fill, Position};
pub use linkage::{Binding, SymbolKind, SymbolRecord, Visibility};
pub use listing::Listing;
pub use operand::{Access, Constraint, FlagEffects, Flow, Group, MemoryAccess, Operand, RegisterUse, Scaling};
pub use register::{Physical, Register, RegisterClass, RegisterSet, VirtualRegister};
pub use sink::{Sink, TrapCode, Window};
pub use unwind::{FunctionRecord, UnwindStep};
#[doc(hidden)]
pub use {
    architecture::{Architecture, Veneer},
    buffer::Checkpoint,
    features::Probe,
    layout::BranchStep,
    relocate::FarField,
    sink::InstructionBytes,
    stamp::Stamp,
};
