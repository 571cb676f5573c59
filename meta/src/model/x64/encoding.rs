//! The fixed bytes of a form.

use std::fmt;

use super::{Field, File, Form};
use crate::model::enumeration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Legacy,
    Vex,
    Evex,
}

/// As a prefix, it stands for a REX2 that the form always has.
pub const REX2: u8 = 0xD5;

/// The escape bytes of each opcode map. The maps from 4 on have none.
pub const ESCAPES: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];

/// The manual's opcode column, without what follows from the operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opcode {
    pub family: Family,
    pub prefixes: Vec<u8>,
    pub map: u8,
    /// The opcode byte, and a fixed ModRM byte if there is one.
    pub bytes: Vec<u8>,
    pub digit: Option<u8>,
    /// `None` where the processor ignores the bit.
    pub w: Option<bool>,
    pub length: Length,
    /// APX's ND and NF bits.
    pub nd: bool,
    pub nf: bool,
    /// The condition of `ccmp` and `ctest`, which takes the place of the mask.
    pub scc: Option<u8>,
}

/// VEX.L, or EVEX.L'L.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Ignored,
    /// A value that is part of the opcode.
    Fixed(u8),
    Bits(u16),
}

impl Length {
    pub fn field(self) -> Option<u8> {
        match self {
            Self::Ignored => None,
            Self::Fixed(value) => Some(value),
            Self::Bits(bits) => Some((bits / 128).ilog2() as u8),
        }
    }
}

/// A field at the end of an instruction, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trailer {
    Immediate(u16),
    CodeOffset(u16),
    Is4,
}

impl Trailer {
    pub fn bytes(self) -> u16 {
        match self {
            Self::Immediate(bytes) | Self::CodeOffset(bytes) => bytes,
            Self::Is4 => 1,
        }
    }
}

/// The manual's letter for a size of 1, 2, 4 or 8 bytes.
fn letter(bytes: u16) -> &'static str {
    ["b", "w", "d", "o"][bytes.ilog2() as usize]
}

impl fmt::Display for Trailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Immediate(bytes) => write!(f, "i{}", letter(bytes)),
            Self::CodeOffset(bytes) => write!(f, "c{}", letter(bytes)),
            Self::Is4 => f.write_str("/is4"),
        }
    }
}

enumeration! {
    /// What a form asks of its address.
    enum Addressing {
        Any,
        /// It has a SIB byte, so it cannot be relative to rip.
        Sib,
        /// Its registers are 64 bits wide.
        Wide,
    }
}

impl Opcode {
    pub fn escape(&self) -> &'static [u8] {
        ESCAPES.get(usize::from(self.map)).copied().unwrap_or_default()
    }

    /// Whether the two-byte VEX prefix can hold it.
    pub fn has_short_vex(&self) -> bool {
        self.family == Family::Vex && self.map == 1 && self.w != Some(true)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.family == Family::Legacy {
            self.prefixes.iter().try_for_each(|prefix| write!(f, "{prefix:02X} "))?;
            f.write_str(if self.w == Some(true) { "REX.W " } else { "" })?;
            self.escape().iter().try_for_each(|byte| write!(f, "{byte:02X} "))?;
        } else {
            let (family, ignored) = if self.family == Family::Vex { ("VEX", "LIG") } else { ("EVEX", "LLIG") };
            match self.length {
                Length::Ignored => write!(f, "{family}.{ignored}."),
                Length::Fixed(value) => write!(f, "{family}.L{value}."),
                Length::Bits(bits) => write!(f, "{family}.{bits}."),
            }?;
            self.prefixes.iter().try_for_each(|prefix| write!(f, "{prefix:02X}."))?;
            match self.escape() {
                [] => write!(f, "MAP{}", self.map),
                escape => escape.iter().try_for_each(|byte| write!(f, "{byte:02X}")),
            }?;
            f.write_str(self.w.map_or(".WIG", |w| if w { ".W1" } else { ".W0" }))?;
            write!(f, "{}{}", if self.nd { ".ND" } else { "" }, if self.nf { ".NF" } else { "" })?;
            self.scc.iter().try_for_each(|code| write!(f, ".SCC{code}"))?;
            f.write_str(" ")?;
        }
        write!(f, "{:02X}", self.bytes[0])?;
        self.bytes[1..].iter().try_for_each(|byte| write!(f, " {byte:02X}"))
    }
}

impl Form {
    /// The manual's opcode column.
    pub fn manual_opcode(&self) -> String {
        let modrm = match (self.opcode().digit, self.argument(Field::Opcode)) {
            (Some(digit), _) => format!(" /{digit}"),
            (_, Some(operand)) if operand.file() == File::St => "+i".into(),
            (_, Some(operand)) => format!("+r{}", letter(operand.kind.register.bytes())),
            _ if self.argument(Field::Rm).is_some() => " /r".into(),
            _ if self.argument(Field::Reg).is_some() => "+8*r".into(),
            _ => String::new(),
        };
        self.trailers().fold(format!("{}{modrm}", self.opcode()), |text, trailer| format!("{text} {trailer}"))
    }
}
