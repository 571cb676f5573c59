//! x86-64's part of the model.
//!
//! A form's operands are in the manual's order, so a fixed register can stand before an argument.

mod encoding;
pub(crate) mod flags;
mod operand;
mod syntax;

use std::convert::Infallible;

pub(crate) use encoding::{Addressing, ESCAPES, Family, Length, Opcode, REX2, Trailer};
pub(crate) use operand::{Field, File, Kind, ParameterKind, RegisterKind, Slot};
pub(crate) use syntax::{Decoration, Embedded, Marker, Masking, Mnemonic, Notation, Presence, Text, Width};

use super::{FormIndex, Isa};

pub(crate) enum X64 {}

impl Isa for X64 {
    type Kind = Kind;
    /// A fixed register is an operand, since an allocator has to see it.
    type FixedRegister = Infallible;
    type Decoration = Decoration;
    type Encoding = Encoding;
}

pub(crate) type Form = super::Form<X64>;
pub(crate) type Operand = super::Operand<Kind>;
pub(crate) type Syntax = super::Syntax<X64>;
pub(crate) type Table = super::Table<X64>;

/// What only x86-64 says about a form.
pub(crate) struct Encoding {
    pub opcode: Opcode,
    /// Its general registers can be r16 to r31, in an address too.
    pub is_extendable: bool,
    /// What an 8-bit displacement is multiplied by, without a broadcast.
    pub disp8_scale: u16,
    pub addressing: Addressing,
    /// It has to be aligned only because its encoding is a legacy one. Its AVX twin need not be.
    pub has_legacy_alignment: bool,
    pub text: Text,
    /// For an SSE form, the VEX form that does the same to an xmm register.
    pub avx_twin: Option<FormIndex>,
    /// The operand width, where the line states one.
    pub width: Option<Width>,
    pub variant: Option<Variant>,
}

/// How a form differs from the others of its operation.
#[derive(Clone, Debug)]
pub(crate) enum Variant {
    /// It tests the flags. `condition` is a variant of the assembler's `Condition`.
    Condition {
        operation: String,
        condition: &'static str,
    },
    Element {
        operation: &'static str,
        bytes: u16,
    },
}

impl Form {
    pub fn opcode(&self) -> &Opcode {
        &self.encoding.opcode
    }

    /// The operands that `new` takes.
    pub fn arguments(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| operand.kind.field.is_some())
    }

    pub fn argument(&self, field: Field) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.kind.field == Some(field))
    }

    pub fn has_operand_in(&self, file: File) -> bool {
        self.operands.iter().any(|operand| operand.file() == file)
    }

    /// Whether it is a legacy form without an MMX register.
    pub fn is_legacy_without_mmx(&self) -> bool {
        self.opcode().family == Family::Legacy && !self.has_operand_in(File::Mm)
    }

    /// Whether it is a VEX form for 128 bits or for a scalar.
    pub fn is_vex_128(&self) -> bool {
        self.opcode().family == Family::Vex && self.opcode().length.field().unwrap_or(0) == 0
    }

    /// What follows the ModRM byte and the address.
    pub fn trailers(&self) -> impl Iterator<Item = Trailer> {
        self.operands.iter().filter_map(Operand::trailer)
    }
}
