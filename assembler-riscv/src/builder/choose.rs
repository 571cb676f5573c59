//! The slow path: finds the first of a call's choices that the target has, or says why none does.

use opsmith_core::internal::Table;
use opsmith_core::internal::builder::{Call, Choice, no_choice};
use opsmith_core::{Error, Physical, Register, Target};

use super::Emit;
use super::list::OperandList;
use crate::Features;
use crate::architecture::Riscv64;
use crate::assembler::{Assembler, check_target};
use crate::binding::{Binding, Origin};
use crate::body::Body;
use crate::forms::{add_uw, sext_b, sext_h, slli, srai, srli, zext_h};
use crate::inst::Inst;
use crate::registers::Gpr;
use crate::signature::{Parameter, ParameterKind};
use crate::table::generated::ALIASES;
use crate::table::{FormId, Spec, bytes_of};

/// A choice with a copy of its row, under the name of the method.
pub(super) struct Candidate {
    spec: Spec,
    /// The operands of the call.
    written: &'static [Parameter],
    /// If it is an alias.
    binding: Option<Binding>,
    extension: Option<Extension>,
}

/// A sign or zero extension that two shifts can replace.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    kept_bits: u8,
    is_signed: bool,
}

#[inline(always)]
pub(super) fn candidates<C: Call>() -> &'static [Option<Candidate>] {
    opsmith_core::candidates!(C, Candidate, Candidate::new)
}

/// A choice's mapping is zero for the form itself, or else one more than an index into `ALIASES`.
pub(super) const fn written(Choice { form, mapping }: Choice) -> (&'static [Parameter], Option<Binding>) {
    match (mapping as usize).checked_sub(1) {
        None => (FormId(form).signature().parameters, None),
        Some(index) => (ALIASES[index].written, Some(ALIASES[index].binding)),
    }
}

pub(super) const fn extension(Choice { form, mapping }: Choice) -> Option<Extension> {
    let (kept_bits, is_signed) = match (FormId(form), mapping) {
        (<sext_b>::ID, _) => (8, true),
        (<sext_h>::ID, _) => (16, true),
        (<zext_h>::ID, _) => (16, false),
        (<add_uw>::ID, 1..) => (32, false),
        _ => return None,
    };
    Some(Extension { kept_bits, is_signed })
}

impl Candidate {
    const fn new(name: &'static str, choice: Choice) -> Self {
        let (written, binding) = written(choice);
        Self { spec: Spec { name, ..FormId(choice.form).spec() }, written, binding, extension: extension(choice) }
    }

    fn bind<R: Register>(&self, list: &OperandList<R>) -> Result<Body<R>, Error> {
        let mut body = Body::new(self.spec.form);
        for (position, parameter) in self.written.iter().filter(|parameter| parameter.is_argument()).enumerate() {
            if !list.place(position, parameter, &mut body) {
                let allowed = parameter.values.min.into()..=parameter.values.max.into();
                let error = Error::out_of_range("immediate", list.numbers[position], allowed);
                return Err(error.at_operand(position).in_form(self.spec.name));
            }
            if let Some(target) = list.target.filter(|_| parameter.has_immediate()) {
                // What has been placed is the addend, which stays out of the word.
                body.scalars.word &= !parameter.value.word_mask();
                body.set_target(target, body.scalars.immediate);
            }
        }
        let body = self.binding.map_or(body, |binding| binding.apply(self.spec.parameters, &body, body.scalars.word));
        body.check_as(&self.spec).map(|()| body).map_err(|error| self.reword(error))
    }

    /// Makes an error of the form name the operand of the call.
    #[cold]
    fn reword(&self, error: Error) -> Error {
        let Some(culprit) = error.operand().map(|position| &self.spec.parameters[position]) else { return error };
        let slot = match self.binding.map(|binding| binding.registers[usize::from(culprit.slot)]) {
            Some(Origin::Slot(slot)) => slot,
            _ => culprit.slot,
        };
        let is_culprit = |written: &Parameter| match culprit.has_register() {
            true => written.has_register() && written.slot == slot,
            false => written.has_immediate(),
        };
        // A mask is written with the first operand.
        let position = self.written.iter().position(is_culprit).filter(|_| culprit.kind != ParameterKind::Mask);
        error.at_operand(position.unwrap_or(0))
    }
}

/// One instruction, or the two shifts for an extension that the target lacks.
type Chosen<R> = ((&'static Spec, Body<R>), Option<(&'static Spec, Body<R>)>);

fn choose<R: Register>(
    candidates: &'static [Option<Candidate>],
    list: &OperandList<R>,
    target: Option<&Features>,
) -> Result<Chosen<R>, Error> {
    let first = candidates.iter().flatten().next().ok_or_else(no_choice)?;
    let features = target.copied().unwrap_or(Features::none());
    let is_there = |it: &&Candidate| Riscv64::REQUIREMENTS[usize::from(it.spec.requirement.0)].is_met_by(&features);
    let candidate = match (candidates.iter().flatten().find(is_there), first.extension) {
        (Some(candidate), _) => candidate,
        (None, Some(Extension { kept_bits, is_signed })) => {
            let (rd, rs, unused) = (Gpr(list.registers[0]), Gpr(list.registers[1]), 64 - i32::from(kept_bits));
            let back = if is_signed { srai::new(rd, rd, unused).erased() } else { srli::new(rd, rd, unused).erased() };
            return Ok((slli::new(rd, rs, unused).erased(), Some(back)));
        }
        (None, None) => check_target(target, &first.spec, false).map(|()| first)?,
    };
    Ok(((&candidate.spec, candidate.bind(list)?), None))
}

impl Assembler {
    #[inline(never)]
    pub(super) fn append_any(
        &mut self,
        candidates: &'static [Option<Candidate>],
        list: &OperandList<Physical>,
    ) -> Result<(), Error> {
        let ((spec, body), next) = choose(candidates, list, self.declared_target())?;
        match list.target {
            Some(Target::Label(label)) if bytes_of(spec.word) == 4 => {
                self.relaxed(self.scratch, (body, spec.word | body.scalars.word), label)?;
            }
            _ => self.emit_slow(spec, body)?,
        }
        next.map_or(Ok(()), |(spec, body)| self.emit_slow(spec, body))
    }
}

pub(super) fn generic<E: Emit + ?Sized>(
    to: &mut E,
    candidates: &'static [Option<Candidate>],
    list: &OperandList<E::Register>,
) -> Result<(), E::Error> {
    let (first, next) = choose(candidates, list, to.target_features())?;
    [first].into_iter().chain(next).try_for_each(|(_, body)| to.emit_inst(Inst::from_body(body)))
}
