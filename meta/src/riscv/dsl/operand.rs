//! Operands. Each has the name of its field in the bit pattern, which also gives an immediate its range.

use std::ops::RangeInclusive;

use super::Access;

/// Mirrors the assembler's `ParameterKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Gpr,
    Fpr,
    Vr,
    Mask,
    Memory,
    Immediate,
    Relative,
    Rounding,
    ExactRounding,
    TowardZero,
    Csr,
    Vtype,
    FenceSet,
    FloatImm,
    Push,
    Pop,
}

/// Mirrors `opsmith_core::Scaling`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scaling {
    None,
    Relative(i8),
    ElementBits(u8),
    Scalar(i8),
    Mask,
    ElementGroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub name: &'static str,
    pub kind: Kind,
    pub access: Access,
    /// A bit for each register number.
    pub allowed: u32,
    /// The size of a register's view, or zero where the vector type decides it.
    pub bytes: u16,
    pub count: u8,
    pub alignment: u8,
    pub scaling: Scaling,
    pub is_implicit: bool,
    pub is_signed: bool,
    /// The values, where they are not those of the field.
    pub limits: Option<(i32, i32)>,
    /// Values between the limits that are reserved.
    pub gap: Option<(i32, i32)>,
}

const fn operand(name: &'static str, kind: Kind) -> Operand {
    Operand {
        name,
        kind,
        access: Access::Read,
        allowed: u32::MAX,
        bytes: if matches!(kind, Kind::Gpr | Kind::Memory) { 8 } else { 0 },
        count: 1,
        alignment: 1,
        scaling: if matches!(kind, Kind::Vr) { Scaling::Relative(0) } else { Scaling::None },
        is_implicit: false,
        is_signed: false,
        limits: None,
        gap: None,
    }
}

pub const fn w(operand: Operand) -> Operand {
    Operand { access: Access::Write, ..operand }
}

pub const fn rw(operand: Operand) -> Operand {
    Operand { access: Access::ReadWrite, ..operand }
}

pub const ZERO: u8 = 0;
pub const RA: u8 = 1;
pub const SP: u8 = 2;
pub const T0: u8 = 5;

pub const XD: Operand = w(operand("rd", Kind::Gpr));
pub const XS1: Operand = operand("rs1", Kind::Gpr);
pub const XS2: Operand = operand("rs2", Kind::Gpr);
pub const FD: Operand = w(operand("rd", Kind::Fpr));
pub const FS1: Operand = operand("rs1", Kind::Fpr);
pub const FS2: Operand = operand("rs2", Kind::Fpr);
pub const FS3: Operand = operand("rs3", Kind::Fpr);
pub const VD: Operand = w(operand("vd", Kind::Vr));
pub const VS1: Operand = operand("vs1", Kind::Vr);
pub const VS2: Operand = operand("vs2", Kind::Vr);
pub const VS3: Operand = operand("vs3", Kind::Vr);
/// `v0.t`, or nothing.
pub const VM: Operand = operand("vm", Kind::Mask).scaled(Scaling::Mask).only(&[0]);
/// The carries or choices in v0.
pub const V0: Operand = operand("v0", Kind::Vr).scaled(Scaling::Mask).only(&[0]);

/// A base in `rs1` and, if the pattern has an `imm`, a signed offset.
pub const MEM: Operand = Operand { is_signed: true, ..operand("rs1", Kind::Memory) };
/// As `MEM`, with an unsigned offset.
pub const UMEM: Operand = operand("rs1", Kind::Memory);
pub const SIMM: Operand = Operand { is_signed: true, ..UIMM };
pub const UIMM: Operand = operand("imm", Kind::Immediate);
pub const REL: Operand = Operand { kind: Kind::Relative, ..SIMM };

pub const RM: Operand = operand("rm", Kind::Rounding).but_not(5..=6);
/// The rounding mode of a conversion that is always exact, which the syntax takes for `rne` if it is left out.
pub const EXACT: Operand = Operand { kind: Kind::ExactRounding, ..RM };
/// The word `rtz`.
pub const RTZ: Operand = operand("rtz", Kind::TowardZero);
pub const CSR: Operand = operand("csr", Kind::Csr);
pub const VTYPE: Operand = operand("vtype", Kind::Vtype);
pub const PRED: Operand = operand("pred", Kind::FenceSet);
pub const SUCC: Operand = operand("succ", Kind::FenceSet);
pub const CONSTANT: Operand = operand("constant", Kind::FloatImm);
/// Zcmp's `rlist` and `spimm` side by side. The first four lists are reserved.
pub const PUSH: Operand = operand("frame", Kind::Push).within(16..=63);
pub const POP: Operand = Operand { kind: Kind::Pop, ..PUSH };

/// An integer register that the syntax leaves out.
pub const fn implicit(name: &'static str, number: u8, access: Access) -> Operand {
    Operand { is_implicit: true, access, ..operand(name, Kind::Gpr).only(&[number]) }
}

impl Operand {
    /// With one register left, the pattern needs no field for it.
    pub const fn only(mut self, mut numbers: &[u8]) -> Self {
        self.allowed = 0;
        while let [number, rest @ ..] = numbers {
            self.allowed |= 1 << *number;
            numbers = rest;
        }
        self
    }

    pub const fn except(self, number: u8) -> Self {
        Self { allowed: self.allowed & !(1 << number), ..self }
    }

    pub const fn bytes(self, bytes: u16) -> Self {
        Self { bytes, ..self }
    }

    /// `count` registers from a multiple of `count`.
    pub const fn aligned(self, count: u8) -> Self {
        Self { count, alignment: count, scaling: Scaling::None, ..self }
    }

    /// The fields of a segment.
    pub const fn fields(self, count: u8) -> Self {
        Self { count, ..self }
    }

    pub const fn scaled(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    pub const fn within(self, values: RangeInclusive<i32>) -> Self {
        Self { limits: Some((*values.start(), *values.end())), ..self }
    }

    pub const fn but_not(self, values: RangeInclusive<i32>) -> Self {
        Self { gap: Some((*values.start(), *values.end())), ..self }
    }

    pub const fn nonzero(self) -> Self {
        self.but_not(0..=0)
    }

    pub const fn has_register(&self) -> bool {
        matches!(self.kind, Kind::Gpr | Kind::Fpr | Kind::Vr | Kind::Mask | Kind::Memory)
    }
}
