//! The pieces of Rust that all generators write.

use std::collections::HashMap;
use std::hash::Hash;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use crate::model::Enumeration;
use crate::model::bits::Field;

pub(crate) fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

pub(crate) fn number(value: impl TryInto<u64, Error: std::fmt::Debug>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().expect("table numbers are not negative"))
}

pub(crate) fn hex(value: u64) -> Literal {
    format!("{value:#04X}").parse().expect("a hexadecimal number is a literal")
}

/// A table of the generated code that holds each distinct entry once, in order of first use.
///
/// The compiler's time goes by the item, so whatever many forms have in common is an index into one of these.
pub(crate) struct Shared<K, Entry = TokenStream> {
    indices: HashMap<K, usize>,
    entries: Vec<Entry>,
}

impl<K: Eq + Hash, Entry> Shared<K, Entry> {
    pub fn new() -> Self {
        Self { indices: HashMap::new(), entries: Vec::new() }
    }

    pub fn index(&mut self, key: K, entry: impl FnOnce() -> Entry) -> usize {
        *self.indices.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.entries.len() - 1
        })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

/// A static array.
pub(crate) fn array(name: &str, element: TokenStream, entries: &[impl quote::ToTokens]) -> TokenStream {
    let (name, count) = (ident(name), number(entries.len()));
    quote!(pub(crate) static #name: [#element; #count] = [#(#entries),*];)
}

/// A constant expression of the type `Field<N>`, which has to be in scope.
impl quote::ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let pieces = self.0.iter().map(|&(mask, rotation)| {
            let (mask, rotation) = (hex(mask.into()), number(rotation));
            quote!((#mask, #rotation))
        });
        tokens.extend(quote!(Field::new(&[#(#pieces),*])));
    }
}

/// The path of a variant, such as `Access::Read`. Its type has to be in scope.
pub(crate) fn variant<T: Enumeration>(value: T) -> TokenStream {
    let (name, variant) = (ident(T::NAME), ident(value.name()));
    quote!(#name::#variant)
}

/// An enum of the model, for the assembler to have as its own. `head` has its attributes and its visibility.
pub(crate) fn definition<T: Enumeration>(head: TokenStream) -> TokenStream {
    let variants = T::VARIANTS.iter().map(|(name, doc)| {
        let name = ident(name);
        quote!(#(#[doc = #doc])* #name)
    });
    let (name, doc) = (ident(T::NAME), T::DOC);
    quote!(#(#[doc = #doc])* #head enum #name { #(#variants),* })
}

/// A number that the assembler has to agree on.
pub(crate) fn constant(name: &str, ty: TokenStream, value: usize) -> TokenStream {
    let (name, value) = (ident(name), number(value));
    quote!(pub(crate) const #name: #ty = #value;)
}

/// A stable sort. It sorts pairs of numbers whatever `T` is, because each further instance of the standard sort would
/// add to every user's build.
pub(crate) fn sort_by_number<T: Clone>(items: &mut Vec<T>, key: &dyn Fn(&T) -> usize) {
    let mut keys: Vec<(usize, usize)> = Vec::with_capacity(items.len());
    for item in &*items {
        keys.push((key(item), keys.len()));
    }
    keys.sort_unstable();
    *items = keys.iter().map(|&(_, index)| items[index].clone()).collect();
}
