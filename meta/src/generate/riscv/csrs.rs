//! Writes a constant for each control and status register, and their names sorted by number and by name.

use proc_macro2::TokenStream;
use quote::quote;

use crate::generate::tokens::{array, hex, ident, number};
use crate::model::riscv::CsrNames;

pub fn generate(names: &CsrNames) -> TokenStream {
    let mut all: Vec<(u16, &str)> = names.printed.iter().map(|(value, name)| (*value, name.as_str())).collect();
    let entries = |all: &[(u16, &str)]| -> Vec<_> {
        all.iter().map(|&(value, name)| (number(value), name)).map(|(value, name)| quote!((#value, #name))).collect()
    };
    let constants = all.iter().map(|&(value, name)| {
        let doc = format!(" `{name}`, at {value:#05X}.");
        let (name, value) = (ident(&name.to_uppercase()), hex(value.into()));
        quote!(#[doc = #doc] pub const #name: Csr = Csr(#value);)
    });
    let mut tokens: TokenStream = constants.collect();
    tokens.extend(array("BY_NUMBER", quote!((u16, &str)), &entries(&all)));
    all.extend(names.spellings);
    all.sort_by_key(|&(_, name)| name);
    tokens.extend(array("BY_NAME", quote!((u16, &str)), &entries(&all)));
    tokens
}
