//! The directives that speak to a linker, and the symbol table of a source text.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Cursor, Reader, TextError, Value};
use crate::{Binding, Code, Label, Symbol, SymbolKind, SymbolRecord, Visibility};

/// What the directives have said, by name.
#[derive(Debug, Default)]
pub(super) struct Declarations<'a>(BTreeMap<&'a str, Declaration>);

#[derive(Clone, Copy, Debug, Default)]
struct Declaration {
    binding: Option<Binding>,
    visibility: Visibility,
    kind: SymbolKind,
    /// The expression, and where it stands.
    size: Option<(Value, usize)>,
}

/// A symbol whose place and size wait for the layout.
pub(super) struct Entry<'a> {
    name: &'a str,
    label: Label,
    declaration: Declaration,
}

impl<'a> Reader<'a> {
    /// Whether references to `label` are left to the linker, so that a branch to it cannot be shortened.
    pub fn is_linked(&self, label: Label) -> bool {
        self.buffer.linked.contains_key(&label)
    }

    pub(super) fn linkage_directive(&mut self, name: &str) -> Option<Result<(), TextError>> {
        Some(match name {
            ".globl" | ".global" => self.each(|reader| reader.bind_as(Binding::Global)),
            ".weak" => self.each(|reader| reader.bind_as(Binding::Weak)),
            ".local" => self.each(|reader| reader.bind_as(Binding::Local)),
            ".hidden" => self.each(|reader| reader.declared().map(|it| it.visibility = Visibility::Hidden)),
            ".protected" => self.each(|reader| reader.declared().map(|it| it.visibility = Visibility::Protected)),
            ".type" => self.symbol_type(),
            ".size" => self.symbol_size(),
            _ => return None,
        })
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
        Ok(self.declarations.0.entry(name).or_default())
    }

    fn bind_as(&mut self, binding: Binding) -> Result<(), TextError> {
        let before = self.cursor;
        match self.declared()?.binding.replace(binding) {
            Some(Binding::Global) if binding == Binding::Weak => Ok(()),
            Some(earlier) if earlier != binding => {
                Err(before.error_at(before.offset(), "this symbol has been given another binding"))
            }
            _ => Ok(()),
        }
    }

    fn symbol_type(&mut self) -> Result<(), TextError> {
        let name = self.declared_name()?;
        self.cursor.eat(',');
        let before = self.cursor;
        let _ = self.cursor.eat('@') || self.cursor.eat('%');
        self.declarations.0.entry(name).or_default().kind = match self.cursor.word() {
            Some("function" | "STT_FUNC") => SymbolKind::Function,
            Some("object" | "STT_OBJECT") => SymbolKind::Data,
            Some("notype" | "STT_NOTYPE") => SymbolKind::Unknown,
            _ => return Err(before.error_at(before.offset(), "expected @function, @object or @notype")),
        };
        Ok(())
    }

    fn symbol_size(&mut self) -> Result<(), TextError> {
        let name = self.declared_name()?;
        self.cursor.expect(',')?;
        let offset = self.cursor.offset();
        self.declarations.0.entry(name).or_default().size = Some((self.expression()?, offset));
        Ok(())
    }

    /// All labels but the temporary ones. As in LLVM, one that is never defined is global.
    pub(super) fn symbol_table(&self) -> Vec<Entry<'a>> {
        let entries = self.symbols.named().filter_map(|(name, label)| {
            let mut declaration = self.declarations.0.get(name).copied().unwrap_or_default();
            let is_temporary = name.starts_with(".L") || name.starts_with(|first: char| first.is_ascii_digit());
            if is_temporary && declaration.binding.is_none() {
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

/// The labels that another file may define or replace, each with its place in `table`.
pub(super) fn linked(table: &[Entry<'_>]) -> BTreeMap<Label, Symbol> {
    let shared = (0..).zip(table).filter(|(_, entry)| entry.declaration.binding != Some(Binding::Local));
    shared.map(|(index, entry)| (entry.label, Symbol(index))).collect()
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
