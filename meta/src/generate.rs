//! The parts of the generator that no instruction set owns.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use crate::TableError;
use crate::error::Source;

/// One file of generated Rust.
#[derive(Clone, Debug)]
pub struct GeneratedFile {
    /// The name that the assembler includes it by.
    pub name: &'static str,
    /// Its contents.
    pub tokens: TokenStream,
}

/// The signature of an instruction set's generator. Its argument says whether a Cargo feature is on.
type Generator = fn(&dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError>;

/// The whole of an assembler's `build.rs`: writes what `generate` makes for the enabled features into `OUT_DIR`.
pub fn run_build_script(generate: Generator) -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        let features = env::var("CARGO_CFG_FEATURE")?;
        let folder = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
        for file in generate(&|feature| features.split(',').any(|enabled| enabled == feature))? {
            // Some of clippy's lints take a time for each item that grows with the length of its line.
            let text = file.tokens.to_string().replace(" pub ", "\npub ").replace(" impl ", "\nimpl ");
            fs::write(Path::new(&folder).join(file.name), text)?;
        }
        Ok(())
    };
    let Err(error) = write() else { return ExitCode::SUCCESS };
    error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    ExitCode::FAILURE
}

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
pub(crate) struct Shared<K> {
    indices: HashMap<K, usize>,
    entries: Vec<TokenStream>,
}

impl<K: Eq + Hash> Shared<K> {
    pub fn new() -> Self {
        Self { indices: HashMap::new(), entries: Vec::new() }
    }

    pub fn index(&mut self, key: K, entry: impl FnOnce() -> TokenStream) -> usize {
        *self.indices.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.entries.len() - 1
        })
    }

    pub fn entries(&self) -> &[TokenStream] {
        &self.entries
    }
}

/// A static array.
pub(crate) fn array(name: &str, element: TokenStream, entries: &[impl quote::ToTokens]) -> TokenStream {
    let (name, count) = (ident(name), number(entries.len()));
    quote!(pub(crate) static #name: [#element; #count] = [#(#entries),*];)
}

/// The type of a form: a named instance of its assembler's `Form`, whose impls are written once per operand count.
pub(crate) fn form_type(name: &str, row: &str, source: Source, slots: &TokenStream, index: usize) -> TokenStream {
    let doc = format!(" {row}\n\n Defined at `{source}`.");
    let (name, index) = (ident(name), number(index));
    quote!(#[doc = #doc] pub type #name<R = Physical> = Form<R, #slots, Id<#index>>;)
}

/// A second name for a form.
pub(crate) fn alias_type(name: &str, original: &str, row: &str, source: Source) -> TokenStream {
    let doc = format!(" {row}\n\n Another name for [`{original}`]. Defined at `{source}`.");
    let (name, original) = (ident(name), ident(original));
    quote!(#[doc = #doc] pub type #name<R = Physical> = #original<R>;)
}

/// The parser's index: each way to write a mnemonic, sorted, with the range of `CANDIDATES` that it can mean.
pub(crate) fn spellings(forms_by_spelling: &BTreeMap<String, Vec<usize>>) -> TokenStream {
    let mut candidates = Vec::new();
    let mut entries = Vec::new();
    for (spelling, forms) in forms_by_spelling {
        let (start, end) = (number(candidates.len()), number(candidates.len() + forms.len()));
        candidates.extend(forms.iter().map(|&form| number(form)));
        entries.push(quote!((#spelling, (#start, #end))));
    }
    let mut tokens = array("SPELLINGS", quote!((&str, (u16, u16))), &entries);
    tokens.extend(array("CANDIDATES", quote!(u16), &candidates));
    tokens
}
