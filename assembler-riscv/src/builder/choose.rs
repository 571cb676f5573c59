//! Finds the first of a call's choices that the target has.
//!
//! In an optimised build, the fast path tries the first choice at the call site, with its row as a constant. The slow
//! path reads the rows as data. It handles aliases, labels, compression and errors.

use opsmith_core::internal::builder::{Arguments, Choice, Choices, no_choice};
use opsmith_core::internal::{RequirementId, needs_feature};
use opsmith_core::{Error, Physical, Target};

use crate::Features;
use crate::architecture::Riscv64;
use crate::assembler::Assembler;
use crate::body::Body;
use crate::check::Checks;
use crate::encode::append_known;
use crate::forms::{add_uw, sext_b, sext_h, slli, srai, srli, zext_h};
use crate::inst::Inst;
use crate::memory::Mem;
use crate::options::Rounding;
use crate::registers::Gpr;
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;
use crate::table::generated::ALIASES;

/// This includes the mask or the rounding mode.
const MOST_OPERANDS: usize = 5;

#[derive(Clone, Copy)]
pub(super) enum Value {
    Register(Physical),
    Memory(Mem),
    Integer(i128),
    /// The bits of a field, which their type has checked.
    Code(u32),
    Target(Target),
}

/// The operands of a call.
pub struct OperandList {
    values: [Value; MOST_OPERANDS],
    len: usize,
    pub(super) mask: Option<Physical>,
    pub(super) rounding: Option<Rounding>,
}

impl Arguments for OperandList {
    const EMPTY: Self = Self { values: [Value::Code(0); _], len: 0, mask: None, rounding: None };

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        self.push(Value::Integer(value));
    }
}

impl OperandList {
    #[inline(always)]
    pub(super) fn push(&mut self, value: Value) {
        self.values[self.len] = value;
        self.len += 1;
    }

    /// Puts the operand at `position` into `body`. The error is an integer that no instruction holds.
    #[inline(always)]
    fn place(&self, position: usize, parameter: &Parameter, body: &mut Body<Physical>) -> Result<(), i128> {
        let rounding = |default| self.rounding.unwrap_or(default) as u32;
        match (parameter.kind, self.values[position]) {
            (ParameterKind::Mask, _) => body.set_mask(parameter, self.mask),
            (ParameterKind::Rounding, _) => body.set_field(parameter, rounding(Rounding::Dynamic)),
            (ParameterKind::ExactRounding, _) => body.set_field(parameter, rounding(Rounding::NearestEven)),
            (_, Value::Register(register)) => body.set_register(parameter, register),
            (_, Value::Memory(memory)) => body.set_memory(parameter, memory),
            (_, Value::Integer(value)) => body.set_immediate(parameter, value.try_into().map_err(|_| value)?),
            (_, Value::Code(bits)) => body.set_field(parameter, bits),
            (_, Value::Target(target)) => body.set_target(target, 0),
        }
        Ok(())
    }

    /// A choice's operand mapping is zero for the form itself, or else one more than an index into `ALIASES`.
    fn bind(&self, Choice { form, mapping }: Choice) -> Result<Body<Physical>, Error> {
        let (form, alias) = (FormId(form), mapping.checked_sub(1).map(|index| &ALIASES[usize::from(index)]));
        let written = alias.map_or(form.signature().parameters, |alias| alias.written);
        let mut body = Body::new(form);
        for (position, parameter) in written.iter().filter(|parameter| parameter.is_argument()).enumerate() {
            self.place(position, parameter, &mut body).map_err(|value| {
                let allowed = parameter.values.min.into()..=parameter.values.max.into();
                Error::out_of_range("immediate", value, allowed).at_operand(position).in_form(form.name())
            })?;
        }
        Ok(alias.map_or(body, |alias| alias.binding.apply(&body, body.scalars.word)))
    }
}

/// A choice with copies of what it needs from the tables. As constants these fold in the user's crate, where the
/// optimiser cannot see into this crate's statics.
struct Candidate {
    form: FormId,
    word: u32,
    bytes: usize,
    requirement: RequirementId,
    needs_feature: bool,
    checks: Checks,
    parameters: [Option<Parameter>; MOST_OPERANDS],
}

/// The first choice of a call, unless that is an alias or depends on the target.
pub(super) struct Plan(Option<Candidate>);

impl Plan {
    pub const fn new(mut choices: Choices) -> Self {
        let Some(choice @ Choice { form, mapping: 0 }) = choices.pop() else { return Self(None) };
        let (form, mut parameters, mut index) = (FormId(form), [None; _], 0);
        let signature = form.signature();
        while index < signature.parameters.len() && signature.parameters[index].is_argument() {
            parameters[index] = Some(signature.parameters[index]);
            index += 1;
        }
        let (word, bytes, requirement) = (form.word(), form.bytes(), form.requirement());
        let candidate = Candidate {
            form,
            word,
            bytes,
            requirement,
            needs_feature: needs_feature::<Riscv64>(requirement),
            checks: signature.checks,
            parameters,
        };
        Self(if extension(choice).is_some() || form.has_vtype() { None } else { Some(candidate) })
    }
}

/// If the choice is a sign or zero extension that two shifts can replace, the bits that it keeps and whether they are
/// signed.
const fn extension(Choice { form, mapping }: Choice) -> Option<(i32, bool)> {
    match (FormId(form), mapping) {
        (<sext_b>::ID, _) => Some((8, true)),
        (<sext_h>::ID, _) => Some((16, true)),
        (<zext_h>::ID, _) => Some((16, false)),
        (<add_uw>::ID, 1..) => Some((32, false)),
        _ => None,
    }
}

impl Assembler {
    /// The fast path. `None` leaves the call to the slow path. A debug build does not inline it, and so compiles it
    /// only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn build_fast(&mut self, Plan(candidate): &Plan, list: &OperandList) -> Option<Result<(), Error>> {
        let candidate = candidate.as_ref().filter(|candidate| self.is_fast(candidate.requirement))?;
        let mut body = Body::new(candidate.form);
        // Unrolled by hand. The optimiser would judge a loop too large to unroll, as it has not folded the body yet.
        macro_rules! place {
            ($($position:literal)*) => {$(
                if let Some(parameter) = &candidate.parameters[$position] {
                    list.place($position, parameter, &mut body).ok()?;
                }
            )*};
        }
        place!(0 1 2 3 4);
        if body.is_annotated() || body.violation(&candidate.checks).is_some() {
            return None;
        }
        append_known(&mut self.buffer, candidate.word | body.scalars.word, candidate.bytes);
        if candidate.needs_feature {
            self.buffer.require(candidate.requirement);
        }
        Some(Ok(()))
    }

    pub(super) fn build_slow(&mut self, choices: Choices, list: &OperandList) -> Result<(), Error> {
        let first = { choices }.next().ok_or_else(no_choice)?;
        let has = |target: &Features, choice: &Choice| FormId(choice.form).features().is_met_by(target);
        let choice = match ({ choices }.find(|choice| has(&self.target, choice)), extension(first), list.values) {
            (Some(choice), ..) => choice,
            (None, Some((bits, is_signed)), [Value::Register(rd), Value::Register(rs), ..]) => {
                let (rd, unused) = (Gpr(rd), 64 - bits);
                self.emit(slli::new(rd, Gpr(rs), unused))?;
                return if is_signed {
                    self.emit(srai::new(rd, rd, unused))
                } else {
                    self.emit(srli::new(rd, rd, unused))
                };
            }
            _ if self.has_target => {
                let form = FormId(first.form);
                return form.features().check(&self.target).map_err(|error| error.in_form(form.name()));
            }
            _ => first,
        };
        let body = list.bind(choice)?;
        match body.scalars.target.get() {
            Some(Target::Label(label)) if body.scalars.form.bytes() == 4 => self.relaxed(body, label),
            _ => self.emit(Inst::from_body(body)),
        }
    }
}
