//! What Intel syntax calls a form and its memory operand.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::dsl::{Kind, Operand, Presence};
use super::form::Form;
use crate::generate::tokens::{Shared, array, number};

/// What a line says where its Intel syntax does not follow from the rest.
#[derive(Clone, Debug, Default)]
pub struct Intel {
    /// The mnemonic, and then other spellings, without a prefix such as `lock`.
    pub names: Vec<String>,
    /// What follows each of them.
    pub suffix: &'static str,
    /// The size that is written before the memory operand, or zero for none.
    pub size: Option<u16>,
}

/// The mnemonic, and then the other spellings.
pub fn names(form: &Form) -> Vec<String> {
    let Intel { names, suffix, .. } = &form.intel;
    let prefix = &form.mnemonic[..form.mnemonic.rfind(' ').map_or(0, |space| space + 1)];
    // A last letter is a width suffix if AT&T can leave it out.
    let stem = form.mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
    let stem = stem.filter(|stem| form.spellings.iter().any(|spelling| spelling == stem)).unwrap_or(&form.mnemonic);
    if !names.is_empty() {
        return names.iter().map(|name| format!("{prefix}{name}{suffix}")).collect();
    }
    let is_string = memory(form).is_some_and(|operand| operand.ty.kind == Kind::Pointed) && !suffix.is_empty();
    [format!("{stem}{suffix}")].into_iter().chain(is_string.then(|| stem.into())).collect()
}

fn memory(form: &Form) -> Option<&Operand> {
    let is_memory =
        |operand: &&Operand| operand.ty.has_modrm_memory() || matches!(operand.ty.kind, Kind::Offset | Kind::Pointed);
    form.operands.iter().filter(|operand| operand.presence != Presence::Implicit).find(is_memory)
}

/// The size that is written before the memory operand, or zero.
pub fn size(form: &Form) -> u16 {
    let Some(Operand { ty, .. }) = memory(form) else { return 0 };
    form.intel.size.unwrap_or(match ty.size.bytes() {
        // An address that is not accessed has the width of the register in its place, as in `nop`. Alone, it names
        // the cache line or page of a byte.
        0 if ty.has_register() => ty.register.bytes(),
        0 => u16::from(form.arguments().count() == 1),
        bytes @ ..=64 => bytes,
        _ => 0,
    })
}

/// Enters the form at `index` under each of its names.
pub fn spell(form: &Form, index: usize, forms_by_spelling: &mut BTreeMap<String, Vec<usize>>) {
    names(form).into_iter().for_each(|name| forms_by_spelling.entry(name).or_default().push(index));
}

/// For each form, its index in `MNEMONICS` and the size of its memory operand.
pub fn table(forms: &[&Form]) -> TokenStream {
    let mut mnemonics = Shared::new();
    let row = |form: &&Form| {
        let mnemonic = names(form).swap_remove(0);
        let (index, size) = (number(mnemonics.index(mnemonic.clone(), || quote!(#mnemonic))), number(size(form)));
        quote!((#index, #size))
    };
    let rows: Vec<_> = forms.iter().map(row).collect();
    [array("ROWS", quote!((u16, u16)), &rows), array("MNEMONICS", quote!(&str), mnemonics.entries())]
        .into_iter()
        .collect()
}
