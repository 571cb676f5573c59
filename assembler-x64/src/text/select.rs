//! Chooses the form for a line of text, or explains why there is none.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opsmith_core::text::{Cursor, TextError, Value};
use opsmith_core::{Error, ErrorKind, Fixup, Physical, Sink, TrapCode};

use super::mnemonic::Mnemonic;
use super::operand::{Operand, Operands, Written, absolute, displacement};
use super::{Dialect, intel};
use crate::encoding::Family;
use crate::registers::{AnyRegister, DS, ES, Gpr64, RDI, RegisterKind, ST1};
use crate::signature::{Marker, Notation, Presence};
use crate::{Argument, Features, FormId, Inst, Mem, Parameter, ParameterKind, mem};

/// Each operand with the parameter that it stands for, in AT&T's order.
type Pairs<'a> = Vec<(&'static Parameter, Operand<'a>)>;

/// Why a form does not fit. A later variant got further, so it is the better explanation.
enum Miss<'a> {
    Count,
    /// `matched` operands fit, counted from the destination, before this one did not.
    Kind {
        matched: usize,
        operand: Operand<'a>,
        expected: Vec<&'static Parameter>,
    },
    Value {
        error: Error,
        offset: usize,
    },
}

impl<'a> Miss<'a> {
    fn progress(&self) -> (u8, i128) {
        match self {
            Self::Count => (0, 0),
            Self::Kind { matched, .. } => (1, *matched as i128),
            // The widest range is the one that the user ran into.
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
            // Of two forms that the target lacks, the first is the plainer one.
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
    cursor: &Cursor<'_>,
) -> Result<Inst, TextError> {
    let mut miss = Miss::Count;
    let mut best: Option<(Inst, _)> = None;
    let mut memory_size = None;
    let mut pairs = Pairs::new();
    for form in mnemonic.forms() {
        for reading in 0..2 {
            if !pair_up(form, reading, mnemonic, operands, &mut pairs) {
                continue;
            }
            let inst = match build(form, &pairs, mnemonic, operands, target) {
                Ok(inst) => inst,
                Err(failure) => {
                    miss.merge(failure);
                    continue;
                }
            };
            let is_access =
                |parameter: &&Parameter| inst.body().is_memory(parameter) || parameter.kind == ParameterKind::Pointed;
            if let Some(parameter) = form.written().find(is_access)
                && memory_size.replace(parameter.bytes).is_some_and(|other| other != parameter.bytes)
            {
                let remedy = match operands.dialect {
                    Dialect::Att => format!("add a suffix to `{}`", mnemonic.text),
                    Dialect::Intel => format!("give the memory operand one, such as {}", intel::size_of(parameter)),
                };
                let message = format_args!("nothing tells the operand size; {remedy}");
                return Err(cursor.error_at(mnemonic.offset, message));
            }
            // `shlb %cl, %al` shifts by cl, and is no shift of cl by one into al.
            let cost = (pairs.len() < form.written().count(), cost(inst));
            if best.as_ref().is_none_or(|(_, least)| cost < *least) {
                best = Some((inst, cost));
            }
        }
    }
    best.map(|(inst, _)| inst).ok_or_else(|| explain(miss, mnemonic, operands, cursor))
}

/// Pairs the operands with the form's parameters: as they stand, or in the second reading as its notation allows.
fn pair_up<'a>(
    form: FormId,
    reading: usize,
    mnemonic: &Mnemonic<'a>,
    operands: &Operands<'a>,
    pairs: &mut Pairs<'a>,
) -> bool {
    let supplied =
        |written| Operand { written, is_indirect: false, size: None, offset: mnemonic.offset, text: mnemonic.text };
    let first = mnemonic.immediate.map(|value| supplied(Written::Immediate(Value::number(value.into()))));
    let (list, last) = match (reading, form.signature().notation, &operands.list[..]) {
        (0, _, list) => (list, None),
        (_, Notation::EitherOrder, [left, right]) => (core::slice::from_ref(right), Some(*left)),
        (_, Notation::DestinationIsSource, list @ [_, destination]) => (list, Some(*destination)),
        (_, Notation::St1IsDefault, []) => (&[][..], Some(supplied(Written::Register(ST1.into())))),
        _ => return false,
    };
    let list = first.into_iter().chain(list.iter().copied()).chain(last);
    let count = list.clone().count();
    let is_whole = count == form.written().count();
    let parameters = form.written().filter(|parameter| is_whole || parameter.presence != Presence::Optional);
    pairs.clear();
    pairs.extend(parameters.clone().zip(list));
    count == parameters.count()
}

fn build<'a>(
    form: FormId,
    pairs: &Pairs<'a>,
    mnemonic: &Mnemonic<'_>,
    operands: &Operands<'_>,
    target: &Features,
) -> Result<Inst, Miss<'a>> {
    let signature = form.signature();
    let mut from_destination = pairs.iter().rev().enumerate();
    if let Some((matched, &(parameter, operand))) =
        from_destination.find(|(_, (parameter, operand))| !fits(form, parameter, operand, operands))
    {
        return Err(Miss::Kind { matched, operand, expected: Vec::from([parameter]) });
    }
    let mut chosen: Pairs<'a> = pairs.iter().copied().filter(|(parameter, _)| parameter.is_argument()).collect();
    if signature.notation != Notation::ManualOrder {
        chosen.reverse();
    }
    let convert = |(parameter, operand): &(&Parameter, Operand<'_>)| {
        argument(parameter, operand.written).map_err(|error| Miss::Value { error, offset: operand.offset })
    };
    let arguments = chosen.iter().map(convert).collect::<Result<Vec<_>, _>>()?;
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
    inst.check_available(target).map_err(refused)?;
    Ok(inst)
}

/// Whether the operand is of the parameter's kind, whatever its value.
fn fits(form: FormId, parameter: &Parameter, operand: &Operand<'_>, operands: &Operands<'_>) -> bool {
    use ParameterKind as Kind;
    let wants_star = form.signature().is_indirect() && matches!(parameter.kind, Kind::RegisterOrMemory | Kind::Memory);
    let is_marked = match operands.dialect {
        Dialect::Att => operand.is_indirect == wants_star,
        Dialect::Intel => {
            operands.decorations.broadcast || operand.size.is_none_or(|size| intel::has_size(form, parameter, size))
        }
    };
    is_marked
        && match (parameter.kind, operand.written) {
            (Kind::Register | Kind::RegisterOrMemory, Written::Register(register)) => parameter.takes(register.kind),
            (Kind::Fixed, Written::Register(given)) => {
                given == AnyRegister { kind: parameter.register, register: Physical(parameter.fixed()) }
            }
            (Kind::RegisterOrMemory | Kind::Memory, Written::Memory(_) | Written::Bare(_)) => true,
            (Kind::VectorMemory, Written::Memory(memory)) => memory.vector == Some(parameter.register),
            (Kind::Pointed, Written::Memory(memory)) => is_string_operand(memory, Gpr64(Physical(parameter.fixed()))),
            (Kind::Offset, Written::Bare(value)) => value.as_number().is_some(),
            (Kind::Relative, Written::Bare(value)) => value.label.is_some(),
            (Kind::One, Written::Immediate(value)) => value.as_number() == Some(1),
            (Kind::Immediate | Kind::Unsigned | Kind::SignExtended | Kind::DefaultFlags, Written::Immediate(_)) => true,
            _ => false,
        }
}

fn is_string_operand(memory: Mem, pointer: Gpr64) -> bool {
    memory == mem(pointer) || memory == mem(pointer).in_segment(if pointer == RDI { ES } else { DS })
}

fn argument(parameter: &Parameter, written: Written) -> Result<Argument, Error> {
    Ok(match written {
        Written::Register(register) => Argument::Register(register),
        Written::Memory(memory) => Argument::Memory(memory),
        Written::Bare(value) if !matches!(parameter.kind, ParameterKind::Relative | ParameterKind::Offset) => {
            Argument::Memory(absolute(value)?)
        }
        Written::Immediate(value) | Written::Bare(value) => match (value.as_number(), value.label) {
            (Some(number), _) => Argument::Immediate(immediate(parameter, number)?),
            (None, Some(label)) if parameter.takes_target() => Argument::Target(label.into(), displacement(value)?),
            _ => {
                return Err(Error::invalid(
                    "only `movabs` takes a label as an immediate, and a constant is defined before its use",
                ));
            }
        },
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
        && !parameter.range().contains(&value.into())
    {
        return Err(Error::out_of_range("immediate", number, parameter.range()));
    }
    Ok(value)
}

/// The least of these wins. A shorter EVEX encoding does not replace a VEX one, since it needs another processor.
fn cost(inst: Inst) -> (u8, usize) {
    struct Length(usize);
    impl Sink for Length {
        fn append(&mut self, instruction: &[u8]) {
            self.0 = instruction.len();
        }

        fn annotate(&mut self, _: Option<TrapCode>, _: Option<Fixup>) -> Result<(), Error> {
            Ok(())
        }
    }
    let form = inst.form();
    let family =
        if form.signature().marker == Marker::Vex { 2 } else { u8::from(form.encoding().family() == Family::Evex) };
    let mut length = Length(0);
    (family, inst.encode(&mut length).map_or(usize::MAX, |()| length.0))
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
                _ if operands.dialect == Dialect::Intel => intel::describe(parameter, &operand),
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
