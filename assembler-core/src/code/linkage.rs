//! The names that a linker sees.

use alloc::string::String;

/// An entry of an object file's symbol table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolRecord {
    /// Its name.
    pub name: String,
    /// Where it is in the code, or `None` if another file defines it.
    pub offset: Option<usize>,
    /// The bytes that belong to it, or zero.
    pub size: u64,
    /// Which files see it.
    pub binding: Binding,
    /// Whether it leaves the program or library that it is linked into.
    pub visibility: Visibility,
    /// What it names.
    pub kind: SymbolKind,
}

/// Which object files see a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// Only its own.
    #[default]
    Local,
    /// All.
    Global,
    /// All, but a global one of the same name wins, and it may stay undefined.
    Weak,
}

/// Whether a symbol leaves the program or shared library that it is linked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// It is exported, and another definition may take its place.
    #[default]
    Default,
    /// It is not exported.
    Hidden,
    /// It is exported, and no other definition takes its place.
    Protected,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// It is not stated.
    #[default]
    Unknown,
    /// A function.
    Function,
    /// Data.
    Data,
    /// Data of which each thread has its own copy.
    ThreadLocal,
}
