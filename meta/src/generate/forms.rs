//! Writes the type of each form, and the parser's index.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::ident;
use super::{GeneratedFile, text};
use crate::model::{Form, Isa, Source};

/// The first line of a form's documentation: its row in the manual.
pub(crate) fn manual_row<I: Isa>(form: &Form<I>, syntax: &str, opcode: &str) -> String {
    let needs = form.features.to_string();
    format!("`{syntax}`: `{opcode}`{}{needs}", if needs.is_empty() { "" } else { ", " })
}

/// The type of a form: a named instance of its assembler's `Form`, whose impls are written once per operand count.
pub(crate) fn form_type(name: &str, row: &str, source: Source, slots: &str, index: usize) -> String {
    format!(
        "/// {row}\n///\n/// Defined at `{source}`.\npub type {name}<R = Physical> = Form<R, {slots}, Id<{index}>>;\n"
    )
}

/// A second name for a form.
pub(crate) fn alias_type(name: &str, original: &str, row: &str, source: Source) -> String {
    let doc = format!("/// {row}\n///\n/// Another name for [`{original}`]. Defined at `{source}`.");
    format!("{doc}\npub type {name}<R = Physical> = {original}<R>;\n")
}

/// The parser's index: each way to write a mnemonic, sorted, with the range of `CANDIDATES` that it can mean.
pub(crate) fn spellings(name: &'static str, forms_by_spelling: &BTreeMap<String, Vec<usize>>) -> GeneratedFile {
    let (mut candidates, mut entries) = (Vec::new(), Vec::new());
    for (spelling, forms) in forms_by_spelling {
        entries.push(format!("({spelling:?}, ({}, {}))", candidates.len(), candidates.len() + forms.len()));
        candidates.extend_from_slice(forms);
    }
    let spellings = text::array("SPELLINGS", "(&str, (u16, u16))", &entries);
    GeneratedFile { name, text: spellings + &text::numbers("CANDIDATES", "u16", &candidates) }
}

pub(crate) fn parameter_name(index: usize) -> proc_macro2::Ident {
    ident(&format!("P{index}"))
}

/// A constant for each distinct `Parameter`, which the signatures refer to by `parameter_name`.
pub(crate) fn parameter_constants(parameters: &[TokenStream]) -> TokenStream {
    let names = (0..parameters.len()).map(parameter_name);
    quote!(#(const #names: Parameter = #parameters;)*)
}
