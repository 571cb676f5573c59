//! Assembly text, in LLVM's syntax: statements, labels, expressions and directives.

mod cursor;
mod directives;
mod error;
mod expression;
mod frames;
mod linkage;
#[doc(hidden)]
pub mod lookup;
mod near;
mod symbols;

pub use error::TextError;
pub use expression::MAX_NESTING;
#[doc(hidden)]
pub use {cursor::Cursor, expression::Grammar, expression::Value};

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::support::did_you_mean;
use crate::{Architecture, Buffer, Code, ErrorKind, Feature, FeatureSet, SymbolRecord, Target};
use symbols::Symbols;

/// The longest source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// What an instruction set adds to the shared syntax. Only the assemblers implement it.
pub trait Syntax: Clone + Default {
    /// The extensions of the instruction set.
    type Feature: Feature;

    /// What the buffer has to know of it.
    #[doc(hidden)]
    const ARCHITECTURE: &'static Architecture;
    /// Starts a comment that runs to the end of the line, as `//` always does.
    #[doc(hidden)]
    const COMMENT: &'static str;
    /// The size of a `.word`.
    #[doc(hidden)]
    const WORD_BYTES: usize;
    /// Whether `.align` takes an exponent, like `.p2align`, rather than a number of bytes.
    #[doc(hidden)]
    const ALIGN_TAKES_EXPONENT: bool;
    /// Writes padding that can be executed.
    #[doc(hidden)]
    const NOPS: fn(&mut [u8]);
    /// The DWARF register and the offset that give the canonical frame address when a function starts.
    #[doc(hidden)]
    const ENTRY_CFA: (u16, i32);
    /// The names that [`directive`](Self::directive) knows, for suggestions.
    #[doc(hidden)]
    const DIRECTIVES: &'static [&'static str] = &[];

    /// Whether a word among the operands is certainly no slip of the finger, as the name of a register is.
    #[doc(hidden)]
    fn is_reserved(_word: &str) -> bool {
        false
    }

    /// The registers and keywords that can follow `mnemonic`, for suggestions.
    #[doc(hidden)]
    fn operand_words(_mnemonic: &str) -> Vec<Cow<'static, str>> {
        Vec::new()
    }

    /// The DWARF number of the register with this lower-case name.
    #[doc(hidden)]
    fn dwarf_register(name: &str) -> Option<u16>;

    /// Reads the instruction at the cursor and appends it to the buffer, if `target` can run it.
    #[doc(hidden)]
    fn instruction(&mut self, reader: &mut Reader<'_>, target: &FeatureSet<Self::Feature>) -> Result<(), TextError>;

    /// Reads the operands of the directive `name`, if it is one of this instruction set's own.
    #[doc(hidden)]
    fn directive(&mut self, _name: &str, _reader: &mut Reader<'_>) -> Option<Result<(), TextError>> {
        None
    }
}

/// A source text on its way into a buffer.
#[doc(hidden)]
#[derive(Debug)]
pub struct Reader<'a> {
    /// The text that is left.
    pub cursor: Cursor<'a>,
    /// The code so far.
    pub buffer: Buffer,
    /// Whether the user has given a target. Without one, every instruction is accepted but none presumed.
    pub has_target: bool,
    symbols: Symbols<'a>,
    declarations: linkage::Declarations<'a>,
    frame: Option<frames::Frame>,
    is_object: bool,
}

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

    /// Assembles a program for an object file. A [`Symbol`](crate::Symbol) in its relocations is an index into the table that comes
    /// with it. References to global labels, and to those that are never defined, are left to the linker.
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
        let buffer = Buffer::for_architecture(S::ARCHITECTURE, self.listing);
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

impl<'a> Reader<'a> {
    fn finish(self, may_relocate: bool) -> Result<Code, TextError> {
        let Self { cursor, mut buffer, symbols, .. } = self;
        buffer.finish_located(may_relocate).map_err(|(error, origin)| match *error.kind() {
            ErrorKind::Unresolved(Target::Label(label)) if let Some((name, first_use)) = symbols.first_use(label) => {
                let defined = symbols.named().filter(|&(_, label)| buffer.is_bound(label)).map(|(name, _)| name);
                let near = did_you_mean(name, defined.chain(symbols.constants()));
                cursor.error_at(first_use, format_args!("label `{name}` is used but never defined{near}"))
            }
            _ => cursor.error_at(origin, error),
        })
    }

    /// Reads one label, assignment, directive or instruction.
    fn statement<S: Syntax>(&mut self, syntax: &mut S, target: &FeatureSet<S::Feature>) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let position = self.buffer.position();
        self.buffer.origin = start;
        let before_name = self.cursor;
        match self.cursor.word() {
            Some(name) if self.cursor.eat(':') => {
                self.define_label(name, start)?;
                self.buffer.list(position, format_args!("{name}:"));
                return Ok(());
            }
            Some(name) if self.cursor.eat('=') => self.define_constant(name, start)?,
            Some(name) if name.starts_with('.') => {
                let result = syntax.directive(name, self).unwrap_or_else(|| self.directive::<S>(name, start));
                result.map_err(|error| self.with_suggestion::<S>(error, before_name))?;
            }
            _ => {
                self.cursor = before_name;
                syntax.instruction(self, target).map_err(|error| self.with_suggestion::<S>(error, before_name))?;
            }
        }
        self.buffer.list(position, self.cursor.text_since(start));
        if self.cursor.at_statement_end() { Ok(()) } else { Err(self.cursor.expected("the end of the statement")) }
    }
}
