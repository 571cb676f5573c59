//! Integers and strings.

use super::expression::Grammar;
use super::reader::Reader;
use crate::buffer::sink::Sink;
use crate::error::{Error, check_range};
use crate::text::input::error::{Origin, TextError};
use crate::text::unit::leb128;
use crate::text::unit::section::{LateData, LateKind};
use crate::text::unit::value::Value;

impl Reader<'_> {
    #[inline]
    pub(super) fn integers(&mut self, bytes: usize) -> Result<(), TextError> {
        self.begin_data()?;
        self.each(|reader| {
            let start = reader.cursor.offset();
            match reader.cursor.lone_number() {
                Some(number) if bytes == 8 || (-(1 << (8 * bytes - 1))..1 << (8 * bytes)).contains(&number) => {
                    reader.buffer().append_number(number.to_le_bytes(), bytes);
                    Ok(())
                }
                Some(number) => {
                    reader.append_value(Value::number(number.into()), bytes, reader.cursor.origin_of(start))
                }
                None => reader.integer(bytes),
            }
        })
    }

    #[inline(never)]
    fn integer(&mut self, bytes: usize) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let value = if self.cursor.eat('%') {
            // `%pltpcrel(name)`
            self.cursor.word();
            let specifier = Some(self.find_specifier(self.cursor.text_since(start), start)?);
            Value { specifier, ..self.expression()? }
        } else {
            self.expression()?
        };
        self.append_value(value, bytes, self.cursor.origin_of(start))
    }

    /// Reads a list of values for fields of so many bytes, each as if it had `specifier`.
    pub fn data_with(&mut self, bytes: usize, specifier: &str) -> Result<(), TextError> {
        self.begin_data()?;
        self.each(|reader| {
            let start = reader.cursor.offset();
            let value = Value { specifier: Some(reader.find_specifier(specifier, start)?), ..reader.expression()? };
            reader.append_value(value, bytes, reader.cursor.origin_of(start))
        })
    }

    pub(super) fn append_value(&mut self, value: Value, bytes: usize, origin: Origin) -> Result<(), TextError> {
        let encoded = match (value.as_number(), self.specifier(value)) {
            (Some(number), None) => encode_integer(number, bytes).map_err(|error| TextError::at(origin, error))?,
            (_, specifier) => {
                let field = (self.unit.abi.data_field)(bytes, specifier).ok_or_else(|| {
                    let name = specifier.unwrap_or_default();
                    TextError::at(origin, format_args!("`{name}` has no relocation for data of {bytes} bytes"))
                })?;
                self.add_field_at(origin, 0, field, value);
                [0; 8]
            }
        };
        self.buffer().append_number(encoded, bytes);
        Ok(())
    }

    pub(super) fn octaword(&mut self) -> Result<(), TextError> {
        self.begin_data()?;
        let (start, mut ahead) = (self.cursor.offset(), self.cursor);
        let number = match ahead.word().filter(|word| word.starts_with(|it: char| it.is_ascii_digit())) {
            Some(word) if !ahead.at_operator() => {
                self.cursor = ahead;
                self.wide_literal(Grammar::Gnu, word, start, u128::BITS)?
            }
            _ => self.number()? as u128,
        };
        self.buffer().append(&number.to_le_bytes());
        Ok(())
    }

    #[inline]
    pub(super) fn leb128(&mut self, is_signed: bool) -> Result<(), TextError> {
        self.begin_data()?;
        let value = self.expression()?;
        match value.as_number() {
            Some(number @ 0..0x40) => self.buffer().append_number([number as u8; 8], 1),
            Some(number) => self.buffer().append(&leb128::padded(number as i64, is_signed, 0)),
            None => self.append_late(value, LateKind::Leb128 { is_signed })?,
        }
        Ok(())
    }

    /// Appends data whose size only the layout tells.
    pub(super) fn append_late(&mut self, value: Value, kind: LateKind) -> Result<(), TextError> {
        if value.specifier.is_some() {
            return Err(self.refuse("this directive takes no relocation"));
        }
        let (origin, section) = (self.unit.origin, self.unit.section());
        let size = usize::from(matches!(kind, LateKind::Leb128 { .. }));
        section.late_data.push(LateData { anchor: section.buffer.anchor(0), origin, value, kind, size });
        section.buffer.append_gap(size);
        Ok(())
    }

    /// Reads strings that stand side by side as one.
    pub(super) fn strings(&mut self, width: usize, is_terminated: bool) -> Result<(), TextError> {
        self.begin_data()?;
        let bytes = &mut self.state.scratch;
        bytes.clear();
        self.cursor.string_into(bytes)?;
        while self.cursor.byte() == b'"' {
            self.cursor.string_into(bytes)?;
        }
        bytes.extend(is_terminated.then_some(0));
        let buffer = &mut self.unit.section().buffer;
        match width {
            1 => buffer.append(bytes),
            _ => bytes.iter().for_each(|&byte| buffer.append_number(u64::from(byte).to_le_bytes(), width)),
        }
        Ok(())
    }

    pub(super) fn base64(&mut self) -> Result<(), TextError> {
        const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        const DIGIT_BITS: u32 = 6;
        self.begin_data()?;
        let (before, text) = (self.cursor, self.cursor.string()?);
        let (mut bits, mut count) = (0_usize, 0);
        for digit in text.trim_end_matches('=').chars() {
            let digit = DIGITS.find(digit).filter(|_| text.len().is_multiple_of(4));
            (bits, count) =
                (bits << DIGIT_BITS | digit.ok_or_else(|| before.error("this is not base 64"))?, count + DIGIT_BITS);
            if count >= u8::BITS {
                count -= u8::BITS;
                self.buffer().append(&[(bits >> count) as u8]);
            }
        }
        Ok(())
    }
}

pub(super) fn encode_integer(number: i128, bytes: usize) -> Result<[u8; 8], Error> {
    // All ones in 64 bits is a way to write -1.
    let number = if bytes < 8 && number > i64::MAX.into() { (number as i64).into() } else { number };
    check_range("value", number, -(1 << (8 * bytes - 1))..=(1 << (8 * bytes)) - 1)?;
    Ok((number as u64).to_le_bytes())
}
