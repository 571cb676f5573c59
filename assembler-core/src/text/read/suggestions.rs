//! Suggestions for the names in a source text.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::reader::Reader;
use super::syntax::Instructions;
use crate::suggest::did_you_mean;
use crate::text::input::cursor::Cursor;
use crate::text::input::error::TextError;

/// More than any valid instruction has.
const MOST_WORDS: usize = 24;

/// Each name in the statement at `cursor` with its offset, and with the `%` before it.
fn names(mut cursor: Cursor<'_>) -> Vec<(&str, usize)> {
    let mut names = Vec::new();
    while let Some(first) = cursor.peek().filter(|_| !cursor.at_statement_end() && names.len() < MOST_WORDS) {
        if first == '"' {
            break;
        }
        let start = cursor.offset();
        let has_sign = cursor.eat('%');
        match cursor.word() {
            Some(word) if word.starts_with(|first: char| !first.is_ascii_digit()) => {
                let text = cursor.text_since(start);
                names.push(if text.len() == word.len() + usize::from(has_sign) {
                    (text, start)
                } else {
                    (word, start)
                });
            }
            None if !has_sign => drop(cursor.eat(first)),
            _ => {}
        }
    }
    names
}

impl Reader<'_> {
    /// Adds a suggestion to the error of the statement at `start`, if one of its operands looks mistyped. This applies
    /// to any error, since a mistyped register is usually read as a label and fails in some other way.
    #[cold]
    pub(super) fn with_suggestion(&self, error: TextError, start: Cursor<'_>, isa: &dyn Instructions) -> TextError {
        let names = names(start);
        let Some(((mnemonic, _), operands)) = names.split_first().filter(|_| !error.message().ends_with('?')) else {
            return error;
        };
        let near_macros = did_you_mean(mnemonic, self.state.macros.names());
        if error.origin() == self.unit.origin && self.state.macros.find(mnemonic).is_none() && !near_macros.is_empty() {
            return error.followed_by(near_macros);
        }
        let symbols = &self.unit.symbols;
        // Only the part before a dot is compared. The forms check an arrangement or a mask suffix.
        let stems = operands.iter().map(|&(name, offset)| (name, name.split('.').next().unwrap_or(name), offset));
        let unknown =
            stems.filter(|&(name, stem, _)| !stem.is_empty() && !isa.is_reserved(stem) && !self.is_defined(name));
        let mut words: Option<Vec<Cow<'static, str>>> = None;
        for (name, stem, offset) in unknown {
            let takes_registers = !mnemonic.starts_with('.') || mnemonic.to_ascii_lowercase().starts_with(".cfi_");
            let words =
                words.get_or_insert_with(|| if takes_registers { isa.operand_words(mnemonic) } else { Vec::new() });
            let is_known = words.iter().any(|word| word.eq_ignore_ascii_case(stem));
            let constants = symbols.defined_names().filter(|it| symbols.constant(it.0).is_some()).map(|it| it.1);
            let near = did_you_mean(stem, words.iter().map(|word| &**word).chain(constants));
            if !is_known && !near.is_empty() && !start.may_define(name) {
                let is_at_fault =
                    start.origin_of(offset) == error.origin() || error.message().contains(&["`", stem, "`"].concat());
                return error.followed_by(if is_at_fault { near } else { near.replacing(stem) });
            }
        }
        error
    }
}
