//! The ways to write each form and alias as a call of its mnemonic.

use super::dsl::Kind;
use super::form::{Parameter, Table};
use crate::GeneratedFile;
use crate::generate::builder::{Builder, PLAIN, Slot};

const DETAILS: &[(&str, &str)] = &[
    ("Plain", "An operand without a decoration."),
    ("Masked", "With `.mask(V0_T)`."),
    ("Rounded", "With `.round(..)`."),
    ("Late", "A `LateOffset`."),
];
const MASKED: u32 = 1 << 1;
const ROUNDED: u32 = 1 << 2;
const LATE: u32 = 1 << 3;

/// A recipe is zero for a form, and one more than its index for an alias.
pub fn file(table: &Table) -> GeneratedFile {
    let mut builder = Builder::default();
    let forms =
        table.forms.iter().enumerate().map(|(index, form)| (&form.definition.mnemonic, &form.parameters, index, 0));
    let aliases = table
        .aliases
        .iter()
        .zip(1..)
        .map(|(alias, recipe)| (&alias.mnemonic, &alias.written, alias.binding.original, recipe));
    // The assembler's own `li` takes any value.
    for (mnemonic, written, form, recipe) in forms.chain(aliases).filter(|entry| entry.0 != "li") {
        let (name, mut slots) = (mnemonic.replace('.', "_"), slots(written));
        builder.add(&name, slots.clone(), Some(form), recipe, 0);
        if let Some((class, _)) = slots.last_mut().filter(|(class, _)| class == "Label") {
            *class = "Imm".into();
            builder.add(&name, slots, Some(form), recipe, 0);
        }
    }
    // Their aliases with fewer operands would take the plain name.
    ["jal", "jalr", "fence"].into_iter().for_each(|name| builder.prefer(name, 2));
    builder.file(DETAILS)
}

/// The mask goes with the first operand, and the rounding mode with the last.
fn slots(written: &[Parameter]) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for parameter in written.iter().filter(|parameter| parameter.is_argument()) {
        let last = slots.len().wrapping_sub(1);
        match parameter.operand.kind {
            Kind::Mask => slots[0].1 |= MASKED,
            Kind::Rounding | Kind::ExactRounding => slots[last].1 |= ROUNDED,
            Kind::Immediate if parameter.limits == (-2048, 2047) => slots.push(("Imm".into(), PLAIN | LATE)),
            Kind::Immediate => slots.push(("Imm".into(), PLAIN)),
            Kind::Memory => slots.push(("Mem".into(), PLAIN)),
            Kind::Relative => slots.push(("Label".into(), PLAIN)),
            Kind::Push | Kind::Pop => slots.push(("PushFrame".into(), PLAIN)),
            kind => slots.push((format!("{kind:?}"), PLAIN)),
        }
    }
    slots
}
