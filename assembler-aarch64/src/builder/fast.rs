//! The fast path and the second path of a call, which have its first choices as constants.

use core::marker::PhantomData;

use opsmith_core::internal::builder::{Call, Choice};
use opsmith_core::internal::{Gate, RequirementId, Tail, to_record};
use opsmith_core::{Buffer, Error, Fixup, FixupKind, Physical, Sink, Target};

use super::list::{MOST_NUMBERS, OperandList, Step, mapped};
use crate::architecture::Aarch64;
use crate::assembler::Assembler;
use crate::body::Body;
use crate::branch::{WORD_BYTES, encodings, is_branch};
use crate::fixups::kind_of;
use crate::immediates::{FloatImm, IMM12};
use crate::model::Codec;
use crate::movprfx::is_movprfx;
use crate::parameter::Parameter;
use crate::signature::Distinct;
use crate::table::FormId;

/// What is done with one number of a call.
#[derive(Clone, Copy)]
enum Action {
    None,
    Register(Parameter),
    /// An immediate that can be shifted left by 12 bits.
    Shiftable(Parameter),
    Number(Parameter),
    Check(Step, Option<Parameter>),
}

struct Plan {
    /// Whether the call has this choice, and it is one that these paths take.
    exists: bool,
    form: FormId,
    /// With the condition in the method's name.
    word: u32,
    requirement: Option<RequirementId>,
    distinct: Distinct,
    actions: [Action; MOST_NUMBERS],
    /// The field that can hold a label or symbol.
    fixup: Option<&'static FixupKind>,
}

/// The choice at `INDEX`.
struct Nth<C, const INDEX: usize>(PhantomData<C>);

impl<C: Call, const INDEX: usize> Nth<C, INDEX> {
    const PLAN: Plan = Plan::new(C::CHOICES.get(INDEX));
}

impl Plan {
    #[inline] // It only runs at compile time, and so needs no code.
    const fn new(choice: Option<Choice>) -> Self {
        let (actions, distinct) = ([Action::None; _], Distinct::NONE);
        let mut plan =
            Self { exists: false, form: FormId(0), word: 0, requirement: None, distinct, actions, fixup: None };
        let Some(Choice { form, mapping }) = choice else { return plan };
        let (form, (steps, condition), mut index) = (FormId(form), mapped(mapping), 0);
        while index < steps.len() {
            let parameter =
                if let Some(position) = steps[index].argument() { Some(form.place(position)) } else { None };
            plan.actions[index] = match (steps[index], parameter) {
                (Step::Set(_), Some(it)) => match it.codec {
                    Codec::Register => Action::Register(it),
                    Codec::Shifted if it.scale == 1 && it.field.value_mask() as u64 >> 1 == IMM12 => {
                        Action::Shiftable(it)
                    }
                    _ => Action::Number(it),
                },
                (step, _) => Action::Check(step, parameter),
            };
            if let Action::Number(it) = &plan.actions[index]
                && it.takes_target()
            {
                plan.fixup = Some(kind_of(it));
            }
            index += 1;
        }
        let condition = if let Some(code) = condition { form.place(0).field.scatter(code) } else { 0 };
        let (word, requirement) = (form.word() | condition, to_record::<Aarch64>(form.requirement()));
        Self { exists: !is_movprfx(word), form, word, requirement, distinct: form.signature().distinct, ..plan }
    }
}

impl Action {
    /// Its variant, as a number that a constant `match` can be on.
    const fn kind(&self) -> u8 {
        match self {
            Self::None => 0,
            Self::Register(_) => 1,
            Self::Shiftable(_) => 2,
            Self::Number(_) => 3,
            Self::Check(..) => 4,
        }
    }
}

/// The word of the choice at `INDEX`, with the field of a target still zero. `None` if an operand does not fit, or if
/// an immediate needs its shift and `IS_THOROUGH` is false.
#[inline(always)]
fn word<C: Call, const INDEX: usize, const IS_THOROUGH: bool>(list: &OperandList<Physical>) -> Option<u32> {
    let (mut body, mut word) = (Body::new(const { Nth::<C, INDEX>::PLAN.form }), const { Nth::<C, INDEX>::PLAN.word });
    // The match is on a constant, so the compiler hands only one arm of it to the optimiser.
    macro_rules! actions {
        ($($index:literal)*) => {$(
            match const { Nth::<C, INDEX>::PLAN.actions[$index].kind() } {
                0 => {}
                1 => word |= register(&const { Nth::<C, INDEX>::PLAN.actions[$index] }, $index, list, &mut body)?,
                2 if !IS_THOROUGH => word |= unshifted(&const { Nth::<C, INDEX>::PLAN.actions[$index] }, list.numbers[$index])?,
                2 | 3 => word |= number(&const { Nth::<C, INDEX>::PLAN.actions[$index] }, $index, list, word)?,
                _ => check(&const { Nth::<C, INDEX>::PLAN.actions[$index] }, $index, list)?,
            }
        )*};
    }
    actions!(0 1 2 3 4 5 6 7);
    if const { Nth::<C, INDEX>::PLAN.distinct.is_some() }
        && body.clash(const { Nth::<C, INDEX>::PLAN.distinct }).is_some()
    {
        return None;
    }
    Some(word)
}

#[inline(always)]
fn register(action: &Action, index: usize, list: &OperandList<Physical>, body: &mut Body<Physical>) -> Option<u32> {
    let (Action::Register(parameter), Physical(number), possible) =
        (action, list.registers[index], list.possible[index])
    else {
        return None;
    };
    if possible & !parameter.allowed != 0 && !parameter.allows(number) {
        return None;
    }
    body.registers[usize::from(parameter.place)] = Physical(number);
    let is_small = possible <= u32::MAX.into() && parameter.bias == 0;
    Some(if is_small { parameter.field.scatter_small(number) } else { parameter.encode_register(number) })
}

#[inline(always)]
fn unshifted(action: &Action, value: i128) -> Option<u32> {
    let Action::Shiftable(parameter) = action else { return None };
    if value as u128 <= IMM12.into() { Some(parameter.field.scatter(value as u32)) } else { None }
}

#[inline(always)]
fn number(action: &Action, index: usize, list: &OperandList<Physical>, word: u32) -> Option<u32> {
    let (Action::Number(parameter) | Action::Shiftable(parameter)) = action else { return None };
    let value = list.numbers[index];
    if list.target.is_some() && parameter.takes_target() {
        return Some(0);
    }
    if matches!(parameter.codec, Codec::Float) {
        return parameter.encode(FloatImm::new(f64::from_bits(value as u64)).ok()?.0.into(), word);
    }
    let fits = value == (value as i64).into() || (parameter.takes_64_bits() && value == (value as u64).into());
    if fits { parameter.encode(value as i64, word) } else { None }
}

#[inline(always)]
fn check(action: &Action, index: usize, list: &OperandList<Physical>) -> Option<()> {
    let Action::Check(step, parameter) = action else { return None };
    if list.meets(index, *step, parameter.as_ref()) { Some(()) } else { None }
}

#[inline(always)]
pub(super) fn fast<'a, C: Call>(a: &'a mut Assembler, list: &OperandList<Physical>) -> Option<Tail<'a>> {
    let requirement = const { Nth::<C, 0>::PLAN.requirement };
    if const { !Nth::<C, 0>::PLAN.exists } || !a.met.contain(requirement) {
        return None;
    }
    let word = word::<C, 0, false>(list)?;
    if const { is_branch(Nth::<C, 0>::PLAN.word) }
        && let Some((Target::Label(label), addend)) = list.target
    {
        return a.buffer.try_branch(requirement, encodings(word, a.scratch)?, WORD_BYTES, (label, addend));
    }
    if list.target.is_some() {
        return None;
    }
    a.buffer.try_append(
        Gate::Final,
        requirement,
        #[inline(always)]
        |out| out.put(word.to_le_bytes(), size_of::<u32>()),
    )
}

/// Takes the first three choices, a symbol, and a label that is not a branch's. `None` leaves the
/// call to the slow path.
#[inline(always)]
pub(super) fn second<C: Call>(a: &mut Assembler, list: &OperandList<Physical>) -> Option<Result<(), Error>> {
    match list.target {
        Some((Target::LateOffset(_), _)) => return None,
        Some((Target::Label(_), _)) if const { is_branch(Nth::<C, 0>::PLAN.word) } => return None,
        _ => {}
    }
    macro_rules! attempts {
        ($($index:literal)*) => {$(
            if const { Nth::<C, $index>::PLAN.exists } && let Some(word) = word::<C, $index, true>(list) {
                let (requirement, kind) = const { (Nth::<C, $index>::PLAN.requirement, Nth::<C, $index>::PLAN.fixup) };
                if !a.met.contain(requirement) || !a.buffer.is_open(Gate::Final) {
                    return None;
                }
                if let (Some((target, addend)), Some(kind)) = (list.target, kind) {
                    a.buffer.annotate(None, Some(Fixup { offset: 0, kind, target, addend: addend.into() })).ok()?;
                }
                append(&mut a.buffer, word, requirement);
                return Some(Ok(()));
            }
        )*};
    }
    attempts!(0 1 2);
    None
}

#[inline(always)]
fn append(buffer: &mut Buffer, word: u32, requirement: Option<RequirementId>) {
    buffer.append_word(word);
    if let Some(id) = requirement {
        buffer.require(id);
    }
}
