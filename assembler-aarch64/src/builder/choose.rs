//! Finds the first of a call's choices that holds its operands.
//!
//! In an optimised build, the fast path tries the first at the call site, with its row as a constant. The slow path,
//! which also words the errors, tries all choices with the rows as data.

use opsmith_core::internal::builder::{Arguments, Choice, Choices, no_choice};
use opsmith_core::internal::{RequirementId, needs_feature, refuse};
use opsmith_core::{Error, LateOffset, Physical, RegisterClass, RegisterSet, Sink, Target};

use self::Step::{Follows, Is, IsFloat, Set, Stride};
use crate::architecture::Aarch64;
use crate::assembler::Assembler;
use crate::body::Body;
use crate::branch::encodings;
use crate::forms;
use crate::immediates::FloatImm;
use crate::inst::Inst;
use crate::model::Codec;
use crate::movprfx::is_movprfx;
use crate::parameter::Parameter;
use crate::registers::{AnyRegister, X};
use crate::signature::Distinct;
use crate::table::FormId;

include!(concat!(env!("OUT_DIR"), "/mappings.rs"));

/// No syntax has more registers and numbers.
const MOST_NUMBERS: usize = 8;
/// The first register and the stride of `{p15, p0}`. A call counts its strides modulo 32, but predicates wrap at 16.
const WRAPPED_PREDICATES: (i128, i128) = (15, 32 - 15);

/// The registers and numbers of a call's operands, in the order of the syntax. A floating-point number is its bits.
pub struct OperandList {
    numbers: [i128; MOST_NUMBERS],
    len: usize,
    target: Option<(Target, i32)>,
}

impl Arguments for OperandList {
    const EMPTY: Self = Self { numbers: [0; _], len: 0, target: None };

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        self.numbers[self.len] = value;
        self.len += 1;
    }
}

impl OperandList {
    #[inline(always)]
    pub(super) fn target(&mut self, target: Target, addend: i32) {
        self.target = Some((target, addend));
        self.integer(0);
    }

    /// The addend can be too large for an `i32`. It goes among the numbers, so that its range is checked with theirs.
    #[inline(always)]
    pub(super) fn late_offset(&mut self, late: LateOffset, more: i128) {
        self.target = Some((late.into(), 0));
        self.integer(more);
    }

    #[inline(always)]
    pub(super) fn first(&self) -> i128 {
        self.numbers[0]
    }
}

/// What a form does with one number of a call.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
pub(crate) enum Step {
    /// It is the argument at this position.
    Set(u8),
    /// It repeats the argument at this position. The other fields are the index of the number that gave that argument,
    /// and what is added to it.
    Follows(u8, u8, u8),
    /// The syntax fixes it to this integer.
    Is(i32),
    /// The syntax fixes it to this floating-point number.
    IsFloat(f32),
    /// It is the distance between the registers of a list.
    Stride(u8),
}

/// A choice with copies of what it needs from the tables. As constants these fold in the user's crate, where the
/// optimiser cannot see into this crate's statics.
#[derive(Clone, Copy)]
struct Candidate {
    form: FormId,
    word: u32,
    requirement: RequirementId,
    needs_feature: bool,
    distinct: Distinct,
    steps: [Option<(Step, Option<Parameter>)>; MOST_NUMBERS],
    /// The bits of the condition in the method's name.
    condition: u32,
}

impl Candidate {
    /// The mapping has an index in `MAPPINGS`, and from `CONDITION_SHIFT` on a condition plus one.
    const fn new(Choice { form, mapping }: Choice) -> Self {
        let (form, listed) = (FormId(form), MAPPINGS[(mapping % (1 << CONDITION_SHIFT)) as usize]);
        let (mut steps, mut index) = ([None; MOST_NUMBERS], 0);
        while index < listed.len() {
            let parameter = match listed[index] {
                Set(position) | Follows(position, ..) => Some(form.place(position as usize)),
                _ => None,
            };
            steps[index] = Some((listed[index], parameter));
            index += 1;
        }
        let condition = match mapping >> CONDITION_SHIFT {
            0 => 0,
            code => form.place(0).field.scatter(code as u32 - 1),
        };
        let (word, requirement, distinct) = (form.word(), form.requirement(), form.signature().distinct);
        Self {
            form,
            word,
            requirement,
            needs_feature: needs_feature::<Aarch64>(requirement),
            distinct,
            steps,
            condition,
        }
    }

    /// Puts the operands into a body. The error is the index of a number that the syntax rules out. A number that only
    /// its field cannot hold is recorded in the body.
    #[inline(always)]
    fn bind(&self, list: &OperandList) -> Result<Body<Physical>, usize> {
        let mut body = Body::new(self.form);
        body.scalars.fields = self.condition;
        // Unrolled by hand. The optimiser would judge a loop too large to unroll, as it has not folded the body yet.
        macro_rules! steps {
            ($($index:literal)*) => { $(self.step($index, list, &mut body).then_some(()).ok_or($index as usize)?;)* };
        }
        steps!(0 1 2 3 4 5 6 7);
        Ok(body)
    }

    #[inline(always)]
    fn step(&self, index: usize, list: &OperandList, body: &mut Body<Physical>) -> bool {
        let number = list.numbers[index];
        match &self.steps[index] {
            Some((Set(_), Some(parameter))) => place(parameter, number, list, body),
            Some((Follows(_, first, offset), Some(parameter))) => {
                number == following(parameter, list.numbers[usize::from(*first)], *offset)
            }
            Some((Is(fixed), _)) => number == (*fixed).into(),
            Some((IsFloat(fixed), _)) => number == f64::from(*fixed).to_bits().into(),
            Some((Stride(stride), _)) => {
                number == (*stride).into()
                    || (self.lists_predicates(index) && (list.numbers[index - 1], number) == WRAPPED_PREDICATES)
            }
            _ => true,
        }
    }

    #[inline(always)]
    fn lists_predicates(&self, stride: usize) -> bool {
        let first = &self.steps[stride.saturating_sub(1)];
        matches!(first, Some((_, Some(first))) if first.kind.class() == RegisterClass::Mask)
    }

    #[cold]
    fn explain(&self, index: usize, list: &OperandList) -> Error {
        let (number, syntax) = (list.numbers[index], self.form.syntax());
        let float = f64::from_bits(number as u64);
        let error = match self.steps[index] {
            Some((Set(_), Some(parameter))) if parameter.codec == Codec::Float => {
                FloatImm::new(float).err().unwrap_or_else(no_choice)
            }
            Some((Set(_), Some(parameter))) => parameter.refuse(number),
            Some((Follows(_, first, offset), Some(parameter))) => {
                let wanted = following(&parameter, list.numbers[usize::from(first)], offset);
                let name = |number: i128| AnyRegister { kind: parameter.kind, register: Physical(number as u8) };
                match parameter.is_register() {
                    true => {
                        let reason = format_args!("`{syntax}` needs {} in place of {}", name(wanted), name(number));
                        refuse::register(number as u8, RegisterSet(1 << wanted), reason)
                    }
                    false => refuse::immediate(number, format_args!("`{syntax}` needs {wanted} in place of {number}")),
                }
            }
            Some((Is(fixed), _)) => {
                refuse::immediate(number, format_args!("`{syntax}` needs {fixed} in place of {number}"))
            }
            Some((IsFloat(fixed), _)) => {
                refuse::float(float, format_args!("`{syntax}` needs {fixed} in place of {float}"))
            }
            Some((Stride(stride), _)) => {
                Error::invalid(format_args!("the registers of this list have to rise in steps of {stride}"))
            }
            _ => no_choice(),
        };
        error.in_form(self.form.name())
    }
}

/// The register or number that comes `offset` after `first`.
#[inline(always)]
fn following(parameter: &Parameter, first: i128, offset: u8) -> i128 {
    match offset {
        0 => first,
        _ if parameter.is_register() => parameter.kind.after(first as u8, offset).into(),
        _ => first.saturating_add(offset.into()),
    }
}

#[inline(always)]
fn place(parameter: &Parameter, number: i128, list: &OperandList, body: &mut Body<Physical>) -> bool {
    match list.target {
        _ if parameter.is_register() => body.set_register(parameter, Physical(number as u8), true),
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

/// The first choice of a call.
pub(super) struct Plan(Option<Candidate>);

impl Plan {
    pub const fn new(mut choices: Choices) -> Self {
        Self(if let Some(choice) = choices.pop() { Some(Candidate::new(choice)) } else { None })
    }
}

impl Assembler {
    /// The fast path. `None` leaves the call to the slow path. A debug build does not inline it, and so compiles it
    /// only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn build_fast(&mut self, Plan(candidate): &Plan, list: &OperandList) -> Option<Result<(), Error>> {
        let candidate = candidate
            .as_ref()
            .filter(|candidate| !is_movprfx(candidate.word) && self.is_fast(candidate.requirement))?;
        let body = candidate.bind(list).ok()?;
        let word = candidate.word | body.scalars.fields;
        if body.is_fast(candidate.distinct) {
            self.buffer.append_word(word);
            self.note_requirement_of(candidate);
            return Some(Ok(()));
        }
        let ((encodings, payload), (Target::Label(label), addend)) =
            encodings(word, self.scratch).zip(body.target())?
        else {
            return None;
        };
        Some(self.buffer.branch(encodings, payload, label, addend).map(|()| self.note_requirement_of(candidate)))
    }

    #[inline(always)]
    fn note_requirement_of(&mut self, candidate: &Candidate) {
        if candidate.needs_feature {
            self.buffer.require(candidate.requirement);
        }
    }

    /// The slow path. If no choice fits, it reports a missing feature first, then a value that a field refuses, then
    /// the choice that matched the most numbers.
    pub(super) fn build_slow(&mut self, choices: Choices, list: &OperandList) -> Result<(), Error> {
        let (mut miss, mut refused, mut lacking) = (None, None, None);
        for choice in choices {
            let candidate = Candidate::new(choice);
            let body = match candidate.bind(list) {
                Ok(body) if body.is_refused(candidate.distinct) => {
                    refused.get_or_insert(body);
                    continue;
                }
                Ok(body) => body,
                Err(index) => {
                    miss = miss.filter(|&(furthest, _)| furthest >= index).or(Some((index, choice)));
                    continue;
                }
            };
            if !self.has(candidate.form) {
                lacking.get_or_insert(candidate.form);
                continue;
            }
            let inst = Inst::with_distinct(body, candidate.distinct);
            return match (encodings(body.word(), None), list.target) {
                (Some(_), Some((Target::Label(_), _))) => self.branch(inst),
                _ => self.emit(inst),
            };
        }
        lacking.map_or(Ok(()), |form| self.check_target(form))?;
        if let Some((to, bits)) = constant_move(choices, list) {
            return self.load_constant(to, bits);
        }
        refused.map_or(Ok(()), |body| body.check())?;
        Err(miss.map_or_else(no_choice, |(index, choice)| Candidate::new(choice).explain(index, list)))
    }
}

/// If the call is a `mov` of a number, its register and bits. That takes several instructions if no form holds the
/// number.
fn constant_move(mut choices: Choices, list: &OperandList) -> Option<(X, u64)> {
    let width = choices.find_map(|choice| match FormId(choice.form) {
        <forms::mov_w_wide>::ID => Some(32),
        <forms::mov_x_wide>::ID => Some(64),
        _ => None,
    })?;
    let [register, value, ..] = list.numbers;
    let fits = (-(1 << (width - 1))..1 << width).contains(&value);
    X::new(register as u8).ok().filter(|_| fits).map(|to| (to, value as u64 & u64::MAX >> (64 - width)))
}
