//! One vector instruction with its configuration: how it uses its elements, and which states serve it.

use opsmith_core::{Operand, RegisterClass, RegisterUse, Scaling};
use opsmith_riscv::{Argument, Inst, Lmul, Sew, Vtype, state};

use super::classify::extracts_first_element;
use super::program::{Avl, RegId};
use super::state::{LengthSlack, Ratio, Requirement, Vlen, VtypeSet, lmul_at, ratio, width, with_policies};
use super::visit::{visit, visit_under};
use crate::register::Virtual;

/// A [`Config`](super::Config) whose length is an [`Avl`].
#[derive(Clone, Copy, Debug)]
pub(super) struct ResolvedConfig {
    pub sew: Sew,
    pub lmul: Option<Lmul>,
    pub length: Avl,
    pub keeps_tail: bool,
    pub keeps_masked: bool,
}

impl ResolvedConfig {
    /// Its type, with agnostic policies. An open LMUL is chosen so that the type has `ratio`.
    pub fn at(&self, ratio: Ratio) -> Option<Vtype> {
        self.lmul.or_else(|| lmul_at(self.sew, ratio)).map(|lmul| Vtype::new(self.sew, lmul))
    }
}

pub(super) fn all_types() -> impl Iterator<Item = Vtype> {
    Sew::ALL.into_iter().flat_map(|sew| Lmul::ALL.map(|lmul| Vtype::new(sew, lmul)))
}

/// The major opcode of the instructions that work on element groups.
const CRYPTOGRAPHY: &str = "1110111";

/// How an instruction's result depends on its elements, on `vl` and on VLMAX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lanes {
    /// Element i depends on no source element past i.
    Local,
    /// As `Local`, from memory.
    Load,
    /// Its effect depends on the exact `vl`: a store, a reduction, a count.
    Counted,
    /// As `Counted`, but where the tail starts depends on the data.
    Compress,
    /// Element i can be any element of the first source. If the index is a constant, this is it.
    Gather(Option<u32>),
    /// Element i comes from higher up in the source. If the distance is a constant, this is it.
    SlideDown(Option<u32>),
    /// It reads element 0 whatever `vl` is.
    FromFirst,
    /// It writes element 0 unless `vl` is zero.
    ToFirst,
    /// Nothing is assumed. It covers the element groups of cryptography, and `vsm`, which stores whole bytes of a mask.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct VectorOperand {
    /// `None` for a machine register.
    pub register: Option<RegId>,
    pub scaling: Scaling,
    pub fields: u8,
    /// The size of its group if it has no lanes, which the type does not change.
    least_registers: u8,
    pub is_written: bool,
    /// Whether the elements below `vl` are read, or may be kept.
    pub is_read: bool,
}

impl VectorOperand {
    /// The register of each field.
    pub fn members(&self) -> impl Iterator<Item = RegId> + use<> {
        let first = self.register;
        (0..self.fields).map_while(move |field| Some(first?.after(field)))
    }

    /// log2(EEW).
    pub fn width(&self, sew: Sew) -> u8 {
        match self.scaling {
            Scaling::Relative(exponent) | Scaling::Scalar(exponent) => width(sew).wrapping_add_signed(exponent),
            Scaling::ElementBits(bits) => bits.ilog2() as u8,
            Scaling::Mask => 0,
            _ => width(sew),
        }
    }

    /// Whether it has an element for each lane.
    pub fn has_lanes(&self) -> bool {
        !matches!(self.scaling, Scaling::None | Scaling::Scalar(_) | Scaling::ElementGroup)
    }

    /// How many registers one field takes under `vtype`.
    pub fn registers(&self, vtype: Vtype) -> u8 {
        if self.has_lanes() { 1 << self.width(vtype.sew()).saturating_sub(ratio(vtype)) } else { self.least_registers }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub request: ResolvedConfig,
    /// The pairs of SEW and LMUL under which it is valid on the target, with agnostic policies.
    pub valid: VtypeSet,
    pub lanes: Lanes,
    pub operands: Vec<VectorOperand>,
    /// It may set `fflags` or `vxsat`.
    pub raises_flags: bool,
    /// It is a fault-only-first load.
    pub is_fault_only_first: bool,
    /// It is `vmv.s.x`, which writes the same low bits under a larger SEW.
    may_widen: bool,
}

/// How an operation has to run, given what its users demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Execution {
    pub length: Avl,
    pub slack: LengthSlack,
    /// `vtype` has to say `tu`.
    pub keeps_tail: bool,
    /// The result's old value is live, because a demanded element of it is not overwritten.
    pub keeps_old: bool,
}

impl Operation {
    pub fn new(
        inst: &Inst<Virtual>,
        mut request: ResolvedConfig,
        valid: VtypeSet,
        vlen: Vlen,
        reg: impl Fn(Virtual) -> Option<RegId>,
    ) -> Self {
        let (mut operands, mut raises_flags, mut is_fault_only_first) = (Vec::new(), false, false);
        let (mut memory, mut may_trap) = (None, false);
        let ignored = inst.ignored_inputs();
        let counts = |usage: RegisterUse| usage.class == RegisterClass::Vector && !ignored.contains(usage.id);
        visit(inst, &mut |operand| match operand {
            Operand::Register(register, usage) if counts(usage) => {
                let (group, is_written) = (usage.constraint.group, usage.access.writes());
                let (register, scaling, fields) = (reg(register), group.scaling, group.count);
                operands.push(VectorOperand {
                    register,
                    scaling,
                    fields,
                    least_registers: 1,
                    is_written,
                    is_read: false,
                });
            }
            Operand::State(RegisterClass::Control, set, access) if access.writes() => {
                raises_flags |= set.contains(state::FFLAGS) || set.contains(state::VXSAT);
                is_fault_only_first |= set.contains(state::VL);
            }
            Operand::Memory(access) => memory = Some(access.access),
            Operand::Trap(_) => may_trap = true,
            _ => {}
        });
        let mut each = operands.iter_mut();
        let some_type = valid.iter().next().expect("the builder has checked it");
        visit_under(inst, with_policies(some_type, false, request.keeps_masked), vlen, &mut |operand| {
            if let Operand::Register(_, usage) = operand
                && counts(usage)
                && let Some(operand) = each.next()
            {
                operand.is_read = usage.access.needs_value();
                if operand.scaling == Scaling::ElementGroup {
                    operand.least_registers = usage.constraint.group.count;
                }
            }
        });

        let result = operands.iter().find(|operand| operand.is_written);
        let is_masked = inst.arguments().any(|argument| matches!(argument, Argument::Mask(Some(_))));
        request.keeps_tail &= result.is_some_and(|result| result.scaling != Scaling::Mask);
        request.keeps_masked &= is_masked && result.is_some_and(VectorOperand::has_lanes);
        let immediate = inst.arguments().find_map(|argument| match argument {
            Argument::Immediate(value) => u32::try_from(value).ok(),
            _ => None,
        });
        let mnemonic = inst.form().mnemonic();
        let lanes = match mnemonic.split('.').next().unwrap_or(mnemonic) {
            "vrgather" | "vrgatherei16" => Lanes::Gather(immediate),
            "vslidedown" => Lanes::SlideDown(immediate),
            "vslide1down" | "vfslide1down" | "vlm" => Lanes::Counted,
            "vcompress" => Lanes::Compress,
            "vsm" => Lanes::Opaque,
            _ if inst.form().opcode().ends_with(CRYPTOGRAPHY) => Lanes::Opaque,
            _ if extracts_first_element(inst) => Lanes::FromFirst,
            _ if matches!(mnemonic, "vmv.s.x" | "vfmv.s.f") => Lanes::ToFirst,
            _ if is_fault_only_first || may_trap || !result.is_some_and(VectorOperand::has_lanes) => Lanes::Counted,
            _ if memory.is_some() => Lanes::Load,
            _ => Lanes::Local,
        };
        Self { request, valid, lanes, operands, raises_flags, is_fault_only_first, may_widen: mnemonic == "vmv.s.x" }
    }

    pub fn result(&self) -> Option<&VectorOperand> {
        self.operands.iter().find(|operand| operand.is_written)
    }

    /// Whether LMUL makes no difference to it.
    pub fn is_scalar_move(&self) -> bool {
        matches!(self.lanes, Lanes::FromFirst | Lanes::ToFirst)
    }

    /// Whether it computes its elements without regard to their number, and without touching memory.
    pub fn is_elementwise(&self) -> bool {
        matches!(self.lanes, Lanes::Local | Lanes::Gather(_) | Lanes::SlideDown(_))
    }

    /// How many elements it reads or writes at `length`. `None` if that is not a constant, or if VLMAX affects the
    /// result in another way.
    fn extent(&self, length: Avl) -> Option<u32> {
        let Avl::Constant(count) = length else { return None };
        match self.lanes {
            Lanes::Local | Lanes::Load | Lanes::Counted | Lanes::Compress => Some(count),
            Lanes::Gather(index) => index.map(|index| count.max(index + 1)),
            Lanes::SlideDown(distance) => distance.and_then(|distance| count.checked_add(distance)),
            _ => None,
        }
    }

    /// The states that it can run under. `own` is the type that its register groups are sized for.
    pub fn requirement(&self, own: Vtype, execution: Execution, vlen: Vlen) -> Requirement {
        let ignores_sew = self.operands.iter().all(|it| matches!(it.scaling, Scaling::ElementBits(_) | Scaling::Mask));
        let has_sew = |other: Vtype| {
            other.sew() == own.sew() || ignores_sew || self.may_widen && !execution.keeps_old && other.sew() > own.sew()
        };
        // A load that may run at VLMAX has to keep its own, or it would read past its end.
        let extent = self.extent(execution.length).filter(|_| execution.slack != LengthSlack::Max);
        let holds_all = |vtype| extent.is_some_and(|extent| extent <= vlen.min_vlmax(ratio(vtype)));
        // A tuple's fields have to keep their size, because that is also the distance between them.
        let stays_inside = |other| {
            self.operands.iter().all(|operand| match operand.fields {
                1 => operand.registers(other) <= operand.registers(own),
                _ => operand.registers(other) == operand.registers(own),
            })
        };
        let has_lmul = |other| {
            ratio(other) == ratio(own)
                || self.is_scalar_move()
                || holds_all(own) && holds_all(other) && stays_inside(other)
        };
        let policies = |vtype| with_policies(vtype, execution.keeps_tail, self.request.keeps_masked);
        let types = self.valid.iter().filter(|&other| has_sew(other) && has_lmul(other));
        let types = types.map(|vtype| VtypeSet::with_stricter_policies(policies(vtype))).collect();
        Requirement { types, preferred: own, length: execution.length, slack: execution.slack }
    }
}
