//! The fast path and the second path of a call, which have its first choice as constants.

use core::hint::select_unpredictable;
use core::marker::PhantomData;

use opsmith_core::internal::builder::{Call, Choice};
use opsmith_core::internal::{Gate, RequirementId, Tail, to_record};
use opsmith_core::{Error, Physical, Target};

use super::choose::{extension, written};
use super::list::{MOST_OPERANDS, OperandList};
use crate::architecture::Riscv64;
use crate::assembler::Assembler;
use crate::binding::Binding;
use crate::body::Body;
use crate::branch::try_relax;
use crate::check::Checks;
use crate::compress::Compression;
use crate::signature::{Parameter, ParameterKind};
use crate::table::{FormId, bytes_of};

/// `addi` has the most.
const MOST_COMPRESSIONS: usize = 6;

type Parameters = [Option<Parameter>; MOST_OPERANDS];

struct Plan {
    /// Whether the call has a choice, and it is one that these paths take.
    exists: bool,
    form: FormId,
    word: u32,
    requirement: Option<RequirementId>,
    checks: Checks,
    /// The operands of the call.
    written: Parameters,
    /// For an alias, its binding and the operands of the original.
    binding: Option<Binding>,
    bound: Parameters,
    is_branch: bool,
    compressions: [Option<Compression>; MOST_COMPRESSIONS],
}

struct First<C>(PhantomData<C>);

impl<C: Call> First<C> {
    const PLAN: Plan = Plan::new(C::CHOICES.get(0));
}

/// The first of `all`, or where `only_arguments` says so, its arguments. They come first.
const fn copies(all: &[Parameter], only_arguments: bool) -> Parameters {
    let (mut copies, mut index) = ([None; _], 0);
    while index < all.len() && index < MOST_OPERANDS && (all[index].is_argument() || !only_arguments) {
        copies[index] = Some(all[index]);
        index += 1;
    }
    copies
}

impl Plan {
    #[inline] // It only runs at compile time, and so needs no code.
    const fn new(first: Option<Choice>) -> Self {
        let choice = if let Some(choice) = first { choice } else { Choice { form: 0, mapping: 0 } };
        let (form, (written, binding)) = (FormId(choice.form), written(choice));
        let (signature, mut compressions, mut index) = (form.signature(), [None; _], 0);
        while index < form.compressions().len() {
            compressions[index] = Some(form.compressions()[index]);
            index += 1;
        }
        Self {
            exists: first.is_some() && extension(choice).is_none() && !form.has_vtype(),
            form,
            word: form.word(),
            requirement: to_record::<Riscv64>(form.requirement()),
            checks: signature.checks,
            written: copies(written, true),
            binding,
            bound: if binding.is_some() { copies(signature.parameters, false) } else { [None; _] },
            is_branch: form.bytes() == 4
                && matches!(signature.parameters, [.., Parameter { kind: ParameterKind::Relative, .. }]),
            compressions,
        }
    }
}

/// The valid body of the first choice, without a target.
#[inline(always)]
fn bind<C: Call>(a: &Assembler, list: &OperandList<Physical>) -> Option<Body<Physical>> {
    if const { !First::<C>::PLAN.exists } || !a.met.contain(const { First::<C>::PLAN.requirement }) {
        return None;
    }
    let mut body = Body::new(const { First::<C>::PLAN.form });
    // The tests are on constants, so the compiler hands only the operands that there are to the optimiser.
    macro_rules! each {
        ($list:ident, |$position:pat_param, $parameter:ident| $action:expr; $($index:literal)*) => {$(
            if const { First::<C>::PLAN.$list[$index].is_some() }
                && let ($position, Some($parameter)) = ($index, &const { First::<C>::PLAN.$list[$index] })
            {
                $action
            }
        )*};
    }
    each!(written, |position, parameter| list.place(position, parameter, &mut body).then_some(())?; 0 1 2 3 4);
    if const { First::<C>::PLAN.binding.is_some() } {
        let (binding, given) = (const { First::<C>::PLAN.binding }?, body);
        body.scalars.word |= binding.bits;
        body.registers = [Physical(0); _];
        each!(bound, |_, parameter| binding.apply_to(parameter, &given, &mut body); 0 1 2 3 4);
    }
    if body.violation(&const { First::<C>::PLAN.checks }).is_some() { None } else { Some(body) }
}

#[inline(always)]
pub(super) fn fast<'a, C: Call>(a: &'a mut Assembler, list: &OperandList<Physical>) -> Option<Tail<'a>> {
    let word = const { First::<C>::PLAN.word } | bind::<C>(a, list)?.scalars.word;
    if const { First::<C>::PLAN.is_branch }
        && let Some(Target::Label(label)) = list.target
    {
        return try_relax(word, &mut a.buffer, label, a.scratch);
    }
    if list.target.is_some() {
        return None;
    }
    a.buffer.try_append(
        const { if First::<C>::PLAN.compressions[0].is_some() { Gate::Uncompressed } else { Gate::Final } },
        const { First::<C>::PLAN.requirement },
        #[inline(always)]
        |out| out.put(word.to_le_bytes(), const { bytes_of(First::<C>::PLAN.word) }),
    )
}

/// Takes an instruction that may be compressed. `None` leaves the call to the slow path.
#[inline(always)]
pub(super) fn second<C: Call>(a: &mut Assembler, list: &OperandList<Physical>) -> Option<Result<(), Error>> {
    if const { First::<C>::PLAN.compressions[0].is_none() } || list.target.is_some() || !a.buffer.compresses() {
        return None;
    }
    let body = bind::<C>(a, list)?;
    let mut chosen =
        (const { First::<C>::PLAN.word } | body.scalars.word, const { First::<C>::PLAN.form.requirement() }.0);
    // The last that is tried wins, so the preferred one comes last.
    macro_rules! attempts {
        ($($index:literal)*) => {$(
            if const { First::<C>::PLAN.compressions[$index].is_some() }
                && let Some(compression) = &const { First::<C>::PLAN.compressions[$index] }
                && compression.has_shape_of(&body)
            {
                let applies = compression.has_room_for(&body) & a.met.contain(Some(compression.requirement));
                chosen = select_unpredictable(applies, (compression.word(&body), compression.requirement.0), chosen);
            }
        )*};
    }
    attempts!(5 4 3 2 1 0);
    let (word, requirement) = chosen;
    a.buffer
        .try_append(Gate::Final, Some(RequirementId(requirement)), |out| out.put(word.to_le_bytes(), bytes_of(word)))?
        .commit();
    Some(Ok(()))
}
