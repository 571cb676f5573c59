//! The names of a source text: labels, numbered labels and constants.

use hashbrown::HashMap;

use super::error::TextError;
use super::expression::{Grammar, Value};
use super::reader::Reader;
use crate::error::ErrorKind;
use crate::label::Label;

#[derive(Debug, Default)]
pub(super) struct Symbols<'a> {
    labels: HashMap<&'a str, Mention>,
    numbered: HashMap<u64, Numbered<'a>>,
    constants: HashMap<&'a str, i128>,
}

#[derive(Clone, Copy, Debug)]
struct Mention {
    label: Label,
    first: usize,
}

#[derive(Debug, Default)]
struct Numbered<'a> {
    latest: Option<Label>,
    /// The first `1f` that waits for the next `1:`.
    awaited: Option<(&'a str, Mention)>,
}

impl<'a> Symbols<'a> {
    /// Reserves room for the labels that a compiler's output of this size has, since growing the table hashes every
    /// name again.
    pub fn for_text(bytes: usize) -> Self {
        const BYTES_PER_LABEL: usize = 256;
        Self { labels: HashMap::with_capacity(bytes / BYTES_PER_LABEL), ..Self::default() }
    }

    /// In no order.
    pub fn named(&self) -> impl Iterator<Item = (&'a str, Label)> {
        self.labels.iter().map(|(name, mention)| (*name, mention.label))
    }

    /// In no order.
    pub fn constants(&self) -> impl Iterator<Item = &'a str> {
        self.constants.keys().copied()
    }

    /// The name of `label`, and where it first appears.
    pub fn first_use(&self, label: Label) -> Option<(&'a str, usize)> {
        let named = self.labels.iter().map(|(name, mention)| (*name, *mention));
        let mut all = named.chain(self.numbered.values().filter_map(|numbered| numbered.awaited));
        all.find(|(_, mention)| mention.label == label).map(|(name, mention)| (name, mention.first))
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `word` refers to a numbered label, as `1b` and `1f` do.
pub(super) fn is_numbered_reference(word: &str) -> bool {
    word.strip_suffix(['b', 'f', 'B', 'F']).is_some_and(is_number)
}

impl<'a> Reader<'a> {
    /// Whether `name` has been defined as a constant.
    #[inline]
    pub fn is_constant(&self, name: &str) -> bool {
        self.symbols.constants.contains_key(name)
    }

    /// The value of the name at `offset`. A name that is new is taken for a label that comes later.
    pub(super) fn look_up(&mut self, name: &'a str, offset: usize) -> Result<Value, TextError> {
        if let Some(&constant) = self.symbols.constants.get(name) {
            return Ok(Value::number(constant));
        }
        let label = match name.split_at(name.len() - 1) {
            (number, "b" | "B") if is_number(number) => {
                let key = self.literal(Grammar::Gnu, number, offset)?;
                self.symbols.numbered.get(&key).and_then(|numbered| numbered.latest).ok_or_else(|| {
                    self.cursor.error_at(offset, format_args!("`{name}` has no label `{number}:` before it"))
                })?
            }
            (number, "f" | "F") if is_number(number) => {
                let key = self.literal(Grammar::Gnu, number, offset)?;
                let awaited = &mut self.symbols.numbered.entry(key).or_default().awaited;
                awaited.get_or_insert_with(|| (name, Mention { label: self.buffer.label(), first: offset })).1.label
            }
            ("", ".") => {
                let label = self.buffer.label();
                self.buffer.bind_unlisted(label).map_err(|error| self.cursor.error_at(offset, error))?;
                label
            }
            _ => self.named_label(name, offset),
        };
        // A branch to another file goes through the procedure linkage table whether or not it says so.
        if self.cursor.eat('@') && !self.cursor.word().is_some_and(|word| word.eq_ignore_ascii_case("plt")) {
            return Err(self.cursor.error_at(offset, "only `@PLT` can follow a name; there is no global offset table"));
        }
        Ok(Value { number: 0, label: Some(label), minus: None })
    }

    pub(super) fn define_label(&mut self, name: &'a str, offset: usize) -> Result<(), TextError> {
        let label = if name.starts_with(|first: char| first.is_ascii_digit()) && !is_numbered_reference(name) {
            let key = self.literal(Grammar::Gnu, name, offset)?;
            let Numbered { latest, awaited } = self.symbols.numbered.entry(key).or_default();
            *latest.insert(awaited.take().map_or_else(|| self.buffer.label(), |(_, mention)| mention.label))
        } else {
            self.check_name(name, offset)?;
            if self.symbols.constants.contains_key(name) {
                return Err(self.cursor.error_at(offset, format_args!("`{name}` is already a constant")));
            }
            self.named_label(name, offset)
        };
        self.buffer.bind_unlisted(label).map_err(|error| match error.kind() {
            ErrorKind::DefinedTwice(_) => self.cursor.error_at(offset, format_args!("label `{name}` is defined twice")),
            _ => self.cursor.error_at(offset, error),
        })
    }

    /// Reads the value of a constant. A later definition replaces it from there on.
    pub(super) fn define_constant(&mut self, name: &'a str, offset: usize) -> Result<(), TextError> {
        self.check_name(name, offset)?;
        let value = self.number()?;
        if self.symbols.labels.contains_key(name) {
            let message =
                format_args!("`{name}` is a label or has been used as one; define constants before their use");
            return Err(self.cursor.error_at(offset, message));
        }
        self.symbols.constants.insert(name, value);
        Ok(())
    }

    pub(super) fn check_name(&self, name: &str, offset: usize) -> Result<(), TextError> {
        if name == "." || name.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(self.cursor.error_at(offset, format_args!("`{name}` cannot be a name")));
        }
        Ok(())
    }

    pub(super) fn named_label(&mut self, name: &'a str, first: usize) -> Label {
        self.symbols.labels.entry(name).or_insert_with(|| Mention { label: self.buffer.label(), first }).label
    }
}
