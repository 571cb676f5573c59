//! What an instruction tells a register allocator.

use opsmith_core::{
    Access, Constraint, Error, Flow, Operand, Register, RegisterClass, RegisterSet, RegisterUse, Scaling,
};

use crate::body::Body;
use crate::csr;
use crate::fields::FUNCT3_SHIFT;
use crate::options::{Csr, PushFrame, Rounding};
use crate::registers::RA;
use crate::signature::{Parameter, ParameterKind, Signature};
use crate::state::{FFLAGS, FRM, OTHER, VL, VTYPE, VXRM, VXSAT};
use crate::vtype::{ELEMENT_GROUP_BITS, Vtype};

impl Signature {
    /// The implicit state, grouped by access. The arguments add what one instruction's operands read and write.
    pub(crate) fn state(&self, more_reads: u8, more_writes: u8) -> impl Iterator<Item = (Access, u8)> + use<> {
        let (reads, writes) = (self.reads | more_reads, self.writes | more_writes);
        [(Access::Read, reads & !writes), (Access::ReadWrite, reads & writes), (Access::Write, writes & !reads)]
            .into_iter()
            .filter(|&(_, bits)| bits != 0)
    }
}

/// The state that a CSR is a view of.
fn state_in(register: Csr) -> u8 {
    match register {
        csr::FFLAGS => 1 << FFLAGS,
        csr::FRM => 1 << FRM,
        csr::FCSR => 1 << FFLAGS | 1 << FRM,
        csr::VXSAT => 1 << VXSAT,
        csr::VXRM => 1 << VXRM,
        csr::VCSR => 1 << VXSAT | 1 << VXRM,
        csr::VL => 1 << VL,
        csr::VTYPE => 1 << VTYPE,
        _ => 1 << OTHER,
    }
}

impl<R: Register> Body<R> {
    fn usage(&self, parameter: &Parameter, under: Option<(Vtype, Option<u32>)>) -> RegisterUse {
        let present = self.register_parameters().fold(0, |slots, other| slots | 1 << other.slot);
        let mut constraint = Constraint::subset(parameter.allowed());
        constraint.apart_from = (parameter.apart & present).into();
        constraint.may_overlap = (parameter.may_overlap & present).into();
        // A pair that starts at the register zero reads as zero and discards its result. It does not include ra.
        if parameter.kind != ParameterKind::Gpr || !self.is_zero(parameter) {
            constraint.group = parameter.group();
        }
        match (under, parameter.scaling) {
            (None, _) | (_, Scaling::None) | (Some((_, None)), Scaling::ElementGroup) => {}
            (Some((vtype, vlen)), _) => {
                self.apply_vtype(parameter, vtype, vlen.unwrap_or(ELEMENT_GROUP_BITS), &mut constraint)
            }
        }
        let vtype = under.map(|(vtype, _)| vtype);
        let keeps_elements = match parameter.scaling {
            Scaling::None => false,
            // The tail of a mask is always agnostic. The mask of a reduction only selects sources, and so keeps no
            // elements of the result.
            scaling => {
                scaling != Scaling::Mask && vtype.is_none_or(|vtype| !vtype.is_tail_agnostic())
                    || self.is_masked()
                        && !matches!(scaling, Scaling::Scalar(_))
                        && vtype.is_none_or(|vtype| !vtype.is_mask_agnostic())
            }
        };
        let is_partial = parameter.access == Access::Write && keeps_elements;
        let access = if is_partial { Access::PartialWrite } else { parameter.access };
        let bytes = Some(parameter.bytes).filter(|&bytes| bytes != 0);
        RegisterUse::new(parameter.slot, parameter.class(), bytes, access, constraint)
    }

    fn is_zero(&self, parameter: &Parameter) -> bool {
        match parameter.kind {
            ParameterKind::Gpr => self.register(parameter).to_number() == Some(0),
            kind => kind == ParameterKind::Immediate && self.scalars.immediate == 0,
        }
    }

    pub(crate) fn visit(&self, visitor: impl FnMut(Operand<R>)) {
        self.visit_under(None, visitor);
    }

    pub(crate) fn visit_under(&self, under: Option<(Vtype, Option<u32>)>, mut visitor: impl FnMut(Operand<R>)) {
        for parameter in self.register_parameters() {
            visitor(Operand::Register(self.register(parameter), self.usage(parameter, under)));
        }
        let signature = self.scalars.form.signature();
        let (mut reads, mut writes) = (0, 0);
        for parameter in signature.parameters {
            let field = self.field(parameter);
            match parameter.kind {
                ParameterKind::Push | ParameterKind::Pop => {
                    let access = if parameter.kind == ParameterKind::Push { Access::Read } else { Access::Write };
                    visitor(Operand::State(RegisterClass::General, PushFrame(field as u8).registers(), access));
                }
                ParameterKind::Rounding | ParameterKind::ExactRounding if field == Rounding::Dynamic as u32 => {
                    reads |= 1 << FRM;
                }
                ParameterKind::Csr => (reads, writes) = self.csr_access(Csr(field as u16)),
                _ => {}
            }
        }
        // `vsetvli zero, zero` keeps the length, which is only legal where the old type has the same ratio.
        if let [rd, length, _] = signature.parameters
            && signature.writes & 1 << VTYPE != 0
            && length.kind == ParameterKind::Gpr
            && self.is_zero(rd)
            && self.is_zero(length)
        {
            reads |= signature.writes;
        }
        for (access, bits) in signature.state(reads, writes) {
            visitor(Operand::State(RegisterClass::Control, RegisterSet(bits.into()), access));
        }
        if let Some(mut memory) = signature.memory {
            if memory.access == Access::Write && self.is_masked() {
                memory.access = Access::ConditionalWrite;
            }
            visitor(Operand::Memory(memory));
        }
        self.flow().into_iter().for_each(|flow| visitor(Operand::Flow(flow)));
        self.scalars.trap.into_iter().for_each(|code| visitor(Operand::Trap(code)));
    }

    /// The state that is read, and the state that is written. A swap into the register zero does not read, and setting
    /// or clearing no bits does not write.
    fn csr_access(&self, register: Csr) -> (u8, u8) {
        let parameters = self.scalars.form.signature().parameters;
        // The low two bits of funct3 are 01 in `csrrw` and `csrrwi`.
        let (state, is_swap) = (state_in(register), self.scalars.form.word() >> FUNCT3_SHIFT & 0b11 == 0b01);
        let replaces_all = is_swap && self.is_zero(&parameters[0]) && state != 1 << OTHER;
        (if replaces_all { 0 } else { state }, if is_swap || !self.is_zero(&parameters[2]) { state } else { 0 })
    }

    /// A call that links to zero is a jump, and a jump to ra is a return.
    pub(crate) fn flow(&self) -> Option<Flow> {
        let links =
            || self.register_parameters().any(|parameter| parameter.access.writes() && !self.is_zero(parameter));
        let is_ra = |parameter| self.register(parameter).to_number() == Some(RA.number());
        let is_exact = self.scalars.immediate == 0 && self.scalars.target.get().is_none();
        Some(match self.scalars.form.signature().flow? {
            Flow::Call if links() => Flow::Call,
            Flow::Call | Flow::Jump if is_exact && self.register_parameters().any(is_ra) => Flow::Return,
            Flow::Call => Flow::Jump,
            other => other,
        })
    }

    pub(crate) fn map_registers<T: Register>(
        &self,
        mut map: impl FnMut(R, RegisterUse) -> T,
    ) -> Result<Body<T>, Error> {
        let form = self.scalars.form;
        let mut body = Body { scalars: self.scalars, ..Body::new(form) };
        for parameter in self.register_parameters() {
            let register = map(self.register(parameter), self.usage(parameter, None));
            parameter.check_register(register).map_err(|error| {
                let position = form.parameters().position(|other| other == parameter);
                position.into_iter().fold(error.in_form(form.name()), Error::at_operand)
            })?;
            body.scalars.word &= !parameter.register.word_mask();
            if !parameter.is_implicit || T::VIRTUAL {
                body.set_register(parameter, register);
            }
        }
        body.check().map(|()| body)
    }

    pub(crate) fn with_fixed(mut self, values: &[R]) -> Result<Self, Error> {
        let implicit = self.register_parameters().filter(|parameter| parameter.is_implicit);
        let count = implicit.clone().count();
        if count != values.len() {
            let error = Error::invalid(format_args!("it has {count} fixed registers, not {}", values.len()));
            return Err(error.in_form(self.scalars.form.name()));
        }
        implicit.zip(values).for_each(|(parameter, &value)| self.set_register(parameter, value));
        Ok(self)
    }
}
