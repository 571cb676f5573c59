//! Operands. Each has the name of its field in the bit pattern, which also gives an immediate its range.

use std::ops::RangeInclusive;

use super::{Access, Kind, Scaling};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub name: &'static str,
    /// What the manual's syntax has for it.
    pub label: &'static str,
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
    pub takes_late_offset: bool,
    /// The values, where they are not those of the field.
    pub limits: Option<(i32, i32)>,
    /// Values between the limits that are reserved.
    pub gap: Option<(i32, i32)>,
}

const fn operand(name: &'static str, kind: Kind) -> Operand {
    Operand {
        name,
        label: name,
        kind,
        access: Access::Read,
        allowed: u32::MAX,
        bytes: if matches!(kind, Kind::Gpr | Kind::Memory) { 8 } else { 0 },
        count: 1,
        alignment: 1,
        scaling: if matches!(kind, Kind::Vr) { Scaling::Relative(0) } else { Scaling::None },
        is_implicit: false,
        is_signed: false,
        takes_late_offset: false,
        limits: None,
        gap: None,
    }
}

pub const fn r(operand: Operand) -> Operand {
    Operand { access: Access::Read, ..operand }
}

pub const fn w(operand: Operand) -> Operand {
    Operand { access: Access::Write, ..operand }
}

pub const fn rw(operand: Operand) -> Operand {
    Operand { access: Access::ReadWrite, ..operand }
}

/// A write that keeps a part of the register.
pub const fn pw(operand: Operand) -> Operand {
    Operand { access: Access::PartialWrite, ..operand }
}

const fn register(name: &'static str, kind: Kind, number: u8) -> Operand {
    Operand { allowed: 1 << number, ..operand(name, kind) }
}

// Particular registers, for `only`, `except` and `implicit`.
pub const ZERO: Operand = register("zero", Kind::Gpr, 0);
pub const RA: Operand = register("ra", Kind::Gpr, 1);
pub const SP: Operand = register("sp", Kind::Gpr, 2);
pub const T0: Operand = register("t0", Kind::Gpr, 5);
pub const T2: Operand = register("t2", Kind::Gpr, 7);
pub const A0: Operand = register("a0", Kind::Gpr, 10);
pub const A1: Operand = register("a1", Kind::Gpr, 11);
/// x8, x9 and x18 to x23.
pub const S0_TO_S7: Operand = Operand { allowed: 0b11 << 8 | 0b11_1111 << 18, ..operand("sreg", Kind::Gpr) };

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
pub const VM: Operand = register("vm", Kind::Mask, 0).scaled(Scaling::Mask);
/// The carries or choices in v0.
pub const V0: Operand = register("v0", Kind::Vr, 0).scaled(Scaling::Mask);

/// A base in `rs1` and, if the pattern has an `imm`, a signed offset.
pub const MEM: Operand = Operand { is_signed: true, ..operand("rs1", Kind::Memory) };
/// As `MEM`, with an unsigned offset.
pub const UMEM: Operand = operand("rs1", Kind::Memory);
pub const SIMM: Operand = Operand { is_signed: true, ..UIMM };
/// The I-type immediate. It can be the offset of a stack slot, which is known only when the frame is finished.
pub const IMM12: Operand = Operand { takes_late_offset: true, ..SIMM };
/// An address with the offset of the I or S type, which can be late as `IMM12` can.
pub const MEM12: Operand = Operand { takes_late_offset: true, ..MEM };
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

impl Operand {
    /// With one register left, the pattern needs no field for it, and the syntax has its name.
    pub const fn only(mut self, mut registers: &[Self]) -> Self {
        if let [register] = registers
            && register.allowed.is_power_of_two()
        {
            self.label = register.name;
        }
        self.allowed = 0;
        while let [register, rest @ ..] = registers {
            self.allowed |= register.allowed;
            registers = rest;
        }
        self
    }

    pub const fn except(self, register: Self) -> Self {
        Self { allowed: self.allowed & !register.allowed, ..self }
    }

    pub const fn bytes(self, bytes: u16) -> Self {
        Self { bytes, ..self }
    }

    /// `count` registers from a multiple of `count`.
    pub const fn group(self, count: u8) -> Self {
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

    /// The register of an address.
    pub fn base(self) -> Self {
        Self { kind: Kind::Gpr, ..self }
    }

    /// The offset of an address.
    pub fn offset(self) -> Self {
        let Self { is_signed, limits, gap, takes_late_offset, .. } = self;
        Self { is_signed, limits, gap, takes_late_offset, ..UIMM }
    }
}
