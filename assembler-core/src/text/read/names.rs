//! Labels, numbered labels and assignments.

use alloc::borrow::Cow;

use super::expression::Grammar;
use super::reader::Reader;
use crate::text::input::error::TextError;
use crate::text::unit::symbols::{Definition, Symbol};
use crate::text::unit::value::{SymbolId, Value};

/// The ways to give a symbol a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Assignment {
    /// `.set`
    Variable,
    /// `.equiv`
    Final,
    /// `.eqv`, whose expression GNU as evaluates anew at each use.
    Formula,
}

/// Whether `word` refers to a numbered label, as `1b` and `1f` do.
pub(super) fn is_numbered_reference(word: &str) -> bool {
    word.strip_suffix(['b', 'f', 'B', 'F']).is_some_and(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()))
}

impl<'a> Reader<'a> {
    /// Whether `name` has been defined as a number.
    #[inline]
    pub fn is_constant(&self, name: &str) -> bool {
        self.unit.symbols.find(name).is_some_and(|id| self.unit.symbols.constant(id).is_some())
    }

    /// Whether `name` has been defined as anything.
    pub fn is_defined(&self, name: &str) -> bool {
        self.unit.symbols.find(name).is_some_and(|id| self.unit.symbols[id].definition != Definition::None)
    }

    /// The name of the symbol that `value` adds.
    pub fn name_in(&self, value: Value) -> Option<&str> {
        value.label.map(|id| self.unit.symbols.name(id))
    }

    /// Reads the name of a symbol, which can be in quotes.
    #[inline]
    pub(super) fn symbol_name(&mut self) -> Result<Cow<'a, str>, TextError> {
        let offset = self.cursor.offset();
        if self.cursor.byte() == b'"' {
            return self.cursor.string().and_then(|name| self.check_not_empty(&name, offset).map(|()| name.into()));
        }
        let name = self.cursor.any_word().ok_or_else(|| self.cursor.expected("a name"))?;
        self.check_name(name, offset).map(|()| name.into())
    }

    /// Reads the name of a symbol that a directive says something about.
    pub(super) fn declared(&mut self) -> Result<SymbolId, TextError> {
        let id = self.mentioned()?;
        self.unit.symbols[id].flags |= Symbol::DECLARED;
        Ok(id)
    }

    /// Reads the name of a symbol, which does not by that go into the object.
    pub(super) fn mentioned(&mut self) -> Result<SymbolId, TextError> {
        let origin = self.cursor.origin_of(self.cursor.offset());
        self.symbol_name().map(|name| self.unit.symbols.named(&name, origin))
    }

    /// The value of the name at `offset`. One that is new may be defined later, or by another file.
    #[inline]
    pub fn look_up(&mut self, name: &str, offset: usize) -> Result<Value, TextError> {
        if name == "." {
            self.state.has_read_variable = true;
            return Ok(Value::of(self.unit.label_here()));
        }
        self.check_not_empty(name, offset)?;
        let symbols = &mut self.unit.symbols;
        let id = symbols.named(name, self.cursor.origin_of(offset));
        self.state.has_read_variable |= symbols[id].has(Symbol::VARIABLE);
        Ok(symbols.constant(id).map(Value::number).unwrap_or_else(|| {
            symbols[id].flags |= Symbol::REFERENCED;
            Value::of(id)
        }))
    }

    /// The value of `1b` or `1f`.
    pub(super) fn numbered(&mut self, word: &str, offset: usize) -> Result<Value, TextError> {
        let (number, direction) = word.split_at(word.len() - 1);
        let key = self.label_number(number, offset)?;
        let symbols = &mut self.unit.symbols;
        let numbered = symbols.numbered.entry(key).or_default();
        let id = match (direction, numbered.latest, numbered.awaited) {
            ("b" | "B", Some(id), _) | ("f" | "F", _, Some(id)) => id,
            ("b" | "B", None, _) => {
                return Err(self.cursor.error_at(offset, format_args!("`{word}` has no label `{number}:` before it")));
            }
            _ => {
                let id = symbols.unlisted(word, self.cursor.origin_of(offset), Symbol::TEMPORARY);
                *symbols.numbered.entry(key).or_default().awaited.insert(id)
            }
        };
        Ok(Value::of(id))
    }

    /// A macro can paste any digits together, so a leading zero does not make them octal.
    fn label_number(&self, digits: &str, offset: usize) -> Result<u64, TextError> {
        digits.parse().or_else(|_| self.literal(Grammar::Gnu, digits, offset))
    }

    pub(super) fn define_label(&mut self, name: &str, offset: usize) -> Result<(), TextError> {
        if !name.starts_with(|first: char| first.is_ascii_digit()) || is_numbered_reference(name) {
            return self.check_name(name, offset).and_then(|()| self.define_named_label(name, offset));
        }
        let (key, here) = (self.label_number(name, offset)?, self.unit.here());
        let symbols = &mut self.unit.symbols;
        let awaited = symbols.numbered.entry(key).or_default().awaited.take();
        let id = awaited.unwrap_or_else(|| symbols.anonymous(here, self.unit.origin));
        symbols[id].definition = here;
        symbols.numbered.entry(key).or_default().latest = Some(id);
        Ok(())
    }

    #[inline]
    fn define_named_label(&mut self, name: &str, offset: usize) -> Result<(), TextError> {
        let id = self.unit.symbols.named(name, self.cursor.origin_of(offset));
        let here = self.unit.here();
        self.define(id, here, offset)
    }

    /// Gives a symbol its one definition.
    #[inline]
    pub(super) fn define(&mut self, id: SymbolId, definition: Definition, offset: usize) -> Result<(), TextError> {
        if self.unit.symbols[id].definition == Definition::None {
            self.unit.symbols[id].definition = definition;
            return Ok(());
        }
        let name = self.unit.symbols.name(id);
        Err(match self.unit.symbols[id].definition {
            Definition::Label { .. } => self.cursor.error_at(offset, format_args!("label `{name}` is defined twice")),
            Definition::Common { .. } => self.cursor.error_at(offset, format_args!("`{name}` is already common")),
            _ => self.cursor.error_at(offset, format_args!("`{name}` is already a constant")),
        })
    }

    /// `"name":` or `"name" = value`
    pub(super) fn quoted_definition(&mut self, start: usize) -> Result<(), TextError> {
        let name = self.symbol_name()?;
        if self.cursor.eat(':') {
            return self.define_named_label(&name, start);
        }
        self.cursor.expect('=')?;
        let value = self.expression()?;
        self.assign(&name, value, true, start).and_then(|()| self.expect_end())
    }

    /// The rest of `name = value`, of `name == value`, or of `. = offset`.
    pub(super) fn assignment(&mut self, name: &str, offset: usize) -> Result<(), TextError> {
        self.cursor.advance(1);
        if name == "." {
            return self.advance_to();
        }
        self.check_name(name, offset)?;
        let kind = if self.cursor.eat('=') { Assignment::Formula } else { Assignment::Variable };
        self.read_value_of(name, kind, offset)
    }

    pub(super) fn set(&mut self, kind: Assignment) -> Result<(), TextError> {
        let offset = self.cursor.offset();
        if self.cursor.eat_word(".") {
            return self.cursor.expect(',').and_then(|()| self.advance_to());
        }
        let name = self.symbol_name()?;
        self.cursor.expect(',')?;
        self.read_value_of(&name, kind, offset)
    }

    fn read_value_of(&mut self, name: &str, kind: Assignment, offset: usize) -> Result<(), TextError> {
        self.state.has_read_variable = false;
        let value = self.expression()?;
        if kind == Assignment::Formula && self.state.has_read_variable {
            return Err(self.refuse("`.eqv` and `==` are not supported with `.` or a name that `.set` can change"));
        }
        self.assign(name, value, kind == Assignment::Variable, offset)
    }

    /// A later value of a variable holds from there on. A use before all of them means the first.
    pub(super) fn assign(
        &mut self,
        name: &str,
        value: Value,
        is_variable: bool,
        offset: usize,
    ) -> Result<(), TextError> {
        if value.specifier.is_some() {
            return Err(self.cursor.error_at(offset, "a symbol cannot stand for a relocation"));
        }
        // Aliases of aliases are resolved at once, so that one step finds the label.
        let value = self.unit.substitute(value, |id| self.unit.symbols.alias(id)).unwrap_or(value);
        let value = value.within_64_bits().map_err(|reason| self.cursor.error_at(offset, reason))?;
        let symbols = &mut self.unit.symbols;
        let mut id = symbols.named(name, self.cursor.origin_of(offset));
        if is_variable && symbols[id].has(Symbol::VARIABLE) {
            id = if symbols[id].has(Symbol::REFERENCED) { symbols.replace(id) } else { id };
            symbols[id].definition = Definition::None;
        }
        let definition = symbols.definition_of(value, None);
        self.define(id, definition, offset)?;
        self.unit.symbols[id].flags |= if is_variable { Symbol::VARIABLE } else { 0 };
        Ok(())
    }

    #[inline]
    fn check_name(&self, name: &str, offset: usize) -> Result<(), TextError> {
        if name == "." || name.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(self.cursor.error_at(offset, format_args!("`{name}` cannot be a name")));
        }
        Ok(())
    }

    #[inline]
    fn check_not_empty(&self, name: &str, offset: usize) -> Result<(), TextError> {
        if name.is_empty() { Err(self.cursor.error_at(offset, "a name cannot be empty")) } else { Ok(()) }
    }
}
