//! The families of vector instructions. A mnemonic's suffix gives its sources, as in the manual.

use super::*;
use crate::model::features::Feature;

/// Mirrors the assembler's `Elements`: what an instruction asks of SEW.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Elements {
    #[default]
    Integer,
    HighProduct,
    Float,
    WideFloat,
    BothFloat,
    FloatConversion,
    Bfloat,
    Carryless,
    FourWords,
    EightWords,
    Sha2,
}

/// A column of the manual's opcode table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Integer,
    Multiply,
    Float,
    Crypto,
}

pub const OPI: Space = Space::Integer;
pub const OPM: Space = Space::Multiply;
pub const OPF: Space = Space::Float;
pub const OPVE: Space = Space::Crypto;

impl Space {
    fn funct3(self, source: u8) -> &'static str {
        match (self, source) {
            (Self::Integer, b'x') => "100",
            (Self::Integer, b'i') => "011",
            (Self::Integer, _) => "000",
            (Self::Multiply, b'x') => "110",
            (Self::Multiply | Self::Crypto, _) => "010",
            (Self::Float, b'f') => "101",
            (Self::Float, _) => "001",
        }
    }

    #[track_caller]
    fn inst(self, mnemonic: String, funct6: &str, source: u8, operands: &[Operand], field: &str) -> Rows {
        let (opcode, features): (_, Feature) = match self {
            Self::Crypto => ("1110111", ZVE32X),
            Self::Float => ("1010111", ZVE32F),
            _ => ("1010111", ZVE32X),
        };
        let (destination, funct3) = (operands[0].name, self.funct3(source));
        let pattern = format!("{funct6} vm vs2 {field} {funct3} {destination} {opcode}");
        let rows = inst(mnemonic, operands, pattern, features).reads(VL | VTYPE_CSR);
        match self {
            Self::Float => rows.elements(Elements::Float),
            Self::Crypto => rows.unmasked().elements(Elements::FourWords),
            _ => rows,
        }
    }
}

/// `vd, vs2, source, vm` for each suffix. Its first letter is `vs2`: `v`, `w` for wide or `m` for a mask. The second is
/// the source: `v`, `x`, `i`, `f`, `m`, or `s` for a reduction. A third, `m`, adds v0 as an operand.
#[track_caller]
pub fn vector(space: Space, stem: &str, funct6: &str, suffixes: &str) -> Rows {
    let mut all = Vec::new();
    for suffix in suffixes.split(' ') {
        let letters = suffix.as_bytes();
        let mask = |operand: Operand| operand.scaled(Scaling::Mask);
        let scalar = |operand: Operand| operand.scaled(Scaling::Scalar(0));
        let (vd, vs2) = match letters[0] {
            b'w' => (VD, VS2.scaled(Scaling::Relative(1))),
            b'm' => (mask(VD), mask(VS2)),
            _ => (VD, VS2),
        };
        let (vd, source, field) = match letters[1] {
            b'x' => (vd, XS1, "rs1"),
            b'f' => (vd, FS1, "rs1"),
            b'i' => (vd, SIMM, "imm:5"),
            b'm' => (vd, mask(VS1), "vs1"),
            b's' => (scalar(vd), scalar(VS1), "vs1"),
            _ => (vd, VS1, "vs1"),
        };
        let last = if letters.len() == 3 { V0 } else { VM };
        let rows = space.inst(format!("{stem}.{suffix}"), funct6, letters[1], &[vd, vs2, source, last], field);
        all.push(if letters.len() == 3 { rows.fix("vm", 0) } else { rows });
    }
    all.into_iter().collect()
}

/// `destination, vs2, vm`, with `selector` in the place of `vs1`.
#[track_caller]
pub fn vector_unary(space: Space, mnemonic: &str, funct6: &str, selector: &str, operands: [Operand; 2]) -> Rows {
    space.inst(mnemonic.into(), funct6, b'v', &[operands[0], operands[1], VM], selector)
}

/// `vd, source`, which is written `mnemonic` and encoded like `suffix`.
#[track_caller]
pub fn vector_move(space: Space, mnemonic: &str, funct6: &str, suffix: &str) -> Rows {
    vector(space, "", funct6, suffix).fix("vs2", 0).unmasked().each(|definition| definition.mnemonic = mnemonic.into())
}

impl Rows {
    pub fn unmasked(self) -> Self {
        self.fix("vm", 1)
    }

    pub fn unsigned(self) -> Self {
        self.change("imm", |_| UIMM)
    }

    /// The result, and a reduction's start, have twice SEW.
    pub fn widening(self) -> Self {
        self.each(|definition| {
            for operand in &mut definition.operands {
                match (operand.name, operand.scaling) {
                    (_, Scaling::Scalar(_)) => operand.scaling = Scaling::Scalar(1),
                    ("vd", _) => operand.scaling = Scaling::Relative(1),
                    _ => {}
                }
            }
            if definition.effects.elements == Elements::Float {
                definition.effects.elements = Elements::BothFloat;
            }
        })
    }

    pub fn gives_mask(self) -> Self {
        self.change("vd", |vd| vd.scaled(Scaling::Mask))
    }

    /// A multiply-add: it reads `vd`, and its syntax has `vs2` last.
    pub fn accumulating(self) -> Self {
        self.change("vd", rw).each(|definition| definition.operands.swap(1, 2))
    }

    /// It rounds as `frm` says.
    pub fn rounds(self) -> Self {
        self.reads(FRM).signals()
    }

    /// It runs whatever `vl` is.
    pub fn ignores_vl(self) -> Self {
        self.each(|definition| definition.effects.reads &= !VL)
    }

    pub fn elements(self, elements: Elements) -> Self {
        self.each(|definition| definition.effects.elements = elements)
    }
}
