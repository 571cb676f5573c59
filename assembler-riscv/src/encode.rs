//! Appends words, and describes the fields that labels, symbols and late offsets fill.

use opsmith_core::internal::{Field, refuse};
use opsmith_core::{Buffer, Error, Fixup, FixupKind, Physical, RegisterSet, Sink, Target};

use crate::architecture::ARCHITECTURE;
use crate::body::{Body, MOST_PIECES};
use crate::fields::{LOW_PART_BIAS, RD_SHIFT, upper_part};
use crate::forms::{addi, auipc, beq, c_beqz, c_j, jal, jalr, sw};
use crate::signature::Parameter;
use crate::table::{Spec, bytes_of};
use crate::veneers;

/// Appends an instruction of two or four bytes, without a branch on which it is.
#[inline(always)]
pub(crate) fn append_either(sink: &mut impl Sink, word: u32, bytes: usize) {
    sink.append_with(|window| window.put(word.to_le_bytes(), bytes));
}

/// As [`append_either`], where `bytes` is a constant.
#[inline(always)]
pub(crate) fn append_known(sink: &mut impl Sink, word: u32, bytes: usize) {
    if bytes == 4 { sink.append_word(word) } else { append_either(sink, word, bytes) }
}

/// The formats of an immediate, each from a form that has it.
pub(crate) const I_TYPE: Parameter = <addi>::ID.place(2);
pub(crate) const S_TYPE: Parameter = <sw>::ID.place(1);
pub(crate) const B_TYPE: Parameter = <beq>::ID.place(2);
pub(crate) const J_TYPE: Parameter = <jal>::ID.place(1);
pub(crate) const CB_TYPE: Parameter = <c_beqz>::ID.place(1);
pub(crate) const CJ_TYPE: Parameter = <c_j>::ID.place(0);
pub(crate) const U_TYPE: Parameter = <auipc>::ID.place(1);

macro_rules! fixup_kinds {
    ($($format:ident $name:literal $bytes:literal $is_relative:literal;)*) => {
        static KINDS: [(Field<MOST_PIECES>, FixupKind); [$($bytes),*].len()] = [$({
            let values = $format.values;
            let range = values.min as i64..=values.max as i64;
            let write = |code: &mut [u8], value| $format.value.patch(code, value as u32);
            let kind = FixupKind::new($name, $bytes, $is_relative, range, values.multiple as u8, write);
            ($format.value, if $is_relative { kind.with_veneer(veneers::branch) } else { kind })
        }),*];
    };
}

fixup_kinds! {
    B_TYPE "13-bit branch distance" 4 true;
    J_TYPE "21-bit jump distance" 4 true;
    CB_TYPE "9-bit branch distance" 2 true;
    CJ_TYPE "12-bit jump distance" 2 true;
    I_TYPE "12-bit offset" 4 false;
    S_TYPE "12-bit store offset" 4 false;
}

/// The fixup of a parameter that takes a target.
pub(crate) fn kind_of(parameter: &Parameter) -> &'static FixupKind {
    &KINDS.iter().find(|(field, _)| *field == parameter.value).expect("it can hold a target").1
}

/// What `auipc` and the instruction after it reach together. The low part is signed, which shifts the range down.
pub(crate) const PAIR_MIN: i64 = i32::MIN as i64 - LOW_PART_BIAS;
pub(crate) const PAIR_MAX: i64 = i32::MAX as i64 - LOW_PART_BIAS;

/// Splits `distance` over an `auipc` and the instruction after it.
pub(crate) fn patch_pair(code: &mut [u8], low: &Parameter, distance: i64) {
    U_TYPE.value.patch(&mut code[..4], upper_part(distance));
    low.value.patch(&mut code[4..], distance as u32);
}

const fn pair(name: &'static str, alignment: u8, write: fn(&mut [u8], i64)) -> FixupKind {
    FixupKind::new(name, 8, true, PAIR_MIN..=PAIR_MAX, alignment, write)
}

pub(crate) static CALL_PAIR: FixupKind =
    pair("call distance", 2, |code, distance| patch_pair(code, &I_TYPE, distance)).with_veneer(veneers::call);
pub(crate) static LOAD_PAIR: FixupKind =
    pair("distance to load", 1, |code, distance| patch_pair(code, &I_TYPE, distance)).with_veneer(veneers::address);
pub(crate) static STORE_PAIR: FixupKind =
    pair("distance to store", 1, |code, distance| patch_pair(code, &S_TYPE, distance));

/// The error of the register zero where an address has to be built.
#[cold]
pub(crate) fn zero_as_address() -> Error {
    refuse::register(0, RegisterSet(u64::from(u32::MAX << 1)), "zero cannot hold an address")
}

/// The operand that holds the form's immediate, offset or distance.
fn immediate(spec: &Spec) -> Option<&'static Parameter> {
    spec.parameters.iter().find(|parameter| parameter.has_immediate())
}

impl Body<Physical> {
    /// The whole instruction, if it is valid.
    #[inline]
    pub(crate) fn bits(&self) -> u32 {
        self.scalars.form.word() | self.scalars.word
    }

    /// Encodes into a buffer with the `spec` as data, and records what the instruction needs.
    pub(crate) fn encode_with(&self, spec: &Spec, buffer: &mut Buffer) -> Result<(), Error> {
        self.encode_slow(spec, buffer)?;
        buffer.note_requirement(&ARCHITECTURE, spec.requirement);
        self.note_operands(spec.parameters, buffer);
        Ok(())
    }

    /// The slow path. It takes the body by value, so that the fast path need not keep it in memory.
    #[inline(never)]
    pub(crate) fn encode_slow(self, spec: &Spec, sink: &mut impl Sink) -> Result<(), Error> {
        let known = match self.scalars.target.get() {
            Some(Target::LateOffset(late)) => sink.late_offset(late),
            _ => None,
        };
        let (word, fixup) = self.prepare(spec, known)?;
        if fixup.is_some() || self.scalars.trap.is_some() {
            sink.annotate(self.scalars.trap, fixup).map_err(|error| error.in_form(spec.name))?;
        }
        append_either(sink, word, bytes_of(word));
        Ok(())
    }

    fn prepare(&self, spec: &Spec, late_offset: Option<i32>) -> Result<(u32, Option<Fixup>), Error> {
        self.check_as(spec)?;
        let word = spec.word | self.scalars.word;
        let Some((target, parameter)) = self.scalars.target.get().and_then(|target| Some((target, immediate(spec)?)))
        else {
            return Ok((word, None));
        };
        let addend = i64::from(self.scalars.immediate);
        if let Some(known) = late_offset {
            let value = parameter.check_value(i64::from(known) + addend).map_err(|error| error.in_form(spec.name))?;
            return Ok((word | parameter.value.scatter(value as u32), None));
        }
        Ok((word, Some(Fixup { offset: 0, kind: kind_of(parameter), target, addend })))
    }

    /// Appends `auipc base` and this instruction, whose offset from `base` then reaches `target + addend`.
    #[inline]
    pub(crate) fn encode_after_auipc(
        &self,
        spec: &Spec,
        sink: &mut impl Sink,
        target: Target,
        addend: i64,
    ) -> Result<(), Error> {
        let base = u32::from(self.registers[1].0);
        if base == 0 {
            return Err(zero_as_address());
        }
        if let Target::LateOffset(_) = target {
            return Err(Error::invalid(format_args!("{target} is no address")));
        }
        let kind = match immediate(spec) {
            Some(offset) if offset.value == S_TYPE.value => &STORE_PAIR,
            _ if spec.form == <jalr>::ID => &CALL_PAIR,
            _ => &LOAD_PAIR,
        };
        sink.annotate(None, Some(Fixup { offset: 0, kind, target, addend }))?;
        let pair =
            u64::from(const { <auipc>::ID.word() } | base << RD_SHIFT) | u64::from(spec.word | self.scalars.word) << 32;
        sink.append_with(|window| window.put(pair.to_le_bytes(), size_of::<u64>()));
        sink.note_requirement(&ARCHITECTURE, spec.requirement);
        Ok(())
    }
}
