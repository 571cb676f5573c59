//! Writes the files that `opsmith-riscv` includes.

mod builder;
mod csrs;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod rows;

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::forms::spellings;
use super::tokens::{array, constant, definition, ident, number};
use super::{GeneratedFile, features};
use crate::model::features::Feature;
use crate::model::riscv::state::STATE;
use crate::model::riscv::{CsrNames, Elements, MASK_SLOT, MOST_PIECES, ParameterKind, Riscv, SLOTS, Scaling, Table};

type Selection<'a> = super::selection::Selection<'a, Riscv>;

/// The `exclusive` features reuse the encodings of others, so a target never gets them by default.
pub(crate) fn files(
    table: &Table,
    csr_names: &CsrNames,
    exclusive: &[Feature],
    enabled: &dyn Fn(&str) -> bool,
) -> Vec<GeneratedFile> {
    let selection = Selection::new(table, enabled);
    let overrides = quote! {
        const EXCLUSIVE: &'static [Self] = &[#(#exclusive),*];

        fn apply_item(set: crate::Features, item: &str) -> Option<Result<crate::Features, crate::Error>> {
            crate::isa_string::apply(set, item)
        }
    };
    let mut files = vec![
        GeneratedFile::new("csrs.rs", csrs::generate(csr_names)),
        GeneratedFile::new("enums.rs", enums()),
        GeneratedFile::new("features.rs", features::of_table(table, overrides)),
        GeneratedFile { name: "forms.rs", text: rows::types(&selection) },
        GeneratedFile::new("slots.rs", slot_constants()),
        parser_index(&selection),
        GeneratedFile::new("state.rs", state()),
        rows::tables(&selection),
    ];
    files.extend(enabled("builder").then(|| builder::file(&selection, enabled("generic"))));
    files
}

fn enums() -> TokenStream {
    TokenStream::from_iter([
        definition::<ParameterKind>(quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] #[non_exhaustive] pub)),
        definition::<Elements>(quote! {
            #[derive(Clone, Copy)]
            #[cfg_attr(not(feature = "vector"), allow(dead_code))]
            pub(crate)
        }),
    ])
}

fn slot_constants() -> TokenStream {
    let constants = [("SLOTS", SLOTS), ("MASK", MASK_SLOT), ("MOST_PIECES", MOST_PIECES)];
    constants.into_iter().map(|(name, value)| constant(name, quote!(usize), value)).collect()
}

/// The aliases are numbered on from the last instruction.
fn parser_index(selection: &Selection<'_>) -> GeneratedFile {
    let mut by_mnemonic: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let forms = selection.instructions.iter().chain(selection.bound.iter().map(|(alias, _)| alias));
    forms.enumerate().for_each(|(index, form)| by_mnemonic.entry(form.mnemonic.clone()).or_default().push(index));
    spellings("spellings.rs", &by_mnemonic)
}

fn state() -> TokenStream {
    let constants = STATE.iter().enumerate().map(|(index, (name, doc))| {
        let (name, index) = (ident(name), number(index));
        quote!(#[doc = #doc] pub const #name: u8 = #index;)
    });
    let names = array("NAMES", quote!(&str), &STATE.map(|(name, _)| name.to_lowercase()));
    quote!(#(#constants)* #names)
}

/// The Rust for it.
fn scaling(scaling: Scaling) -> String {
    match scaling {
        Scaling::None => "Scaling::None".into(),
        Scaling::Relative(exponent) => format!("Scaling::Relative({exponent})"),
        Scaling::ElementBits(bits) => format!("Scaling::ElementBits({bits})"),
        Scaling::Scalar(exponent) => format!("Scaling::Scalar({exponent})"),
        Scaling::Mask => "Scaling::Mask".into(),
        Scaling::ElementGroup => "Scaling::ElementGroup".into(),
    }
}
