//! Turns the lines into the model's forms.

use std::collections::HashMap;

use super::dsl::{self, Definition, Distinct, Line, Size};
use super::{relations, unfold, validate};
use crate::model::x64::flags::{MXCSR_CONTROL, MXCSR_EXCEPTIONS};
use crate::model::x64::{
    Addressing, Decoration, Embedded, Encoding, Family, Field, File, Form, Kind, Masking, Mnemonic, Operand,
    ParameterKind, Presence, Slot, Syntax, Text,
};
use crate::model::{Binding, Bound, Effects, FormIndex, OperandIndex, Registers, Role, TableError};

/// Each line comes with its Cargo feature.
pub fn forms(lines: impl Iterator<Item = (Option<&'static str>, Line)>) -> Result<Vec<Form>, TableError> {
    let (mut forms, mut errors) = (Vec::new(), TableError::default());
    let mut avx_opcodes = HashMap::new();
    for (group, line) in lines {
        for definition in line.definitions.into_iter().flat_map(unfold::unfold) {
            let (name, source) = (name(&definition.mnemonic, &definition.format), definition.source);
            avx_opcodes.extend(definition.avx_opcode.map(|bytes| (FormIndex(forms.len()), dsl::vex(bytes).opcode)));
            match form(definition, &name, group, &forms) {
                Ok(form) => forms.push(form),
                Err(problem) => errors.report(source, &name, problem),
            }
        }
    }
    for (sse, twin) in relations::avx_twins(&forms, &avx_opcodes) {
        forms[sse.0].encoding.avx_twin = Some(twin);
    }
    errors.into_result().map(|()| forms)
}

fn name(mnemonic: &Mnemonic, format: &str) -> String {
    format!("{mnemonic}_{}", format.to_ascii_lowercase()).replace(' ', "_")
}

fn form(definition: Definition, name: &str, group: Option<&'static str>, earlier: &[Form]) -> Result<Form, String> {
    validate::definition(&definition)?;
    let operands = operands(&definition)?;
    validate::operands(&definition, &operands)?;
    let binding = binding(&definition, earlier)?;
    let (syntax, effects, text) = (syntax(&definition), effects(&definition), text(&definition, &operands));
    let memory_bytes = operands.iter().find(|operand| operand.kind.field == Some(Field::Rm)).map(|rm| rm.kind.bytes);
    let encoding = Encoding {
        is_extendable: definition.is_extendable(),
        has_legacy_alignment: definition.operands.iter().any(|operand| has_legacy_alignment(&definition, operand)),
        opcode: definition.encoding.opcode,
        disp8_scale: definition.encoding.disp8.or(memory_bytes).unwrap_or(1).max(1),
        addressing: definition.addressing,
        text,
        avx_twin: None,
        width: definition.width,
        variant: definition.variant,
    };
    Ok(Form {
        source: definition.source,
        group,
        role: if binding.is_some() { Role::Synonym } else { Role::Instruction },
        name: name.into(),
        mnemonic: definition.mnemonic.to_string(),
        operands,
        syntax,
        encoding,
        effects,
        features: definition.features,
        binding,
    })
}

/// A synonym passes each operand on as it is.
fn binding(definition: &Definition, earlier: &[Form]) -> Result<Option<Binding>, String> {
    let Some(stem) = definition.original.clone() else { return Ok(None) };
    let original = name(&Mnemonic { stem, ..definition.mnemonic }, &definition.format);
    let index = earlier.iter().rposition(|form| form.name == original).ok_or(format!("there is no {original}"))?;
    let operands = (0..definition.operands.len()).map(|index| Bound::Operand(OperandIndex(index))).collect();
    Ok(Some(Binding { original: FormIndex(index), operands }))
}

fn operands(definition: &Definition) -> Result<Vec<Operand>, String> {
    // A fixed register needs a slot for its virtual register, and takes one that the encoding leaves free.
    let is_free = |slot: &Slot| match slot {
        Slot::Rm | Slot::Index => false,
        Slot::Mask => definition.operands[0].masking == Masking::None,
        _ => !definition.operands.iter().any(|operand| operand.field.and_then(Field::slot) == Some(*slot)),
    };
    let mut free = Slot::ALL.into_iter().map(|(slot, _)| slot).filter(is_free);
    let mut immediate_bytes = 0;
    let lower = |operand: &dsl::Operand| {
        let (ty, field) = (operand.ty, operand.field);
        let place = match field.map(Field::slot) {
            Some(Some(slot)) => slot as u8,
            Some(None) => {
                let offset = immediate_bytes;
                immediate_bytes += ty.size.bytes() as u8;
                offset
            }
            None if ty.kind == ParameterKind::Fixed => {
                free.next().ok_or("an instruction has no room for this many registers")? as u8
            }
            None => 0,
        };
        let (bytes, alignment) = (ty.size.bytes(), alignment(definition, operand));
        Ok(Operand {
            name: field.map_or("implied", Field::name),
            kind: Kind { takes: ty.kind, register: ty.register_kind(), bytes, alignment, field, place },
            access: operand.access,
            is_implicit: operand.presence == Presence::Implicit,
            registers: registers(definition, ty),
        })
    };
    definition.operands.iter().map(lower).collect()
}

/// For memory, these are the registers that its address can have.
fn registers(definition: &Definition, ty: dsl::Type) -> Option<Registers> {
    use ParameterKind::*;
    const EVEN: u32 = 0x5555_5555;
    let is_extended = if ty.file == File::Vector { definition.is(Family::Evex) } else { definition.is_extendable() };
    let encodable = ty.numbers & ty.file.encodable(is_extended);
    match ty.kind {
        Offset | Immediate | Unsigned | SignExtended | Relative | DefaultFlags | One => None,
        // State has no field, so the encoding does not limit it.
        State => Some(Registers::single((ty.numbers & ty.file.all()).into())),
        _ if ty.is_pair => Some(Registers { count: 2, alignment: 2, ..Registers::single((encodable & EVEN).into()) }),
        _ => Some(Registers::single(encodable.into())),
    }
}

/// SSE wants 128 bits of memory aligned, unless the instruction says otherwise.
fn has_legacy_alignment(definition: &Definition, operand: &dsl::Operand) -> bool {
    let is_vector = operand.ty.kind.takes_modrm_memory() && operand.ty.size == dsl::m128.size;
    is_vector && definition.alignment.is_none() && definition.is(Family::Legacy)
}

fn alignment(definition: &Definition, operand: &dsl::Operand) -> u16 {
    let (size, is_pointed) = (operand.ty.size.bytes(), operand.ty.kind == ParameterKind::Pointed);
    match definition.alignment {
        // A store through a register fills a whole cache line.
        _ if is_pointed && definition.addressing == Addressing::Wide => size,
        _ if !is_pointed && !operand.ty.kind.takes_modrm_memory() => 1,
        Some(Size::Bytes(alignment)) => alignment,
        Some(_) => size,
        None if has_legacy_alignment(definition, operand) => size,
        None => 1,
    }
}

fn syntax(definition: &Definition) -> Vec<Syntax> {
    // `{er}` and `{sae}` follow the last register.
    let last_register = definition.operands.iter().rposition(|operand| operand.ty.kind.takes_register());
    let written = definition.operands.iter().enumerate().filter(|(_, operand)| operand.presence != Presence::Implicit);
    let syntax = |(index, operand): (usize, &dsl::Operand)| {
        let decoration = Decoration {
            is_optional: operand.presence == Presence::Optional,
            broadcast: if operand.ty.kind.takes_modrm_memory() { definition.broadcast } else { 0 },
            masking: operand.masking,
            embedded: if last_register == Some(index) { definition.embedded } else { Embedded::None },
        };
        let plain = Syntax::Operand { index: OperandIndex(index), plus: 0 };
        if decoration == Decoration::NONE { plain } else { plain.decorated(decoration) }
    };
    written.map(syntax).collect()
}

fn effects(definition: &Definition) -> Effects {
    let flags = definition.flags;
    let flags = if definition.signals { flags.reads(MXCSR_CONTROL).updates(MXCSR_EXCEPTIONS) } else { flags };
    Effects {
        reads: flags.read,
        writes: flags.written,
        undefined: flags.undefined,
        is_conditional: flags.conditional,
        is_unbounded: definition.is_unbounded,
        memory: None,
        flow: definition.flow,
        distinct: definition.distinct.map_or(Vec::new(), |which| distinct_pairs(&definition.operands, which)),
        cancels: definition.cancels,
        has_truth_table: definition.has_truth_table,
    }
}

fn distinct_pairs(operands: &[dsl::Operand], which: Distinct) -> Vec<(OperandIndex, OperandIndex)> {
    let is_rival = |&index: &usize| {
        let ty = operands[index].ty;
        ty.file == operands[0].ty.file && (ty.kind.takes_register() || ty.kind == ParameterKind::VectorMemory)
    };
    let firsts = if which == Distinct::All { 0..operands.len() } else { 0..1 };
    let pairs = |first| (first + 1..operands.len()).filter(is_rival).map(move |second| (first, second));
    firsts.filter(is_rival).flat_map(pairs).map(|(first, second)| (OperandIndex(first), OperandIndex(second))).collect()
}

fn text(definition: &Definition, operands: &[Operand]) -> Text {
    let Definition { mnemonic, intel, .. } = definition;
    let prefixed = |name: &str, suffix: &str| match mnemonic.prefix {
        Some(prefix) => format!("{prefix} {name}{suffix}"),
        None => format!("{name}{suffix}"),
    };
    let bare = (mnemonic.suffix.is_some() && !definition.is_suffix_required).then_some(&mnemonic.stem);
    let is_memory = |operand: &&Operand| {
        let takes = operand.kind.takes;
        takes.takes_modrm_memory() || matches!(takes, ParameterKind::Offset | ParameterKind::Pointed)
    };
    let memory = operands.iter().filter(|operand| !operand.is_implicit).find(is_memory);
    let mut intel_names: Vec<_> = intel.names.iter().map(|name| prefixed(name, intel.suffix)).collect();
    if intel_names.is_empty() {
        intel_names.push(prefixed(&mnemonic.stem, intel.suffix));
        // A string instruction needs no suffix when its operands are written.
        if memory.is_some_and(|memory| memory.kind.takes == ParameterKind::Pointed) && !intel.suffix.is_empty() {
            intel_names.push(prefixed(&mnemonic.stem, ""));
        }
    }
    Text {
        mnemonic: mnemonic.clone(),
        spellings: definition.spellings.iter().chain(bare).map(|name| prefixed(name, "")).collect(),
        intel_names,
        intel_size: memory.map_or(0, |memory| intel.size.unwrap_or_else(|| intel_size(memory, operands))),
        is_default_size: definition.is_default_size,
        memory_suffix: definition.memory_suffix,
        notation: definition.notation,
        marker: definition.marker,
    }
}

fn intel_size(memory: &Operand, operands: &[Operand]) -> u16 {
    let is_alone = || operands.iter().filter(|operand| operand.kind.field.is_some()).count() == 1;
    match memory.kind.bytes {
        // An address that is not accessed is as wide as the register that could stand in its place, as in `nop`.
        // As the only operand, as in `prefetch`, it is the address of a byte.
        0 => memory.register_bytes().unwrap_or(is_alone().into()),
        // `zmmword` is the largest size with a name.
        bytes @ ..=64 => bytes,
        _ => 0,
    }
}
