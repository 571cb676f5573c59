//! Instructions and their aliases.

use super::{Access, Elements, Flow, MEM, Operand, UIMM, XD, XS1, XS2};
use crate::model::Source;
use crate::model::features::Requirement;

/// The implicit state, in the order of its numbers.
pub const STATE: [(&str, &str); 7] = [
    ("VL", "The vector length."),
    ("VTYPE", "The vector type."),
    ("FRM", "The dynamic rounding mode of floating point."),
    ("FFLAGS", "The accrued floating-point exceptions."),
    ("VXRM", "The rounding mode of fixed point."),
    ("VXSAT", "The accrued saturation flag of fixed point."),
    ("OTHER", "Any other control and status register, the shadow stack pointer and the reservation of `lr`."),
];
pub const VL: u8 = 1 << 0;
pub const VTYPE_CSR: u8 = 1 << 1;
pub const FRM: u8 = 1 << 2;
pub const FFLAGS: u8 = 1 << 3;
pub const VXRM: u8 = 1 << 4;
pub const VXSAT: u8 = 1 << 5;
pub const OTHER: u8 = 1 << 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub reads: u8,
    pub writes: u8,
    /// Access, bytes (zero if registers decide them) and alignment.
    pub memory: Option<(Access, u16, u16)>,
    pub flow: Option<Flow>,
    pub elements: Elements,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub mnemonic: String,
    pub operands: Vec<Operand>,
    pub pattern: String,
    /// Fields of the pattern that this instruction fixes.
    pub fixed: Vec<(&'static str, u32)>,
    pub features: Requirement,
    pub effects: Effects,
    /// The operands that the first must never overlap.
    pub apart: Vec<&'static str>,
    pub is_special_case: bool,
    /// The 32-bit instructions that it stands for, each with its binding.
    pub expansions: Vec<(&'static str, &'static str)>,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub syntax: String,
    pub original: String,
    pub binding: String,
    pub is_printed: bool,
    pub source: Source,
}

/// What one line of the table defines. Its methods apply to each of the instructions.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub definitions: Vec<Definition>,
    pub aliases: Vec<Alias>,
}

impl FromIterator<Self> for Rows {
    fn from_iter<I: IntoIterator<Item = Self>>(lines: I) -> Self {
        lines.into_iter().fold(Self::default(), |mut all, line| {
            all.definitions.extend(line.definitions);
            all.aliases.extend(line.aliases);
            all
        })
    }
}

/// An instruction with its operands in the order of the syntax, and its bits as the manual draws them.
#[track_caller]
pub fn inst(
    mnemonic: impl Into<String>,
    operands: &[Operand],
    pattern: impl Into<String>,
    features: impl Into<Requirement>,
) -> Rows {
    let definition = Definition {
        mnemonic: mnemonic.into(),
        operands: operands.into(),
        pattern: pattern.into(),
        fixed: Vec::new(),
        features: features.into(),
        effects: Effects::default(),
        apart: Vec::new(),
        is_special_case: false,
        expansions: Vec::new(),
        source: Source::here(),
    };
    Rows { definitions: vec![definition], aliases: Vec::new() }
}

/// Another way to write `original`, which is printed where it applies and no earlier one does. `syntax` names the
/// original's operands, and `binding` gives those that it leaves out, as in `rd=0, rs2=rs1, imm=-1`.
#[track_caller]
pub fn alias(syntax: impl Into<String>, original: impl Into<String>, binding: impl Into<String>) -> Rows {
    let (syntax, original, binding) = (syntax.into(), original.into(), binding.into());
    let alias = Alias { syntax, original, binding, is_printed: true, source: Source::here() };
    Rows { definitions: Vec::new(), aliases: vec![alias] }
}

/// An [`alias`] that is only read.
#[track_caller]
pub fn spelling(syntax: impl Into<String>, original: impl Into<String>, binding: impl Into<String>) -> Rows {
    let mut rows = alias(syntax, original, binding);
    rows.aliases[0].is_printed = false;
    rows
}

pub const OP: &str = "0110011";
pub const OP_32: &str = "0111011";
pub const OP_IMM: &str = "0010011";
pub const OP_IMM_32: &str = "0011011";
pub const SYSTEM: &str = "1110011";

/// `rd, rs1, rs2`
#[track_caller]
pub fn r_type(mnemonic: &str, funct7: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Rows {
    inst(mnemonic, &[XD, XS1, XS2], format!("{funct7} rs2 rs1 {funct3} rd {opcode}"), features)
}

/// `rd, rs1`
#[track_caller]
pub fn unary(mnemonic: &str, funct12: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Rows {
    inst(mnemonic, &[XD, XS1], format!("{funct12} rs1 {funct3} rd {opcode}"), features)
}

/// `rd, rs1, shamt`, where the count takes the bits that `funct` leaves.
#[track_caller]
pub fn shift(mnemonic: &str, funct: &str, funct3: &str, opcode: &str, features: impl Into<Requirement>) -> Rows {
    inst(mnemonic, &[XD, XS1, UIMM], format!("{funct} imm:{} rs1 {funct3} rd {opcode}", 12 - funct.len()), features)
}

#[track_caller]
pub fn load(mnemonic: &str, rd: Operand, bytes: u16, width: &str, opcode: &str, needs: impl Into<Requirement>) -> Rows {
    inst(mnemonic, &[rd, MEM], format!("imm:12 rs1 {width} rd {opcode}"), needs).loads(bytes)
}

#[track_caller]
pub fn store(mnemonic: &str, rs2: Operand, bytes: u16, width: &str, op: &str, needs: impl Into<Requirement>) -> Rows {
    inst(mnemonic, &[rs2, MEM], format!("imm[11:5] rs2 rs1 {width} imm[4:0] {op}"), needs).stores(bytes)
}

impl Rows {
    pub fn each(mut self, change: impl FnMut(&mut Definition)) -> Self {
        self.definitions.iter_mut().for_each(change);
        self
    }

    /// Changes the operand with this name, in the instructions that have it.
    pub fn change(self, name: &str, change: impl Fn(Operand) -> Operand) -> Self {
        self.each(|definition| {
            let named = definition.operands.iter_mut().filter(|operand| operand.name == name);
            named.for_each(|operand| *operand = change(*operand));
        })
    }

    /// Drops an operand, and gives its field this value.
    pub fn fix(self, name: &'static str, value: u32) -> Self {
        self.each(|definition| {
            definition.operands.retain(|operand| operand.name != name);
            definition.fixed.push((name, value));
        })
    }

    pub fn needs(self, features: impl Into<Requirement>) -> Self {
        let features = features.into();
        self.each(|definition| definition.features = features.clone())
    }

    pub fn reads(self, state: u8) -> Self {
        self.each(|definition| definition.effects.reads |= state)
    }

    pub fn writes(self, state: u8) -> Self {
        self.each(|definition| definition.effects.writes |= state)
    }

    pub fn updates(self, state: u8) -> Self {
        self.reads(state).writes(state)
    }

    /// It can raise floating-point exceptions.
    pub fn signals(self) -> Self {
        self.updates(FFLAGS)
    }

    /// Zero `bytes` stand for an extent that is known only at run time.
    pub fn accesses(self, access: Access, bytes: u16, alignment: u16) -> Self {
        self.each(|definition| definition.effects.memory = Some((access, bytes, alignment)))
    }

    pub fn loads(self, bytes: u16) -> Self {
        self.accesses(Access::Read, bytes, 1)
    }

    pub fn stores(self, bytes: u16) -> Self {
        self.accesses(Access::Write, bytes, 1)
    }

    /// No access to memory may move across it.
    pub fn orders_memory(self) -> Self {
        self.accesses(Access::ReadWrite, 0, 1)
    }

    /// The assembler tells a call from a jump or a return by the registers.
    pub fn flow(self, flow: Flow) -> Self {
        self.each(|definition| definition.effects.flow = Some(flow))
    }

    /// The first operand must not overlap these, whatever their widths.
    pub fn apart_from(self, names: &[&'static str]) -> Self {
        self.each(|definition| definition.apart.extend(names))
    }

    /// Its words lie among those of another instruction, as a hint's do.
    pub fn special_case(self) -> Self {
        self.each(|definition| definition.is_special_case = true)
    }

    /// It does what `original` does, and replaces it in compressed code. The operands go by name, and `binding` gives
    /// the others. `rd!=0` there keeps compression away from the encodings that are hints.
    pub fn expands_to(self, original: &'static str, binding: &'static str) -> Self {
        self.each(|definition| definition.expansions.push((original, binding)))
    }
}
