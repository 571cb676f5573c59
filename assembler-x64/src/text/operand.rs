//! Operands as they are written, before a form is chosen.

use opsmith_core::Error;
use opsmith_core::internal::text::{ArrayVec, Cursor, Reader, Value};
use opsmith_core::text::TextError;

use super::register::{Name, bare_register, register};
use super::{Dialect, intel};
use crate::decorations::{Decorations, Rounding};
use crate::memory::{Mem, displacement_out_of_range, mem};
use crate::registers::{AnyRegister, DX, RegisterKind, Segment};
use crate::signature::ParameterKind;
use crate::table::FormId;

pub(super) const MOST_OPERANDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Written {
    Register(AnyRegister),
    Immediate(Value),
    /// An expression alone: a branch target or an absolute address.
    Bare(Value),
    Memory(Mem),
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub written: Written,
    /// It has a `*`.
    pub is_indirect: bool,
    /// The bytes of a keyword such as `dword ptr`.
    pub size: Option<u16>,
    pub offset: usize,
    pub text: &'a str,
}

pub(super) struct Operands<'a> {
    pub dialect: Dialect,
    /// In AT&T's order.
    pub list: ArrayVec<Operand<'a>, MOST_OPERANDS>,
    pub decorations: Decorations,
    /// The `N` of `{1toN}`.
    pub broadcast_count: Option<usize>,
}

impl<'a> Operands<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, list: ArrayVec::new(), decorations: Decorations::NONE, broadcast_count: None }
    }

    /// Refuses `(%dx)`, which is read as the register, anywhere but as the port of `form`.
    pub fn check_port(&self, form: FormId, cursor: &Cursor<'_>) -> Result<(), TextError> {
        let is_port =
            |operand: &&Operand<'_>| matches!(operand.written, Written::Register(_)) && operand.text.starts_with('(');
        // Only the instructions for ports name dx in their syntax.
        let has_port = || {
            let mut fixed = form.written().filter(|parameter| parameter.kind == ParameterKind::Fixed);
            fixed.any(|parameter| parameter.register == RegisterKind::Gpr16 && parameter.fixed() == DX.number())
        };
        match self.list.iter().find(is_port) {
            Some(port) if self.dialect == Dialect::Att && !has_port() => {
                Err(cursor.error_at(port.offset, "%dx cannot be the base of an address; `(%dx)` is only a port"))
            }
            _ => Ok(()),
        }
    }

    pub fn read(&mut self, reader: &mut Reader<'a>) -> Result<(), TextError> {
        let dialect = self.dialect;
        let mut has_more = !reader.cursor.at_statement_end();
        while has_more {
            let offset = reader.cursor.offset();
            if dialect == Dialect::Att && (self.decorations.mask.is_some() || self.decorations.zeroing) {
                return Err(reader.cursor.error_at(offset, "a mask and {z} belong to the last operand"));
            }
            if reader.cursor.peek() == Some('{') {
                self.embedded(&mut reader.cursor)?;
            } else if self.list.len() == MOST_OPERANDS {
                return Err(reader
                    .cursor
                    .error_at(offset, format_args!("no instruction has more than {MOST_OPERANDS} operands")));
            } else {
                let is_indirect = dialect == Dialect::Att && reader.cursor.eat('*');
                let (written, size) = match dialect {
                    Dialect::Att => (written(reader)?, None),
                    Dialect::Intel => intel::operand(reader, &mut self.decorations)?,
                };
                self.list.push(Operand { written, is_indirect, size, offset, text: reader.cursor.text_since(offset) });
                while reader.cursor.peek() == Some('{') {
                    self.decoration(written, &mut reader.cursor)?;
                }
            }
            has_more = reader.cursor.eat(',');
        }
        if reader.cursor.at_statement_end() {
            Ok(())
        } else {
            Err(reader.cursor.expected("`,` or the end of the statement"))
        }
    }

    /// `{sae}` or a rounding mode.
    fn embedded(&mut self, cursor: &mut Cursor<'_>) -> Result<(), TextError> {
        let offset = cursor.offset();
        if self.decorations.sae || self.decorations.rounding.is_some() {
            return Err(cursor.error_at(offset, "there can be only one rounding mode or {sae}"));
        }
        cursor.expect('{')?;
        let name = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-').unwrap_or_default();
        self.decorations.sae = name.eq_ignore_ascii_case("sae");
        self.decorations.rounding =
            Rounding::ALL.into_iter().find(|rounding| rounding.name().eq_ignore_ascii_case(name));
        if !self.decorations.sae && self.decorations.rounding.is_none() {
            return Err(cursor.error_at(offset, "expected {sae}, {rn-sae}, {rd-sae}, {ru-sae} or {rz-sae}"));
        }
        cursor.expect('}')
    }

    /// A mask, `{z}` or a broadcast after `operand`.
    fn decoration(&mut self, operand: Written, cursor: &mut Cursor<'_>) -> Result<(), TextError> {
        let offset = cursor.offset();
        let (start, masking) = (*cursor, (self.decorations.mask, self.decorations.zeroing));
        cursor.expect('{')?;
        let name = match self.dialect {
            Dialect::Att => (cursor.peek() == Some('%')).then(|| register(cursor)).transpose()?,
            Dialect::Intel => bare_register(cursor)?,
        };
        let is_repeated = if let Some(name) = name {
            match name {
                Name::Register(AnyRegister { kind: RegisterKind::Mask, register }) => {
                    self.decorations.mask.replace(register).is_some()
                }
                _ => return Err(cursor.error_at(offset, self.dialect.reword("a mask is one of %k1 to %k7"))),
            }
        } else {
            let word = cursor.word().unwrap_or_default().to_ascii_lowercase();
            match word.strip_prefix("1to").and_then(|count| count.parse().ok()) {
                Some(count) if matches!(operand, Written::Memory(_) | Written::Bare(_)) => {
                    self.decorations.broadcast = true;
                    self.broadcast_count.replace(count).is_some()
                }
                Some(_) => return Err(cursor.error_at(offset, "only memory can be broadcast")),
                None if word == "z" => core::mem::replace(&mut self.decorations.zeroing, true),
                // The manual and objdump attach it to the last register.
                None if self.dialect == Dialect::Intel && (word == "sae" || cursor.peek() == Some('-')) => {
                    *cursor = start;
                    return self.embedded(cursor);
                }
                None => return Err(cursor.error_at(offset, "expected a mask, {z} or a broadcast such as {1to8}")),
            }
        };
        if self.dialect == Dialect::Intel
            && self.list.len() > 1
            && masking != (self.decorations.mask, self.decorations.zeroing)
        {
            return Err(cursor.error_at(offset, "a mask and {z} belong to the first operand"));
        }
        if is_repeated {
            return Err(cursor.error_at(offset, "this kind of decoration is given twice"));
        }
        cursor.expect('}')
    }
}

fn written(reader: &mut Reader<'_>) -> Result<Written, TextError> {
    let offset = reader.cursor.offset();
    if reader.cursor.eat('$') {
        return reader.expression().map(Written::Immediate);
    }
    if reader.cursor.peek() != Some('%') {
        return address(reader);
    }
    match register(&mut reader.cursor)? {
        Name::Register(AnyRegister { kind: RegisterKind::Segment, register }) if reader.cursor.eat(':') => {
            let memory = match address(reader)? {
                Written::Memory(memory) => Ok(memory),
                Written::Bare(value) => absolute(value),
                _ => Err(Error::invalid("a segment goes with an address")),
            };
            let memory = memory.map_err(|error| reader.cursor.error_at(offset, error))?;
            Ok(Written::Memory(memory.in_segment(Segment(register))))
        }
        Name::Register(register) => Ok(Written::Register(register)),
        Name::Rip => Err(reader.cursor.error_at(offset, "%rip can only be the base of an address")),
    }
}

/// `displacement(base, index, scale)`, with any of its parts.
fn address(reader: &mut Reader<'_>) -> Result<Written, TextError> {
    let offset = reader.cursor.offset();
    let mut ahead = reader.cursor;
    let starts_with_registers = ahead.eat('(') && matches!(ahead.peek(), Some('%' | ','));
    let value = if starts_with_registers { Value::number(0) } else { reader.expression()? };
    if !reader.cursor.eat('(') {
        return Ok(Written::Bare(value));
    }
    let base = if reader.cursor.peek() == Some(',') { None } else { Some(register(&mut reader.cursor)?) };
    let index = if reader.cursor.eat(',') { Some(register(&mut reader.cursor)?) } else { None };
    let scale = if index.is_some() && reader.cursor.eat(',') { reader.number_in("scale", 1..=8)? as u8 } else { 1 };
    reader.cursor.expect(')')?;

    // `in` and `out` can have their port written like an address.
    if starts_with_registers && (base, index) == (Some(Name::Register(DX.into())), None) {
        return Ok(Written::Register(DX.into()));
    }
    memory(base, index, scale, value).map(Written::Memory).map_err(|error| reader.cursor.error_at(offset, error))
}

/// The memory at `base + index * scale + value`.
pub(super) fn memory(base: Option<Name>, index: Option<Name>, scale: u8, value: Value) -> Result<Mem, Error> {
    match (base, index) {
        (Some(Name::Rip), None) => relative_to_rip(value),
        (None | Some(Name::Register(_)), None | Some(Name::Register(_))) => {
            let (base, index) = (base.and_then(Name::register), index.and_then(Name::register));
            // A 32-bit address wraps, so its displacement can be written without a sign.
            let wraps = base.or(index).is_some_and(|register| register.kind == RegisterKind::Gpr32);
            let value = match u32::try_from(value.number) {
                Ok(unsigned) if wraps && value.as_number().is_some() => Value::number((unsigned as i32).into()),
                _ => value,
            };
            absolute(value).and_then(|memory| Mem::new(base, index.map(|index| (index, scale)), memory.displacement()))
        }
        _ => Err(Error::invalid("%rip can only be a base, and goes without an index")),
    }
}

/// The constant part of `value`. Numbers have 64 bits, so all ones is -1.
pub(super) fn displacement(value: Value) -> Result<i32, Error> {
    if value.minus.is_some() {
        return Err(Error::invalid("a difference of labels can only be data"));
    }
    i32::try_from(value.number as i64).map_err(|_| displacement_out_of_range(value.number))
}

pub(super) fn absolute(value: Value) -> Result<Mem, Error> {
    if value.label.is_some() && value.minus.is_none() {
        return Err(Error::invalid("a label is addressed as `label(%rip)`, and a constant is defined before its use"));
    }
    displacement(value).map(Mem::absolute)
}

fn relative_to_rip(value: Value) -> Result<Mem, Error> {
    Ok(value.label.map_or(Mem::rip(0), mem) + displacement(value)?)
}
