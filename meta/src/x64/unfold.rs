//! Unfolds a definition into one for each of its forms.

use super::dsl::*;
use crate::model::x64::{Embedded, Field, File, Length, Marker, ParameterKind, Trailer, Variant};

/// An original comes before its synonyms.
pub fn unfold(mut definition: Definition) -> Vec<Definition> {
    let folds = std::mem::take(&mut definition.folds);
    let is_legacy = definition.is(Family::Legacy);
    let mut forms = vec![definition];
    let mut unfold_if = |applies: bool, step: &dyn Fn(Definition) -> Vec<Definition>| {
        if applies {
            forms = forms.drain(..).flat_map(step).collect();
        }
    };
    let synonyms = || folds.synonyms.iter().map(|synonym| synonym.to_string());
    unfold_if(!folds.synonyms.is_empty(), &|form| with_synonyms(form, synonyms()));
    unfold_if(folds.conditions, &|form| by_condition(form, !folds.compares_first));
    unfold_if(folds.new_destination, &|form| vec![form.clone(), with_new_destination(form)]);
    unfold_if(folds.no_flags, &|form| vec![form.clone(), without_flags(form)]);
    unfold_if(!folds.widths.is_empty(), &|form| {
        folds.widths.iter().map(|&width| at_width(form.clone(), width, &folds)).collect()
    });
    unfold_if(!is_legacy, &|form| by_length(form, &folds));
    unfold_if(folds.lockable, &|form| vec![form.clone(), locked(form)]);
    unfold_if(folds.notrack, &|form| vec![form.clone(), prefixed(form, "notrack", NOTRACK_PREFIX)]);
    unfold_if(folds.repeatable, &|form| {
        vec![form.clone(), repeated(form.clone(), "rep", REP_PREFIX), repeated(form, "repne", REPNE_PREFIX)]
    });
    forms.iter_mut().for_each(finish);
    forms
}

fn with_synonyms(form: Definition, stems: impl Iterator<Item = String>) -> Vec<Definition> {
    let synonym = |stem| {
        let mut synonym = form.clone();
        synonym.original = Some(std::mem::replace(&mut synonym.mnemonic.stem, stem));
        synonym
    };
    [form.clone()].into_iter().chain(stems.map(synonym)).collect()
}

fn by_condition(form: Definition, tests_flags: bool) -> Vec<Definition> {
    let (start, ending) = form.mnemonic.stem.split_once('*').unwrap_or((&form.mnemonic.stem, ""));
    let mut forms = Vec::new();
    for (code, condition) in (0..).zip(conditions(form.encoding.opcode.scc.is_some())) {
        let spell = |suffix: &&str| format!("{start}{suffix}{ending}");
        let mut conditional = form.clone();
        conditional.mnemonic.stem = spell(&condition.suffixes[0]);
        let opcode = &mut conditional.encoding.opcode;
        *opcode.scc.as_mut().unwrap_or(&mut opcode.bytes[0]) += code;
        if tests_flags {
            conditional.flags.read |= condition.tested;
            conditional.variant = Some(Variant::Condition { operation: start.into(), condition: condition.name });
        }
        forms.extend(with_synonyms(conditional, condition.suffixes[1..].iter().map(spell)));
    }
    forms
}

fn with_new_destination(mut form: Definition) -> Definition {
    let destination = w(Type { kind: ParameterKind::Register, size: Size::Bytes(0), ..form.operands[0].ty });
    form.operands[0].access = Access::Read;
    form.operands.insert(0, Operand { field: Some(Field::Vvvv), ..destination });
    form.format.insert(0, 'V');
    form.encoding.opcode.nd = true;
    form.marker = Marker::None;
    form
}

fn without_flags(mut form: Definition) -> Definition {
    form.format += "_NF";
    form.encoding.opcode.nf = true;
    form.flags = writes(0);
    form.marker = Marker::NoFlags;
    form
}

/// Replaces the sizes that follow the fold.
fn resolve_sizes(form: &mut Definition, full: u16) {
    const SELECTOR_BYTES: u16 = 2;
    for operand in &mut form.operands {
        for size in [&mut operand.ty.register, &mut operand.ty.size] {
            *size = Size::Bytes(match *size {
                Size::Bytes(count) => count,
                Size::Part(divisor) => full / divisor,
                Size::Far => full + SELECTOR_BYTES,
            });
        }
    }
}

fn at_width(mut form: Definition, width: Width, folds: &Folds) -> Definition {
    // Only `movabs` has an immediate of 64 bits.
    for operand in form.operands.iter_mut().filter(|operand| operand.ty == imm && width == Q) {
        operand.ty = sxq(imm32).ty;
    }
    for trailer in &mut form.encoding.trailers {
        trailer.get_or_insert(Trailer::Immediate((width as u16).min(L as u16)));
    }
    resolve_sizes(&mut form, width as u16);
    form.width = Some(width);
    let opcode = &mut form.encoding.opcode;
    opcode.w = Some(width == Q);
    match width {
        B => opcode.bytes[0] &= !1,
        W => opcode.prefixes.insert(0, OPERAND_SIZE_PREFIX),
        L | Q => {}
    }
    if folds.is_unsuffixed {
        form.format += &format!("_{}", width.suffix());
        // Compilers write the suffix all the same.
        form.spellings.push(form.mnemonic.stem.clone() + width.suffix());
    } else {
        form.mnemonic.suffix = Some(width);
    }
    if let Some((_, suffix)) = folds.widths.iter().zip(folds.intel_suffixes).find(|(other, _)| **other == width) {
        form.intel.suffix = suffix;
    }
    if folds.memory_suffixes {
        form.memory_suffix = width.suffix();
    }
    form
}

fn by_length(mut form: Definition, folds: &Folds) -> Vec<Definition> {
    let is_evex = form.is(Family::Evex);
    let follows_length = form.operands.iter().any(|operand| operand.ty.is_folded());
    let lengths = match std::mem::take(&mut form.encoding.lengths) {
        lengths if !lengths.is_empty() => lengths,
        _ if follows_length && is_evex => vec![128, 256, 512],
        _ if follows_length => vec![128, 256],
        _ => {
            form.format += if is_evex { "_E" } else { "" };
            return vec![form];
        }
    };
    let at_length = |bits: u16| {
        let mut form = form.clone();
        form.encoding.opcode.length = Length::Bits(bits);
        form.format += &format!("_{}{bits}", if is_evex { "E" } else { "" });
        resolve_sizes(&mut form, bits / 8);
        if let (256, Some(features)) = (bits, &folds.at_256) {
            form.features = features.clone();
        }
        if bits < 512 {
            form.embedded = Embedded::None;
            // An instruction that has only a 128-bit form, such as `vmovd`, is no part of AVX512VL.
            if is_evex && follows_length {
                form.features = form.features & AVX512VL;
            }
        }
        // A ymm destination already tells the length.
        if folds.memory_suffixes && form.operands[0].ty.register != ymm.register {
            form.memory_suffix = ["x", "y", "z"][usize::from(bits / 256)];
            form.spellings.push(form.mnemonic.stem.clone() + form.memory_suffix);
        }
        form
    };
    lengths.into_iter().map(at_length).collect()
}

fn prefixed(mut form: Definition, word: &'static str, prefix: u8) -> Definition {
    form.mnemonic.prefix = Some(word);
    form.encoding.opcode.prefixes.push(prefix);
    form
}

fn locked(mut form: Definition) -> Definition {
    for operand in form.operands.iter_mut().filter(|operand| operand.ty.kind == ParameterKind::RegisterOrMemory) {
        operand.ty = bytes(operand.ty.size.bytes());
    }
    prefixed(form, "lock", LOCK_PREFIX)
}

/// With a count of zero, a repeated instruction writes nothing.
fn repeated(mut form: Definition, word: &'static str, prefix: u8) -> Definition {
    for operand in form.operands.iter_mut().filter(|operand| operand.access == Access::Write) {
        operand.access = Access::ConditionalWrite;
    }
    form.operands.push(implicit(rw(rcx)));
    form.is_unbounded = true;
    form.flags.conditional = form.flags.written != 0;
    prefixed(form, word, prefix)
}

/// Adds what follows from the sizes of the operands, now that they are known.
fn finish(form: &mut Definition) {
    for operand in &mut form.operands {
        let ty = operand.ty;
        let is_gpr = ty.file == File::Gpr && ty.kind != ParameterKind::Pointed;
        // A write to 8 or 16 bits keeps the rest of the register, unless ND is set.
        if is_gpr && matches!(ty.register.bytes(), 1 | 2) && !form.encoding.opcode.nd && operand.access == Access::Write
        {
            operand.access = Access::PartialWrite;
        }
        let suffix = |size: Size| BWLQ.iter().find(|&&width| width as u16 == size.bytes()).map_or("", |w| w.suffix());
        // The name tells a sign-extended immediate from a full one. A line can spell that out itself.
        if ty.kind == ParameterKind::SignExtended && !form.format.contains("_SX") {
            form.format += &format!("_SX{}{}", suffix(ty.size), suffix(ty.register));
        }
    }
}
