//! The directives that speak to a linker, and the symbol table of a source text.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::error::TextError;
use super::expression::Value;
use super::reader::Reader;
use crate::buffer::source::LinkedBranch;
use crate::code::Code;
use crate::code::linkage::{Binding, SymbolKind, SymbolRecord, Visibility};
use crate::error::Error;
use crate::label::{Label, Symbol};
use crate::suggest::did_you_mean;

/// What the text says about symbols. Only its end tells which labels are left to the linker.
#[derive(Debug, Default)]
pub(super) struct Declarations<'a> {
    by_name: HashMap<&'a str, Declaration>,
    branches: Vec<LinkedBranch>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Declaration {
    binding: Option<Binding>,
    visibility: Visibility,
    kind: SymbolKind,
    /// The expression, and where it stands.
    size: Option<(Value, usize)>,
}

const TYPES: [(&str, SymbolKind); 6] = [
    ("function", SymbolKind::Function),
    ("object", SymbolKind::Data),
    ("notype", SymbolKind::Unknown),
    ("STT_FUNC", SymbolKind::Function),
    ("STT_OBJECT", SymbolKind::Data),
    ("STT_NOTYPE", SymbolKind::Unknown),
];

/// A symbol whose place and size wait for the layout.
pub(super) struct Entry<'a> {
    name: &'a str,
    label: Label,
    declaration: Declaration,
}

impl<'a> Reader<'a> {
    /// Records the encoding that the branch just appended takes if its label is left to the linker. `encode` appends
    /// that encoding, which has to be one of the branch's own, with a fixup.
    #[inline]
    pub fn if_linked(&mut self, encode: impl FnOnce(&mut LinkedBranch) -> Result<(), Error>) -> Result<(), Error> {
        if self.is_object {
            let mut branch = self.buffer.last_branch();
            encode(&mut branch)?;
            self.declarations.branches.push(branch);
        }
        Ok(())
    }

    /// Leaves to the linker the labels that another file may define or replace.
    pub(super) fn link(&mut self, table: &[Entry<'_>]) -> Result<(), TextError> {
        let shared = (0..).zip(table).filter(|(_, entry)| entry.declaration.binding != Some(Binding::Local));
        let linked = shared.map(|(index, entry)| (entry.label, Symbol(index))).collect();
        let branches = core::mem::take(&mut self.declarations.branches);
        self.buffer.link(linked, &branches).map_err(|(error, origin)| self.cursor.error_at(origin, error))
    }

    pub(super) fn hide(&mut self, visibility: Visibility) -> Result<(), TextError> {
        self.declared().map(|declaration| declaration.visibility = visibility)
    }

    fn declared_name(&mut self) -> Result<&'a str, TextError> {
        let offset = self.cursor.offset();
        let name = self.cursor.word().ok_or_else(|| self.cursor.expected("a name"))?;
        self.check_name(name, offset)?;
        if self.is_constant(name) {
            return Err(self.cursor.error_at(offset, format_args!("`{name}` is a constant, and symbols are labels")));
        }
        self.named_label(name, offset);
        Ok(name)
    }

    fn declared(&mut self) -> Result<&mut Declaration, TextError> {
        let name = self.declared_name()?;
        Ok(self.declarations.by_name.entry(name).or_default())
    }

    pub(super) fn bind_as(&mut self, binding: Binding) -> Result<(), TextError> {
        let before = self.cursor;
        match self.declared()?.binding.replace(binding) {
            Some(Binding::Global) if binding == Binding::Weak => Ok(()),
            Some(earlier) if earlier != binding => {
                Err(before.error_at(before.offset(), "this symbol has been given another binding"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn symbol_type(&mut self) -> Result<(), TextError> {
        let name = self.declared_name()?;
        self.cursor.eat(',');
        let before = self.cursor;
        let _ = self.cursor.eat('@') || self.cursor.eat('%');
        let word = self.cursor.word().unwrap_or_default();
        let (_, kind) = TYPES.iter().find(|entry| entry.0.eq_ignore_ascii_case(word)).ok_or_else(|| {
            let near = did_you_mean(word, TYPES.map(|entry| entry.0));
            before.error_at(before.offset(), format_args!("expected @function, @object or @notype{near}"))
        })?;
        self.declarations.by_name.entry(name).or_default().kind = *kind;
        Ok(())
    }

    pub(super) fn symbol_size(&mut self) -> Result<(), TextError> {
        let name = self.declared_name()?;
        self.cursor.expect(',')?;
        let offset = self.cursor.offset();
        self.declarations.by_name.entry(name).or_default().size = Some((self.expression()?, offset));
        Ok(())
    }

    /// All labels but the temporary ones. As in LLVM, one that is never defined is global.
    pub(super) fn symbol_table(&self) -> Vec<Entry<'a>> {
        let entries = self.symbols.named().filter_map(|(name, label)| {
            let mut declaration = self.declarations.by_name.get(name).copied().unwrap_or_default();
            if name.starts_with(".L") && declaration.binding.is_none() {
                return None;
            }
            let is_defined = self.buffer.is_bound(label);
            declaration.binding.get_or_insert(if is_defined { Binding::Local } else { Binding::Global });
            let is_missing = !is_defined && declaration.binding == Some(Binding::Local);
            (!is_missing).then_some(Entry { name, label, declaration })
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable_by_key(|entry| entry.label);
        entries
    }
}

impl Entry<'_> {
    pub fn record(&self, code: &Code, source: &Cursor<'_>) -> Result<SymbolRecord, TextError> {
        let Declaration { binding, visibility, kind, size } = self.declaration;
        let size = size.map_or(Ok(0), |(value, origin)| {
            let offset = |label| code.offset(label).ok().map(|offset| offset as i128);
            let distance = match (value.label, value.minus) {
                (None, None) => Some(0),
                (Some(end), Some(start)) => offset(end).zip(offset(start)).map(|(end, start)| end - start),
                _ => None,
            };
            distance.and_then(|distance| u64::try_from(distance + value.number).ok()).ok_or_else(|| {
                source.error_at(origin, "a size is a number, or a label less an earlier one, and not negative")
            })
        })?;
        let offset = code.offset(self.label).ok();
        Ok(SymbolRecord {
            name: self.name.into(),
            offset,
            size,
            binding: binding.unwrap_or_default(),
            visibility,
            kind,
        })
    }
}
