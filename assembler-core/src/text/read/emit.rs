//! What instructions and data append to the current section.

use alloc::boxed::Box;
use alloc::string::String;

use arrayvec::ArrayVec;

use super::reader::Reader;
use crate::architecture::Architecture;
use crate::buffer::Buffer;
use crate::buffer::sink::Sink;
use crate::code::fixup::Fixup;
use crate::error::Error;
use crate::features::requirement::RequirementId;
use crate::layout::branch::BranchEncoding;
use crate::operand::TrapCode;
use crate::text::input::error::TextError;
use crate::text::unit::Output;
use crate::text::unit::abi::Field;
use crate::text::unit::options::Options;
use crate::text::unit::section::elf::SHF_EXECINSTR;
use crate::text::unit::section::{Attributes, Content, LateInstruction, PendingField};
use crate::text::unit::symbols::Symbol;
use crate::text::unit::value::Value;

/// A sink that holds one instruction, so that its parser can look at the bytes before they are appended.
#[derive(Default)]
pub struct Encoded {
    /// The instruction.
    pub bytes: ArrayVec<u8, 32>,
    /// The field of its target, if it has one.
    pub fixup: Option<Fixup>,
    requirements: ArrayVec<RequirementId, 2>,
}

impl Sink for Encoded {
    #[inline]
    fn append(&mut self, instruction: &[u8]) {
        self.bytes.try_extend_from_slice(instruction).expect("it is one instruction");
    }

    fn annotate(&mut self, _: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        self.fixup = fixup;
        Ok(())
    }

    #[inline]
    fn note_requirement(&mut self, _: &'static Architecture, id: RequirementId) {
        self.requirements.push(id);
    }
}

impl Reader<'_> {
    /// The buffer of the current section, for instructions without symbols.
    #[inline(always)]
    pub fn buffer(&mut self) -> &mut Buffer {
        &mut self.unit.section().buffer
    }

    /// What the assembler's flags have set.
    pub fn options(&self) -> &Options {
        &self.unit.options
    }

    /// Whether the result is an object file, and not one block of code.
    pub fn is_object(&self) -> bool {
        self.unit.output == Output::Object
    }

    /// Has to come before an instruction that a directive appends.
    #[inline]
    pub fn begin_code(&mut self) {
        let content = Content::Code(self.unit.code_mappings.len() as u32 - 1);
        if self.unit.section().content != content {
            self.change_content(content);
        }
        if self.unit.lines.is_pending | self.unit.lines.describes_source {
            self.add_row();
        }
    }

    /// Has to come before data.
    #[inline]
    pub(super) fn begin_data(&mut self) -> Result<(), TextError> {
        let origin = self.unit.origin;
        self.unit.section().last_data = origin;
        if self.unit.section().content != Content::Data {
            self.buffer().check_no_prefix().map_err(|error| self.refuse(error))?;
            self.change_content(Content::Data);
        }
        if self.unit.lines.is_pending && self.unit.section().has(SHF_EXECINSTR) {
            self.add_row();
        }
        Ok(())
    }

    #[cold]
    fn change_content(&mut self, content: Content) {
        let is_mapped = self.unit.abi.has_mapping_symbols;
        let section = self.unit.section();
        section.content = content;
        if is_mapped {
            section.changes.push((section.buffer.anchor(0), content, section.last_data));
        }
    }

    /// Appends an instruction. Its fields have to be added first.
    #[inline]
    pub fn append(&mut self, encoded: &Encoded) {
        let buffer = self.buffer();
        buffer.append(&encoded.bytes);
        encoded.requirements.iter().for_each(|&id| buffer.require(id));
    }

    /// Records that `value` belongs into a field, `further` bytes into what is appended next.
    #[inline]
    pub fn add_field(&mut self, further: usize, field: Field, value: Value) {
        self.add_field_at(self.unit.origin, further, field, value);
    }

    pub(super) fn add_field_at(&mut self, origin: u32, further: usize, mut field: Field, value: Value) {
        if !self.unit.relaxes {
            field.flags &= !Field::RELAXABLE;
        }
        let section = self.unit.section();
        let anchor = section.buffer.anchor(further);
        section.fields.push(PendingField::new(anchor, origin, field, value));
        if field.has(Field::RELAXABLE) {
            section.relaxable.push(anchor);
            // No distance across it is known from here on.
            section.buffer.append_gap(0);
        }
    }

    /// Has `encode` make the four bytes that are appended next, once `value` is a number.
    pub fn encode_later(&mut self, value: Value, encode: impl Fn(i64) -> Result<u32, String> + 'static) {
        let (origin, section) = (self.unit.origin, self.unit.section());
        let anchor = section.buffer.anchor(0);
        section.late_instructions.push(LateInstruction { anchor, origin, value, encode: Box::new(encode) });
    }

    /// Appends a branch that takes the first of `encodings` that reaches `target`, which has a symbol.
    #[inline]
    pub fn branch(&mut self, encodings: &'static [BranchEncoding], payload: u32, target: Value) -> Result<(), Error> {
        let too_far = |_| Error::out_of_range("addend", target.number, i32::MIN.into()..=i32::MAX.into());
        let (symbol, addend) = match (target.label, target.minus) {
            (Some(label), None) => (label, i32::try_from(target.number as i64).map_err(too_far)?),
            _ => (self.symbol_for(target, None), 0),
        };
        let origin = self.unit.origin;
        let buffer = self.buffer();
        buffer.origin = origin as usize;
        buffer.append_branch(encodings, payload, symbol.index() as u32, addend);
        Ok(())
    }

    /// Has `load` append the load of a literal that is a number.
    pub fn with_literal(&mut self, load: impl FnOnce(&mut Buffer) -> Result<(), Error>) -> Result<(), Error> {
        let origin = self.unit.origin;
        let buffer = self.buffer();
        buffer.origin = origin as usize;
        // An island of literals may come to lie after the load.
        load(buffer).map(|()| buffer.append_gap(0))
    }

    /// The address of a literal of so many bytes that has `value`. It joins the next pool.
    pub fn literal_address(&mut self, value: Value, bytes: usize) -> Value {
        let (origin, label) = (self.unit.origin, self.unit.symbols.unlisted("", self.unit.origin, Symbol::TEMPORARY));
        self.unit.section().literals.push((label, value, bytes, origin));
        Value::of(label)
    }

    /// `.ltorg`
    pub fn place_literals(&mut self) -> Result<(), TextError> {
        if self.buffer().has_literals() {
            self.begin_data()?;
            self.buffer().place_literals_here().map_err(|error| self.refuse(error))?;
        }
        self.place_addresses()
    }

    /// Appends the literals that have symbols. Equal ones share a place.
    pub(super) fn place_addresses(&mut self) -> Result<(), TextError> {
        let mut known = hashbrown::HashMap::new();
        for (label, value, bytes, origin) in core::mem::take(&mut self.unit.section().literals) {
            let key = (value.label, value.minus, value.number, value.specifier, bytes);
            if !known.contains_key(&key) {
                self.unit.origin = origin;
                self.begin_data()?;
                self.pad(bytes, usize::MAX, Some(0)).map_err(|error| self.refuse(error))?;
                known.insert(key, self.unit.here());
                self.append_value(value, bytes, origin)?;
            }
            self.unit.symbols[label].definition = known[&key];
        }
        Ok(())
    }

    /// Whether linkers may shorten the code from here on.
    pub fn set_relaxation(&mut self, relaxes: bool) {
        self.unit.relaxes = relaxes && self.is_object();
    }

    /// Sets bits of the ELF header's `e_flags`.
    pub fn add_flags(&mut self, flags: u32) {
        self.unit.flags |= flags;
    }

    /// States how short an instruction can be, which decides how much padding a linker may need.
    pub fn set_shortest_instruction(&mut self, bytes: usize) {
        self.unit.shortest_instruction = bytes;
    }

    /// Names the mapping symbols of the code from here on.
    pub fn set_code_mapping(&mut self, name: String) {
        if self.unit.code_mappings.last() != Some(&name) {
            self.unit.code_mappings.push(name);
        }
    }

    /// Adds a section of this type that is not loaded, unless the text has written it.
    pub fn add_section(&mut self, name: &str, kind: u32, bytes: &[u8]) {
        if self.is_object() && self.unit.find_section(name).is_none() {
            let id = self.unit.section_with(name, Attributes::new(kind, 0));
            self.unit.sections[id as usize].buffer.append(bytes);
        }
    }
}
