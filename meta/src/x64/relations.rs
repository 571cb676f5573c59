//! Links the SSE forms to their relatives.

use std::collections::HashMap;
use std::hash::Hash;

use super::dsl::Elements;
use crate::model::FormIndex;
use crate::model::x64::flags::MXCSR;
use crate::model::x64::{Field, File, Form, Opcode, Variant};

/// The fixed bytes and the operands in ModRM.
fn key<'a>(form: &Form, opcode: &'a Opcode) -> impl Hash + Eq + use<'a> {
    let kind = |field| form.argument(field).map(|operand| operand.kind);
    let operands = [Field::Reg, Field::Rm].map(|field| kind(field).map(|it| (it.takes, it.register, it.bytes)));
    (&opcode.prefixes, opcode.map, &opcode.bytes, opcode.digit, operands)
}

/// Each SSE form with its twin. AVX kept SSE's prefix, map and opcode, but for the forms in `moved`.
pub fn avx_twins(forms: &[Form], moved: &HashMap<FormIndex, Opcode>) -> Vec<(FormIndex, FormIndex)> {
    let indexed = || forms.iter().zip((0..).map(FormIndex));
    let avx = indexed().filter(|(form, _)| form.is_vex_128());
    let avx: HashMap<_, _> = avx.map(|(form, index)| (key(form, form.opcode()), index)).collect();
    let is_sse = |form: &Form| {
        let uses_mxcsr = (form.effects.reads | form.effects.writes) & MXCSR != 0;
        form.is_legacy_without_mmx() && (uses_mxcsr || form.has_operand_in(File::Vector))
    };
    let sse = indexed().filter(|(form, _)| is_sse(form));
    sse.filter_map(|(form, index)| Some((index, *avx.get(&key(form, moved.get(&index).unwrap_or(form.opcode())))?)))
        .collect()
}

pub fn group_by_element(forms: &mut [Form], lists: &[Elements]) {
    let mut variants = HashMap::new();
    for Elements { letters, stems } in lists {
        for operation in stems.split_whitespace() {
            let variant = |&(letter, bytes)| (format!("{operation}{letter}"), Variant::Element { operation, bytes });
            variants.extend(letters.iter().map(variant));
        }
    }
    for form in forms.iter_mut().filter(|form| form.is_legacy_without_mmx() && form.has_operand_in(File::Vector)) {
        form.encoding.variant = variants.get(&form.mnemonic).cloned();
    }
}
