//! Operands as they are written, before a form is chosen.

use opsmith_core::internal::text::{ArrayVec, Cursor, Reader, Value};
use opsmith_core::text::TextError;
use opsmith_core::{Error, Physical};

use super::append::LONG_DISPLACEMENT;
use super::bytes::{ADDRESS_SIZE, SEGMENTS};
use super::register::{Name, bare_register, register};
use super::{Dialect, intel};
use crate::decorations::{Decorations, Rounding};
use crate::memory::{Mem, displacement_out_of_range};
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

#[derive(Clone)]
pub(super) struct Operands<'a> {
    pub dialect: Dialect,
    /// In AT&T's order.
    pub list: ArrayVec<Operand<'a>, MOST_OPERANDS>,
    pub decorations: Decorations,
    /// The `N` of `{1toN}`.
    pub broadcast_count: Option<usize>,
    /// Whether the form and its operands say all, so that the fields below are unset and no operand has a symbol.
    pub is_plain: bool,
    /// The value of a [`Written::Memory`] that has a symbol. Its displacement only holds the place.
    displacement: Option<Value>,
    /// The segment or the size of an address that cannot have one itself.
    pub prefixes: ArrayVec<u8, 2>,
    /// The index of the address only holds the place of riz.
    pub has_empty_index: bool,
    /// The mnemonic is `movabs`.
    pub asks_for_wide_address: bool,
    /// Whether the code goes into an object. Other code can be loaded anywhere, so its addresses need 64 bits.
    pub is_object: bool,
}

impl<'a> Operands<'a> {
    #[inline]
    pub fn new(dialect: Dialect, is_object: bool) -> Self {
        Self {
            dialect,
            list: ArrayVec::new(),
            decorations: Decorations::NONE,
            broadcast_count: None,
            is_plain: true,
            displacement: None,
            prefixes: ArrayVec::new(),
            has_empty_index: false,
            asks_for_wide_address: false,
            is_object,
        }
    }

    pub fn add_prefix(&mut self, byte: u8) {
        self.is_plain = false;
        // A third would need another address, which no form takes.
        let _ = self.prefixes.contains(&byte) || self.prefixes.try_push(byte).is_ok();
    }

    /// The value of the address, if it has a symbol.
    pub fn symbolic_address(&self) -> Option<Value> {
        let bare = |operand: &Operand<'_>| if let Written::Bare(value) = operand.written { Some(value) } else { None };
        self.displacement.or_else(|| self.list.iter().find_map(bare).filter(|value| value.as_number().is_none()))
    }

    /// Whether the address is a name alone in Intel syntax, which would be an immediate if it were a constant.
    pub fn is_address_guessed(&self) -> bool {
        self.dialect == Dialect::Intel
            && self.list.iter().any(|it| matches!(it.written, Written::Bare(_)) && !it.text.contains('['))
    }

    /// `clr %eax` is `xor %eax, %eax`.
    pub fn double(&mut self, cursor: &Cursor<'_>, offset: usize) -> Result<(), TextError> {
        let [register @ Operand { written: Written::Register(_), .. }] = self.list[..] else {
            return Err(cursor.error_at(offset, "this takes one register"));
        };
        self.list.push(register);
        Ok(())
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
                    Dialect::Att => (self.written(reader)?, None),
                    Dialect::Intel => intel::operand(reader, self)?,
                };
                self.is_plain &= match written {
                    Written::Immediate(value) => value.as_number().is_some(),
                    _ => !matches!(written, Written::Bare(_)),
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

    #[inline]
    fn written(&mut self, reader: &mut Reader<'_>) -> Result<Written, TextError> {
        let offset = reader.cursor.offset();
        if reader.cursor.eat('$') {
            return reader.expression().map(Written::Immediate);
        }
        if reader.cursor.byte() != b'%' {
            return self.address(reader);
        }
        match register(&mut reader.cursor)? {
            Name::Register(AnyRegister { kind: RegisterKind::Segment, register }) if reader.cursor.eat(':') => {
                let address = self.address(reader)?;
                self.in_segment(address, Segment(register)).map_err(|error| reader.cursor.error_at(offset, error))
            }
            Name::Register(register) => Ok(Written::Register(register)),
            _ => Err(reader.cursor.error_at(
                offset,
                format_args!("{} can only be a part of an address", reader.cursor.text_since(offset)),
            )),
        }
    }

    pub fn in_segment(&mut self, address: Written, segment: Segment) -> Result<Written, Error> {
        match address {
            Written::Memory(memory) => Ok(Written::Memory(memory.in_segment(segment))),
            // It stays bare, since that of `movabs` has 64 bits.
            Written::Bare(_) => {
                self.add_prefix(SEGMENTS[usize::from(segment.number())]);
                Ok(address)
            }
            _ => Err(Error::invalid("a segment goes with an address")),
        }
    }

    /// `displacement(base, index, scale)`, with any of its parts.
    fn address(&mut self, reader: &mut Reader<'_>) -> Result<Written, TextError> {
        let offset = reader.cursor.offset();
        let mut ahead = reader.cursor;
        let starts_with_registers = ahead.eat('(') && matches!(ahead.byte(), b'%' | b',');
        let value = if starts_with_registers { Value::number(0) } else { reader.expression()? };
        let cursor = &mut reader.cursor;
        if !cursor.eat('(') {
            return Ok(Written::Bare(value));
        }
        let base = if cursor.byte() == b',' { None } else { Some(register(cursor)?) };
        let has_index = cursor.eat(',');
        // `name(,1)` and `(%rax,1)` have a scale without an index.
        let has_index = has_index && !cursor.eat_word("1");
        let index = if has_index { Some(register(cursor)?) } else { None };
        let has_scale = has_index && cursor.eat(',') && cursor.byte() != b')';
        let scale = if has_scale { reader.number_in("scale", 1..=8)? as u8 } else { 1 };
        reader.cursor.expect(')')?;

        // `in` and `out` can have their port written like an address.
        if starts_with_registers && (base, index) == (Some(Name::Register(DX.into())), None) {
            return Ok(Written::Register(DX.into()));
        }
        self.memory(base, index, scale, value)
            .map(Written::Memory)
            .map_err(|error| reader.cursor.error_at(offset, error))
    }

    /// The memory at `base + index * scale + value`.
    #[inline]
    pub fn memory(&mut self, base: Option<Name>, index: Option<Name>, scale: u8, value: Value) -> Result<Mem, Error> {
        if value.as_number().is_none() {
            (self.displacement, self.is_plain) = (Some(value), false);
        }
        let index = match (base, index) {
            (Some(Name::Rip | Name::Eip), None) => {
                if base == Some(Name::Eip) {
                    self.add_prefix(ADDRESS_SIZE);
                }
                return displacement(value).map(Mem::rip);
            }
            (None | Some(Name::Register(_)), None | Some(Name::Register(_))) => index.and_then(Name::register),
            (None | Some(Name::Register(_)), Some(Name::EmptyIndex(kind))) => {
                (self.has_empty_index, self.is_plain) = (true, false);
                Some(AnyRegister { kind, register: Physical(0) })
            }
            (Some(Name::EmptyIndex(_)), _) => return Err(Error::invalid("%riz can only be an index")),
            _ => return Err(Error::invalid("%rip can only be a base, and goes without an index")),
        };
        let base = base.and_then(Name::register);
        // A 32-bit address wraps, so its displacement can be written without a sign.
        let wraps = base.or(index).is_some_and(|register| register.kind == RegisterKind::Gpr32);
        let displacement = match value.as_number().map(u32::try_from) {
            Some(Ok(unsigned)) if wraps => unsigned as i32,
            _ => displacement(value)?,
        };
        Mem::new(base, index.map(|index| (index, scale)), displacement)
    }
}

/// The displacement for `value`. Numbers have 64 bits, so all ones is -1.
#[inline]
pub(super) fn displacement(value: Value) -> Result<i32, Error> {
    let Some(number) = value.as_number() else { return Ok(LONG_DISPLACEMENT) };
    i32::try_from(number as i64).map_err(|_| displacement_out_of_range(number))
}
