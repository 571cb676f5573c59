//! The ways to write each form and alias as a call of its mnemonic.

use super::Selection;
use crate::generate::GeneratedFile;
use crate::generate::builder::{Builder, PLAIN, Slot};
use crate::model::riscv::{Form, ParameterKind};
use crate::model::{Enumeration, enumeration};

enumeration! {
    /// What an operand of a call can be besides its class.
    enum Detail {
        /// An operand without a decoration.
        Plain,
        /// With `.mask(V0_T)`.
        HasMask,
        /// With `.round(..)`.
        HasRounding,
        /// A `LateOffset`.
        Late,
    }
}

fn bit(detail: Detail) -> u32 {
    1 << detail as u32
}

/// The assembler writes this method itself, so that it takes any value.
const LOAD_IMMEDIATE: &str = "li";

/// A choice's mapping is zero for an instruction, and one more than its index for an alias.
pub fn file(selection: &Selection<'_>, is_generic: bool) -> GeneratedFile {
    let mut builder = Builder::default();
    let instructions = selection.instructions.iter().enumerate().map(|(id, &form)| ((form, id), 0));
    let aliases = selection.bound.iter().copied().zip(1..);
    for ((form, id), mapping) in instructions.chain(aliases).filter(|((form, _), _)| form.name != LOAD_IMMEDIATE) {
        builder.add(&form.name, slots(form, "Label"), Some(id), mapping, 0);
        // A branch also takes its distance as a number.
        if form.arguments().any(|parameter| parameter.takes == ParameterKind::Relative) {
            builder.add(&form.name, slots(form, "Imm"), Some(id), mapping, 0);
        }
    }
    selection.table.plain_arities.iter().for_each(|&(name, arity)| builder.prefer(name, arity));
    builder.file::<Detail>(is_generic)
}

/// The mask goes with the first operand, and the rounding mode with the last. `target` is the class of a branch target.
fn slots(form: &Form, target: &str) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for parameter in form.arguments() {
        let last = slots.len().wrapping_sub(1);
        let is_late = form[parameter.operand].kind.values.takes_late_offset;
        match parameter.takes {
            ParameterKind::Mask => slots[0].1 |= bit(Detail::HasMask),
            ParameterKind::Rounding | ParameterKind::ExactRounding => slots[last].1 |= bit(Detail::HasRounding),
            ParameterKind::Immediate if is_late => slots.push(("Imm".into(), bit(Detail::Plain) | bit(Detail::Late))),
            ParameterKind::Immediate => slots.push(("Imm".into(), PLAIN)),
            ParameterKind::Memory => slots.push(("Mem".into(), PLAIN)),
            ParameterKind::Relative => slots.push((target.into(), PLAIN)),
            ParameterKind::Push | ParameterKind::Pop => slots.push(("PushFrame".into(), PLAIN)),
            // The other kinds are named after their types.
            kind => slots.push((kind.name().into(), PLAIN)),
        }
    }
    slots
}
