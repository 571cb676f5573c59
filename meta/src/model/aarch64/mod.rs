//! AArch64's part of the model.

pub(crate) mod name;
mod operand;
mod syntax;

pub(crate) use operand::{Codec, Kind, Number, Register, RegisterKind, SP_NUMBER, Value, ZR_NUMBER};
pub(crate) use syntax::{Arrangement, Decoration, FixedRegister, Mention, Modifier, Piece, manual_syntax, pieces};

use super::bits::Fixed;

/// The most that the assembler stores for one instruction.
pub(crate) const REGISTER_SLOTS: usize = 4;
pub(crate) const FIELD_PIECES: usize = 3;
pub(crate) const MOST_OPERANDS: usize = 6;

/// The bits of a form's `reads` and `writes`.
pub(crate) mod state {
    pub const V: u32 = 1 << 0;
    pub const C: u32 = 1 << 1;
    pub const Z: u32 = 1 << 2;
    pub const N: u32 = 1 << 3;
    pub const NZCV: u32 = N | Z | C | V;
    pub const FPCR: u32 = 1 << 4;
    pub const FPSR: u32 = 1 << 5;
    pub const FPMR: u32 = 1 << 6;
    pub const FLAGS: u32 = NZCV | FPCR | FPSR | FPMR;
    pub const NAMED_FLAGS: [(&str, u32, &str); 7] = [
        ("N", N, "Negative."),
        ("Z", Z, "Zero."),
        ("C", C, "Carry."),
        ("V", V, "Overflow."),
        ("FPCR", FPCR, "The floating-point control register: rounding, flushing, and the treatment of NaN."),
        (
            "FPSR",
            FPSR,
            "The floating-point exception flags and NEON's saturation flag. What can set one also reads them.",
        ),
        ("FPMR", FPMR, "The formats and scales of 8-bit floats."),
    ];
    pub const ZA: u32 = 1 << 8;
    pub const ZT0: u32 = 1 << 9;
    /// SVE's first-fault register.
    pub const FFR: u32 = 1 << 10;
}

pub(crate) enum Aarch64 {}

impl super::Isa for Aarch64 {
    type Kind = Kind;
    type FixedRegister = FixedRegister;
    type Decoration = Decoration;
    type Encoding = Encoding;
}

pub(crate) type Form = super::Form<Aarch64>;
pub(crate) type Operand = super::Operand<Kind>;
pub(crate) type Syntax = super::Syntax<Aarch64>;
pub(crate) type Table = super::Table<Aarch64>;

pub(crate) struct Encoding {
    pub fixed: Fixed,
    /// The word as the manual draws it: `10011011000 Rm 0 Ra Rn Rd`.
    pub diagram: String,
    pub prefix: Prefix,
    /// The alias is printed only if an operand is the stack pointer.
    pub when_sp: bool,
}

/// Which `movprfx` may come before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Prefix {
    #[default]
    Never,
    Unpredicated,
    Any,
}

/// A name of `mrs` and `msr`.
pub(crate) struct SystemRegister {
    pub name: &'static str,
    /// op0, op1, CRn, CRm and op2 side by side.
    pub encoding: u16,
    pub is_readable: bool,
    pub is_writable: bool,
}

impl Form {
    /// What comes before the dot of `b.eq`, if the first operand completes the mnemonic.
    pub fn conditional_stem(&self) -> Option<&str> {
        self.mnemonic.strip_suffix('.')
    }

    pub fn stem(&self) -> &str {
        self.conditional_stem().unwrap_or(&self.mnemonic)
    }
}
