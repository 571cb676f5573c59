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
use super::tokens::{Shared, constant, definition, hex, ident};
use super::{GeneratedFile, features, text};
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
        GeneratedFile { name: "forms.rs", text: types },
        GeneratedFile { name: "intel.rs", text: intel_rows(&selection.instructions) },
        GeneratedFile::new("slots.rs", slot_constants()),
        tables,
    ];
    if enabled("text") {
        files.push(spellings("intel_spellings.rs", &forms_by_name(&selection, &intel_names)));
        files.push(spellings("spellings.rs", &forms_by_name(&selection, &att_names)));
    }
    if enabled("builder") {
        files.extend([
            builder::file(&selection, enabled("generic")),
            GeneratedFile::new("mapping.rs", builder::mapping_constants()),
        ]);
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

fn forms_by_name(selection: &Selection<'_>, names: &dyn Fn(&Form) -> Vec<String>) -> BTreeMap<String, Vec<usize>> {
    let mut forms_by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (form, id) in selection.instructions.iter().copied().zip(0..).chain(selection.bound.iter().copied()) {
        names(form).into_iter().for_each(|name| forms_by_name.entry(name).or_default().push(id));
    }
    forms_by_name
}

/// For each form, the index of its Intel mnemonic in `MNEMONICS`, and the size of its memory operand.
fn intel_rows(forms: &[&Form]) -> String {
    let (mut mnemonics, mut rows) = (Shared::new(), Vec::new());
    for form in forms {
        let text = &form.encoding.text;
        let index = mnemonics.index(&text.intel_names[0], || text.intel_names[0].clone());
        rows.push(format!("({index}, {})", text.intel_size));
    }
    text::array("ROWS", "(u16, u16)", &rows) + &text::strings("MNEMONICS", mnemonics.entries())
}
