//! Assembly text, in the syntax of GNU as and LLVM: statements, labels, expressions, directives and macros.

pub(crate) mod finish;
pub(crate) mod input;
pub(crate) mod read;
pub(crate) mod unit;

use alloc::vec::Vec;

use self::finish::Finisher;
use self::finish::object::Object;
pub use self::input::error::TextError;
pub use self::read::expression::MAX_NESTING;
pub use self::read::macros::MAX_PARAMETERS;
pub use self::read::reader::MAX_DEPTH;
use self::read::reader::{Context, read};
pub use self::read::syntax::Syntax;
use self::read::syntax::{Instructions, Target};
pub use self::unit::MAX_ERRORS;
pub use self::unit::options::MAX_EXPANSION_BYTES;
use self::unit::options::{Files, Options};
use self::unit::{Output, Unit};
use crate::code::Code;
use crate::code::linkage::SymbolRecord;
use crate::features::FeatureSet;

/// The longest source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// Assembles text into one block of code. Each assembler has this as its `Parser`. The crate `opsmith-as` makes object
/// files with sections from the same text.
#[derive(Clone, Debug)]
pub struct Parser<S: Syntax> {
    syntax: S,
    target: Option<FeatureSet<S::Feature>>,
    options: Options,
    relocations: bool,
}

impl<S: Syntax> Default for Parser<S> {
    fn default() -> Self {
        Self { syntax: S::default(), target: None, options: Options::default(), relocations: true }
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
    pub fn with_listing(mut self) -> Self {
        self.options.has_listing = true;
        self
    }

    /// Refuses what needs a relocation, for code that is used as plain bytes.
    #[must_use]
    pub fn without_relocations(self) -> Self {
        Self { relocations: false, ..self }
    }

    /// Lowers the limits on the size of the code and on the text that macros add to `bytes` each, for a text that is
    /// not trusted.
    #[must_use]
    pub fn with_limit(mut self, bytes: usize) -> Self {
        self.options.max_bytes = self.options.max_bytes.min(bytes);
        self.options.max_expansion_bytes = self.options.max_expansion_bytes.min(bytes);
        self
    }

    /// Assembles a whole program, each instruction in its shortest form.
    pub fn assemble(&self, source: &str) -> Result<Code, TextError> {
        self.assemble_with(source, None)
    }

    /// Assembles a program that is linked to others. A [`Symbol`](crate::Symbol) in its relocations is an index into
    /// the table that comes with it. References to global labels, and to those that are never defined, are left to the
    /// linker.
    pub fn assemble_object(&self, source: &str) -> Result<(Code, Vec<SymbolRecord>), TextError> {
        self.run(source, Output::CodeAndSymbols, None, |finisher| finisher.into_code())
    }

    fn run<T>(
        &self,
        source: &str,
        output: Output,
        files: Option<&mut dyn Files>,
        finish: fn(Finisher<'_>) -> Result<T, TextError>,
    ) -> Result<T, TextError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(TextError::after("", format_args!("the text is longer than {MAX_SOURCE_BYTES} bytes")));
        }
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let target = Target { features: self.target.unwrap_or_else(FeatureSet::all), is_named: self.target.is_some() };
        let (mut isa, mut unit) =
            ((self.syntax.clone(), target), Unit::new(S::ABI, output, self.options.clone(), source));
        read(source, &mut unit, &mut Context { isa: &mut isa, files: files.map(|files| files as _) });
        finish(Finisher::new(unit, source, &|| isa.operand_words("")))
    }
}

/// For `opsmith-as`.
#[doc(hidden)]
impl<S: Syntax> Parser<S> {
    /// Replaces what the methods above have set, but for the target.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// As [`assemble`](Self::assemble), with a source of included files.
    pub fn assemble_with(&self, source: &str, files: Option<&mut dyn Files>) -> Result<Code, TextError> {
        let output = if self.relocations { Output::Code } else { Output::Bytes };
        self.run(source, output, files, |finisher| finisher.into_code()).map(|(code, _)| code)
    }

    /// Assembles a text with sections.
    pub fn assemble_sections(&self, source: &str, files: &mut dyn Files) -> Result<Object, TextError> {
        self.run(source, Output::Object, Some(files), |finisher| finisher.into_object())
    }
}
