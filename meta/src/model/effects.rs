//! What a form does besides using its register operands.

use super::{OperandIndex, enumeration};

enumeration! {
    /// `opsmith_core` defines and documents the enum of this name.
    enum Access {
        Read,
        Write,
        ReadWrite,
        PartialWrite,
        ConditionalWrite,
        EarlyWrite,
    }
}

enumeration! {
    /// `opsmith_core` defines and documents the enum of this name.
    enum Flow {
        Jump,
        Branch,
        Call,
        Return,
        Interrupt,
        Fault,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    pub access: Access,
    /// `None` if registers decide the extent.
    pub bytes: Option<u16>,
    pub alignment: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Effects {
    /// The flags and the other state that it reads. Each instruction set names the bits.
    pub reads: u32,
    pub writes: u32,
    /// The flags that it leaves with no defined value.
    pub undefined: u32,
    /// It can also leave all the flags as they were.
    pub is_conditional: bool,
    /// Registers decide how far the accesses of its memory operands reach.
    pub is_unbounded: bool,
    /// Its access to memory, where no operand describes that.
    pub memory: Option<Memory>,
    pub flow: Option<Flow>,
    /// The pairs of operands that must not share a register.
    pub distinct: Vec<(OperandIndex, OperandIndex)>,
    /// If its last two source registers are the same, nothing that it writes depends on their value.
    pub cancels: bool,
    /// Its immediate is the truth table of its three sources.
    pub has_truth_table: bool,
}
