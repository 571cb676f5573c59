//! The fast path and the second path of a call, which have its first choices as constants.

use core::hint::select_unpredictable;
use core::marker::PhantomData;

use opsmith_core::internal::builder::{Call, Choice, Choices};
use opsmith_core::internal::{BranchEncoding, Gate, RequirementId, Tail, to_record};
use opsmith_core::{Error, Physical, Target};

use super::choose::candidates;
use super::list::{MOST_OPERANDS, OperandList, has_mirror, holds, written};
use crate::architecture::X64;
use crate::assembler::{Assembler, SHORT_BRANCH_BYTES, branch_encodings};
use crate::body::{Body, REG, RM};
use crate::encode::{Parts, Shape, encode_with, encode_without_base, is_plain_without_base, may_be_invalid};
use crate::encoding::Encoding;
use crate::fields::Layout;
use crate::reference::Reference;
use crate::signature::{Parameter, ParameterKind};
use crate::table::{FormId, Spec};

/// What the fast path does with an operand.
#[derive(Clone, Copy)]
enum Role {
    None,
    Register,
    Integer,
    /// Only the call's types tell.
    RegisterOrMemory,
}

/// The choice that a call usually takes.
struct Plan {
    form: FormId,
    encoding: Encoding,
    requirement: Option<RequirementId>,
    /// By the operands of the syntax, with their positions in the call.
    operands: [Option<(Parameter, u8)>; MOST_OPERANDS],
    has_mirror: bool,
    /// An earlier choice that differs only in its opcode and its shorter immediate, which is the last operand.
    short: Option<(Encoding, Parameter, u8)>,
    /// The position of the operand for which the accumulator has a shorter form, unless `short` fits.
    accumulator: Option<u8>,
}

/// A plan as a type.
trait Planned {
    const PLAN: Plan;
}

/// The plan of the fast path.
struct Usual<C>(PhantomData<C>);

impl<C: Call> Planned for Usual<C> {
    const PLAN: Plan = Plan::usual(C::CHOICES);
}

impl<C: Call> Usual<C> {
    const BRANCH: Option<&[BranchEncoding]> = match Self::PLAN.operands[0] {
        Some((Parameter { kind: ParameterKind::Relative, .. }, _)) => branch_encodings(Self::PLAN.encoding.last_byte()),
        _ => None,
    };
}

/// The choice at `INDEX` alone.
struct Nth<C, const INDEX: usize>(PhantomData<C>);

impl<C: Call, const INDEX: usize> Planned for Nth<C, INDEX> {
    const PLAN: Plan = Plan::of(C::CHOICES.get(INDEX));
}

impl Plan {
    /// Without a choice the plan is never used, and any form will do.
    #[inline] // It only runs at compile time, and so needs no code.
    const fn of(choice: Option<Choice>) -> Self {
        let Choice { form, mapping } = if let Some(choice) = choice { choice } else { Choice { form: 0, mapping: 0 } };
        let (form, mut operands, mut index) = (FormId(form), [None; _], 0);
        let written = written(form.signature(), mapping);
        while index < MOST_OPERANDS {
            if let Some((parameter, position)) = written[index] {
                operands[index] = Some((*parameter, position));
            }
            index += 1;
        }
        let (encoding, requirement) = (*form.encoding(), to_record::<X64>(form.requirement()));
        let has_mirror = has_mirror(mapping);
        Self { form, encoding, requirement, operands, has_mirror, short: None, accumulator: None }
    }

    /// An instruction with an immediate has up to three choices, in this order: a short immediate, the accumulator,
    /// any. They become one plan, so that the fast path does not branch on the value.
    #[inline] // It only runs at compile time, and so needs no code.
    const fn usual(mut choices: Choices) -> Self {
        let first = Self::of(choices.pop());
        let Some((immediate, position)) = first.immediate() else { return first };
        let (mut short, mut accumulator) = (Some((first.encoding, immediate, position)), first.accumulator_position());
        if accumulator.is_some() {
            short = None;
        }
        while let choice @ Some(_) = choices.pop() {
            let later = Self::of(choice);
            if accumulator.is_none() && later.accumulator_position().is_some() {
                accumulator = later.accumulator_position();
            } else if later.form.requirement().0 == first.form.requirement().0
                && (short.is_none() || later.widens(&first))
            {
                return Self { short, accumulator, ..later };
            } else {
                break;
            }
        }
        first
    }

    /// The last operand, if it is an immediate.
    const fn immediate(&self) -> Option<(Parameter, u8)> {
        match self.operands {
            [last @ Some((parameter, _)), None, None, None]
            | [_, last @ Some((parameter, _)), None, None]
            | [_, _, last @ Some((parameter, _)), None]
                if matches!(Role::of(&parameter), Role::Integer) =>
            {
                last
            }
            _ => None,
        }
    }

    const fn accumulator_position(&self) -> Option<u8> {
        match self.operands[0] {
            Some((parameter @ Parameter { kind: ParameterKind::Fixed, .. }, at)) if parameter.fixed() == 0 => Some(at),
            _ => None,
        }
    }

    /// Whether it is the legacy form `other` with another opcode and a longer immediate.
    const fn widens(&self, other: &Self) -> bool {
        const OPCODE: u64 = 0xFF << 8;
        let (own, theirs) = (&self.encoding, &other.encoding);
        matches!((own.layout, theirs.layout), (Layout::Legacy0, Layout::Legacy0) | (Layout::Legacy1, Layout::Legacy1))
            && (own.word ^ theirs.word) & !OPCODE == 0
            && own.prefixes == theirs.prefixes
            && own.immediate_len > theirs.immediate_len
            && self.immediate().is_some()
    }
}

impl Role {
    #[inline] // It only runs at compile time, and so needs no code.
    const fn of(parameter: &Parameter) -> Self {
        match parameter.kind {
            ParameterKind::Register | ParameterKind::Fixed => Self::Register,
            ParameterKind::RegisterOrMemory => Self::RegisterOrMemory,
            ParameterKind::Memory | ParameterKind::VectorMemory | ParameterKind::Relative => Self::None,
            _ => Self::Integer,
        }
    }
}

/// The registers and integers in the planned form. `None` if they do not fit, or if another choice is shorter.
#[inline(always)]
#[allow(clippy::question_mark, reason = "`?` is a call, which each user's build has to inline")]
fn bind<P: Planned>(list: &OperandList<Physical>) -> Option<Body<Physical>> {
    let mut body = Body::new(const { P::PLAN.form });
    // The matches are on constants, so the compiler hands only one arm of each to the optimiser.
    macro_rules! operands {
        ($($index:literal)*) => {$(
            if const { P::PLAN.operands[$index].is_some() } {
                let Some((ref parameter, position)) = (const { P::PLAN.operands[$index] }) else { return None };
                let role = const {
                    match &P::PLAN.operands[$index] {
                        Some((parameter, _)) => Role::of(parameter) as u8,
                        None => Role::None as u8,
                    }
                };
                let position = usize::from(position);
                let fits = if role == Role::Integer as u8 {
                    list.target.is_some() || list.place_integer(position, parameter, &mut body)
                } else if role == Role::Register as u8 || role == Role::RegisterOrMemory as u8 && list.memory.is_none() {
                    list.place_register(position, parameter, &mut body)
                } else {
                    true
                };
                if !fits {
                    return None;
                }
            }
        )*};
    }
    operands!(0 1 2 3);
    if const { P::PLAN.has_mirror } && body.number(RM) >= 8 && body.number(REG) < 8 {
        return None;
    }
    list.decorate(&mut body);
    Some(body)
}

/// The encoding for the call's immediate. `None` if the accumulator's form is shorter.
#[inline(always)]
fn encoding<C: Call>(list: &OperandList<Physical>) -> Option<Encoding> {
    let (mut encoding, mut is_short) = (const { Usual::<C>::PLAN.encoding }, false);
    if const { Usual::<C>::PLAN.short.is_some() } {
        let (short, parameter, position) = const { Usual::<C>::PLAN.short }?;
        is_short = holds(&parameter, list.integers[usize::from(position)]);
        encoding.word = select_unpredictable(is_short, short.word, encoding.word);
        encoding.immediate_len = select_unpredictable(is_short, short.immediate_len, encoding.immediate_len);
    }
    if const { Usual::<C>::PLAN.accumulator.is_some() } {
        let position = const { Usual::<C>::PLAN.accumulator }?;
        if list.values[usize::from(position)].register.register.0 | u8::from(is_short) == 0 {
            return None;
        }
    }
    Some(encoding)
}

#[inline(always)]
pub(super) fn fast<'a, C: Call>(a: &'a mut Assembler, list: &OperandList<Physical>) -> Option<Tail<'a>> {
    let requirement = const { Usual::<C>::PLAN.requirement };
    if const { C::COUNT == 0 } || !a.met.contain(requirement) {
        return None;
    }
    if const { Usual::<C>::BRANCH.is_some() } {
        let (Some(encodings), Some(Target::Label(label))) = (Usual::<C>::BRANCH, list.target) else { return None };
        let opcode = const { Usual::<C>::PLAN.encoding.last_byte() };
        return a.buffer.try_branch(requirement, (encodings, opcode.into()), SHORT_BRANCH_BYTES, (label, 0));
    }
    if const { Usual::<C>::PLAN.encoding.irregular } || list.target.is_some() {
        return None;
    }
    let (mut body, encoding) = (bind::<Usual<C>>(list)?, encoding::<C>(list)?);
    if let Some(memory) = &list.memory {
        body.set_address(memory);
        body.scalars.set_reference(memory.reference);
    }
    append_plain(a, &body, &encoding, requirement, list.memory.is_some())
}

/// Appends a body whose `encoding` is a constant, unless it needs the slow path.
#[inline(always)]
fn append_plain<'a>(
    a: &'a mut Assembler,
    body: &Body<Physical>,
    encoding: &Encoding,
    requirement: Option<RequirementId>,
    has_memory: bool,
) -> Option<Tail<'a>> {
    if Shape::of(body, encoding) == Shape::Slow {
        return None;
    }
    // This comes before the test of the buffer, so that the next call sites can reuse its parts.
    let parts = Parts::plain::<true>(body, encoding, encoding.layout, has_memory);
    a.buffer.try_append(
        Gate::Final,
        requirement,
        #[inline(always)]
        |out| parts.write(out),
    )
}

/// Takes the first three choices, a call of a label or symbol, and an address without a base register. `None` leaves
/// the call to the slow path.
#[inline(always)]
pub(super) fn second<C: Call>(a: &mut Assembler, list: &OperandList<Physical>) -> Option<Result<(), Error>> {
    let (index, mut body) = 'bound: {
        macro_rules! attempt {
            ($($index:literal)*) => {$(
                if const { $index < C::COUNT && Usual::<C>::BRANCH.is_none() }
                    && let Some(body) = bind::<Nth<C, $index>>(list)
                {
                    if const { C::COUNT > 1 && Nth::<C, $index>::PLAN.immediate().is_some() }
                        && list.memory.is_none()
                        && list.target.is_none()
                    {
                        let requirement = const { Nth::<C, $index>::PLAN.requirement };
                        a.met.contain(requirement).then_some(())?;
                        append_plain(a, &body, &const { Nth::<C, $index>::PLAN.encoding }, requirement, false)?.commit();
                        return Some(Ok(()));
                    }
                    break 'bound ($index, body);
                }
            )*};
        }
        attempt!(0 1 2);
        return None;
    };
    let mut target = list.target;
    if let Some(memory) = &list.memory {
        body.set_address(memory);
        target = memory.relative_target();
        body.scalars.set_reference(if target.is_some() { Reference::NONE } else { memory.reference });
    }
    a.append_bound(&candidates::<C>()[index].as_ref()?.spec, &body, target)
}

impl Assembler {
    #[inline(never)]
    fn append_bound(
        &mut self,
        spec: &Spec,
        body: &Body<Physical>,
        target: Option<Target>,
    ) -> Option<Result<(), Error>> {
        if !self.buffer.is_open(Gate::Final) || !self.met.contain(Some(spec.requirement)) {
            return None;
        }
        match target {
            None if Shape::of(body, &spec.encoding) != Shape::Slow => Some(encode_with(spec, body, &mut self.buffer)),
            None if is_plain_without_base(body, &spec.encoding) => {
                Some(encode_without_base(spec, body, None, &mut self.buffer))
            }
            Some(_) if spec.is_relative() || !may_be_invalid(body, &spec.encoding) => {
                Some(encode_without_base(spec, body, target, &mut self.buffer))
            }
            _ => None,
        }
    }
}
