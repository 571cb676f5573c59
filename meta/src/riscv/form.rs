//! Checks the definitions, and works out what they leave implied: fields, ranges, overlap rules and bindings.

use std::collections::HashMap;

use super::dsl::{Access, Alias, Definition, Kind, Operand, Rows, Scaling};
use crate::TableError;
use crate::model::bits::{Field, Fixed, Pattern, bits, overlapping};

/// The register slots of the assembler's `Body`. `v0.t` has the last.
pub const SLOTS: usize = 4;
/// The pieces of the assembler's fields for values.
const MOST_PIECES: usize = 8;
/// A three-bit field holds the low bits of x8 to x15.
const POPULAR_REGISTERS: u32 = 0xFF00;

/// An operand with its place in the instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub operand: Operand,
    pub slot: u8,
    pub register: Field,
    pub value: Field,
    pub limits: (i32, i32),
    /// The slots that some vector type keeps it from overlapping, a bit for each.
    pub apart: u8,
    /// Those of `apart` that the widths of the elements can let it overlap.
    pub may_overlap: u8,
    /// Those of `apart` that no vector type lets it overlap where each member is one register.
    pub never: u8,
}

pub struct Form {
    pub definition: Definition,
    pub pattern: Pattern,
    pub parameters: Vec<Parameter>,
}

/// Where a register of the original comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Unused,
    Slot(u8),
    Number(u8),
}

/// Makes an instruction of the form `original` from the operands of an alias or of a compressed form.
pub struct Binding {
    pub original: usize,
    pub registers: [Origin; SLOTS],
    pub immediate: Option<i32>,
    /// The values of the operands that are neither registers nor the immediate.
    pub fixed: Fixed,
    /// A bit for each slot of the original, then one for its immediate.
    pub nonzero: u8,
}

pub struct Spelling {
    pub mnemonic: String,
    pub written: Vec<Parameter>,
    pub binding: Binding,
    pub is_printed: bool,
}

pub struct Table {
    pub forms: Vec<Form>,
    pub aliases: Vec<Spelling>,
    /// Each with the index of its compressed form.
    pub compressions: Vec<(usize, Binding)>,
}

pub fn resolve(rows: Rows) -> Result<Table, TableError> {
    let mut errors = TableError::default();
    let mut forms = Vec::new();
    let mut indices = HashMap::new();
    for definition in rows.definitions {
        let (source, mnemonic) = (definition.source, definition.mnemonic.clone());
        match Form::new(definition) {
            Ok(_) if indices.contains_key(&mnemonic) => errors.report(source, &mnemonic, "it is defined twice"),
            Ok(form) => {
                indices.insert(mnemonic, forms.len());
                forms.push(form);
            }
            Err(problem) => errors.report(source, &mnemonic, problem),
        }
    }
    for (first, second) in overlapping(&forms.iter().map(|form| form.pattern.fixed).collect::<Vec<_>>()) {
        let (first, second) = (&forms[first], &forms[second]);
        let lies_within = |inner: &Form, outer: &Form| {
            inner.definition.is_special_case
                && (outer.definition.is_special_case || outer.pattern.fixed.contains(inner.pattern.fixed))
        };
        if !lies_within(first, second) && !lies_within(second, first) {
            let problem = format!("it shares encodings with {}", first.definition.mnemonic);
            errors.report(second.definition.source, &second.definition.mnemonic, problem);
        }
    }

    let find = |name: &str| indices.get(name).copied().ok_or_else(|| format!("there is no instruction `{name}`"));
    let mut aliases = Vec::new();
    for alias in &rows.aliases {
        match find(&alias.original).and_then(|original| spelling(alias, original, &forms[original])) {
            Ok(spelling) => aliases.push(spelling),
            Err(problem) => errors.report(alias.source, &alias.syntax, problem),
        }
    }
    let mut compressions = Vec::new();
    for (index, Form { definition, parameters, .. }) in forms.iter().enumerate() {
        for (original, text) in &definition.expansions {
            match find(original).and_then(|original| bind(original, &forms[original], parameters, text)) {
                Ok(binding) => compressions.push((index, binding)),
                Err(problem) => errors.report(definition.source, &definition.mnemonic, problem),
            }
        }
    }
    errors.into_result().map(|()| Table { forms, aliases, compressions })
}

fn field_width(name: &str) -> Option<u32> {
    match name {
        "rd" | "rs1" | "rs2" | "rs3" | "vd" | "vs1" | "vs2" | "vs3" => Some(5),
        "rd'" | "rs1'" | "rs2'" | "rm" => Some(3),
        "vm" => Some(1),
        _ => None,
    }
}

impl Form {
    fn new(definition: Definition) -> Result<Self, String> {
        let mut pattern = bits(&definition.pattern, field_width)?;
        if (pattern.fixed.value & 3 == 3) != (pattern.width == 32) || pattern.fixed.mask & 3 != 3 {
            return Err("its lowest two bits do not tell its length".into());
        }
        definition.fixed.iter().try_for_each(|&(name, value)| pattern.fix(name, value))?;
        let mut filled = Vec::new();
        let mut parameters: Vec<Parameter> = Vec::new();
        for &operand in &definition.operands {
            let taken = parameters.iter().filter(|parameter| parameter.operand.has_register()).count();
            parameters.push(Parameter::new(operand, taken, &pattern, &mut filled)?);
        }
        pattern.check_operands(filled.iter().map(String::as_str))?;
        if parameters.iter().filter(|parameter| parameter.has_immediate()).count() > 1 {
            return Err("an instruction holds one immediate".into());
        }
        if !parameters.is_sorted_by_key(|parameter| !parameter.is_argument()) {
            return Err("the operands that are no arguments must come last".into());
        }
        relate(&mut parameters, &definition.apart);
        Ok(Self { definition, pattern, parameters })
    }
}

impl Parameter {
    fn new(mut operand: Operand, slot: usize, pattern: &Pattern, filled: &mut Vec<String>) -> Result<Self, String> {
        let mut take = |name: String| {
            let field = pattern.field(&name).cloned();
            filled.extend(field.is_some().then_some(name));
            field
        };
        let name = operand.name;
        let missing = || format!("the pattern has no field `{name}`");
        let (mut register, mut value) = (Field::default(), Field::default());
        if operand.has_register() && operand.kind != Kind::Mask {
            if let Some(field) = take(format!("{name}'")) {
                register = field;
                operand.allowed = if operand.allowed == u32::MAX { POPULAR_REGISTERS } else { operand.allowed };
            } else if !operand.allowed.is_power_of_two() {
                register = take(name.into()).ok_or_else(missing)?;
            }
            let firsts = (0..=32 - operand.count).step_by(operand.alignment.into());
            operand.allowed &= firsts.fold(0, |all, first| all | 1 << first);
            if operand.kind == Kind::Memory {
                value = take("imm".into()).unwrap_or_default();
            }
        } else if operand.kind != Kind::TowardZero {
            value = take(name.into()).ok_or_else(missing)?;
        }
        let mask = value.value_mask();
        let span = u64::from(mask) + u64::from(mask & mask.wrapping_neg());
        if mask != 0 && !span.is_power_of_two() || value.pieces() > MOST_PIECES {
            return Err(format!("the bits of `{name}` have a gap, or too many pieces"));
        }
        if operand.has_register() && slot >= SLOTS {
            return Err(format!("an instruction holds {SLOTS} registers"));
        }
        let lowest = if operand.is_signed { -((span / 2) as i32) } else { 0 };
        let limits = operand.limits.unwrap_or((lowest, lowest + mask as i32));
        let slot = if operand.kind == Kind::Mask { SLOTS - 1 } else { slot * usize::from(operand.has_register()) };
        Ok(Self { operand, slot: slot as u8, register, value, limits, apart: 0, may_overlap: 0, never: 0 })
    }

    pub fn is_argument(&self) -> bool {
        !self.operand.is_implicit && self.operand.kind != Kind::TowardZero
    }

    fn has_immediate(&self) -> bool {
        matches!(self.operand.kind, Kind::Memory | Kind::Immediate | Kind::Relative)
    }

    /// As the manual's syntax has it.
    pub fn syntax(&self) -> String {
        let Operand { kind, name, allowed, .. } = self.operand;
        let register = match (kind, allowed) {
            (Kind::Gpr | Kind::Memory, 0b010) => "ra",
            (Kind::Gpr | Kind::Memory, 0b100) => "sp",
            (Kind::Gpr, 0b10_0000) => "t0",
            _ => name,
        };
        let prime = if self.register.value_mask() == 7 { "'" } else { "" };
        match kind {
            Kind::Memory if self.value.pieces() == 0 => format!("({register}{prime})"),
            Kind::Memory => format!("imm({register}{prime})"),
            _ => format!("{register}{prime}"),
        }
    }
}

/// Applies the manual's rules for the overlap of register groups to each pair of operands.
fn relate(parameters: &mut [Parameter], apart_from_first: &[&str]) {
    for second in 1..parameters.len() {
        for first in 0..second {
            let (a, b) = (parameters[first].operand, parameters[second].operand);
            let is_named = first == 0 && apart_from_first.contains(&b.name);
            let Some((may_overlap, never)) = (if is_named { Some((false, true)) } else { overlap_rule(a, b) }) else {
                continue;
            };
            for (this, other) in [(first, second), (second, first)] {
                let bit = 1 << parameters[other].slot;
                parameters[this].apart |= bit;
                parameters[this].may_overlap |= if may_overlap { bit } else { 0 };
                parameters[this].never |= if never { bit } else { 0 };
            }
        }
    }
}

/// `may_overlap` and `never` for two operands of which only `a` can be a destination, or `None` if they are free.
fn overlap_rule(a: Operand, b: Operand) -> Option<(bool, bool)> {
    use Scaling::{ElementBits, Mask, Relative, Scalar};
    let width = |scaling| if let Scalar(exponent) = scaling { Relative(exponent) } else { scaling };
    let is_only_written = matches!(a.access, Access::Write | Access::PartialWrite);
    match (width(a.scaling), width(b.scaling)) {
        (Scaling::None, _) | (_, Scaling::None | Scaling::ElementGroup) => None,
        (a, b) if a == b => None,
        // A reduction's result may lie anywhere.
        _ if is_only_written && matches!(a.scaling, Scalar(_)) => None,
        (ElementBits(_), Relative(_)) | (Relative(_), ElementBits(_)) => Some((true, false)),
        (Mask, _) if is_only_written => Some((true, false)),
        (Relative(result), Relative(source)) if is_only_written => Some((true, result > source)),
        // No register may be read at two widths, and only a mask may replace the mask.
        _ => Some((false, true)),
    }
}

fn spelling(alias: &Alias, original: usize, form: &Form) -> Result<Spelling, String> {
    let (mnemonic, operands) = alias.syntax.split_once(' ').unwrap_or((&alias.syntax, ""));
    let parameter = |name: &str| {
        // The base and the offset of an address can be written apart.
        let mut parts = form.parameters.iter().filter(|whole| whole.operand.kind == Kind::Memory).flat_map(|whole| {
            let base = Operand { kind: Kind::Gpr, ..whole.operand };
            let offset = Operand { kind: Kind::Immediate, name: "imm", ..whole.operand };
            [
                Parameter { operand: base, value: Field::default(), ..whole.clone() },
                Parameter { operand: offset, register: Field::default(), ..whole.clone() },
            ]
        });
        let whole = form.parameters.iter().find(|parameter| parameter.syntax().replace('\'', "") == name).cloned();
        whole.or_else(|| parts.find(|part| part.operand.name == name)).ok_or_else(|| format!("`{name}` is no operand"))
    };
    let written = operands.split(", ").filter(|name| !name.is_empty()).map(parameter).collect::<Result<Vec<_>, _>>()?;
    let binding = bind(original, form, &written, &alias.binding)?;
    Ok(Spelling { mnemonic: mnemonic.into(), written, binding, is_printed: alias.is_printed })
}

/// Gives every operand of `form` its value: from `text`, or else from the one of `given` that has its name.
fn bind(original: usize, form: &Form, given: &[Parameter], text: &str) -> Result<Binding, String> {
    let mut terms: Vec<_> = text.split(", ").filter(|term| !term.is_empty()).collect();
    let mut take = |name: &str, operator: &str| {
        let value = |term: &str| term.strip_prefix(name)?.strip_prefix(operator).map(str::to_owned);
        value(terms.remove(terms.iter().position(|term| value(term).is_some())?))
    };
    let unbound = |name: &str| format!("nothing gives `{name}` a value");
    let number = |text: String| text.parse::<i32>().map_err(|_| format!("`{text}` is no number"));
    let mut binding =
        Binding { original, registers: [Origin::Unused; SLOTS], immediate: None, fixed: Fixed::default(), nonzero: 0 };
    for parameter in &form.parameters {
        let name = parameter.operand.name;
        if parameter.operand.has_register() {
            let from = take(name, "=").unwrap_or_else(|| name.into());
            let slot = given.iter().find(|given| given.operand.has_register() && given.operand.name == from);
            let origin = slot.map(|given| Origin::Slot(given.slot)).or_else(|| from.parse().ok().map(Origin::Number));
            binding.registers[usize::from(parameter.slot)] = origin.ok_or_else(|| unbound(name))?;
            binding.nonzero |= u8::from(take(name, "!=").is_some()) << parameter.slot;
        }
        if parameter.has_immediate() {
            binding.immediate = take("imm", "=").map(number).transpose()?;
            binding.nonzero |= u8::from(take("imm", "!=").is_some()) << SLOTS;
            if binding.immediate.is_none() && !given.iter().any(Parameter::has_immediate) {
                return Err(unbound("imm"));
            }
        } else if !parameter.operand.has_register() && !given.iter().any(|given| given.operand.name == name) {
            let value = number(take(name, "=").ok_or_else(|| unbound(name))?)?;
            binding.fixed.mask |= parameter.value.word_mask();
            binding.fixed.value |= parameter.value.scatter(value as u32);
        }
    }
    terms.first().map_or(Ok(binding), |term| Err(format!("`{term}` binds no operand")))
}

#[cfg(test)]
mod tests {
    use super::super::dsl::*;
    use super::resolve;

    fn problem(lines: Vec<Rows>) -> String {
        resolve(lines.into_iter().collect()).err().expect("the table is faulty").to_string()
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
        ] {
            let problem = problem(vec![add(), line]);
            assert!(problem.starts_with("meta/src/riscv/form.rs:") && problem.contains(expected), "{problem}");
        }
    }
}
