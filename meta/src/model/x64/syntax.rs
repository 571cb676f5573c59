//! How a form is written, in AT&T syntax and in Intel's.

use std::fmt;

use super::{File, Form, Operand, ParameterKind, RegisterKind, Syntax};
use crate::model::{Enumeration, OperandIndex, enumeration};

/// An operand width in bytes, under its AT&T suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    B = 1,
    W = 2,
    L = 4,
    Q = 8,
}

impl Width {
    pub fn suffix(self) -> &'static str {
        ["b", "w", "l", "q"][(self as u16).ilog2() as usize]
    }
}

/// The parts of an AT&T mnemonic.
#[derive(Clone, Debug)]
pub struct Mnemonic {
    /// `lock`, `rep`, `repne` or `notrack`.
    pub prefix: Option<&'static str>,
    pub stem: String,
    pub suffix: Option<Width>,
}

impl fmt::Display for Mnemonic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefix.iter().try_for_each(|prefix| write!(f, "{prefix} "))?;
        write!(f, "{}{}", self.stem, self.suffix.map_or("", Width::suffix))
    }
}

pub struct Text {
    pub mnemonic: Mnemonic,
    /// What the AT&T parser takes besides the mnemonic.
    pub spellings: Vec<String>,
    /// The Intel mnemonic, and then its other names. Each has a method of the builder.
    pub intel_names: Vec<String>,
    /// The size that Intel syntax writes before the memory operand, or zero for none.
    pub intel_size: u16,
    /// A memory operand without a size means this form, and not one of another width.
    pub is_default_size: bool,
    /// What the AT&T mnemonic ends in when nothing else tells the size of the memory operand.
    pub memory_suffix: &'static str,
    pub notation: Notation,
    pub marker: Marker,
}

enumeration! {
    /// What is special about how a form's operands are written.
    enum Notation {
        None,
        /// The two operands can be exchanged.
        EitherOrder,
        /// `imul $5, %eax` stands for `imul $5, %eax, %eax`.
        DestinationIsSource,
        /// No operands stand for `%st(1)`.
        St1IsDefault,
        /// The immediate can be a part of the mnemonic, as in `cmpltps`.
        Predicate,
        /// AT&T does not reverse the operands.
        ManualOrder,
    }
}

enumeration! {
    /// What is written before the mnemonic to tell a form from others that look the same.
    enum Marker {
        None,
        Vex,
        Evex,
        /// `{evex}`, unless a register from r16 on already calls for EVEX.
        EvexUnlessExtended,
        NoFlags,
    }
}

enumeration! {
    /// Whether an operand is part of the syntax.
    enum Presence {
        Required,
        /// A source text may leave it out.
        Optional,
        Implicit,
    }
}

enumeration! {
    /// What a form does with an opmask.
    enum Masking {
        /// It takes none.
        None,
        /// It can take one, without `{z}`.
        Plain,
        /// It can take one, and merges into its destination or, with `{z}`, clears the other elements.
        MergingOrZeroing,
        /// It can take one, with or without `{z}`, to choose between its sources.
        Selecting,
        /// It needs one, and clears it.
        Required,
    }
}

enumeration! {
    /// The floating-point control that a form can carry when all its operands are registers.
    enum Embedded {
        /// None.
        None,
        /// `{sae}`, which suppresses exceptions.
        Sae,
        /// A rounding mode, which suppresses exceptions too.
        Rounding,
    }
}

/// All that can be written around one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decoration {
    /// A source text may leave the operand out.
    pub is_optional: bool,
    /// The size of the element that it can broadcast, or zero.
    pub broadcast: u16,
    pub masking: Masking,
    pub embedded: Embedded,
}

impl Decoration {
    pub const NONE: Self = Self { is_optional: false, broadcast: 0, masking: Masking::None, embedded: Embedded::None };

    /// What either has.
    fn or(self, other: Self) -> Self {
        Self {
            is_optional: self.is_optional || other.is_optional,
            broadcast: self.broadcast.max(other.broadcast),
            masking: if self.masking == Masking::None { other.masking } else { self.masking },
            embedded: if self.embedded == Embedded::None { other.embedded } else { self.embedded },
        }
    }
}

impl Syntax {
    fn parts(&self) -> (OperandIndex, Decoration) {
        match self {
            Self::Operand { index, .. } => (*index, Decoration::NONE),
            Self::Decorated(inner, decoration) => (inner.parts().0, *decoration),
            _ => unreachable!("x86-64's syntax has only operands, with or without a decoration"),
        }
    }
}

impl Form {
    /// The operands of the syntax, in Intel's order.
    pub fn written(&self) -> impl Iterator<Item = (&Operand, Decoration)> {
        self.syntax.iter().map(Syntax::parts).map(|(index, decoration)| (&self[index], decoration))
    }

    /// The decorations of all its operands together.
    pub fn decorations(&self) -> Decoration {
        self.syntax.iter().fold(Decoration::NONE, |all, operand| all.or(operand.parts().1))
    }

    pub fn presence(&self, operand: OperandIndex) -> Presence {
        match self.syntax.iter().map(Syntax::parts).find(|(index, _)| *index == operand) {
            Some((_, Decoration { is_optional: true, .. })) => Presence::Optional,
            Some(_) => Presence::Required,
            None => Presence::Implicit,
        }
    }

    /// The manual's instruction column: the AT&T mnemonic, and the operands in Intel's order.
    pub fn manual_syntax(&self) -> String {
        let mut text = self.mnemonic.clone();
        for (position, (operand, decoration)) in self.written().enumerate() {
            text += if position == 0 { " " } else { ", " };
            text += &operand.to_string();
            if decoration.broadcast != 0 {
                text += &format!("/m{}bcst", 8 * decoration.broadcast);
            }
            text += match decoration.masking {
                Masking::None => "",
                Masking::Plain | Masking::Required => " {k1}",
                Masking::MergingOrZeroing | Masking::Selecting => " {k1}{z}",
            };
            text += match decoration.embedded {
                Embedded::None => "",
                Embedded::Sae => " {sae}",
                Embedded::Rounding => " {er}",
            };
        }
        text
    }
}

/// The manual's name, such as `r/m32`.
impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, bits) = (self.kind.register, 8 * self.kind.bytes);
        let register = fmt::from_fn(|f| match kind.file() {
            File::Gpr => write!(f, "r{}", 8 * kind.bytes()),
            File::St => f.write_str("st(i)"),
            File::Mask => f.write_str(if self.is_pair() { "k+1" } else { "k" }),
            File::Segment => f.write_str("sreg"),
            File::Control => f.write_str("cr"),
            File::Debug => f.write_str("dr"),
            File::Vector | File::Mm | File::Tile => f.write_str(&kind.name().to_lowercase()),
        });
        let memory = fmt::from_fn(|f| if bits == 0 { f.write_str("m") } else { write!(f, "m{bits}") });
        let is_gpr_or_as_wide = kind.file() == File::Gpr && kind.bytes() == self.kind.bytes;
        match self.kind.takes {
            ParameterKind::Register => write!(f, "{register}"),
            ParameterKind::RegisterOrMemory if is_gpr_or_as_wide => write!(f, "r/{memory}"),
            ParameterKind::RegisterOrMemory => write!(f, "{register}/{memory}"),
            ParameterKind::Memory => write!(f, "{memory}"),
            ParameterKind::VectorMemory => write!(f, "{memory}[{register}]"),
            ParameterKind::Offset => write!(f, "moffs{bits}"),
            ParameterKind::Immediate | ParameterKind::Unsigned | ParameterKind::SignExtended => write!(f, "imm{bits}"),
            ParameterKind::Relative => write!(f, "rel{bits}"),
            ParameterKind::Fixed => f.write_str(&register_name(kind, self.fixed_number())),
            ParameterKind::Pointed => write!(f, "{memory}[{}]", register_name(kind, self.fixed_number())),
            ParameterKind::One => f.write_str("1"),
            ParameterKind::DefaultFlags => f.write_str("dfv"),
            ParameterKind::State => write!(f, "{register}.."),
        }
    }
}

fn register_name(kind: RegisterKind, number: u32) -> String {
    match (kind, ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(number as usize)) {
        (RegisterKind::Gpr8, Some(word)) => word.replace('x', "l"),
        (RegisterKind::Gpr16, Some(word)) => word.to_string(),
        (RegisterKind::Gpr32, Some(word)) => format!("e{word}"),
        (RegisterKind::Gpr64, Some(word)) => format!("r{word}"),
        (RegisterKind::Gpr64, None) => format!("r{number}"),
        (RegisterKind::Segment, _) => ["es", "cs", "ss", "ds", "fs", "gs"][number as usize].into(),
        (RegisterKind::St, _) => format!("st({number})"),
        _ => format!("{}{number}", kind.name().to_lowercase()),
    }
}
