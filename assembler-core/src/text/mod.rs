//! Assembly text, in LLVM's syntax: statements, labels, expressions and directives.

pub(crate) mod cursor;
mod directives;
mod error;
pub(crate) mod expression;
mod frames;
mod linkage;
pub(crate) mod lookup;
pub(crate) mod reader;
mod suggestions;
mod symbols;
pub(crate) mod syntax;

use alloc::vec::Vec;

use self::cursor::Cursor;
pub use self::error::TextError;
pub use self::expression::MAX_NESTING;
use self::reader::Reader;
use self::symbols::Symbols;
pub use self::syntax::Syntax;
use crate::buffer::Buffer;
use crate::code::Code;
use crate::code::linkage::SymbolRecord;
use crate::features::FeatureSet;

/// The longest source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// Assembles text. Each assembler has this as its `Parser`.
#[derive(Clone, Debug)]
pub struct Parser<S: Syntax> {
    syntax: S,
    target: Option<FeatureSet<S::Feature>>,
    listing: bool,
    relocations: bool,
}

impl<S: Syntax> Default for Parser<S> {
    fn default() -> Self {
        Self { syntax: S::default(), target: None, listing: false, relocations: true }
    }
}

impl<S: Syntax> Parser<S> {
    /// A parser that takes every extension. Where RISC-V leaves it a choice of instructions, it keeps to `rv64gc`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses the instructions that `target` cannot run, and chooses among all that it can.
    #[must_use]
    pub fn target(self, target: FeatureSet<S::Feature>) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Keeps each statement's text for [`Code::listing`].
    #[must_use]
    pub fn with_listing(self) -> Self {
        Self { listing: true, ..self }
    }

    /// Refuses what needs a relocation, for code that is used as plain bytes.
    #[must_use]
    pub fn without_relocations(self) -> Self {
        Self { relocations: false, ..self }
    }

    /// Assembles a whole program, each instruction in its shortest form, and stops at the first error.
    pub fn assemble(&self, source: &str) -> Result<Code, TextError> {
        self.read(source, false)?.finish(self.relocations)
    }

    /// Assembles a program for an object file. A [`Symbol`](crate::Symbol) in its relocations is an index into the
    /// table that comes with it. References to global labels, and to those that are never defined, are left to the
    /// linker.
    pub fn assemble_object(&self, source: &str) -> Result<(Code, Vec<SymbolRecord>), TextError> {
        let mut reader = self.read(source, true)?;
        let (cursor, table) = (reader.cursor, reader.symbol_table());
        reader.link(&table)?;
        let code = reader.finish(true)?;
        let symbols = table.iter().map(|entry| entry.record(&code, &cursor)).collect::<Result<_, _>>()?;
        Ok((code, symbols))
    }

    fn read<'a>(&self, source: &'a str, is_object: bool) -> Result<Reader<'a>, TextError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(TextError::after("", format_args!("the text is longer than {MAX_SOURCE_BYTES} bytes")));
        }
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let buffer = if self.listing { Buffer::with_listing() } else { Buffer::new() }.of_architecture(S::ARCHITECTURE);
        let mut reader = Reader {
            cursor: Cursor::new(source, &S::COMMENT),
            buffer,
            has_target: self.target.is_some(),
            symbols: Symbols::for_text(source.len()),
            declarations: linkage::Declarations::default(),
            frame: None,
            is_object,
        };
        let (mut syntax, target) = (self.syntax.clone(), self.target.unwrap_or_else(FeatureSet::all));
        while reader.cursor.next_statement() {
            reader.statement(&mut syntax, &target)?;
        }
        match &reader.frame {
            Some(frame) => Err(reader.cursor.error_at(frame.origin, "`.cfi_startproc` has no `.cfi_endproc`")),
            None => Ok(reader),
        }
    }
}
