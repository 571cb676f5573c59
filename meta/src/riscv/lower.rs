//! Turns the lines into the model's forms, and refuses those that are wrong.

use super::bind::{self, Mnemonics, address, push, type_name};
use super::dsl::{self, Definition, Line};
use crate::model::bits::{Field, Pattern, bits, overlapping};
use crate::model::riscv::{Encoding, Form, Kind, MASK_SLOT, MOST_PIECES, Operand, ParameterKind, SLOTS, Values};
use crate::model::{FormIndex, OperandIndex, Registers, Role, TableError};

/// x8 to x15, which a three-bit field holds the low bits of.
const POPULAR_REGISTERS: u32 = 0xFF << 8;
/// The lowest two bits, which are both set in an instruction of 32 bits.
const LENGTH_BITS: u32 = 0b11;

/// Each line comes with its Cargo feature. The result has the instructions first, and then the aliases.
pub fn forms(lines: impl Iterator<Item = (Option<&'static str>, Line)>) -> Result<Vec<Form>, TableError> {
    let lines: Vec<_> = lines.collect();
    let (mut errors, mut mnemonics) = (TableError::default(), Mnemonics::default());
    let (mut forms, mut definitions) = (Vec::new(), Vec::new());
    for (group, line) in &lines {
        for definition @ Definition { source, mnemonic, .. } in &line.definitions {
            match instruction(definition, *group) {
                Ok(_) if mnemonics.0.contains_key(mnemonic) => errors.report(*source, mnemonic, "it is defined twice"),
                Ok(form) => {
                    mnemonics.0.insert(mnemonic.clone(), FormIndex(forms.len()));
                    forms.push(form);
                    definitions.push(definition);
                }
                Err(problem) => errors.report(*source, mnemonic, problem),
            }
        }
    }
    check_encodings(&forms, &definitions, &mut errors);

    let mut variants = Vec::new();
    for (index, definition) in definitions.iter().enumerate() {
        let mut resolve = || -> Result<(), String> {
            for (original, binding) in &definition.expansions {
                let original = mnemonics.find(original)?;
                let expansion = bind::bind(original, &forms[original.0], &forms[index].operands, binding)?;
                forms[index].encoding.expansions.push(expansion);
            }
            if let Some((instruction, is_word)) = &definition.variant_of {
                variants.push((FormIndex(index), mnemonics.find(instruction)?, *is_word));
            }
            Ok(())
        };
        resolve().unwrap_or_else(|problem| errors.report(definition.source, &definition.mnemonic, problem));
    }
    bind::variants(&mut forms, &variants);
    for (group, line) in &lines {
        for alias in &line.aliases {
            match mnemonics.find(&alias.original).and_then(|index| bind::alias(alias, *group, index, &forms[index.0])) {
                Ok(form) => forms.push(form),
                Err(problem) => errors.report(alias.source, &alias.syntax, problem),
            }
        }
    }
    errors.into_result().map(|()| forms)
}

/// Two instructions can share encodings only if one is a special case of the other, or if both are special cases.
fn check_encodings(forms: &[Form], definitions: &[&Definition], errors: &mut TableError) {
    let patterns: Vec<_> = forms.iter().map(|form| form.encoding.fixed).collect();
    let lies_within = |inner: usize, outer: usize| {
        definitions[inner].is_special_case
            && (definitions[outer].is_special_case || patterns[outer].contains(patterns[inner]))
    };
    for (first, second) in overlapping(&patterns) {
        if !lies_within(first, second) && !lies_within(second, first) {
            let problem = format!("it shares encodings with {}", forms[first].mnemonic);
            errors.report(forms[second].source, &forms[second].mnemonic, problem);
        }
    }
}

fn field_width(name: &str) -> Option<u32> {
    match name {
        "rd" | "rs1" | "rs2" | "rs3" | "vd" | "vs1" | "vs2" | "vs3" => Some(5),
        "rd'" | "rs1'" | "rs2'" | "rm" => Some(3),
        "vm" => Some(1),
        _ => None,
    }
}

fn pattern(definition: &Definition) -> Result<Pattern, String> {
    let mut pattern = bits(&definition.pattern, field_width)?;
    let is_long = pattern.fixed.value & LENGTH_BITS == LENGTH_BITS;
    if pattern.fixed.mask & LENGTH_BITS != LENGTH_BITS || is_long != (pattern.width == 32) {
        return Err("its lowest two bits do not tell its length".into());
    }
    for &(name, bits) in &definition.fixed {
        let fits = pattern.field(name).is_none_or(|field| field.word_mask().count_ones() as usize == bits.len());
        let value = u32::from_str_radix(bits, 2).ok().filter(|_| fits);
        pattern.fix(name, value.ok_or_else(|| format!("`{name}={bits}` does not give each bit of the field"))?)?;
    }
    Ok(pattern)
}

fn instruction(definition: &Definition, group: Option<&'static str>) -> Result<Form, String> {
    let pattern = pattern(definition)?;
    let mut fields = Fields { pattern: &pattern, filled: Vec::new(), slots: 0 };
    let (mut operands, mut syntax) = (Vec::new(), Vec::new());
    for &operand in &definition.operands {
        let written = if operand.kind == ParameterKind::Memory {
            let base = push(&mut operands, fields.operand(operand.base())?);
            let offset = pattern.field(operand.offset().name).map(|_| fields.operand(operand.offset())).transpose()?;
            address(base, offset.map(|offset| push(&mut operands, offset)))
        } else {
            push(&mut operands, fields.operand(operand)?)
        };
        syntax.extend((!operand.is_implicit).then_some(written));
    }
    pattern.check_operands(fields.filled.iter().map(String::as_str))?;
    if operands.iter().filter(|operand| operand.is_immediate()).count() > 1 {
        return Err("an instruction holds one immediate".into());
    }
    if !operands.is_sorted_by_key(|operand| !operand.is_argument()) {
        return Err("the operands that are no arguments must come last".into());
    }

    let index = |name| operands.iter().position(|operand| operand.name == name).map(OperandIndex);
    let pairs = definition.distinct.iter().filter_map(|&(a, b)| index(a).zip(index(b)));
    let mut effects = definition.effects.clone();
    effects.distinct = pairs.map(|(a, b)| (a.min(b), a.max(b))).collect();
    let bits_of = |part: &str| definition.fixed.iter().find(|(name, _)| *name == part).map(|&(_, bits)| bits);
    let drawn: Vec<_> = definition.pattern.split(' ').map(|part| bits_of(part).unwrap_or(part)).collect();
    let encoding = Encoding {
        fixed: pattern.fixed,
        drawing: drawn.join(" "),
        elements: definition.elements,
        variant: definition.variant.clone(),
        ..Encoding::default()
    };
    Ok(Form {
        source: definition.source,
        group,
        role: Role::Instruction,
        name: type_name(&definition.mnemonic),
        mnemonic: definition.mnemonic.clone(),
        operands,
        syntax,
        encoding,
        effects,
        features: definition.features.clone(),
        binding: None,
    })
}

/// Hands out the fields of a pattern and the register slots.
struct Fields<'a> {
    pattern: &'a Pattern,
    filled: Vec<String>,
    slots: usize,
}

impl Fields<'_> {
    fn take(&mut self, name: String) -> Result<Field, String> {
        let field = self.pattern.field(&name).ok_or_else(|| format!("the pattern has no field `{name}`"))?;
        self.filled.push(name);
        Ok(field.clone())
    }

    fn operand(&mut self, operand: dsl::Operand) -> Result<Operand, String> {
        let dsl::Operand { name, kind: takes, count, alignment, .. } = operand;
        let is_numbered = takes.has_register() && takes != ParameterKind::Mask;
        let primed = format!("{name}'");
        let is_compressed = is_numbered && self.pattern.field(&primed).is_some();
        let field = match takes {
            _ if is_compressed => self.take(primed)?,
            _ if is_numbered && operand.allowed.is_power_of_two() => Field::default(),
            ParameterKind::TowardZero => Field::default(),
            _ => self.take(name.into())?,
        };
        let values = if is_numbered { Values::NONE } else { values(&operand, &field)? };

        let (mut slot, mut registers) = (0, None);
        if takes.has_register() {
            if self.slots == SLOTS {
                return Err(format!("an instruction holds {SLOTS} registers"));
            }
            slot = if takes == ParameterKind::Mask { MASK_SLOT } else { self.slots } as u8;
            self.slots += 1;
            let allowed =
                if is_compressed && operand.allowed == u32::MAX { POPULAR_REGISTERS } else { operand.allowed };
            let firsts = (0..=32 - count).step_by(alignment.into()).fold(0, |all, first| all | 1 << first);
            registers = Some(Registers { allowed: (allowed & firsts).into(), count, alignment, stride: 1 });
        }
        let dsl::Operand { bytes, scaling, label, access, is_implicit, .. } = operand;
        let kind = Kind { takes, field, values, slot, bytes, scaling, label, is_compressed };
        Ok(Operand { name, kind, access, is_implicit, registers })
    }
}

fn values(operand: &dsl::Operand, field: &Field) -> Result<Values, String> {
    let mask = field.value_mask();
    if mask == 0 {
        return Ok(Values::NONE);
    }
    // The low bits that the field leaves out are zero. Above them, it has to hold every bit up to its highest.
    let multiple = 1 << mask.trailing_zeros();
    let span = u64::from(mask) + u64::from(multiple);
    if !span.is_power_of_two() || field.pieces() > MOST_PIECES {
        return Err(format!("the bits of `{}` have a gap, or too many pieces", operand.name));
    }
    let lowest = if operand.is_signed { -((span / 2) as i32) } else { 0 };
    let (min, max) = operand.limits.unwrap_or((lowest, lowest + mask as i32));
    Ok(Values { min, max, multiple, gap: operand.gap, takes_late_offset: operand.takes_late_offset })
}

#[cfg(test)]
mod tests {
    use super::super::dsl::*;

    fn problem(lines: Vec<Line>) -> String {
        super::forms(lines.into_iter().map(|line| (None, line))).err().expect("the table is faulty").to_string()
    }

    #[test]
    fn a_faulty_line_is_reported_with_its_place() {
        let add = || r_type("add", "0000000", "000", OP, BASE);
        for (line, expected) in [
            (r_type("sub", "0000000", "000", OP, BASE), "it shares encodings with add"),
            (r_type("add", "0000001", "000", OP, BASE), "it is defined twice"),
            (r_type("sub", "0000000", "000", "0110000", BASE), "do not tell its length"),
            (inst("not", &[XD, XS1], "0000001 rs2 rs1 000 rd 0110011", BASE), "no operand fills the field `rs2`"),
            (inst("li", &[XD, XS1, SIMM], "imm:20 rd 0110111", BASE), "the pattern has no field `rs1`"),
            (inst("li", &[XD, SIMM], "imm[20:2|0] rd 0110111", BASE), "the bits of `imm` have a gap"),
            (alias("mv rd, rs1", "add", ""), "nothing gives `rs2` a value"),
            (alias("mv rd, rs1", "add", "rs2=0, imm=1"), "`imm=1` binds no operand"),
            (alias("mv rd, rs1", "or", "rs2=0"), "there is no instruction `or`"),
            (alias("mv rd, rs1", "add", "rs2=32"), "`rs2` cannot be `32`"),
            (r_type("sub", "0100000", "000", OP, BASE).fix("rs2=0"), "`rs2=0` does not give each bit"),
            (r_type("subw", "0100000", "000", OP_32, BASE).word_variant_of("sub"), "there is no instruction `sub`"),
        ] {
            let problem = problem(vec![add(), line]);
            assert!(problem.starts_with("meta/src/riscv/lower.rs:") && problem.contains(expected), "{problem}");
        }
    }
}
