//! Resolves the lines that refer to another instruction: aliases, expansions and variants.

use std::collections::HashMap;

use super::dsl::Alias;
use crate::model::riscv::{Encoding, Expansion, Form, Operand, Syntax, Variant};
use crate::model::{Binding, Bound, Effects, FormIndex, Indexing, OperandIndex};

/// The instructions of the table, by mnemonic.
#[derive(Default)]
pub struct Mnemonics(pub HashMap<String, FormIndex>);

impl Mnemonics {
    pub fn find(&self, mnemonic: &str) -> Result<FormIndex, String> {
        self.0.get(mnemonic).copied().ok_or_else(|| format!("there is no instruction `{mnemonic}`"))
    }
}

pub fn type_name(mnemonic: &str) -> String {
    mnemonic.replace('.', "_")
}

/// Appends `operand`, and gives the syntax that refers to it.
pub fn push(operands: &mut Vec<Operand>, operand: Operand) -> Syntax {
    operands.push(operand);
    Syntax::Operand { index: OperandIndex(operands.len() - 1), plus: 0 }
}

pub fn address(base: Syntax, offset: Option<Syntax>) -> Syntax {
    Syntax::Address { base: Box::new(base), offset: offset.map(Box::new), indexing: Indexing::Offset }
}

/// An alias has copies of the operands that its syntax names, and its original's effects and features.
pub fn alias(alias: &Alias, group: Option<&'static str>, index: FormIndex, original: &Form) -> Result<Form, String> {
    let (mnemonic, written) = alias.syntax.split_once(' ').unwrap_or((&alias.syntax, ""));
    let (mut operands, mut syntax) = (Vec::new(), Vec::new());
    let mut copy = |name: &str| {
        let operand = original.operands.iter().find(|operand| operand.name == name);
        operand.map(|operand| push(&mut operands, operand.clone())).ok_or_else(|| format!("`{name}` is no operand"))
    };
    for part in written.split(", ").filter(|part| !part.is_empty()) {
        syntax.push(match part.strip_suffix(')').and_then(|part| part.split_once('(')) {
            Some(("", base)) => address(copy(base)?, None),
            Some((offset, base)) => address(copy(base)?, Some(copy(offset)?)),
            None => copy(part)?,
        });
    }
    let Expansion { binding, nonzero } = bind(index, original, &operands, &alias.binding)?;
    Ok(Form {
        source: alias.source,
        group,
        role: alias.role,
        name: type_name(mnemonic),
        mnemonic: mnemonic.into(),
        operands,
        syntax,
        encoding: Encoding { nonzero, ..Encoding::default() },
        effects: Effects { distinct: Vec::new(), ..original.effects },
        features: original.features.clone(),
        binding: Some(binding),
    })
}

/// Gives each operand of `original` its value: from `text`, or else from the one of `given` that has its name.
pub fn bind(index: FormIndex, original: &Form, given: &[Operand], text: &str) -> Result<Expansion, String> {
    let position = |operands: &[Operand], name: &str| operands.iter().position(|operand| operand.name == name);
    let mut values: Vec<&str> = original.operands.iter().map(|operand| operand.name).collect();
    let mut nonzero = Vec::new();
    for term in text.split(", ").filter(|term| !term.is_empty()) {
        let find = |name| position(&original.operands, name).ok_or_else(|| format!("`{term}` binds no operand"));
        if let Some(name) = term.strip_suffix("!=0") {
            nonzero.push(OperandIndex(find(name)?));
        } else {
            let (name, value) = term.split_once('=').ok_or_else(|| format!("`{term}` has no `=`"))?;
            values[find(name)?] = value;
        }
    }
    let bound = |(operand, value): (&Operand, &str)| match (position(given, value), value.parse()) {
        (Some(from), _) if given[from].kind.takes == operand.kind.takes => Ok(Bound::Operand(OperandIndex(from))),
        (None, Ok(number)) if holds(operand, number) => Ok(Bound::Constant(number)),
        (None, Err(_)) => Err(format!("nothing gives `{}` a value", operand.name)),
        _ => Err(format!("`{}` cannot be `{value}`", operand.name)),
    };
    let operands = original.operands.iter().zip(values).map(bound).collect::<Result<_, _>>()?;
    Ok(Expansion { binding: Binding { original: index, operands }, nonzero })
}

fn holds(operand: &Operand, number: i64) -> bool {
    match operand.registers {
        Some(registers) => (0..u64::BITS.into()).contains(&number) && registers.allowed >> number & 1 != 0,
        None => (operand.kind.values.min.into()..=operand.kind.values.max.into()).contains(&number),
    }
}

/// Each of `links` is a variant, the instruction whose operation it does, and whether it works on 32 bits.
pub fn variants(forms: &mut [Form], links: &[(FormIndex, FormIndex, bool)]) {
    const WORD: u16 = 4;
    const XLEN: u16 = 8;
    for &(variant, instruction, is_word) in links {
        let is_sized = links.iter().any(|&(_, other, is_word)| other == instruction && is_word);
        let Form { mnemonic, encoding, .. } = &mut forms[instruction.0];
        let new = || Variant { operation: mnemonic.clone(), has_wide_source: false, bytes: is_sized.then_some(XLEN) };
        let mut shared = encoding.variant.get_or_insert_with(new).clone();
        if is_word {
            shared.bytes = Some(WORD);
        }
        forms[variant.0].encoding.variant = Some(shared);
    }
}
