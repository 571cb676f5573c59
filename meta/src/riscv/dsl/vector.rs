//! The families of vector instructions. A mnemonic's suffix gives its sources, as in the manual.

use super::*;
use crate::model::riscv::Variant;

const OP_V: &str = "1010111";
const OP_VE: &str = "1110111";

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
    fn inst(self, mnemonic: String, funct6: &str, source: u8, operands: &[Operand], field: &str) -> Line {
        let (opcode, features): (_, Feature) = match self {
            Self::Crypto => (OP_VE, ZVE32X),
            Self::Float => (OP_V, ZVE32F),
            _ => (OP_V, ZVE32X),
        };
        let (destination, funct3) = (operands[0].name, self.funct3(source));
        let pattern = format!("{funct6} vm vs2 {field} {funct3} {destination} {opcode}");
        let line = inst(mnemonic, operands, pattern, features).reads(VL | VTYPE_CSR);
        match self {
            Self::Float => line.elements(Elements::Float),
            Self::Crypto => line.unmasked().elements(Elements::FourWords),
            _ => line,
        }
    }
}

/// `vd, vs2, source, vm` for each suffix. Its first letter is `vs2`: `v`, `w` for wide or `m` for a mask. The second is
/// the source: `v`, `x`, `i`, `f`, `m`, or `s` for a reduction. A third, `m`, adds v0 as an operand.
#[track_caller]
pub fn vector(space: Space, stem: &str, funct6: &str, suffixes: &str) -> Line {
    let mut all = Vec::new();
    for suffix in suffixes.split(' ') {
        let letters = suffix.as_bytes();
        let is_known = matches!(
            letters,
            [b'v' | b'w' | b'm', b'v' | b'x' | b'i' | b'f' | b'm' | b's'] | [b'v', b'v' | b'x' | b'i' | b'f', b'm']
        );
        assert!(is_known, "{stem}: `{suffix}` is no suffix that `vector` knows");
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
        let line = space.inst(format!("{stem}.{suffix}"), funct6, letters[1], &[vd, vs2, source, last], field);
        let is_variant = matches!(letters, [b'v' | b'w', b'v' | b'x' | b'i' | b'f']);
        let variant = Variant { operation: stem.into(), has_wide_source: letters[0] == b'w', bytes: None };
        let line = line.each(|definition| definition.variant = is_variant.then(|| variant.clone()));
        all.push(if letters.len() == 3 { line.fix("vm=0") } else { line });
    }
    Line::from_iter(all)
}

/// `destination, vs2, vm`, with `selector` in the place of `vs1`.
#[track_caller]
pub fn vector_unary(space: Space, mnemonic: &str, funct6: &str, selector: &str, operands: [Operand; 2]) -> Line {
    space.inst(mnemonic.into(), funct6, b'v', &[operands[0], operands[1], VM], selector)
}

/// `vd, source`, which is written `mnemonic` and encoded like `suffix`.
#[track_caller]
pub fn vector_move(space: Space, mnemonic: &str, funct6: &str, suffix: &str) -> Line {
    let line = vector(space, "", funct6, suffix).fix("vs2=00000").unmasked();
    line.each(|definition| (definition.mnemonic, definition.variant) = (mnemonic.into(), None))
}

impl Line {
    pub fn unmasked(self) -> Self {
        self.fix("vm=1")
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
            if definition.elements == Some(Elements::Float) {
                definition.elements = Some(Elements::BothFloat);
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
        self.each(|definition| definition.elements = Some(elements))
    }
}
