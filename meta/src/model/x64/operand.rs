//! What an operand is, and where it is encoded.

use super::{Operand, Trailer};
use crate::model::enumeration;

enumeration! {
    /// What a [`Parameter`](crate::Parameter) takes.
    enum ParameterKind {
        /// A register.
        Register,
        /// A register or memory.
        RegisterOrMemory,
        /// Memory.
        Memory,
        /// Memory with a vector register as its index.
        VectorMemory,
        /// Memory at a 64-bit address, given as an immediate.
        Offset,
        /// An immediate as wide as the operation, signed or unsigned.
        Immediate,
        /// An immediate that is a count, a port or a control byte.
        Unsigned,
        /// An immediate that is sign-extended to the width of [`Parameter::register`](crate::Parameter::register).
        SignExtended,
        /// A branch target.
        Relative,
        /// The [`DefaultFlags`](crate::DefaultFlags) of `ccmp` and `ctest`, given as an immediate of their bits.
        DefaultFlags,
        /// A register that the opcode implies. It is no argument, and neither are the kinds below.
        Fixed,
        /// Memory at the address in a fixed register.
        Pointed,
        /// The count of a shift by one.
        One,
        /// Many registers at once.
        State,
    }
}

impl ParameterKind {
    /// Whether the user chooses it, which makes it an argument of the form's `new`.
    pub fn is_argument(self) -> bool {
        !matches!(self, Self::Fixed | Self::Pointed | Self::One | Self::State)
    }

    pub fn takes_register(self) -> bool {
        matches!(self, Self::Register | Self::RegisterOrMemory)
    }

    pub fn takes_modrm_memory(self) -> bool {
        matches!(self, Self::RegisterOrMemory | Self::Memory | Self::VectorMemory)
    }

    pub fn is_immediate(self) -> bool {
        matches!(self, Self::Immediate | Self::Unsigned | Self::SignExtended)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Gpr,
    Vector,
    Mm,
    St,
    Mask,
    Segment,
    Control,
    Debug,
    Tile,
}

impl File {
    /// A bit for each register that exists.
    pub const fn all(self) -> u32 {
        const fn first(count: u32) -> u32 {
            u32::MAX >> (u32::BITS - count)
        }
        match self {
            Self::Gpr | Self::Vector => first(32),
            Self::Mm | Self::St | Self::Mask | Self::Debug | Self::Tile => first(8),
            Self::Segment => first(6),
            Self::Control => 1 << 0 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 8,
        }
    }

    /// A bit for each register that an encoding reaches. Only EVEX and REX2 extend a register field to five bits.
    pub fn encodable(self, is_extended: bool) -> u32 {
        if is_extended { self.all() } else { self.all() & u32::from(u16::MAX) }
    }
}

enumeration! {
    /// A register file at one width. The assembler defines and documents the enum of this name.
    enum RegisterKind {
        Gpr8,
        Gpr16,
        Gpr32,
        Gpr64,
        Xmm,
        Ymm,
        Zmm,
        Mask,
        Mm,
        St,
        Segment,
        Control,
        Debug,
        Tmm,
    }
}

impl RegisterKind {
    pub fn file(self) -> File {
        match self {
            Self::Gpr8 | Self::Gpr16 | Self::Gpr32 | Self::Gpr64 => File::Gpr,
            Self::Xmm | Self::Ymm | Self::Zmm => File::Vector,
            Self::Mask => File::Mask,
            Self::Mm => File::Mm,
            Self::St => File::St,
            Self::Segment => File::Segment,
            Self::Control => File::Control,
            Self::Debug => File::Debug,
            Self::Tmm => File::Tile,
        }
    }

    pub fn bytes(self) -> u16 {
        match self {
            Self::Gpr8 => 1,
            Self::Gpr16 | Self::Segment => 2,
            Self::Gpr32 => 4,
            Self::Gpr64 | Self::Mask | Self::Mm | Self::Control | Self::Debug => 8,
            Self::St => 10,
            Self::Xmm => 16,
            Self::Ymm => 32,
            Self::Zmm => 64,
            Self::Tmm => 1024,
        }
    }
}

/// Where an argument is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Reg,
    Vvvv,
    Rm,
    Opcode,
    /// The upper half of an immediate byte.
    Is4,
    Immediate,
    /// A code offset or an absolute address.
    Offset,
}

impl Field {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reg => "ModRM:reg",
            Self::Vvvv => "vvvv",
            Self::Rm => "ModRM:r/m",
            Self::Opcode => "opcode",
            Self::Is4 => "is4",
            Self::Immediate => "immediate",
            Self::Offset => "offset",
        }
    }

    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Reg => Some(Slot::Reg),
            Self::Vvvv => Some(Slot::Vvvv),
            Self::Rm | Self::Opcode => Some(Slot::Rm),
            Self::Is4 => Some(Slot::Is4),
            Self::Immediate | Self::Offset => None,
        }
    }
}

/// Where the assembler keeps a register of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Reg,
    /// The r/m register, the register in the opcode, or the base of an address.
    Rm,
    Index,
    Vvvv,
    Mask,
    Is4,
}

impl Slot {
    /// Each with the name of its constant in the assembler.
    pub const ALL: [(Self, &str); 6] = [
        (Self::Reg, "REG"),
        (Self::Rm, "RM"),
        (Self::Index, "INDEX"),
        (Self::Vvvv, "VVVV"),
        (Self::Mask, "MASK"),
        (Self::Is4, "IS4"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub takes: ParameterKind,
    /// Its register, its vector index, or the width that it is sign-extended to. Anything else has `Gpr64`.
    pub register: RegisterKind,
    /// The size of the memory access, the immediate or the code offset. Zero for an address that is not accessed.
    pub bytes: u16,
    pub alignment: u16,
    /// Only an argument has one.
    pub field: Option<Field>,
    /// The `Slot` of its register, or its byte offset among the immediates.
    pub place: u8,
}

impl Operand {
    pub fn file(&self) -> File {
        self.kind.register.file()
    }

    /// Whether it stands for an even register and the next one.
    pub fn is_pair(&self) -> bool {
        self.registers.is_some_and(|registers| registers.count == 2)
    }

    /// The number of a fixed register.
    pub fn fixed_number(&self) -> u32 {
        self.registers.map_or(0, |registers| registers.allowed.trailing_zeros())
    }

    /// The size of the register that the user chooses for it.
    pub fn register_bytes(&self) -> Option<u16> {
        self.kind.takes.takes_register().then(|| self.kind.register.bytes())
    }

    pub fn trailer(&self) -> Option<Trailer> {
        match self.kind.field? {
            Field::Immediate => Some(Trailer::Immediate(self.kind.bytes)),
            Field::Offset if self.kind.takes == ParameterKind::Relative => Some(Trailer::CodeOffset(self.kind.bytes)),
            Field::Is4 => Some(Trailer::Is4),
            _ => None,
        }
    }
}
