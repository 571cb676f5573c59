//! The state of a source text while it is read, and its statements.

use super::cursor::Cursor;
use super::error::TextError;
use super::symbols::Symbols;
use super::syntax::Syntax;
use super::{frames, linkage};
use crate::buffer::Buffer;
use crate::code::Code;
use crate::error::ErrorKind;
use crate::features::FeatureSet;
use crate::label::Target;
use crate::suggest::did_you_mean;

/// A source text on its way into a buffer.
#[derive(Debug)]
pub struct Reader<'a> {
    /// The text that is left.
    pub cursor: Cursor<'a>,
    /// The code so far.
    pub buffer: Buffer,
    /// Whether the user has given a target. Without one, every instruction is accepted but none presumed.
    pub has_target: bool,
    pub(super) symbols: Symbols<'a>,
    pub(super) declarations: linkage::Declarations<'a>,
    pub(super) frame: Option<frames::Frame>,
    pub(super) is_object: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn finish(self, may_relocate: bool) -> Result<Code, TextError> {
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
    pub(super) fn statement<S: Syntax>(
        &mut self,
        syntax: &mut S,
        target: &FeatureSet<S::Feature>,
    ) -> Result<(), TextError> {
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
