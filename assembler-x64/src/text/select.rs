//! Chooses the form for a line of text, or explains why there is none.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opsmith_core::internal::text::{ArrayVec, Cursor, Shortlists, Value};
use opsmith_core::text::TextError;
use opsmith_core::{Error, ErrorKind, Fixup, Physical, RegisterClass, Sink, Symbol, TrapCode};

use super::mnemonic::{Direction, Mnemonic};
use super::operand::{MOST_OPERANDS, Operand, Operands, Written, displacement};
use super::{Dialect, intel};
use crate::Features;
use crate::argument::Argument;
use crate::body::{EXTENDED, RM};
use crate::encoding::Family;
use crate::forms::movq_mi_sxlq;
use crate::inst::Inst;
use crate::memory::{Mem, mem};
use crate::registers::{DS, ES, Gpr64, RDI, RegisterKind, ST1};
use crate::signature::{Marker, Notation, Parameter, ParameterKind, Presence};
use crate::table::FormId;
use crate::word::REX_W;

/// Each operand with the parameter that it stands for, in AT&T's order.
type Pairs<'a> = ArrayVec<(&'static Parameter, &'a Operand<'a>), MOST_PAIRS>;

/// The mnemonic can add an operand, and so can the form's notation.
const MOST_PAIRS: usize = MOST_OPERANDS + 2;

/// Why a form does not fit. A later variant got further, so it is the better explanation.
enum Miss<'a> {
    Count,
    /// `matched` operands fit, counted from the destination, before this one did not.
    Kind {
        matched: usize,
        operand: &'a Operand<'a>,
        expected: Vec<&'static Parameter>,
    },
    Value {
        error: Error,
        offset: usize,
    },
}

impl<'a> Miss<'a> {
    /// Larger for a better explanation.
    fn progress(&self) -> (u8, i128) {
        match self {
            Self::Count => (0, 0),
            Self::Kind { matched, .. } => (1, *matched as i128),
            // Of several ranges that a number is outside of, report the widest.
            Self::Value { error, .. } => match error.kind() {
                ErrorKind::OutOfRange { allowed, .. } => (2, *allowed.end()),
                ErrorKind::MissingFeatures(_) => (4, 0),
                _ => (3, 0),
            },
        }
    }

    fn merge(&mut self, other: Self) {
        let order = other.progress().cmp(&self.progress());
        match (&mut *self, other) {
            (Self::Kind { operand, expected, .. }, Self::Kind { operand: same, expected: more, .. })
                if order.is_eq() =>
            {
                expected.extend(more.into_iter().filter(|_| same.offset == operand.offset));
            }
            // Of two forms that the target lacks, the first is the more basic one.
            (Self::Value { error, .. }, _) if matches!(error.kind(), ErrorKind::MissingFeatures(_)) => {}
            (_, other) if order.is_ge() => *self = other,
            _ => {}
        }
    }
}

pub(super) fn select(
    mnemonic: &Mnemonic<'_>,
    operands: &Operands<'_>,
    target: &Features,
    shortlists: &mut Shortlists<u64, Candidate>,
    cursor: &Cursor<'_>,
) -> Result<Inst, TextError> {
    let supplied =
        |written| Operand { written, is_indirect: false, size: None, offset: mnemonic.offset, text: mnemonic.text };
    let immediate = mnemonic.immediate.map(|value| supplied(Written::Immediate(Value::number(value.into()))));
    let line = Line { mnemonic, operands, target, cursor, immediate, st1: supplied(Written::Register(ST1.into())) };
    let all = mnemonic.forms().flat_map(|form| [false, true].map(|is_shorthand| Candidate { form, is_shorthand }));
    let has_shape = |&candidate: &Candidate| {
        let mut pairs = Pairs::new();
        line.pair_up(candidate, &mut pairs).is_some()
            && pairs.iter().all(|(parameter, operand)| takes_shape(parameter, &operand.written))
    };
    let shapes = operands.list.iter().fold(0, |shapes, operand| shapes << 8 | u64::from(shape(&operand.written)));
    let shortlist = shortlists.get(u64::from(mnemonic.identity()) << 32 | shapes, all.clone().filter(has_shape));
    if let Some(direction) = mnemonic.direction {
        // A form that has no second encoding is taken as it is.
        let preferred: Vec<_> = shortlist.iter().copied().filter(|it| goes(it.form, direction, operands)).collect();
        if let Some(inst) = line.best_of(&preferred, None)? {
            return Ok(inst);
        }
    }
    if let Some(inst) = line.best_of(shortlist, None)? {
        return Ok(inst);
    }
    let mut miss = Miss::Count;
    line.best_of(&all.collect::<Vec<_>>(), Some(&mut miss))?.ok_or_else(|| explain(miss, mnemonic, operands, cursor))
}

/// Whether the form has its destination where `direction` wants it: in ModRM's reg for a load, and in r/m for a store.
fn goes(form: FormId, direction: Direction, operands: &Operands<'_>) -> bool {
    let is_general =
        |it: &Operand<'_>| matches!(it.written, Written::Register(it) if it.kind.class() == RegisterClass::General);
    let loads = match direction {
        Direction::Load => true,
        Direction::Store => false,
        // Assemblers choose the store between general registers, and the load between others.
        Direction::Unusual => operands.list.iter().all(is_general),
    };
    form.signature().parameters.first().is_some_and(|destination| (usize::from(destination.place) == RM) != loads)
}

/// One way to read a statement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    form: FormId,
    /// Whether the operands are written in the other way that the form's [`Notation`] allows.
    is_shorthand: bool,
}

/// A statement that has been read.
struct Line<'a> {
    mnemonic: &'a Mnemonic<'a>,
    operands: &'a Operands<'a>,
    target: &'a Features,
    cursor: &'a Cursor<'a>,
    /// The operand that is a part of the mnemonic.
    immediate: Option<Operand<'a>>,
    st1: Operand<'a>,
}

impl<'a> Line<'a> {
    /// The cheapest of the candidates that fit. `miss` collects why the others do not.
    fn best_of(&'a self, candidates: &[Candidate], mut miss: Option<&mut Miss<'a>>) -> Result<Option<Inst>, TextError> {
        let mut best: Option<(Inst, (bool, u8, usize))> = None;
        let mut memory_size = None;
        for &candidate in candidates {
            let form = candidate.form;
            let mut pairs = Pairs::new();
            let Some(is_whole) = self.pair_up(candidate, &mut pairs) else { continue };
            // A reading that leaves out no operand wins: `shlb %cl, %al` shifts al by cl, and not cl by one into al.
            let (omits, family) = (!is_whole, family_cost(form));
            let keeps_size = |(parameter, operand): &(&Parameter, &Operand<'_>)| {
                matches!(operand.written, Written::Register(_) | Written::Immediate(_))
                    || memory_size == Some(parameter.bytes)
            };
            if let Some((inst, (false, least_family, _))) = &best
                && (*least_family < family && pairs.iter().all(keeps_size) || is_no_shorter(form, inst, &pairs))
            {
                continue;
            }
            let mut from_destination = pairs.iter().rev().enumerate();
            if let Some((matched, &(parameter, operand))) =
                from_destination.find(|(_, (parameter, operand))| !fits(form, parameter, operand, self.operands))
            {
                if let Some(miss) = &mut miss {
                    miss.merge(Miss::Kind { matched, operand, expected: Vec::from([parameter]) });
                }
                continue;
            }
            let inst = match (build(form, &pairs, self.mnemonic, self.operands, self.target), &mut miss) {
                (Ok(inst), _) => inst,
                (Err(failure), Some(miss)) => {
                    miss.merge(failure);
                    continue;
                }
                (Err(_), None) => continue,
            };
            if candidates.len() == 1 {
                return Ok(Some(inst));
            }
            let is_access =
                |parameter: &&Parameter| inst.body().is_memory(parameter) || parameter.kind == ParameterKind::Pointed;
            if let Some(parameter) = form.written().find(is_access)
                && memory_size.replace(parameter.bytes).is_some_and(|other| other != parameter.bytes)
            {
                return Err(self.ambiguous_size(parameter));
            }
            let cost = (omits, family, length(inst));
            if best.as_ref().is_none_or(|(_, least)| cost < *least) {
                best = Some((inst, cost));
            }
        }
        Ok(best.map(|(inst, _)| inst))
    }

    fn ambiguous_size(&self, parameter: &Parameter) -> TextError {
        let remedy = match self.operands.dialect {
            Dialect::Att => format!("add a suffix to `{}`", self.mnemonic.text),
            Dialect::Intel => format!("give the memory operand one, such as {}", intel::size_of(parameter)),
        };
        self.cursor.error_at(self.mnemonic.offset, format_args!("nothing tells the operand size; {remedy}"))
    }

    /// Pairs the operands with the form's parameters. The result says whether no optional operand was left out. The
    /// pairs are an out-parameter, since copying them on return would stall the processor.
    #[inline(always)]
    fn pair_up(&'a self, candidate: Candidate, pairs: &mut Pairs<'a>) -> Option<bool> {
        let form = candidate.form;
        let (list, last) = match (candidate.is_shorthand, form.signature().notation, &self.operands.list[..]) {
            (false, _, list) => (list, None),
            (_, Notation::EitherOrder, [left, right]) => (core::slice::from_ref(right), Some(left)),
            (_, Notation::DestinationIsSource, list @ [_, destination]) => (list, Some(destination)),
            (_, Notation::St1IsDefault, []) => (&[][..], Some(&self.st1)),
            _ => return None,
        };
        let count = usize::from(self.immediate.is_some()) + list.len() + usize::from(last.is_some());
        let is_whole = count == form.written().count();
        let mut operands = self.immediate.iter().chain(list).chain(last);
        for parameter in form.written().filter(|parameter| is_whole || parameter.presence != Presence::Optional) {
            pairs.push((parameter, operands.next()?));
        }
        (pairs.len() == count).then_some(is_whole)
    }
}

/// What [`takes_shape`] looks at in an operand, as a byte that is never zero.
fn shape(written: &Written) -> u8 {
    match written {
        Written::Immediate(_) => 1,
        Written::Bare(_) => 2,
        Written::Memory(_) => 3,
        Written::Register(register) => 4 + register.kind as u8,
    }
}

/// Whether the parameter takes some operand of this shape.
fn takes_shape(parameter: &Parameter, written: &Written) -> bool {
    use ParameterKind::*;
    match (written, parameter.kind) {
        (Written::Register(register), Register | RegisterOrMemory) => parameter.takes(register.kind),
        (Written::Register(register), Fixed) => register.kind == parameter.register,
        (Written::Memory(_), RegisterOrMemory | Memory | VectorMemory | Pointed)
        | (Written::Bare(_), RegisterOrMemory | Memory | Offset | Relative)
        | (Written::Immediate(_), One | Immediate | Unsigned | SignExtended | DefaultFlags) => true,
        _ => false,
    }
}

fn build<'a>(
    form: FormId,
    pairs: &Pairs<'a>,
    mnemonic: &Mnemonic<'_>,
    operands: &Operands<'_>,
    target: &Features,
) -> Result<Inst, Miss<'a>> {
    let signature = form.signature();
    let (mut chosen, mut arguments) = (Pairs::new(), ArrayVec::<_, MOST_PAIRS>::new());
    for index in 0..pairs.len() {
        let (parameter, operand) =
            pairs[if signature.notation == Notation::ManualOrder { index } else { pairs.len() - 1 - index }];
        if parameter.is_argument() {
            let refused = |error| Miss::Value { error, offset: operand.offset };
            arguments.push(argument(parameter, operand.written).map_err(refused)?);
            chosen.push((parameter, operand));
        }
    }
    let refused = |error: Error| Miss::Value {
        offset: error.operand().map_or(mnemonic.offset, |position| chosen[position].1.offset),
        error,
    };
    let inst = Inst::new(form, &arguments, operands.decorations).map_err(refused)?;
    if let Some(given) = operands.broadcast_count
        && let Some(position) = chosen.iter().position(|(parameter, _)| inst.body().is_memory(parameter))
        && given.saturating_mul(signature.broadcast.into()) != chosen[position].0.bytes()
    {
        return Err(refused(
            Error::invalid(format_args!("{{1to{given}}} does not fill the vector")).at_operand(position),
        ));
    }
    if operands.decorations.broadcast
        && let Some(position) =
            chosen.iter().position(|(_, operand)| operand.size.is_some_and(|size| size != signature.broadcast.into()))
    {
        return Err(refused(
            Error::invalid(format_args!("a broadcast element has {} bytes here", signature.broadcast))
                .at_operand(position),
        ));
    }
    if !inst.is_available(target) {
        inst.check_available(target).map_err(refused)?;
    }
    Ok(inst)
}

/// Whether the operand is of the parameter's kind, whatever its value.
fn fits(form: FormId, parameter: &Parameter, operand: &Operand<'_>, operands: &Operands<'_>) -> bool {
    use ParameterKind as Kind;
    let wants_star = form.signature().is_indirect() && matches!(parameter.kind, Kind::RegisterOrMemory | Kind::Memory);
    let is_marked = match operands.dialect {
        Dialect::Att => operand.is_indirect == wants_star,
        // A name alone is the target of a branch itself.
        Dialect::Intel
            if wants_star && matches!(operand.written, Written::Bare(value) if value.as_number().is_none()) =>
        {
            false
        }
        Dialect::Intel => {
            operands.decorations.broadcast || operand.size.is_none_or(|size| intel::has_size(form, parameter, size))
        }
    };
    is_marked
        && takes_shape(parameter, &operand.written)
        && match (parameter.kind, operand.written) {
            (Kind::Fixed, Written::Register(given)) => given.register == Physical(parameter.fixed()),
            (Kind::VectorMemory, Written::Memory(memory)) => memory.vector == Some(parameter.register),
            (Kind::Pointed, Written::Memory(memory)) => is_string_operand(memory, Gpr64(Physical(parameter.fixed()))),
            // A symbol gets an address of 64 bits only where the text asks for it.
            (Kind::Offset, Written::Bare(value)) => value.as_number().is_some() || operands.asks_for_wide_address,
            (Kind::Relative, Written::Bare(value)) => {
                value.as_number().is_none() || operands.is_object && !operand.text.contains('[')
            }
            // What is not known yet takes the widest immediate.
            (Kind::SignExtended, Written::Immediate(value)) if value.as_number().is_none() => {
                let is_wide_move = form == <movq_mi_sxlq>::ID
                    && matches!(operands.list[..], [_, Operand { written: Written::Register(_), .. }]);
                parameter.bytes > 1 && (operands.is_object || value.minus.is_some() || !is_wide_move)
            }
            (Kind::One, Written::Immediate(value)) => value.as_number() == Some(1),
            _ => true,
        }
}

fn is_string_operand(memory: Mem, pointer: Gpr64) -> bool {
    memory == mem(pointer) || memory == mem(pointer).in_segment(if pointer == RDI { ES } else { DS })
}

fn argument(parameter: &Parameter, written: Written) -> Result<Argument, Error> {
    Ok(match written {
        Written::Register(register) => Argument::Register(register),
        Written::Memory(memory) => Argument::Memory(memory),
        // The field of a symbol is added when the instruction is appended.
        Written::Bare(_) if parameter.kind == ParameterKind::Relative => Argument::Target(Symbol::new(0)?.into(), 0),
        Written::Bare(value) if parameter.kind != ParameterKind::Offset => {
            Argument::Memory(Mem::absolute(displacement(value)?))
        }
        Written::Immediate(value) | Written::Bare(value) => {
            Argument::Immediate(value.as_number().map_or(Ok(0), |number| immediate(parameter, number))?)
        }
    })
}

/// Numbers have 64 bits, and an operation reads as many of them as it is wide: `addl $0xffffffff` adds -1.
fn immediate(parameter: &Parameter, number: i128) -> Result<i64, Error> {
    let mut value = number as i64;
    if parameter.kind == ParameterKind::SignExtended && parameter.register != RegisterKind::Gpr64 {
        let modulus = 1 << (8 * parameter.register.bytes());
        value -= if (modulus / 2..modulus).contains(&value) { modulus } else { 0 };
    }
    if !matches!(parameter.kind, ParameterKind::Offset | ParameterKind::DefaultFlags)
        && !parameter.immediates().contains(&value.into())
    {
        return Err(Error::out_of_range("immediate", number, parameter.immediates()));
    }
    Ok(value)
}

/// Forms are compared by this first, and then by length. A shorter EVEX encoding must not replace a VEX one, since it
/// needs a newer processor.
fn family_cost(form: FormId) -> u8 {
    if form.signature().marker == Marker::Vex { 2 } else { u8::from(form.encoding().family() == Family::Evex) }
}

/// Whether `form` is certainly no shorter than `best`, so that it need not be built. That holds if both are legacy
/// forms, no part of its encoding is shorter, and there is no address or REX2 prefix whose length depends on the form.
fn is_no_shorter(form: FormId, best: &Inst, pairs: &Pairs<'_>) -> bool {
    let parts = |form: FormId| {
        let encoding = form.encoding();
        [encoding.prefixes_len, (encoding.word & REX_W) as u8, encoding.opcode_len, encoding.immediate_len]
    };
    let has_fixed_length = |(parameter, operand): &(&Parameter, &Operand<'_>)| {
        matches!(operand.written, Written::Register(_) | Written::Immediate(_))
            || parameter.kind == ParameterKind::Relative
    };
    form.is_legacy()
        && best.form().is_legacy()
        && !best.body().is_marked(EXTENDED)
        && pairs.iter().all(has_fixed_length)
        && parts(form).into_iter().zip(parts(best.form())).all(|(part, least)| part >= least)
}

fn length(inst: Inst) -> usize {
    struct Length(usize);
    impl Sink for Length {
        fn append(&mut self, instruction: &[u8]) {
            self.0 = instruction.len();
        }

        fn annotate(&mut self, _: Option<TrapCode>, _: Option<Fixup>) -> Result<(), Error> {
            Ok(())
        }
    }
    let mut length = Length(0);
    inst.encode(&mut length).map_or(usize::MAX, |()| length.0)
}

fn explain(miss: Miss<'_>, mnemonic: &Mnemonic<'_>, operands: &Operands<'_>, cursor: &Cursor<'_>) -> TextError {
    let name = mnemonic.text;
    match miss {
        Miss::Count if mnemonic.forms().next().is_none() => {
            let family = match mnemonic.family {
                Some(Family::Vex) => "VEX",
                _ if mnemonic.no_flags => "{nf}",
                _ => "EVEX",
            };
            cursor.error_at(mnemonic.offset, format_args!("`{name}` has no {family} encoding"))
        }
        Miss::Count => {
            let mut counts: Vec<_> = mnemonic
                .forms()
                .map(|form| form.written().count() - usize::from(mnemonic.immediate.is_some()))
                .collect();
            counts.sort_unstable();
            let noun = if counts.iter().all(|&count| count == 1) { "operand" } else { "operands" };
            let (counts, given) = (alternatives(counts.iter().map(ToString::to_string)), operands.list.len());
            cursor.error_at(mnemonic.offset, format_args!("`{name}` takes {counts} {noun}, not {given}"))
        }
        Miss::Kind { operand, expected, .. } => {
            let is_branch = mnemonic.forms().any(|form| form.signature().is_indirect());
            let describe = |parameter: &&Parameter| match parameter.kind {
                _ if operands.dialect == Dialect::Intel => intel::describe(parameter, operand),
                ParameterKind::RegisterOrMemory | ParameterKind::Memory if is_branch => {
                    Vec::from([format!("`*` before {parameter}")])
                }
                ParameterKind::RegisterOrMemory => {
                    Vec::from([parameter.register.description().into(), "memory".into()])
                }
                _ => Vec::from([parameter.to_string()]),
            };
            let expected = alternatives(expected.iter().flat_map(describe));
            cursor.error_at(operand.offset, format_args!("`{name}` takes {expected} here, not `{}`", operand.text))
        }
        Miss::Value { error, offset } => cursor.error_at(offset, operands.dialect.reword(error.kind())),
    }
}

/// Joins the distinct items as "a, b or c".
fn alternatives(items: impl Iterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    let last = distinct.pop().unwrap_or_default();
    if distinct.is_empty() { last } else { format!("{} or {last}", distinct.join(", ")) }
}
