//! One block of code, for loading or as plain bytes.

use alloc::vec::Vec;

use super::Finisher;
use crate::code::linkage::{Binding, SymbolKind, SymbolRecord, Visibility};
use crate::code::{Code, Relocation, RelocationTarget};
use crate::label::Symbol as External;
use crate::text::input::error::TextError;
use crate::text::unit::Output;
use crate::text::unit::symbols::elf::*;
use crate::text::unit::symbols::{Definition, Symbol};
use crate::text::unit::value::{SymbolId, Value};

impl Finisher<'_> {
    /// The code, and the table that the symbols in its relocations index.
    pub fn into_code(mut self) -> Result<(Code, Vec<SymbolRecord>), TextError> {
        self.lay_out()?;
        self.fill_fields()?;
        self.mark_needed();
        let (mut records, mut indices) = (Vec::new(), alloc::vec![0; self.unit.symbols.len()]);
        for id in self.unit.symbols.ids().filter(|_| self.unit.output == Output::CodeAndSymbols).collect::<Vec<_>>() {
            indices[id.index()] = records.len() as u32;
            self.attempt(|this| this.record(id).map(|record| records.extend(record)));
        }
        self.check()?;

        let mut code = self.code.take().expect("there is a first section");
        for relocation in core::mem::take(&mut self.relocations) {
            let symbol = relocation.symbol.expect("only an object has other relocations");
            let (target, more) = match self.own_offset(symbol).filter(|_| !self.is_linked(symbol)) {
                Some(offset) => (RelocationTarget::Start, offset as i64),
                None => (RelocationTarget::Symbol(External(indices[symbol.index()])), 0),
            };
            let (offset, addend) = (relocation.offset as usize, relocation.addend.wrapping_add(more));
            code.relocations.push(Relocation { offset, kind: relocation.field, target, addend });
        }
        code.relocations.sort_by_key(|relocation| relocation.offset);
        let layout = core::mem::take(&mut self.unit.sections[0].layout);
        (code.bytes, code.alignment) = (layout.bytes, layout.alignment);
        Ok((code, records))
    }

    fn own_offset(&mut self, id: SymbolId) -> Option<usize> {
        let value = self.unit.evaluate(Value::of(id)).ok().filter(|value| value.minus.is_none())?;
        usize::try_from(i128::from(self.place(value.label?)?.1) + value.number).ok()
    }

    fn record(&mut self, id: SymbolId) -> Result<Option<SymbolRecord>, TextError> {
        let (symbol, offset) = (self.unit.symbols[id], self.own_offset(id));
        let is_external = symbol.definition == Definition::None && self.is_listed_if_undefined(&symbol);
        if !is_external && (offset.is_none() || symbol.has(Symbol::TEMPORARY) && symbol.binding.is_none()) {
            return Ok(None);
        }
        let binding = match symbol.binding.unwrap_or(if is_external { STB_GLOBAL } else { STB_LOCAL }) {
            STB_LOCAL => Binding::Local,
            STB_WEAK => Binding::Weak,
            _ => Binding::Global,
        };
        let visibility = match symbol.other & VISIBILITY {
            STV_HIDDEN | STV_INTERNAL => Visibility::Hidden,
            STV_PROTECTED => Visibility::Protected,
            _ => Visibility::Default,
        };
        let kind = match symbol.kind {
            STT_NOTYPE => SymbolKind::Unknown,
            STT_FUNC => SymbolKind::Function,
            STT_OBJECT => SymbolKind::Data,
            _ => return Err(TextError::at(symbol.origin, "only an object file can have a symbol of this type")),
        };
        let (name, size) = (self.unit.symbols.name(id).into(), self.size_of(id)?.unwrap_or(0));
        Ok(Some(SymbolRecord { name, offset, size, binding, visibility, kind }))
    }
}
