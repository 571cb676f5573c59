//! The slow path: finds the first of a call's choices that holds its operands, or says why none does.

use opsmith_core::internal::builder::{Call, Choice, no_choice};
use opsmith_core::internal::refuse;
use opsmith_core::{Error, Physical, Register, RegisterSet, Target};

use super::Emit;
use super::list::Step::{Follows, Is, IsFloat, Set, Stride};
use super::list::{FIRST_RANK, OperandList, Step, following, mapped};
use crate::assembler::{Assembler, check_target};
use crate::body::Body;
use crate::branch::is_branch;
use crate::immediates::FloatImm;
use crate::inst::Inst;
use crate::model::Codec;
use crate::parameter::Parameter;
use crate::registers::{AnyRegister, RegisterKind, SP_NUMBER, X};
use crate::table::{FormId, Spec};
use crate::{Features, constant, forms};

/// A choice with a copy of its row, under the name of the method.
pub(super) struct Candidate {
    spec: Spec,
    steps: &'static [Step],
    /// The bits of the condition in the method's name.
    condition: u32,
}

#[inline(always)]
pub(super) fn candidates<C: Call>() -> &'static [Option<Candidate>] {
    opsmith_core::candidates!(C, Candidate, Candidate::new)
}

impl Candidate {
    const fn new(name: &'static str, Choice { form, mapping }: Choice) -> Self {
        let (form, (steps, condition)) = (FormId(form), mapped(mapping));
        let condition = if let Some(code) = condition { form.place(0).field.scatter(code) } else { 0 };
        let mut spec = form.spec();
        spec.name = name;
        Self { spec, steps, condition }
    }

    fn parameter(&self, step: Step) -> Option<&'static Parameter> {
        step.argument().map(|position| self.spec.parameter(position))
    }

    /// Puts the operands into a body. The error is the index of a number that the syntax rules out. A number that only
    /// its field cannot hold is recorded in the body.
    fn bind<R: Register>(&self, list: &OperandList<R>) -> Result<Body<R>, usize> {
        let mut body = Body::new(self.spec.form);
        body.scalars.fields = self.condition;
        for (index, &step) in self.steps.iter().enumerate() {
            let fits = match (step, self.parameter(step)) {
                (Set(_), Some(parameter)) => place(parameter, index, list, &mut body),
                (Is(number), _)
                    if R::VIRTUAL
                        && list.possible[index] != 0
                        && self.fix(number.into(), list.registers[index], &mut body) =>
                {
                    true
                }
                (_, parameter) => list.meets(index, step, parameter),
            };
            fits.then_some(()).ok_or(index)?;
        }
        Ok(body)
    }

    /// Lets a virtual `register` stand where the syntax names the machine register `number`, if the form uses that.
    fn fix<R: Register>(&self, number: i128, register: R, body: &mut Body<R>) -> bool {
        let is_it = |it: &&Parameter| it.codec == Codec::Implicit && number == it.allowed.trailing_zeros().into();
        let parameter = self.spec.form.operands().find(is_it).filter(|_| register.to_number().is_none());
        parameter.map(|parameter| body.set_register(parameter, register, true)).is_some()
    }

    /// The position in the call of the operand that has the form's argument at `position`.
    fn shown<R>(&self, position: usize, list: &OperandList<R>) -> usize {
        let index = self.steps.iter().position(|step| step.argument() == Some(position));
        index.map_or(0, |index| list.positions[index].into())
    }

    #[cold]
    fn explain<R: Register>(&self, index: usize, list: &OperandList<R>) -> Error {
        let (number, step) = (list.numbers[index], self.steps[index]);
        let float = f64::from_bits(number as u64);
        let name = |kind, register| AnyRegister { kind, register };
        let error = match (step, self.parameter(step)) {
            (Set(_), Some(parameter)) if parameter.codec == Codec::Float => {
                FloatImm::new(float).err().unwrap_or_else(no_choice)
            }
            (Set(_), Some(parameter)) => parameter.refuse(number),
            (Follows(_, first, offset), Some(parameter)) => {
                let (given, first) = (name(parameter.kind, list.registers[index]), usize::from(first));
                match following(parameter, list.numbers[first], offset) {
                    wanted if !parameter.is_register() => {
                        refuse::immediate(number, format_args!("expected {wanted}, not {number}"))
                    }
                    wanted @ 0..FIRST_RANK => {
                        let register = name(parameter.kind, R::from_number(parameter.kind.class(), wanted as u8));
                        let reason = format_args!("expected {register}, not {given}");
                        refuse::register(number as u8, RegisterSet(1 << wanted), reason)
                    }
                    _ => {
                        let (first, after) =
                            (list.registers[first], if offset == 0 { "" } else { "the member after " });
                        refuse::operand(format_args!("{after}{first}"), Some(&given))
                    }
                }
            }
            (Is(fixed), _) if list.possible[index] != 0 => {
                let wanted = AnyRegister { kind: RegisterKind::X, register: Physical(fixed as u8) };
                refuse::operand(wanted, Some(&name(RegisterKind::X, list.registers[index])))
            }
            (Is(fixed), _) => refuse::immediate(number, format_args!("expected {fixed}, not {number}")),
            (IsFloat(fixed), _) => refuse::float(float, format_args!("expected {fixed}, not {float}")),
            (Stride(_), _) if list.numbers[index - 1] >= FIRST_RANK => {
                Error::invalid("the registers of this list have to be the members of one group, in their order")
            }
            (Stride(stride), _) => {
                Error::invalid(format_args!("the registers of this list have to rise in steps of {stride}"))
            }
            _ => no_choice(),
        };
        error.at_operand(list.positions[index].into()).in_form(self.spec.name)
    }
}

fn place<R: Register>(parameter: &Parameter, index: usize, list: &OperandList<R>, body: &mut Body<R>) -> bool {
    let number = list.numbers[index];
    match list.target {
        _ if parameter.is_register() => body.set_register(parameter, list.registers[index], true),
        Some((late @ Target::LateOffset(_), _)) if parameter.late => match i32::try_from(number) {
            Ok(addend) => body.set_target(late, addend),
            Err(_) => return false,
        },
        Some((target, addend)) if parameter.takes(target) => body.set_target(target, addend),
        _ if parameter.codec == Codec::Float => match FloatImm::new(f64::from_bits(number as u64)) {
            Ok(float) => body.set_number(parameter, float.0.into()),
            Err(_) => return false,
        },
        _ if number == (number as i64).into() => body.set_number(parameter, number as i64),
        _ if number == (number as u64).into() => body.set_unsigned(parameter, number as u64),
        _ => return false,
    }
    true
}

enum Chosen<R> {
    One(&'static Spec, Body<R>),
    Constant(X<R>, u64),
}

/// If no choice fits, it reports a missing feature first, then a value that a field refuses, then the choice that
/// matched the most numbers.
fn choose<R: Register>(
    candidates: &'static [Option<Candidate>],
    list: &OperandList<R>,
    target: Option<&Features>,
) -> Result<Chosen<R>, Error> {
    let (mut miss, mut refused, mut lack) = (None::<(usize, &Candidate)>, None, None);
    for candidate @ Candidate { spec, .. } in candidates.iter().flatten() {
        match candidate.bind(list) {
            Ok(body) if body.is_refused(spec.distinct) => _ = refused.get_or_insert((candidate, body)),
            Ok(body) => match check_target(target, spec) {
                Ok(()) => return Ok(Chosen::One(spec, body)),
                Err(error) => _ = lack.get_or_insert(error),
            },
            Err(index) => miss = miss.filter(|&(furthest, _)| furthest >= index).or(Some((index, candidate))),
        }
    }
    lack.map_or(Ok(()), Err)?;
    if let Some((register, bits)) = constant_move(candidates, list) {
        return Ok(Chosen::Constant(register, bits));
    }
    if let Some((candidate, body)) = refused {
        body.check_as(&candidate.spec, &|position| candidate.shown(position, list))?;
    }
    Err(miss.map_or_else(no_choice, |(index, candidate)| candidate.explain(index, list)))
}

impl Assembler {
    #[inline(never)]
    pub(super) fn append_any(
        &mut self,
        candidates: &'static [Option<Candidate>],
        list: &OperandList<Physical>,
    ) -> Result<(), Error> {
        match (choose(candidates, list, self.declared_target())?, list.target) {
            (Chosen::One(spec, body), Some((Target::Label(_), _))) if is_branch(spec.word) => {
                self.branch_slow(spec, body)
            }
            (Chosen::One(spec, body), _) => self.emit_slow(spec, body),
            (Chosen::Constant(register, bits), _) => self.load_constant(register, bits),
        }
    }
}

pub(super) fn generic<E: Emit + ?Sized>(
    to: &mut E,
    candidates: &'static [Option<Candidate>],
    list: &OperandList<E::Register>,
) -> Result<(), E::Error> {
    match choose(candidates, list, to.target_features())? {
        Chosen::One(_, body) => to.emit_inst(Inst::from_body(body)),
        Chosen::Constant(register, bits) => {
            constant::sequence(register, bits).try_for_each(|(_, body)| to.emit_inst(Inst::from_body(body)))
        }
    }
}

/// If the call is a `mov` of a number to a general register, the register and the bits. That takes several instructions
/// if no form holds the number.
fn constant_move<R: Register>(candidates: &[Option<Candidate>], list: &OperandList<R>) -> Option<(X<R>, u64)> {
    let width = candidates.iter().flatten().find_map(|candidate| match candidate.spec.form {
        <forms::mov_w_wide>::ID => Some(32),
        <forms::mov_x_wide>::ID => Some(64),
        _ => None,
    })?;
    let (register, value) = (list.registers[0], list.numbers[1]);
    let fits = (-(1 << (width - 1))..1 << width).contains(&value) && register.to_number() < Some(SP_NUMBER);
    fits.then(|| (X(register), value as u64 & u64::MAX >> (64 - width)))
}
