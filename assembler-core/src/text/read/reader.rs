//! The state of a source text while it is read, and its statements.

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::conditions::Condition;
use super::macros::Macros;
use super::sections::Selection;
use super::syntax::Instructions;
use crate::error::Error;
use crate::text::input::cursor::Cursor;
use crate::text::input::error::TextError;
use crate::text::input::sources::Kind;
use crate::text::unit::options::Files;
use crate::text::unit::value::Value;
use crate::text::unit::{MAX_ERRORS, Unit};

/// How deep macros, repetitions and included files may nest.
pub const MAX_DEPTH: usize = 100;

/// One text on its way into a unit. A macro's expansion and an included file have a reader of their own.
pub struct Reader<'a> {
    /// The text that is left.
    pub cursor: Cursor<'a>,
    pub(super) unit: &'a mut Unit,
    pub(super) state: &'a mut State,
}

/// What only the reading needs.
#[derive(Default)]
pub(super) struct State {
    pub macros: Macros,
    pub conditions: Vec<Condition>,
    /// How many of the conditions are of the texts around the current one.
    pub outer_conditions: usize,
    /// What `.previous` goes back to.
    pub previous: Option<Selection>,
    /// What `.pushsection` has saved: the current section and the previous one.
    pub pushed: Vec<(Selection, Option<Selection>)>,
    /// Whether a name has been read that can have another value later.
    pub has_read_variable: bool,
    pub depth: usize,
    pub expanded_bytes: usize,
    pub leaving: Option<Leaving>,
    /// The bytes of the string that is being read.
    pub scratch: Vec<u8>,
}

/// Why no further statement of the current text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaving {
    /// `.exitm`
    Macro,
    /// `.end`, or a limit.
    All,
}

/// What statements need besides their text.
pub(crate) struct Context<'c> {
    pub isa: &'c mut dyn Instructions,
    pub files: Option<&'c mut dyn Files>,
}

/// Reads a whole text. The errors go into the unit.
pub(crate) fn read(source: &str, unit: &mut Unit, context: &mut Context<'_>) {
    let cursor = Cursor::new(source, 0, unit.abi.has_hash_comments);
    let mut reader = Reader { cursor, unit, state: &mut State::default() };
    for (name, number) in core::mem::take(&mut reader.unit.options.constants) {
        let result = reader.assign(&name, Value::number(number.into()), true, 0);
        result.unwrap_or_else(|error| reader.unit.report(error));
    }
    context.isa.begin(&mut reader);
    reader.statements(context);
    if reader.unit.errors.is_empty() {
        context.isa.end(&mut reader);
        reader.end_sections();
    }
}

impl<'a> Reader<'a> {
    /// Reads to the end of the cursor's text, and goes on after an error.
    fn statements(&mut self, context: &mut Context<'_>) {
        let outer = core::mem::replace(&mut self.state.outer_conditions, self.state.conditions.len());
        while self.state.leaving.is_none() && self.cursor.next_statement() {
            if let Err(error) = self.statement(context) {
                self.unit.report(error);
                if self.unit.errors.len() == MAX_ERRORS {
                    self.state.leaving = Some(Leaving::All);
                }
                self.cursor.skip_statement();
            }
        }
        let own = core::mem::replace(&mut self.state.outer_conditions, outer);
        if let Some(open) = self.state.conditions.drain(own..).next().filter(|_| self.state.leaving.is_none()) {
            self.unit.report(TextError::at(open.origin, "this condition has no `.endif`"));
        }
    }

    /// Reads one label, assignment, directive, macro or instruction.
    #[inline]
    fn statement(&mut self, context: &mut Context<'_>) -> Result<(), TextError> {
        let (before, start) = (self.cursor, self.cursor.offset());
        self.unit.origin = before.origin_of(start);
        let (position, expanded) = (self.buffer().position(), self.state.expanded_bytes);
        let result = match (self.cursor.any_word(), self.cursor.byte()) {
            (Some(name), b':') => {
                self.cursor.advance(1);
                self.define_label(name, start)?;
                self.buffer().list(position, format_args!("{name}:"));
                return Ok(());
            }
            (Some(name), b'=') => self.assignment(name, start),
            (Some(name), b'.') if self.cursor.eat_word(".req") => context.isa.name_register(name, self),
            (Some(name), _) if name.starts_with('.') => self.directive(name, start, context),
            (Some(name), _) if let Some(found) = self.state.macros.find(name) => self.invoke(&found, context),
            (None, b'"') => return self.quoted_definition(start),
            _ => {
                self.cursor = before;
                self.begin_code();
                context.isa.instruction(self)
            }
        };
        result.map_err(|error| self.with_suggestion(error, before, context.isa))?;
        if self.unit.options.has_listing && self.state.expanded_bytes == expanded {
            let line = self.cursor.text_since(start).lines().next().unwrap_or_default();
            self.buffer().list(position, line);
        }
        self.expect_end()
    }

    #[inline]
    pub(super) fn expect_end(&self) -> Result<(), TextError> {
        if self.cursor.at_statement_end() { Ok(()) } else { Err(self.cursor.expected("the end of the statement")) }
    }

    /// An error at the start of the statement.
    #[cold]
    pub fn refuse(&self, reason: impl core::fmt::Display) -> TextError {
        TextError::at(self.unit.origin, reason)
    }

    /// An error after which nothing more is read.
    #[cold]
    pub(super) fn stop(&mut self, reason: impl core::fmt::Display) -> TextError {
        self.state.leaving = Some(Leaving::All);
        self.refuse(reason)
    }

    #[inline]
    pub(super) fn located<T>(&self, offset: usize, result: Result<T, Error>) -> Result<T, TextError> {
        result.map_err(|error| self.cursor.error_at(offset, error))
    }

    /// How much more text may be added.
    pub(super) fn room_to_expand(&self) -> usize {
        self.unit.options.max_expansion_bytes - self.state.expanded_bytes
    }

    /// Counts text that is about to be added against the limit.
    pub(super) fn charge(&mut self, bytes: usize) -> Result<(), TextError> {
        if bytes > self.room_to_expand() {
            let most = self.unit.options.max_expansion_bytes;
            return Err(self.stop(format_args!("macros, repetitions and included files add more than {most} bytes")));
        }
        self.state.expanded_bytes += bytes;
        Ok(())
    }

    /// Reads another text, and then goes on with this one.
    pub(super) fn read_nested(&mut self, cursor: Cursor<'_>, context: &mut Context<'_>) -> Result<(), TextError> {
        if self.state.depth == MAX_DEPTH {
            return Err(self.stop(format_args!("macros, repetitions and included files nest deeper than {MAX_DEPTH}")));
        }
        let origin = self.unit.origin;
        self.state.depth += 1;
        Reader { cursor, unit: self.unit, state: self.state }.statements(context);
        self.state.depth -= 1;
        self.unit.origin = origin;
        Ok(())
    }

    /// As [`read_nested`](Self::read_nested), for a text that is new.
    pub(super) fn read_source(&mut self, text: &str, kind: Kind, context: &mut Context<'_>) -> Result<(), TextError> {
        let text: Rc<str> = text.into();
        let start = self.unit.sources.add(text.clone(), kind, self.unit.origin);
        self.read_nested(Cursor::new(&text, start, self.unit.abi.has_hash_comments), context)
    }

    /// Reads a list of items with commas between them. It can be empty.
    #[inline]
    pub fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), TextError>) -> Result<(), TextError> {
        let mut has_more = !self.cursor.at_statement_end();
        while has_more {
            item(self)?;
            has_more = self.cursor.eat(',');
        }
        Ok(())
    }
}
