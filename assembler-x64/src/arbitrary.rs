//! Random instructions. Each is valid, and each valid one can come up, apart from those with a trap code or with a
//! label, symbol or late offset that is not a branch target.

use alloc::vec::Vec;

use arbitrary::{Result, Unstructured};
use opsmith_core::internal::nth_member;
use opsmith_core::{Label, Physical, RegisterClass};

use crate::argument::Argument;
use crate::decorations::{Decorations, Rounding};
use crate::form::{Form, Id};
use crate::inst::Inst;
use crate::memory::{Mem, NO_INDEX};
use crate::registers::{AnyRegister, FIRST_4, FIRST_8, FIRST_16, RegisterKind, Segment};
use crate::signature::{Addressing, Distinct, Embedded, Masking, Parameter, ParameterKind};
use crate::table::FormId;

opsmith_core::arbitrary_impls! {
    crate: arbitrary, form_id: FormId, inst: Inst, form: Form, id: Id, random: Inst::arbitrary_of
}

impl Inst {
    /// A random instruction of `form`.
    pub fn arbitrary_of(form: FormId, input: &mut Unstructured<'_>) -> Result<Self> {
        let encoding = form.encoding();
        let without_rex = encoding.has_byte_registers() && encoding.admits_high_bytes() && one_in(4, input)?;
        let is_extended = encoding.extendable && one_in(4, input)?;
        let mut operands = Operands { form, input, without_rex, is_extended, taken: 0 };
        let mut arguments = Vec::with_capacity(form.signature().parameters.len());
        for parameter in form.parameters() {
            arguments.push(operands.argument(parameter)?);
        }
        let decorations = decorations(form, &arguments, input)?;
        // With a 32-bit immediate, the longest addresses exceed 15 bytes.
        if encoding.immediate_len == 4 && Self::new(form, &arguments, decorations).is_err() {
            for argument in &mut arguments {
                if let Argument::Memory(memory) = argument {
                    *memory = Mem::rip(memory.displacement());
                }
            }
        }
        Ok(Self::new(form, &arguments, decorations).expect("the operands were chosen to be valid"))
    }
}

/// False once the input has run out, which gives the simplest instruction.
fn one_in(count: u8, input: &mut Unstructured<'_>) -> Result<bool> {
    Ok(input.int_in_range(1..=count)? == count)
}

struct Operands<'a, 'data> {
    form: FormId,
    input: &'a mut Unstructured<'data>,
    /// The instruction keeps to the registers that can go with a high byte.
    without_rex: bool,
    /// It may use r16 to r31. Most do not, since few oracles know them.
    is_extended: bool,
    /// The registers that the next one has to differ from.
    taken: u32,
}

impl Operands<'_, '_> {
    fn argument(&mut self, parameter: &Parameter) -> Result<Argument> {
        Ok(match parameter.kind {
            ParameterKind::RegisterOrMemory if self.input.arbitrary()? => Argument::Memory(self.memory(parameter)?),
            ParameterKind::Register | ParameterKind::RegisterOrMemory => Argument::Register(self.operand(parameter)?),
            ParameterKind::Memory | ParameterKind::VectorMemory => Argument::Memory(self.memory(parameter)?),
            ParameterKind::Relative => Argument::Target(
                Label::new(self.input.arbitrary::<u8>()?.into()).expect("a byte is a valid index").into(),
                0,
            ),
            ParameterKind::DefaultFlags => Argument::Immediate(self.input.int_in_range(0..=15)?),
            ParameterKind::Offset => Argument::Immediate(self.number(8)?),
            // Small control bytes come up often, since they print as part of the mnemonic.
            ParameterKind::Unsigned if self.input.arbitrary()? => Argument::Immediate(self.input.int_in_range(0..=32)?),
            _ => Argument::Immediate(self.number(parameter.bytes)?),
        })
    }

    /// A signed number of at most `bytes` bytes, often of fewer.
    fn number(&mut self, bytes: u16) -> Result<i64> {
        let bits = 8 << self.input.int_in_range(0..=bytes.ilog2())?;
        self.input.int_in_range(i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits))
    }

    fn operand(&mut self, parameter: &Parameter) -> Result<AnyRegister> {
        let register = self.register(parameter.register, parameter.allowed & !self.taken)?;
        let distinct = self.form.signature().distinct;
        if distinct == Distinct::All || (distinct == Distinct::Destination && self.taken == 0) {
            self.taken |= 1 << register.register.0;
        }
        Ok(register)
    }

    fn register(&mut self, mut kind: RegisterKind, mut allowed: u32) -> Result<AnyRegister> {
        if self.without_rex {
            allowed &= if kind == RegisterKind::Gpr8 { FIRST_4 } else { FIRST_8 };
            if kind == RegisterKind::Gpr8 && self.input.arbitrary()? {
                kind = RegisterKind::Gpr8High;
            }
        }
        if kind.class() == RegisterClass::General && !self.is_extended {
            allowed &= FIRST_16;
        }
        let number = nth_member(allowed.into(), self.input.choose_index(allowed.count_ones() as usize)?);
        Ok(AnyRegister { kind, register: Physical(number) })
    }

    fn memory(&mut self, parameter: &Parameter) -> Result<Mem> {
        let displacement = match self.input.int_in_range(0..=4)? {
            0 => 0,
            1 => self.number(4)? as i32,
            2 => self.input.arbitrary::<i8>()?.into(),
            // Around what an 8-bit displacement reaches at each of EVEX's scales.
            _ => self.input.int_in_range(-130..=130)? << self.input.int_in_range(0..=6)?,
        };
        let is_vector = parameter.kind == ParameterKind::VectorMemory;
        let addressing = self.form.signature().addressing;
        let memory = if !is_vector && addressing != Addressing::Sib && one_in(12, self.input)? {
            Mem::rip(displacement)
        } else {
            let kind = if addressing != Addressing::Wide && one_in(8, self.input)? {
                RegisterKind::Gpr32
            } else {
                RegisterKind::Gpr64
            };
            let base = if one_in(8, self.input)? { None } else { Some(self.register(kind, u32::MAX)?) };
            let index = match is_vector {
                true => Some(self.operand(parameter)?),
                false if self.input.arbitrary()? => Some(self.register(kind, !(1 << NO_INDEX))?),
                false => None,
            };
            let scale = 1 << self.input.int_in_range(0..=3)?;
            Mem::new(base, index.map(|index| (index, scale)), displacement).expect("the parts were chosen to be valid")
        };
        if one_in(8, self.input)? && !self.form.encoding().has_segment_prefix() {
            return Ok(memory.in_segment(Segment(Physical(self.input.int_in_range(0..=5)?))));
        }
        Ok(memory)
    }
}

fn decorations(form: FormId, arguments: &[Argument], input: &mut Unstructured<'_>) -> Result<Decorations> {
    let mut decorations = Decorations::NONE;
    let is_memory = |argument: &Argument| matches!(argument, Argument::Memory(_));
    let masking = form.masking();
    if masking == Masking::Required || (masking != Masking::None && input.arbitrary()?) {
        decorations.mask = Some(Physical(input.int_in_range(1..=7)?));
        let can_zero = matches!(masking, Masking::MergingOrZeroing | Masking::Selecting) && !is_memory(&arguments[0]);
        decorations.zeroing = can_zero && input.arbitrary()?;
    }
    if arguments.iter().any(is_memory) {
        decorations.broadcast = form.broadcast_bytes().is_some() && input.arbitrary()?;
    } else if form.embedded() != Embedded::None && input.arbitrary()? {
        decorations.sae = form.embedded() == Embedded::Sae;
        decorations.rounding = if decorations.sae { None } else { Some(*input.choose(&Rounding::ALL)?) };
    }
    Ok(decorations)
}
