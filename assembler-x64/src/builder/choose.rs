//! The slow path: finds the first of a call's choices that holds its operands, or says why none does.

use opsmith_core::internal::builder::{Call, Choice, no_choice};
use opsmith_core::internal::{Table, refuse};
use opsmith_core::{Error, Physical, Register, Target};

use super::Emit;
use super::list::{Class, OperandList, Value, has_mirror, written};
use crate::Features;
use crate::architecture::X64;
use crate::assembler::{Assembler, branch_encodings, check_target};
use crate::body::{Body, EXTENDED, REG, RM};
use crate::encode::Shape;
use crate::inst::Inst;
use crate::signature::{Parameter, ParameterKind};
use crate::table::{FormId, Spec};

/// A choice with a copy of its row, under the name of the method.
pub(super) struct Candidate {
    pub spec: Spec,
    /// The forms of one method need different features, so that error names the form.
    form_name: &'static str,
    mapping: u16,
}

#[inline(always)]
pub(super) fn candidates<C: Call>() -> &'static [Option<Candidate>] {
    opsmith_core::candidates!(C, Candidate, Candidate::new)
}

/// Why a choice does not hold a call's operands.
#[derive(Clone, Copy)]
enum Miss {
    /// The index in the syntax, the parameter, and the position in the call.
    Operand(usize, &'static Parameter, usize),
    /// Another choice is shorter, or leaves a virtual register more freedom.
    NotBest,
}

impl Candidate {
    const fn new(name: &'static str, Choice { form, mapping }: Choice) -> Self {
        let spec = FormId(form).spec();
        Self { form_name: spec.name, spec: Spec { name, ..spec }, mapping }
    }

    /// Unless it `may_constrain`, it passes over a form that takes only some of a virtual register's type.
    fn bind<R: Register>(&self, list: &OperandList<R>, may_constrain: bool) -> Result<Body<R>, Miss> {
        let mut body = Body::new(self.spec.form);
        for (index, operand) in written(&self.spec.signature, self.mapping).into_iter().enumerate() {
            let Some((parameter, position)) = operand.map(|(parameter, at)| (parameter, at.into())) else { continue };
            if !list.place(position, parameter, &mut body) {
                return Err(Miss::Operand(index, parameter, position));
            }
            let Value { register, numbers, .. } = list.values[position];
            if !may_constrain && register.register.to_number().is_none() && numbers & !parameter.allowed != 0 {
                return Err(Miss::NotBest);
            }
        }
        let numbers = [RM, REG].map(|slot| body.registers[slot].to_number());
        if has_mirror(self.mapping) && matches!(numbers, [Some(8..), Some(..8)]) {
            return Err(Miss::NotBest);
        }
        if let Some(memory) = list.memory {
            body.set_memory(memory, self.spec.encoding.has_room_for_stamp());
        }
        if let Some(target) = list.target {
            body.set_target(target);
        }
        list.decorate(&mut body);
        Ok(body)
    }

    /// Puts an error of the form into the words of the call.
    #[cold]
    fn reword(&self, error: Error) -> Error {
        let argument = error.operand().and_then(|position| self.spec.signature.arguments().nth(position));
        let mut operands = written(&self.spec.signature, self.mapping).into_iter().flatten();
        match operands.find(|&(parameter, _)| argument.is_some_and(|argument| core::ptr::eq(parameter, argument))) {
            Some((_, position)) => self.in_call(error.at_operand(position.into())),
            None => self.in_call(error),
        }
    }

    /// Names the method, and the registers as Intel does.
    fn in_call(&self, error: Error) -> Error {
        error.in_form(self.spec.name).reworded(|text| {
            // A virtual register is `%` and a number, and keeps its sign.
            let is_machine = |part: &str| part.starts_with(char::is_alphabetic);
            let parts = text.split('%').enumerate();
            *text =
                parts.flat_map(|(index, part)| [if index == 0 || is_machine(part) { "" } else { "%" }, part]).collect();
        })
    }

    #[cold]
    fn explain<R: Register>(&self, parameter: &Parameter, position: usize, list: &OperandList<R>) -> Error {
        let Value { class, register, .. } = list.values[position];
        let error = match (class, register.register.to_number()) {
            (Class::Register, Some(number))
                if parameter.kind != ParameterKind::Fixed && parameter.takes(register.kind) =>
            {
                let allowed = parameter.allowed();
                let reason = format_args!("{register} cannot be used here; the allowed numbers are {allowed}");
                refuse::register(number, allowed, reason)
            }
            (Class::Register, _) => refuse::operand(parameter, Some(&register)),
            _ => Error::out_of_range("immediate", list.integers[position], parameter.immediates()),
        };
        self.in_call(error.at_operand(position))
    }
}

/// If no choice fits, it reports a missing feature first, then a broken rule, then the operand that did not fit.
fn choose<R: Register>(
    candidates: &'static [Option<Candidate>],
    list: &OperandList<R>,
    target: Option<&Features>,
) -> Result<(&'static Candidate, Body<R>), Error> {
    let (mut miss, mut refusal, mut lack) = (None::<(usize, &Candidate, _, _)>, None, None);
    for &may_constrain in &[false, true][usize::from(!R::VIRTUAL)..] {
        for candidate in candidates.iter().flatten() {
            let spec = &candidate.spec;
            let checked = |body| match Shape::of(&body, &spec.encoding) {
                Shape::Slow => body.checked(spec.rules()),
                _ => Ok(body),
            };
            match candidate.bind(list, may_constrain).map(checked) {
                Ok(Ok(body)) => {
                    let is_extended = body.is_marked(EXTENDED);
                    let requirement = X64::REQUIREMENTS[usize::from(spec.requirement.0)];
                    let Some(target) = target.filter(|target| is_extended || !requirement.is_met_by(target)) else {
                        return Ok((candidate, body));
                    };
                    match check_target(target, spec, is_extended) {
                        Ok(()) => return Ok((candidate, body)),
                        Err(error) => _ = lack.get_or_insert(error.in_form(candidate.form_name)),
                    }
                }
                Ok(Err(error)) => _ = refusal.get_or_insert_with(|| candidate.reword(error)),
                // Report the last of the choices that matched the most operands, since it has the widest range.
                Err(Miss::Operand(index, parameter, position)) => {
                    miss = miss
                        .filter(|&(furthest, ..)| furthest > index)
                        .or(Some((index, candidate, parameter, position)));
                }
                Err(Miss::NotBest) => {}
            }
        }
    }
    let missed = || miss.map(|(_, candidate, parameter, position)| candidate.explain(parameter, position, list));
    Err(lack.or(refusal).or_else(missed).unwrap_or_else(no_choice))
}

impl Assembler {
    #[inline(never)]
    pub(super) fn append_any(
        &mut self,
        candidates: &'static [Option<Candidate>],
        list: &OperandList<Physical>,
    ) -> Result<(), Error> {
        let (candidate @ Candidate { spec, .. }, body) = choose(candidates, list, Some(&self.target))?;
        let opcode = spec.encoding.last_byte();
        let appended = match (list.target, branch_encodings(opcode)) {
            (Some(Target::Label(label)), Some(encodings)) if spec.is_relative() => {
                self.buffer.append_inst(&body, |buffer| buffer.branch(encodings, opcode.into(), label, 0))
            }
            _ => self.emit_slow(spec, body),
        };
        appended.map_err(|error| candidate.reword(error))
    }
}

pub(super) fn generic<E: Emit + ?Sized>(
    to: &mut E,
    candidates: &'static [Option<Candidate>],
    list: &OperandList<E::Register>,
) -> Result<(), E::Error> {
    let (_, body) = choose(candidates, list, to.target_features())?;
    to.emit_inst(Inst::from_body(body))
}
