//! `.eh_frame`, as in the Linux Standard Base, and `.debug_frame`, as in DWARF 5, section 6.4. gimli's writer has
//! neither `.cfi_escape` nor distances that a linker fills in.

use alloc::string::String;

use hashbrown::HashMap;

use super::Finisher;
use super::table::{ADDRESS_BYTES, OFFSET_BYTES, Table};
use crate::code::cfa;
use crate::code::fixup::FixupKind;
use crate::text::input::error::TextError;
use crate::text::unit::abi::Field;
use crate::text::unit::debug::{Conventions, Event, Frame, Pointer, instruction, saved};
use crate::text::unit::section::Attributes;
use crate::text::unit::section::elf::SHF_ALLOC;
use crate::text::unit::symbols::Definition;
use crate::text::unit::value::Value;

/// How `.eh_frame` gives the start of a function.
const START_ENCODING: u8 = Pointer::PC_RELATIVE | Pointer::SIGNED_4;

impl Finisher<'_> {
    pub(super) fn write_frame_tables(&mut self) -> Result<(), TextError> {
        let frames = core::mem::take(&mut self.unit.frames);
        if frames.has_eh_frame && !frames.finished.is_empty() {
            let attributes = Attributes::new(self.unit.abi.unwinding.section_kind, SHF_ALLOC);
            let table = self.begin_table(".eh_frame", attributes, ADDRESS_BYTES);
            self.write_frames(table, &frames.finished, true)?;
        }
        if frames.has_debug_frame && !frames.finished.is_empty() {
            let table = self.begin_table(".debug_frame", Attributes::of(".debug_frame"), ADDRESS_BYTES);
            self.write_frames(table, &frames.finished, false)?;
        }
        Ok(())
    }

    fn write_frames(&mut self, mut table: Table, frames: &[Frame], is_eh: bool) -> Result<(), TextError> {
        let (mut common, mut result) = (HashMap::new(), Ok(()));
        for (index, frame) in frames.iter().enumerate() {
            table.origin = frame.origin;
            let Conventions { is_simple, return_column, .. } = frame.conventions;
            let conventions =
                if is_eh { frame.conventions } else { Conventions { is_simple, return_column, ..Default::default() } };
            let entry =
                *common.entry(conventions).or_insert_with(|| self.write_common_entry(&mut table, conventions, is_eh));
            let start = table.begin_length();
            result = result.and(self.write_description(&mut table, frame, entry, is_eh));
            // A linker would pad the end with zeros, which would end the table.
            end_entry(&mut table, start, if is_eh && index + 1 < frames.len() { OFFSET_BYTES } else { ADDRESS_BYTES });
        }
        self.end_table(table);
        result
    }

    /// Writes a common information entry, and returns its offset.
    fn write_common_entry(&mut self, table: &mut Table, conventions: Conventions, is_eh: bool) -> usize {
        let (unwinding, offset, start) = (&self.unit.abi.unwinding, table.bytes.len(), table.begin_length());
        table.number(if is_eh { 0 } else { u32::MAX.into() }, OFFSET_BYTES);
        // Version 1 has the column in one byte, which up to 127 is its ULEB128 of version 3.
        table.bytes.push(if conventions.return_column <= i8::MAX as u16 { 1 } else { 3 });
        let letters = [
            ('z', is_eh),
            ('P', conventions.personality.is_some()),
            ('L', conventions.lsda_encoding.is_some()),
            ('R', is_eh),
            ('S', conventions.is_signal_frame),
            ('B', conventions.signs_with_b_key),
            ('G', conventions.is_tagged),
        ];
        table.string(&letters.into_iter().filter(|letter| letter.1).map(|letter| letter.0).collect::<String>());
        // Advances count in bytes.
        table.unsigned(1);
        table.signed(unwinding.data_alignment.into());
        table.unsigned(conventions.return_column.into());
        if is_eh {
            let personality = conventions.personality.map_or(0, |pointer| 1 + pointer_bytes(pointer));
            table.unsigned((personality + usize::from(conventions.lsda_encoding.is_some()) + 1) as u64);
            if let Some(pointer) = conventions.personality {
                table.bytes.push(pointer.encoding);
                self.write_pointer(table, pointer);
            }
            table.bytes.extend(conventions.lsda_encoding.into_iter().chain([START_ENCODING]));
        }
        if !conventions.is_simple {
            let (register, offset) = unwinding.entry_cfa;
            instruction(&mut table.bytes, cfa::DEF_CFA, &[register.into(), offset as u64]);
            if let Some(offset) = unwinding.return_address_offset {
                saved(&mut table.bytes, unwinding.return_column, offset / unwinding.data_alignment);
            }
        }
        end_entry(table, start, if is_eh { OFFSET_BYTES } else { ADDRESS_BYTES });
        offset
    }

    /// Writes a frame description entry after its length. `common` is the offset of its common entry.
    fn write_description(
        &mut self,
        table: &mut Table,
        frame: &Frame,
        common: usize,
        is_eh: bool,
    ) -> Result<(), TextError> {
        let id = frame.section;
        let [mut here, end] = [frame.start, frame.end].map(|anchor| self.unit.sections[id as usize].offset(anchor));
        let (origin, symbol) = (frame.origin, Some(self.label_at(id, here)));
        let out_of_order = || TextError::at(origin, "the subsections put the parts of this function out of order");
        if end < here {
            return Err(out_of_order());
        }
        if is_eh {
            table.number((table.bytes.len() - common) as u64, OFFSET_BYTES);
            self.write_pointer(table, Pointer { encoding: START_ENCODING, symbol, addend: 0 });
            self.distance(table, id, [here, end], OFFSET_BYTES);
            table.unsigned(frame.lsda.map_or(0, pointer_bytes) as u64);
            frame.lsda.into_iter().for_each(|pointer| self.write_pointer(table, pointer));
        } else {
            table.value(Value::of(self.label_at(table.section, common as u64)), OFFSET_BYTES);
            self.write_pointer(table, Pointer { encoding: 0, symbol, addend: 0 });
            self.distance(table, id, [here, end], ADDRESS_BYTES);
        }
        let mut copied = 0;
        for &(len, event) in &frame.events {
            table.bytes.extend_from_slice(&frame.program[core::mem::replace(&mut copied, len as usize)..len as usize]);
            match event {
                Event::Advance(anchor) => {
                    let next = Some(self.unit.sections[id as usize].offset(anchor)).filter(|&next| next >= here);
                    let span = [here, next.ok_or_else(out_of_order)?];
                    self.advance(table, id, span);
                    here = span[1];
                }
                Event::Address(pointer) => self.write_pointer(table, pointer),
                Event::Label(_) if !is_eh => {}
                Event::Label(label) if self.unit.symbols[label].definition != Definition::None => {
                    return Err(TextError::at(origin, "a `.cfi_label` of this function is defined twice"));
                }
                Event::Label(label) => {
                    let anchor = self.unit.sections[table.section as usize].anchor_at(table.bytes.len() as u64);
                    self.unit.symbols[label].definition = Definition::Label { section: table.section, anchor };
                }
            }
        }
        table.bytes.extend_from_slice(&frame.program[copied..]);
        Ok(())
    }

    fn advance(&mut self, table: &mut Table, id: u32, span @ [from, to]: [u64; 2]) {
        let is_fixed = !self.unit.sections[id as usize].may_shrink_between(from, to);
        let (opcode, bytes) = match to - from {
            0 => return,
            short if short <= cfa::LOW_OPERAND.into() && is_fixed => {
                return table.bytes.push(cfa::ADVANCE_LOC | short as u8);
            }
            1..0x100 => (cfa::ADVANCE_LOC1, 1),
            0x100..0x1_0000 => (cfa::ADVANCE_LOC2, 2),
            _ => (cfa::ADVANCE_LOC4, 4),
        };
        table.bytes.push(opcode);
        self.distance(table, id, span, bytes);
    }

    fn write_pointer(&mut self, table: &mut Table, pointer: Pointer) {
        let (bytes, value) = (pointer_bytes(pointer), pointer.value());
        match (pointer.encoding & Pointer::APPLICATION, bytes) {
            (Pointer::PC_RELATIVE, 4) => {
                table.field(Field::new(&FixupKind::RELATIVE_32, table.data_field(4).if_relative), value)
            }
            (Pointer::PC_RELATIVE, _) => {
                let minus = Some(self.label_at(table.section, table.bytes.len() as u64));
                table.value(Value { minus, ..value }, bytes);
            }
            _ => table.value(value, bytes),
        }
    }
}

fn pointer_bytes(pointer: Pointer) -> usize {
    Pointer::bytes(pointer.encoding).expect("the encoding has been checked")
}

/// Pads with `DW_CFA_nop`, which is zero.
fn end_entry(table: &mut Table, start: usize, alignment: usize) {
    table.bytes.resize(table.bytes.len().next_multiple_of(alignment), 0);
    table.end_length(start);
}
