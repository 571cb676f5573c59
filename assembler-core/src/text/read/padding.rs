//! Room and alignment.

use super::data::encode_integer;
use super::reader::Reader;
use crate::buffer::{MAX_ALIGNMENT, MAX_CODE_BYTES};
use crate::error::{Error, check_range};
use crate::layout::fragment::Fill;
use crate::text::input::error::TextError;
use crate::text::unit::abi::Field;
use crate::text::unit::section::LateKind;
use crate::text::unit::section::elf::SHF_EXECINSTR;
use crate::text::unit::value::Value;

/// The most that one directive reserves in a section that takes no room in the file.
pub(super) const MAX_ZEROED_BYTES: i128 = 1 << 40;

/// Room up to this size is always appended as bytes, so that the distances across it are known at once.
const SMALL: usize = 64;

impl Reader<'_> {
    /// `.skip count, value`, for units of so many bytes.
    pub(super) fn skip(&mut self, bytes: usize) -> Result<(), TextError> {
        let (start, count) = (self.cursor.offset(), self.expression()?);
        let unit = if self.cursor.eat(',') { self.fill_unit(bytes)? } else { [0; 8] };
        self.repeat_unit(count, unit, bytes, start)
    }

    /// `.fill count, size, value`
    pub(super) fn fill(&mut self) -> Result<(), TextError> {
        let (start, count) = (self.cursor.offset(), self.expression()?);
        let size = if self.cursor.eat(',') { self.number_in("size", 1..=8)? as usize } else { 1 };
        let value = if self.cursor.eat(',') { self.number()? } else { 0 };
        // Other assemblers keep only the low four bytes of the value, so a wider one would differ silently.
        let is_kept = if size > 4 { check_range("value", value, 0..=u32::MAX.into()) } else { Ok(()) };
        let unit = self.located(start, is_kept.and_then(|()| encode_integer(value, size)))?;
        self.repeat_unit(count, unit, size, start)
    }

    fn fill_unit(&mut self, bytes: usize) -> Result<[u8; 8], TextError> {
        let half = 1 << (8 * bytes - 1);
        let what = if bytes == 1 { "fill byte" } else { "fill value" };
        Ok((self.number_in(what, -half..=2 * half - 1)? as u64).to_le_bytes())
    }

    /// Appends `count` copies of the first `len` bytes of `unit`.
    pub(super) fn repeat_unit(
        &mut self,
        count: Value,
        unit: [u8; 8],
        len: usize,
        start: usize,
    ) -> Result<(), TextError> {
        self.begin_data()?;
        let Some(count) = count.as_number() else {
            return self.append_late(count, LateKind::Repeat { unit, len: len as u8 });
        };
        let bytes = count * len as i128;
        if self.unit.section().is_zeroed() && unit == [0; 8] && bytes > SMALL as i128 {
            let size = check_range("length", bytes, 0..=MAX_ZEROED_BYTES.min(isize::MAX as i128));
            return self.located(start, size).map(|()| self.buffer().append_gap(bytes as usize));
        }
        let result = self.append_room(bytes, |room| match len {
            1 => room.fill(unit[0]),
            _ => room.chunks_exact_mut(len).for_each(|room| room.copy_from_slice(&unit[..len])),
        });
        self.located(start, result)
    }

    /// Appends so many bytes, unless they take all sections past their limit.
    pub(super) fn append_room(&mut self, bytes: i128, write: impl Fn(&mut [u8])) -> Result<(), Error> {
        let most = self.unit.options.max_bytes as i128;
        check_range("length", bytes, 0..=most)?;
        check_range("code size", self.unit.reserved as i128 + bytes, 0..=most)?;
        self.buffer().append_filled(bytes as usize, write)?;
        self.unit.reserved += bytes as usize;
        Ok(())
    }

    /// `.nops size, longest`
    pub(super) fn nops(&mut self) -> Result<(), TextError> {
        let (start, size, nops) = (self.cursor.offset(), self.expression()?, self.unit.abi.nops);
        let longest = if self.cursor.eat(',') { self.number_in("length of a no-operation", 0..=15)? } else { 0 };
        self.begin_code();
        let size = match size.as_number() {
            None if longest == 0 => return self.append_late(size, LateKind::Nops),
            None => self.known_number(size, start)?,
            Some(size) => size,
        };
        let longest = if longest == 0 { usize::MAX } else { longest as usize };
        let result = self.append_room(size, |room| room.chunks_mut(longest).for_each(nops));
        self.located(start, result)
    }

    /// `.nop size`: the shortest no-operation, as often as it takes to have that many bytes.
    pub(super) fn nop(&mut self) -> Result<(), TextError> {
        let (start, len, nops) = (self.cursor.offset(), self.unit.shortest_instruction, self.unit.abi.nops);
        let size =
            if self.cursor.at_statement_end() { 1 } else { self.number_in("size", 0..=MAX_CODE_BYTES as i128)?.max(1) };
        self.begin_code();
        let result =
            self.append_room((size as usize).next_multiple_of(len) as i128, |room| room.chunks_mut(len).for_each(nops));
        self.located(start, result)
    }

    /// `.org offset, fill`
    pub(super) fn advance_to(&mut self) -> Result<(), TextError> {
        let offset = self.expression()?;
        let byte = if self.cursor.eat(',') { self.fill_unit(1)?[0] } else { 0 };
        self.begin_data()?;
        self.append_late(offset, LateKind::Advance { byte })
    }

    /// `.balign boundary, fill, most`, where either of the last two can be left out. The fill has `width` bytes.
    pub(super) fn align(&mut self, takes_exponent: bool, width: usize) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let boundary = if takes_exponent {
            1 << self.number_in("alignment exponent", 0..=MAX_ALIGNMENT.ilog2().into())?
        } else {
            self.number_in("alignment", 0..=MAX_ALIGNMENT as i128)?.max(1) as usize
        };
        let has_operand = |reader: &mut Self| reader.cursor.eat(',') && !reader.cursor.at_statement_end();
        let unit = (has_operand(self) && self.cursor.byte() != b',').then(|| self.fill_unit(width)).transpose()?;
        let most = if has_operand(self) { self.number_in("most padding", 0..=MAX_CODE_BYTES as i128)? } else { 0 };
        let most = if most == 0 { usize::MAX } else { most as usize };
        match unit {
            Some(unit) if unit[..width].iter().any(|&byte| byte != unit[0]) => {
                let raised = self.buffer().raise_alignment(boundary);
                self.located(start, raised)?;
                self.begin_data()?;
                let kind = LateKind::Align { unit, len: width as u8, most: most.min(boundary) as u32 };
                self.append_late(Value::number(boundary as i128), kind)
            }
            _ => {
                let result = self.pad(boundary, most, unit.map(|unit| unit[0]));
                self.located(start, result)
            }
        }
    }

    /// Pads with `byte`, or without one with no-operations in code and zeros elsewhere.
    pub(super) fn pad(&mut self, boundary: usize, most: usize, byte: Option<u8>) -> Result<(), Error> {
        let (abi, shortest, relaxes) = (self.unit.abi, self.unit.shortest_instruction, self.unit.relaxes);
        let section = self.unit.section();
        section.buffer.raise_alignment(boundary)?;
        section.buffer.check_no_prefix()?;
        let is_code = section.has(SHF_EXECINSTR);
        let may_move = !section.relaxable.is_empty() || relaxes && section.subsection != 0;
        if let Some(relaxation) = abi.relaxation.as_ref().filter(|_| is_code && may_move && boundary > shortest) {
            // The linker decides where this lies, so it gets the longest padding and deletes the rest.
            section.buffer.pad(shortest, usize::MAX, Fill::Byte(0))?;
            section.relaxable.push(section.buffer.anchor(0));
            let (field, bytes) = (Field::new(Field::MARK, relaxation.align).with(Field::LINKED), boundary - shortest);
            self.add_field(0, field, Value::number(bytes as i128));
            self.buffer().append_gap(0);
            return self.append_room(bytes as i128, abi.nops);
        }
        let fill = if is_code && byte.is_none() { Fill::With(abi.nops) } else { Fill::Byte(byte.unwrap_or(0)) };
        match section.buffer.fixed_offset().map(|offset| offset.wrapping_neg() & (boundary - 1)) {
            Some(bytes) if bytes > most => Ok(()),
            Some(bytes @ ..=SMALL) => section.buffer.append_filled(bytes, |room| match fill {
                Fill::Byte(byte) => room.fill(byte),
                Fill::With(nops) => nops(room),
            }),
            _ if boundary == 1 => Ok(()),
            _ => section.buffer.pad(boundary, most, fill),
        }
    }
}
