//! Appends the instruction that a statement has chosen, with the fields of its symbols.

use opsmith_core::internal::Isa;
use opsmith_core::internal::text::{Encoded, Field, Reader, Value};
use opsmith_core::{Error, FixupKind, Sink};

use super::abi::{self, DESCRIPTOR_CALL, GOT};
use super::bytes::{Anatomy, Prefixes};
use super::mnemonic::Mnemonic;
use super::operand::{Operands, Written};
use crate::architecture::X64;
use crate::argument::Argument;
use crate::assembler::branch_encodings;
use crate::body::{HIGH_REG, HIGH_RM};
use crate::forms::{int_i, int3_zo, leaq_rm};
use crate::inst::Inst;
use crate::memory::{Mem, NO_INDEX};
use crate::registers::RegisterKind;
use crate::signature::{Parameter, ParameterKind};
use crate::veneers;
use crate::word::REG_SHIFT;

const WAIT: u8 = 0x9B;
const DISPLACEMENT_BYTES: usize = 4;
/// A displacement that takes one byte, and one that takes four, at every scale of EVEX.
const SHORT_DISPLACEMENT: i32 = 64;
pub(super) const LONG_DISPLACEMENT: i32 = i32::MAX;

#[inline]
pub(super) fn append(
    inst: Inst,
    mnemonic: &Mnemonic<'_>,
    operands: &Operands<'_>,
    reader: &mut Reader<'_>,
) -> Result<(), Error> {
    if mnemonic.waits {
        reader.buffer().append(&[WAIT]);
    }
    if operands.is_plain && mnemonic.prefixes.is_empty() && inst.form() != <int_i>::ID {
        return X64::append(&inst, reader.buffer());
    }
    append_special(inst, &mnemonic.prefixes, operands, reader)
}

fn append_special(
    mut inst: Inst,
    words: &Prefixes,
    operands: &Operands<'_>,
    reader: &mut Reader<'_>,
) -> Result<(), Error> {
    let form = inst.form();
    if let Some(relative) = form.written().find(|parameter| parameter.kind == ParameterKind::Relative) {
        return append_branch(inst, relative, words, operands, reader);
    }
    if form == <int_i>::ID && inst.arguments().next() == Some(Argument::Immediate(3)) {
        inst = <int3_zo>::new().into();
    }
    let memory = inst.arguments().find_map(|it| if let Argument::Memory(memory) = it { Some(memory) } else { None });
    let mut address = operands.symbolic_address();
    let mut wanted = None;
    match (memory, address) {
        (Some(memory), Some(value)) if reader.specifier(value) == Some("tlscall") => {
            inst = displaced(inst, memory, 0)?;
            reader.add_field(0, DESCRIPTOR_CALL, value);
            address = None;
        }
        (Some(memory), None) if memory.base().is_some() => match (words.displacement, memory.displacement()) {
            (Some(1), 0) => (inst, wanted) = (displaced(inst, memory, SHORT_DISPLACEMENT)?, Some((0, 1))),
            (Some(4), real) => {
                (inst, wanted) = (displaced(inst, memory, LONG_DISPLACEMENT)?, Some((real, DISPLACEMENT_BYTES)))
            }
            _ => {}
        },
        _ => {}
    }

    let mut encoded = Encoded::default();
    inst.encode(&mut encoded)?;
    if operands.has_empty_index {
        let sib = Anatomy::of(&encoded.bytes).modrm + 1;
        encoded.bytes[sib] |= NO_INDEX << REG_SHIFT;
    }
    if !words.is_empty() || !operands.prefixes.is_empty() {
        let mut prefixes = words.clone();
        operands.prefixes.iter().try_for_each(|&byte| prefixes.add(byte)).map_err(Error::invalid)?;
        let has_high_byte = inst.body().is_marked(HIGH_REG | HIGH_RM);
        prefixes.apply(&mut encoded, has_high_byte, form.encoding().extendable).map_err(Error::invalid)?;
    }
    let immediates = encoded.bytes.len() - usize::from(inst.form().encoding().immediate_len);
    if let Some((real, len)) = wanted.or(address.and(memory).map(|_| (0, DISPLACEMENT_BYTES))) {
        encoded.bytes[immediates - len..immediates].copy_from_slice(&real.to_le_bytes()[..len]);
    }
    match (address, memory) {
        (Some(value), Some(memory)) => {
            let field = displacement_field(inst, memory, &encoded, value, reader);
            let flags = if operands.is_address_guessed() { Field::NO_NUMBER } else { 0 };
            add_field(reader, immediates - DISPLACEMENT_BYTES, field.map(|field| field.with(flags)), value)?;
        }
        // The 64-bit address of `movabs`.
        (Some(value), None) => add_field(reader, immediates, abi::data_field(8, reader.specifier(value)), value)?,
        _ => {}
    }
    add_immediates(inst, operands, immediates, reader)?;
    reader.append(&encoded);
    Ok(())
}

fn append_branch(
    inst: Inst,
    parameter: &Parameter,
    words: &Prefixes,
    operands: &Operands<'_>,
    reader: &mut Reader<'_>,
) -> Result<(), Error> {
    let Some(Written::Bare(target)) = operands.list.first().map(|operand| operand.written) else {
        unreachable!("a branch has just its target")
    };
    if let Some(other) = reader.specifier(target).filter(|&specifier| specifier != "plt") {
        return Err(Error::invalid(format_args!("a branch can have `@plt`, but not `@{other}`")));
    }
    let opcode = inst.form().encoding().last_byte();
    if let Some(encodings) = branch_encodings(opcode).filter(|_| words.rex.is_none() && !words.has_rex2) {
        if !words.legacy.is_empty() {
            reader.buffer().append(&words.legacy);
        }
        return reader.branch(&encodings[usize::from(words.displacement == Some(4))..], opcode.into(), target);
    }
    let mut encoded = Encoded::default();
    inst.encode(&mut encoded)?;
    words.apply(&mut encoded, false, false).map_err(Error::invalid)?;
    reader.add_field(encoded.bytes.len() - parameter.bytes(), abi::branch_field(parameter.bytes as u8), target);
    reader.append(&encoded);
    Ok(())
}

/// The same instruction with another displacement.
fn displaced(inst: Inst, memory: Mem, displacement: i32) -> Result<Inst, Error> {
    let replace = |it| if let Argument::Memory(_) = it { Argument::Memory(Mem { displacement, ..memory }) } else { it };
    Inst::new(inst.form(), &inst.arguments().map(replace).collect::<alloc::vec::Vec<_>>(), inst.decorations())
}

fn displacement_field(inst: Inst, memory: Mem, encoded: &Encoded, value: Value, reader: &Reader<'_>) -> Option<Field> {
    let specifier = reader.specifier(value);
    if !memory.is_rip_relative() {
        let wraps = memory.address_kind() == RegisterKind::Gpr32;
        return if wraps { abi::data_field(DISPLACEMENT_BYTES, specifier) } else { abi::signed_field(specifier) };
    }
    let anatomy = Anatomy::of(&encoded.bytes);
    let is_address = inst.form() == <leaq_rm>::ID && anatomy.start == 0;
    let kind = if is_address { &veneers::ADDRESS } else { &FixupKind::RELATIVE_32 };
    let field =
        abi::relative_field(kind, specifier, &anatomy, value.number == 0 && reader.options().relaxes_got_loads)?;
    // The processor counts from the end of the instruction.
    Some(Field { bias: -(DISPLACEMENT_BYTES as i8) - inst.form().encoding().immediate_len as i8, ..field })
}

/// Adds the fields of the immediates, the first of which lies at `start`.
fn add_immediates(inst: Inst, operands: &Operands<'_>, start: usize, reader: &mut Reader<'_>) -> Result<(), Error> {
    use ParameterKind::*;
    let parameters = inst.form().written().filter(|it| matches!(it.kind, Immediate | Unsigned | SignExtended));
    let values = operands
        .list
        .iter()
        .filter_map(|it| if let Written::Immediate(value) = it.written { Some(value) } else { None });
    for (parameter, value) in parameters.zip(values).filter(|(_, value)| value.as_number().is_none()) {
        let field = match (parameter.kind, parameter.register, parameter.bytes) {
            (SignExtended, RegisterKind::Gpr64, 4) => abi::signed_field(reader.specifier(value)),
            _ => abi::data_field(parameter.bytes(), reader.specifier(value)),
        };
        let place = if parameter.bytes == 8 { 0 } else { parameter.place.into() };
        add_field(reader, start + place, field, value)?;
    }
    Ok(())
}

fn add_field(reader: &mut Reader<'_>, offset: usize, field: Option<Field>, value: Value) -> Result<(), Error> {
    let specifier = reader.specifier(value);
    let field =
        field.ok_or_else(|| Error::invalid(format_args!("`@{}` cannot go here", specifier.unwrap_or_default())))?;
    let is_got = specifier.is_none() && field.kind.bytes() >= 4 && reader.name_in(value) == Some(GOT);
    reader.add_field(offset, if is_got { abi::got_field(field, offset, value.minus.is_some()) } else { field }, value);
    Ok(())
}
