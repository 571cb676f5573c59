//! Works out a form's effects from the words of its line, its syntax and, for an alias, its original.

use super::operands::{Reader, field_name, implicit};
use super::row::Row;
use crate::aarch64::dsl::{DeclaredEffects, Line};
use crate::model::aarch64::{Form, Operand, Prefix, SP_NUMBER};
use crate::model::{Access, Binding, Bound, Effects, FormIndex, Memory, OperandIndex};

/// Those that the line itself gives.
pub fn declared(said: &DeclaredEffects, row: &Row, reader: &mut Reader<'_>) -> Result<Effects, String> {
    if let Some(first) = reader.operands.first_mut().filter(|first| reader.is_merging && first.access == Access::Write)
    {
        first.access = Access::ReadWrite;
    }
    let distinct = distinct(said, reader)?;
    said.implicit.iter().try_for_each(|&register| reader.add_implicit(register))?;
    let mut memory = None;
    if let Some((access, bytes)) = said.memory {
        let writes_first =
            reader.writes != 0 || reader.operands.first().is_some_and(|first| first.access != Access::Read);
        let access = access.unwrap_or(if writes_first { Access::Read } else { Access::Write });
        let bytes = u16::try_from(row.amount(bytes)?).ok().filter(|&bytes| bytes != 0);
        // A predicate can leave memory as it was, and so does an exclusive store that reports failure.
        let has_status = reader.operands.iter().any(|operand| operand.access == Access::EarlyWrite);
        let is_conditional = access == Access::Write && (bytes.is_none() || has_status);
        let access = if is_conditional { Access::ConditionalWrite } else { access };
        memory = Some(Memory { access, bytes, alignment: bytes.filter(|_| said.is_aligned).unwrap_or(1) });
    }
    // ZA under a merging predicate keeps its inactive elements, as a register does.
    let kept = if reader.is_merging { reader.writes } else { 0 };
    let (reads, writes) = (said.reads | reader.reads | kept, said.writes | reader.writes);
    Ok(Effects { reads, writes, memory, flow: said.flow, distinct, ..Effects::default() })
}

/// Whether the line's `cancels` names this mnemonic.
pub fn cancels(line: &Line, mnemonic: &str) -> Result<bool, String> {
    let mut named = line.effects.cancelling.split_whitespace();
    match named.clone().find(|&name| !line.mnemonics.split_whitespace().any(|word| word == name)) {
        Some(stray) => Err(format!("`cancels` names `{stray}`, which is no mnemonic of the line")),
        None => Ok(named.any(|name| name == mnemonic)),
    }
}

fn distinct(said: &DeclaredEffects, reader: &Reader<'_>) -> Result<Vec<(OperandIndex, OperandIndex)>, String> {
    let mut pairs = Vec::new();
    for set in &said.distinct {
        let find = |&operand| {
            let position = reader.operands.iter().position(|own| Some(own.name) == field_name(operand));
            position.map(OperandIndex).ok_or("`distinct` names an operand that the form does not have")
        };
        let indices = set.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        for (position, &first) in indices.iter().enumerate() {
            pairs.extend(indices[position + 1..].iter().map(|&second| (first, second)));
        }
    }
    if let Some(base) = reader.written_back.filter(|_| said.is_distinct_from_writeback) {
        let is_general = |&index: &usize| reader.operands[index].register().is_some_and(|it| it.kind.is_general());
        pairs.extend((0..base.0).filter(is_general).map(|index| (OperandIndex(index), base)));
    }
    Ok(pairs)
}

/// A `movprfx` can have a predicate only if the instruction has a governing one.
pub fn prefix(declared: Prefix, reader: &Reader<'_>) -> Prefix {
    if declared == Prefix::Any && !reader.is_predicated { Prefix::Unpredicated } else { declared }
}

/// Makes `alias` stand for `original`, with all the effects of that.
pub fn inherit(alias: &mut Form, original: &Form, index: FormIndex) -> Result<(), String> {
    let mut operands = Vec::new();
    for operand in &original.operands {
        let mask = operand.kind.field.word_mask();
        let overlaps = |own: &Operand| own.kind.field.word_mask() & mask != 0;
        let bits = operand.kind.field.gather(alias.encoding.fixed.value);
        operands.push(match alias.operands.iter().position(overlaps) {
            Some(position) => Bound::Operand(OperandIndex(position)),
            None if operand.is_implicit => added(alias, operand.clone()),
            // A register that the alias fixes is still used, unless it is the zero register.
            None if operand.registers.is_some() && bits != SP_NUMBER.into() => {
                added(alias, implicit(bits as u8, operand.access))
            }
            None => Bound::Constant(i64::from(bits) + i64::from(operand.kind.bias)),
        });
    }
    let binding = Binding { original: index, operands };
    for (position, operand) in alias.operands.iter_mut().enumerate().filter(|(_, it)| it.registers.is_some()) {
        let access = binding.access(OperandIndex(position), &original.operands);
        if operand.is_implicit && !binding.operands.contains(&Bound::Operand(OperandIndex(position))) {
            continue;
        }
        // An alias that does not always write its result keeps the old value, so it also reads it.
        let access =
            if (operand.access, access) == (Access::ReadWrite, Access::Write) { operand.access } else { access };
        // An alias can share its list of operands with an instruction, so it may repeat an access.
        if operand.access != Access::Read && operand.access != access && access != Access::ReadWrite {
            return Err(format!("the original accesses `{}` in another way", operand.name));
        }
        operand.access = access;
    }
    let (own, inherited) = (&mut alias.effects, &original.effects);
    for &(first, second) in &inherited.distinct {
        if let (Bound::Operand(first), Bound::Operand(second)) = (binding.operands[first.0], binding.operands[second.0])
        {
            own.distinct.push((first, second));
        }
    }
    (own.reads, own.writes) = (own.reads | inherited.reads, own.writes | inherited.writes);
    (own.memory, own.flow) = (own.memory.or(inherited.memory), own.flow.or(inherited.flow));
    alias.encoding.prefix = original.encoding.prefix;
    alias.binding = Some(binding);
    Ok(())
}

fn added(alias: &mut Form, operand: Operand) -> Bound {
    alias.operands.push(operand);
    Bound::Operand(OperandIndex(alias.operands.len() - 1))
}
