//! `.if` and its kin.

use super::directives::{DIRECTIVES, Directive};
use super::reader::Reader;
use crate::text::input::cursor::{Cursor, string_len};
use crate::text::input::error::{Origin, TextError};
use crate::text::unit::value::Operator;

/// What an `.if` asks. Each `bool` is the answer that makes it hold.
#[derive(Clone, Copy)]
pub(super) enum Test {
    /// How a number compares with zero.
    Number(Operator),
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
}

/// An `.if` of which a branch is being read.
pub(super) struct Condition {
    pub origin: Origin,
    has_else: bool,
}

/// Moves past the name of the next directive that all instruction sets share. The result has the offset of the name.
pub(super) fn next_directive(cursor: &mut Cursor<'_>) -> Option<(usize, Directive)> {
    while cursor.next_statement() {
        let start = cursor.offset();
        let word = cursor.any_word();
        if cursor.eat(':') {
            continue;
        }
        if let Some(&(_, directive)) = word.filter(|word| word.starts_with('.')).and_then(|word| DIRECTIVES.find(word))
        {
            return Some((start, directive));
        }
        cursor.skip_statement();
    }
    None
}

impl Reader<'_> {
    pub(super) fn begin_condition(&mut self, test: Test) -> Result<(), TextError> {
        self.state.conditions.push(Condition { origin: self.unit.origin, has_else: false });
        let mut holds = self.holds(test);
        loop {
            match holds {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                // Neither branch is read, since either might be the wrong one.
                Err(error) => return self.skip_to_end().and(Err(error)),
            }
            holds = match self.skip_branch()? {
                Directive::ElseIf => self.holds(Test::Number(Operator::NotEqual)),
                _ => return Ok(()),
            };
        }
    }

    /// `.else` or `.elseif` after the branch that was read.
    pub(super) fn leave_branch(&mut self, name: &str, is_else: bool) -> Result<(), TextError> {
        if self.state.conditions.len() == self.state.outer_conditions {
            return Err(self.refuse(format_args!("`{name}` has no `.if` before it")));
        }
        let begun = self.begin_branch(is_else, self.unit.origin);
        self.skip_to_end().and(begun)
    }

    pub(super) fn end_condition(&mut self) -> Result<(), TextError> {
        if self.state.conditions.len() == self.state.outer_conditions {
            return Err(self.refuse("`.endif` has no `.if` before it"));
        }
        self.state.conditions.pop();
        Ok(())
    }

    fn begin_branch(&mut self, is_else: bool, origin: Origin) -> Result<(), TextError> {
        let condition = self.state.conditions.last_mut().expect("a condition is open");
        match core::mem::replace(&mut condition.has_else, is_else) {
            true => Err(TextError::at(origin, "this condition has had its `.else`")),
            false => Ok(()),
        }
    }

    fn skip_to_end(&mut self) -> Result<(), TextError> {
        while !matches!(self.skip_branch()?, Directive::EndIf) {}
        Ok(())
    }

    /// Moves past the `.else`, `.elseif` or `.endif` that ends the branch.
    fn skip_branch(&mut self) -> Result<Directive, TextError> {
        let mut depth = 0;
        loop {
            self.cursor.skip_statement();
            match next_directive(&mut self.cursor) {
                None => {
                    let open = self.state.conditions.pop().expect("a condition is open");
                    return Err(TextError::at(open.origin, "this condition has no `.endif`"));
                }
                Some((_, Directive::If(_))) => depth += 1,
                Some((_, Directive::EndIf)) if depth > 0 => depth -= 1,
                Some((_, Directive::EndIf)) => return self.end_condition().map(|()| Directive::EndIf),
                Some((start, next @ (Directive::Else | Directive::ElseIf))) if depth == 0 => {
                    return self
                        .begin_branch(matches!(next, Directive::Else), self.cursor.origin_of(start))
                        .map(|()| next);
                }
                Some(_) => {}
            }
        }
    }

    fn holds(&mut self, test: Test) -> Result<bool, TextError> {
        let holds = match test {
            Test::Number(operator) => operator.apply(self.number()?, 0).is_ok_and(|truth| truth.number != 0),
            Test::Defined(wanted) => self.symbol_name().map(|name| self.is_defined(&name))? == wanted,
            Test::Blank(wanted) => self.cursor.rest_of_statement()?.is_empty() == wanted,
            Test::SameText(wanted) => {
                let (before, text) = (self.cursor, self.cursor.rest_of_statement()?);
                let first = if text.starts_with('"') { string_len(text.as_bytes()) } else { 0 };
                let comma =
                    first + text[first..].find(',').ok_or_else(|| before.error("this needs two texts and a comma"))?;
                (unquoted(&text[..comma]) == unquoted(&text[comma + 1..])) == wanted
            }
            Test::SameString(wanted) => {
                let first = self.cursor.string()?;
                self.cursor.expect(',')?;
                (first == self.cursor.string()?) == wanted
            }
        };
        self.expect_end().map(|()| holds)
    }
}

/// An operand of `.ifc`, which can be in single quotes.
fn unquoted(text: &str) -> &str {
    let text = text.trim_ascii();
    text.strip_prefix('\'').and_then(|inner| inner.strip_suffix('\'')).unwrap_or(text)
}
