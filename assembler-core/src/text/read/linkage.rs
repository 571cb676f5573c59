//! The directives that speak to a linker about symbols.

use super::padding::MAX_ZEROED_BYTES;
use super::reader::Reader;
use crate::buffer::MAX_ALIGNMENT;
use crate::suggest::did_you_mean;
use crate::text::input::error::TextError;
use crate::text::unit::abi::Field;
use crate::text::unit::section::Attributes;
use crate::text::unit::section::elf::{SHF_EXCLUDE, SHT_LLVM_CALL_GRAPH_PROFILE};
use crate::text::unit::symbols::elf::*;
use crate::text::unit::symbols::{Definition, Symbol};
use crate::text::unit::value::Value;
use crate::text::unit::{ExplicitRelocation, Version};

const UNIQUE: &str = "gnu_unique_object";

#[rustfmt::skip]
const TYPES: [(&str, u8); 13] = [
    ("function", STT_FUNC), ("object", STT_OBJECT), ("notype", STT_NOTYPE), ("tls_object", STT_TLS),
    ("common", STT_OBJECT), ("gnu_indirect_function", STT_GNU_IFUNC), (UNIQUE, STT_OBJECT),
    ("STT_FUNC", STT_FUNC), ("STT_OBJECT", STT_OBJECT), ("STT_NOTYPE", STT_NOTYPE), ("STT_TLS", STT_TLS),
    ("STT_COMMON", STT_OBJECT), ("STT_GNU_IFUNC", STT_GNU_IFUNC),
];

const SHN_COMMON: u16 = 0xFFF2;
const SHN_X86_64_LCOMMON: u16 = 0xFF02;
/// A common symbol without an alignment gets that of its size, up to this.
const MOST_NATURAL_ALIGNMENT: u64 = 16;

impl Reader<'_> {
    pub(super) fn bind_as(&mut self, binding: u8) -> Result<(), TextError> {
        let (before, id) = (self.cursor, self.declared()?);
        let symbol = &mut self.unit.symbols[id];
        match (symbol.binding, binding) {
            // Both say more than `.globl`, whichever comes first.
            (Some(STB_WEAK | STB_GNU_UNIQUE), STB_GLOBAL) | (Some(STB_GNU_UNIQUE), STB_WEAK) => {}
            (None, _) | (Some(STB_GLOBAL), STB_WEAK) => symbol.binding = Some(binding),
            (Some(earlier), _) if earlier == binding => {}
            _ => return Err(before.error("this symbol has been given another binding")),
        }
        Ok(())
    }

    pub(super) fn hide(&mut self, visibility: u8) -> Result<(), TextError> {
        let id = self.declared()?;
        let other = &mut self.unit.symbols[id].other;
        *other = *other & !VISIBILITY | visibility;
        Ok(())
    }

    /// Reads the name of a symbol, and sets bits of its `st_other`.
    pub fn mark_symbol(&mut self, bits: u8) -> Result<(), TextError> {
        self.declared().map(|id| self.unit.symbols[id].other |= bits)
    }

    pub(super) fn symbol_type(&mut self) -> Result<(), TextError> {
        let id = self.declared()?;
        self.cursor.eat(',');
        let before = self.cursor;
        let _ = self.cursor.eat('@') || self.cursor.eat('%') || self.cursor.eat('#');
        let word = self.symbol_name().unwrap_or_default();
        let &(name, kind) = TYPES.iter().find(|entry| entry.0.eq_ignore_ascii_case(&word)).ok_or_else(|| {
            let near = did_you_mean(&word, TYPES.map(|entry| entry.0));
            before.error(format_args!("expected a type such as @function or @object{near}"))
        })?;
        let symbol = &mut self.unit.symbols[id];
        symbol.kind = if (symbol.kind, kind) == (STT_GNU_IFUNC, STT_FUNC) { STT_GNU_IFUNC } else { kind };
        symbol.binding = if name == UNIQUE { Some(STB_GNU_UNIQUE) } else { symbol.binding };
        Ok(())
    }

    pub(super) fn symbol_size(&mut self) -> Result<(), TextError> {
        let id = self.declared()?;
        self.cursor.expect(',')?;
        let origin = self.cursor.origin_of(self.cursor.offset());
        let size = self.expression()?;
        self.unit.symbols.sizes.insert(id, (size, origin));
        Ok(())
    }

    fn require_object(&self) -> Result<(), TextError> {
        if self.is_object() { Ok(()) } else { Err(self.refuse("only an object file can have this directive")) }
    }

    /// `.comm name, size, alignment`. A local symbol gets its room at once.
    pub(super) fn common(&mut self, is_local: bool, is_large: bool) -> Result<(), TextError> {
        self.require_object()?;
        let (start, id) = (self.cursor.offset(), self.declared()?);
        self.cursor.expect(',')?;
        let size = self.number_in("size", 0..=MAX_ZEROED_BYTES)?;
        let natural = (size as u64).next_power_of_two().min(MOST_NATURAL_ALIGNMENT).into();
        let has_alignment = self.cursor.eat(',');
        let alignment =
            if has_alignment { self.number_in("alignment", 0..=MAX_ALIGNMENT as i128)?.max(1) } else { natural };
        if alignment.count_ones() != 1 {
            return Err(self.refuse(format_args!("alignment {alignment} is not a power of two")));
        }
        let symbol = &mut self.unit.symbols[id];
        symbol.kind = if symbol.kind == STT_NOTYPE { STT_OBJECT } else { symbol.kind };
        if is_local || symbol.binding == Some(STB_LOCAL) {
            let section = self.unit.section_named(if is_large { ".lbss" } else { ".bss" });
            self.in_section(section, |reader| {
                reader.pad(alignment as usize, usize::MAX, Some(0)).map_err(|error| reader.refuse(error))?;
                let here = reader.unit.here();
                reader.define(id, here, start)?;
                reader.repeat_unit(Value::number(size), [0; 8], 1, start)
            })?;
        } else {
            let index = if is_large { SHN_X86_64_LCOMMON } else { SHN_COMMON };
            let definition = Definition::Common { index, alignment: alignment as u32 };
            symbol.binding.get_or_insert(STB_GLOBAL);
            let is_repeated = symbol.definition == definition;
            if !(is_repeated && self.unit.symbols.sizes.get(&id).is_some_and(|first| first.0.number == size)) {
                self.define(id, definition, start)?;
            }
        }
        self.unit.symbols.sizes.insert(id, (Value::number(size), self.unit.origin));
        Ok(())
    }

    /// `.weakref alias, target`
    pub(super) fn weak_reference(&mut self) -> Result<(), TextError> {
        let (start, alias) = (self.cursor.offset(), self.mentioned()?);
        self.cursor.expect(',')?;
        let target = self.mentioned()?;
        self.unit.symbols[target].flags |= Symbol::WEAKLY_REFERENCED;
        self.unit.symbols[alias].flags |= Symbol::TEMPORARY;
        let definition = self.unit.symbols.definition_of(Value::of(target), None);
        self.define(alias, definition, start)
    }

    /// `.symver name, alias@VERSION, remove`
    pub(super) fn symbol_version(&mut self) -> Result<(), TextError> {
        self.require_object()?;
        let symbol = self.mentioned()?;
        self.cursor.expect(',')?;
        let before = self.cursor;
        let name = match self.cursor.byte() {
            b'"' => self.cursor.string()?,
            _ => self
                .cursor
                .take_while(|it| it.is_ascii_alphanumeric() || b"_.$@".contains(&it))
                .unwrap_or_default()
                .into(),
        };
        if !name.contains('@') {
            return Err(before.expected("a name with a version, such as `name@VERSION`"));
        }
        let replaces = self.eat_option("remove") || name.contains("@@@");
        self.unit.versions.push(Version { symbol, name, replaces, origin: self.unit.origin });
        Ok(())
    }

    /// `.addrsig`, or with a name `.addrsig_sym`.
    pub(super) fn note_significance(&mut self, has_name: bool) -> Result<(), TextError> {
        let symbol = has_name.then(|| self.mentioned()).transpose()?;
        self.unit.significant.get_or_insert_default().extend(symbol);
        Ok(())
    }

    /// `.cg_profile caller, callee, count`
    pub(super) fn call_graph_edge(&mut self) -> Result<(), TextError> {
        self.require_object()?;
        let attributes = Attributes { entry_size: 8, ..Attributes::new(SHT_LLVM_CALL_GRAPH_PROFILE, SHF_EXCLUDE) };
        let section = self.unit.section_with(".llvm.call-graph-profile", attributes);
        self.in_section(section, |reader| {
            for _ in ["caller", "callee"] {
                let symbol = reader.mentioned()?;
                reader.cursor.expect(',')?;
                // Every psABI has 0 for the relocation that does nothing.
                reader.add_field(0, Field::new(Field::MARK, 0).with(Field::LINKED), Value::of(symbol));
            }
            let count = reader.number()? as u64;
            reader.buffer().append_number(count.to_le_bytes(), size_of::<u64>());
            Ok(())
        })
    }

    /// `.reloc place, type, target`
    pub(super) fn explicit_relocation(&mut self) -> Result<(), TextError> {
        self.require_object()?;
        let mut place = self.expression()?;
        if place.as_number().is_some() {
            let start = Definition::Label { section: self.unit.current, anchor: crate::text::unit::section::START };
            place.label = Some(self.unit.symbols.anonymous(start, self.unit.origin));
        }
        self.cursor.expect(',')?;
        let (before, name, abi) = (self.cursor, self.symbol_name()?, self.unit.abi);
        let data = |bytes| (abi.data_field)(bytes, None).map(|field| field.relocation).filter(|&kind| kind != 0);
        let kind = match &*name {
            "BFD_RELOC_NONE" => Some(0),
            "BFD_RELOC_8" => data(1),
            "BFD_RELOC_16" => data(2),
            "BFD_RELOC_32" => data(4),
            "BFD_RELOC_64" => data(8),
            _ => abi.relocations.iter().find(|known| known.0.eq_ignore_ascii_case(&name)).map(|known| known.1),
        };
        let kind = kind.ok_or_else(|| {
            let near = did_you_mean(&name, abi.relocations.iter().map(|known| known.0));
            before.error(format_args!("`{name}` is not a relocation of this instruction set{near}"))
        })?;
        let target = if self.cursor.eat(',') { self.expression()? } else { Value::number(0) };
        if abi.relaxation.as_ref().is_some_and(|relaxation| [relaxation.relax, relaxation.align].contains(&kind)) {
            let section = self.unit.section();
            section.relaxable.push(section.buffer.anchor(0));
            section.buffer.append_gap(0);
        }
        self.unit.relocations.push(ExplicitRelocation { place, kind, target, origin: self.unit.origin });
        Ok(())
    }
}
