//! The one operand model of all instruction sets: what a visitor is told.

pub(crate) mod constraint;
pub(crate) mod idiom;
pub(crate) mod register;

use core::fmt;
use core::num::NonZeroU8;

use self::constraint::Constraint;
use self::register::{RegisterClass, RegisterSet};

/// One thing that an instruction uses or changes. An instruction's `visit` reports each of them once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<R> {
    /// A register, written in the syntax or implicit, that a virtual register can stand for.
    Register(R, RegisterUse),
    /// Machine registers that are accessed wholesale, such as the vector registers by `vzeroall`.
    State(RegisterClass, RegisterSet, Access),
    /// The condition flags.
    Flags(FlagEffects),
    /// Memory. The registers of its address are operands of their own.
    Memory(MemoryAccess),
    /// The code that a fault of this instruction is recorded with.
    Trap(TrapCode),
    /// A transfer of control.
    Flow(Flow),
}

/// How an operand is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Read and left as it is.
    Read,
    /// Replaced whole, after all inputs have been read.
    Write,
    /// Read, then written.
    ReadWrite,
    /// Written in part; the rest keeps its value.
    PartialWrite,
    /// Written, or left as it is, depending on other inputs.
    ConditionalWrite,
    /// Replaced whole, possibly before the inputs have been read, so it may share a register with none of them.
    EarlyWrite,
}

impl Access {
    /// Whether the value from before the instruction matters: it is read, or may survive in the result.
    pub const fn needs_value(self) -> bool {
        !matches!(self, Self::Write | Self::EarlyWrite)
    }

    /// Whether the operand may change.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// Prints `r`, `w`, `rw`, `pw`, `cw` or `ew`.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["r", "w", "rw", "pw", "cw", "ew"][*self as usize])
    }
}

/// How an instruction uses one register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterUse {
    /// Identifies this operand within its instruction, for [`Constraint::tied_to`] and [`Constraint::apart_from`].
    pub id: u8,
    /// The register file.
    pub class: RegisterClass,
    /// The size of the view that is accessed, or `None` where it is known only at run time.
    pub bytes: Option<u16>,
    /// How it is accessed.
    pub access: Access,
    /// Which machine registers can serve.
    pub constraint: Constraint,
}

impl RegisterUse {
    /// Describes a register operand.
    #[doc(hidden)]
    pub const fn new(id: u8, class: RegisterClass, bytes: Option<u16>, access: Access, constraint: Constraint) -> Self {
        Self { id, class, bytes, access, constraint }
    }
}

/// What a register is to an allocator that works on SSA form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An input.
    Use,
    /// A result, which may get the register of an input that is not used again.
    Def,
    /// A result that shares its register with no input.
    EarlyDef,
    /// A result in the register of the [`Use`](Self::Use) that was reported just before it.
    Reuse,
}

/// What an instruction does to the condition flags. Each instruction set names its own bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlagEffects {
    /// The flags that are inputs.
    pub read: u32,
    /// The flags that get a defined value.
    pub written: u32,
    /// The flags that are left with an undefined value.
    pub undefined: u32,
    /// Whether some inputs leave all flags as they were, as a shift by zero does.
    pub conditional: bool,
}

impl FlagEffects {
    /// Describes the effects on the flags.
    #[doc(hidden)]
    pub const fn new(read: u32, written: u32, undefined: u32, conditional: bool) -> Self {
        Self { read, written, undefined, conditional }
    }
}

/// An access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// Whether it is a load, a store or both.
    pub access: Access,
    /// The most bytes that are touched from the address on, or `None` where registers decide the extent.
    pub bytes: Option<u16>,
    /// The instruction faults unless the address is a multiple of this.
    pub alignment: u16,
}

impl MemoryAccess {
    /// Describes an access to memory.
    #[doc(hidden)]
    pub const fn new(access: Access, bytes: Option<u16>, alignment: u16) -> Self {
        Self { access, bytes, alignment }
    }
}

/// Where execution goes on, if not simply with the next instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// At the target.
    Jump,
    /// At the target or with the next instruction.
    Branch,
    /// At the target, which comes back. What the callee changes is the calling convention's matter.
    Call,
    /// In the caller.
    Return,
    /// In the operating system or hypervisor, which may come back.
    Interrupt,
    /// Nowhere: the instruction always faults.
    Fault,
}

/// The user's reason why an instruction may fault, recorded with the instruction's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TrapCode(pub NonZeroU8);
