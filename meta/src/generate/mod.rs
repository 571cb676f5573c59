//! The generators. They read the model, and know nothing of the tables or their DSLs.

#[cfg(feature = "aarch64")]
pub(crate) mod aarch64;
pub(crate) mod builder;
pub(crate) mod features;
pub(crate) mod forms;
#[cfg(feature = "isle")]
pub mod isle;
#[cfg(feature = "riscv")]
pub(crate) mod riscv;
mod selection;
pub(crate) mod text;
pub(crate) mod tokens;
#[cfg(feature = "x64")]
pub(crate) mod x64;

use proc_macro2::TokenStream;

/// One file of generated Rust.
#[derive(Clone, Debug)]
pub struct GeneratedFile {
    /// The name that the assembler includes it by.
    pub name: &'static str,
    /// Its contents.
    pub text: String,
}

impl GeneratedFile {
    pub(crate) fn new(name: &'static str, tokens: TokenStream) -> Self {
        // Some of clippy's lints take a time for each item that grows with the length of its line.
        Self { name, text: tokens.to_string().replace(" pub ", "\npub ").replace(" impl ", "\nimpl ") }
    }

    /// Appends items that are text already.
    pub(crate) fn with(mut self, items: &[String]) -> Self {
        items.iter().for_each(|item| self.text += item);
        self
    }
}
