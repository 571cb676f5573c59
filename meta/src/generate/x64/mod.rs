//! Writes the files that `opsmith-x64` includes.

mod builder;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod rows;
mod types;

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::forms::spellings;
use super::tokens::{Shared, array, constant, definition, hex, ident, number};
use super::{GeneratedFile, features};
use crate::model::x64::{
    Addressing, Embedded, Form, Marker, Masking, Notation, ParameterKind, Presence, Slot, Table, X64, flags,
};

type Selection<'a> = super::selection::Selection<'a, X64>;

pub(crate) fn files(table: &Table, enabled: &dyn Fn(&str) -> bool) -> Vec<GeneratedFile> {
    let selection = Selection::new(table, enabled);
    let (tables, types) = rows::tables_and_types(&selection);
    let att_names = |form: &Form| [&form.encoding.text.spellings[..], std::slice::from_ref(&form.mnemonic)].concat();
    let intel_names = |form: &Form| form.encoding.text.intel_names.clone();
    let mut files = vec![
        GeneratedFile::new("enums.rs", enums()),
        GeneratedFile::new("features.rs", features::of_table(table, TokenStream::new())),
        GeneratedFile::new("flags.rs", flag_constants()),
        GeneratedFile::new("forms.rs", types),
        GeneratedFile::new("intel.rs", intel_rows(&selection.instructions)),
        GeneratedFile::new("intel_spellings.rs", parser_index(&selection, intel_names)),
        GeneratedFile::new("slots.rs", slot_constants()),
        GeneratedFile::new("spellings.rs", parser_index(&selection, att_names)),
        GeneratedFile::new("tables.rs", tables),
    ];
    if enabled("builder") {
        files.extend([builder::file(&selection), GeneratedFile::new("mapping.rs", builder::mapping_constants())]);
    }
    files
}

fn enums() -> TokenStream {
    let public = || quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq)] #[non_exhaustive] pub);
    let private = || {
        quote! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[allow(dead_code, reason = "which ones are used depends on the Cargo features")]
            pub(crate)
        }
    };
    TokenStream::from_iter([
        definition::<ParameterKind>(public()),
        definition::<Masking>(public()),
        definition::<Embedded>(public()),
        definition::<Presence>(private()),
        definition::<Notation>(private()),
        definition::<Marker>(private()),
        definition::<Addressing>(private()),
        definition::<rows::Distinct>(private()),
    ])
}

fn slot_constants() -> TokenStream {
    let slots = Slot::ALL.map(|(slot, name)| constant(name, quote!(usize), slot as usize));
    slots.into_iter().chain([constant("SLOTS", quote!(usize), Slot::ALL.len())]).collect()
}

fn flag_constants() -> TokenStream {
    let constants = flags::FLAG_NAMES.map(|(name, bit)| {
        let (doc, name, bit) = (format!(" The flag {name}."), ident(name), hex(bit.into()));
        quote!(#[doc = #doc] pub const #name: u32 = #bit;)
    });
    let names = flags::FLAG_NAMES.map(|(name, _)| ident(name));
    quote! {
        #(#constants)*
        /// Each flag with its name.
        pub const NAMES: &[(&str, u32)] = &[#((stringify!(#names), #names)),*];
    }
}

fn parser_index(selection: &Selection<'_>, names: impl Fn(&Form) -> Vec<String>) -> TokenStream {
    let mut forms_by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (form, id) in selection.instructions.iter().copied().zip(0..).chain(selection.bound.iter().copied()) {
        names(form).into_iter().for_each(|name| forms_by_name.entry(name).or_default().push(id));
    }
    spellings(&forms_by_name)
}

/// For each form, the index of its Intel mnemonic in `MNEMONICS`, and the size of its memory operand.
fn intel_rows(forms: &[&Form]) -> TokenStream {
    let mut mnemonics = Shared::new();
    let row = |form: &&Form| {
        let text = &form.encoding.text;
        let mnemonic = &text.intel_names[0];
        let (index, size) = (number(mnemonics.index(mnemonic.clone(), || quote!(#mnemonic))), number(text.intel_size));
        quote!((#index, #size))
    };
    let rows: Vec<_> = forms.iter().map(row).collect();
    TokenStream::from_iter([
        array("ROWS", quote!((u16, u16)), &rows),
        array("MNEMONICS", quote!(&str), mnemonics.entries()),
    ])
}
