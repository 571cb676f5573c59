//! A DWARF table that is appended to a section after the layout.

use alloc::vec::Vec;

use super::Finisher;
use crate::text::input::error::Origin;
use crate::text::unit::abi::{Abi, Field};
use crate::text::unit::leb128;
use crate::text::unit::section::{Attributes, PendingField, START, SectionId};
use crate::text::unit::symbols::Definition;
use crate::text::unit::value::{SymbolId, Value};

pub(super) const ADDRESS_BYTES: usize = 8;
/// The size of a length or of an offset into a section, in the 32-bit format.
pub(super) const OFFSET_BYTES: usize = 4;

/// It starts with what its section already has, so that a length is an offset.
pub(super) struct Table {
    pub section: SectionId,
    pub bytes: Vec<u8>,
    /// The statement that an error in a field is put down to.
    pub origin: Origin,
    fields: Vec<(usize, Origin, Field, Value)>,
    abi: &'static Abi,
}

impl Table {
    pub fn number(&mut self, number: u64, bytes: usize) {
        self.bytes.extend_from_slice(&number.to_le_bytes()[..bytes]);
    }

    pub fn unsigned(&mut self, number: u64) {
        self.bytes.extend_from_slice(&leb128::unsigned(number));
    }

    pub fn signed(&mut self, number: i64) {
        self.bytes.extend_from_slice(&leb128::signed(number));
    }

    pub fn string(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(0);
    }

    pub fn data_field(&self, bytes: usize) -> Field {
        (self.abi.data_field)(bytes, None).expect("plain data has a field")
    }

    pub fn field(&mut self, field: Field, value: Value) {
        self.fields.push((self.bytes.len(), self.origin, field, value));
        self.number(0, field.kind.bytes());
    }

    pub fn value(&mut self, value: Value, bytes: usize) {
        self.field(self.data_field(bytes), value);
    }

    /// Leaves room for the length of what follows. The result is for [`end_length`](Self::end_length).
    pub fn begin_length(&mut self) -> usize {
        self.number(0, OFFSET_BYTES);
        self.bytes.len()
    }

    pub fn end_length(&mut self, start: usize) {
        let len = (self.bytes.len() - start) as u32;
        self.bytes[start - OFFSET_BYTES..start].copy_from_slice(&len.to_le_bytes());
    }
}

impl Finisher<'_> {
    /// Opens the section `name`, which gets these attributes if it is new.
    pub(super) fn begin_table(&mut self, name: &str, attributes: Attributes, alignment: usize) -> Table {
        let section = self.unit.section_with(name, attributes);
        let layout = &mut self.unit.sections[section as usize].layout;
        layout.alignment = layout.alignment.max(alignment);
        if layout.offsets.is_empty() {
            layout.offsets.push(0);
        }
        Table { section, bytes: core::mem::take(&mut layout.bytes), origin: 0, fields: Vec::new(), abi: self.unit.abi }
    }

    pub(super) fn begin_debug_table(&mut self, name: &str) -> Table {
        self.begin_table(name, Attributes::of(name), 1)
    }

    pub(super) fn end_table(&mut self, table: Table) {
        let section = &mut self.unit.sections[table.section as usize];
        for (offset, origin, field, value) in table.fields {
            let anchor = section.anchor_at(offset as u64);
            section.fields.push(PendingField::new(anchor, origin, field, value));
        }
        (section.layout.size, section.layout.bytes) = (table.bytes.len() as u64, table.bytes);
    }

    /// Whether the text has put anything into this section.
    pub(super) fn has_contents(&self, name: &str) -> bool {
        self.unit.find_section(name).is_some_and(|id| self.unit.sections[id as usize].layout.size > 0)
    }

    pub(super) fn start_of(&mut self, section: SectionId) -> SymbolId {
        self.unit.symbols.anonymous(Definition::Label { section, anchor: START }, 0)
    }

    /// Appends the distance between two offsets of a section, with relocations if a linker may change it.
    pub(super) fn distance(&mut self, table: &mut Table, section: SectionId, [from, to]: [u64; 2], bytes: usize) {
        match self.unit.sections[section as usize].may_shrink_between(from, to) {
            true => table.value(Value::difference(self.label_at(section, to), self.label_at(section, from)), bytes),
            false => table.number(to - from, bytes),
        }
    }
}
