//! Instructions as LLVM prints them.

use core::fmt::{self, Write};
use core::ops::RangeInclusive;

use opsmith_core::Register;
use opsmith_core::internal::LineWriter;

use crate::body::{Body, Extra};
use crate::immediates::{FloatImm, low_bits};
use crate::inst::Argument;
use crate::model::Codec;
use crate::parameter::Parameter;
use crate::registers::{AnyRegister, RegisterKind};
use crate::system_register::{READ, SystemRegister, WRITE};
use crate::template::{Mention, Piece};

const LAST_VECTOR: u8 = 31;
/// LLVM prints the immediate of `mov` to an SVE vector in decimal if it fits 16 bits, signed or not.
const DECIMAL_MASKS: RangeInclusive<i64> = i16::MIN as i64..=u16::MAX as i64;

impl<R: Register> fmt::Display for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LineWriter::print(f, |line| self.write(line))
    }
}

impl<R: Register> Body<R> {
    fn write(&self, f: &mut LineWriter) -> fmt::Result {
        let word = self.word();
        let is_fully_encoded = !R::VIRTUAL && { self.scalars.extra } == Extra::None;
        // An alias is chosen from the encoded word. A branch's aliases depend only on its register, as that of `tbz`
        // does, so a label does not rule them out.
        let may_use_alias =
            is_fully_encoded || (!R::VIRTUAL && self.target().is_some() && self.form().signature().flow.is_some());
        let form = if may_use_alias { self.form().preferred(word) } else { self.form() };
        let argument = |parameter: &Parameter| match self.target() {
            _ if !may_use_alias => self.argument(parameter),
            _ if parameter.is_register() => Argument::Register(AnyRegister {
                kind: parameter.kind,
                register: R::from_number(parameter.kind.class(), parameter.decode_register(word)),
            }),
            Some((target, addend)) if parameter.takes_target() => Argument::Target(target, addend),
            _ => Argument::Immediate(parameter.decode(word)),
        };

        let mnemonic = form.mnemonic();
        f.write_str(mnemonic)?;
        if !form.signature().template.is_empty() && !mnemonic.ends_with('.') {
            f.write_char(' ')?;
        }
        for piece in form.pieces() {
            let (Mention { index, plus, kind }, list) = match *piece {
                Piece::Operand(mention) => (mention, None),
                Piece::List(first, arrangement) => (first, Some(arrangement)),
                _ => {
                    write_fixed(piece, f)?;
                    continue;
                }
            };
            let parameter = form.parameter(index.into());
            match (argument(parameter), list) {
                (Argument::Register(first), Some(arrangement)) => write_list(first, parameter, arrangement, f)?,
                (Argument::Register(own), None) => {
                    write_member(AnyRegister { kind: kind.unwrap_or(own.kind), ..own }, plus, f)?;
                }
                (Argument::Immediate(value), _) => write_number(parameter, value.wrapping_add(plus.into()), f)?,
                (Argument::Target(target, 0), _) => write!(f, "{target}")?,
                (Argument::Target(target, addend), _) => write!(f, "{target}{addend:+}")?,
            }
        }
        Ok(())
    }
}

impl<R: Register> fmt::Debug for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.form().name())
    }
}

/// A piece that is the same in each instruction of its form.
#[inline]
fn write_fixed(piece: &Piece, f: &mut LineWriter) -> fmt::Result {
    match *piece {
        Piece::Mark(_, text)
        | Piece::Filler(text)
        | Piece::Keyword(text)
        | Piece::Affix(text)
        | Piece::Arrangement(text) => f.write_str(text),
        Piece::Integer(value) => f.write_str(itoa::Buffer::new().format(value)),
        Piece::Float(value) => write!(f, "{value:.1}"),
        Piece::X(number) => AnyRegister { kind: RegisterKind::X, register: opsmith_core::Physical(number) }.write(f),
        Piece::VectorGroup(group) => write!(f, ", {group}"),
        Piece::Operand(_) | Piece::List(..) => Ok(()),
    }
}

fn write_member<R: Register>(first: AnyRegister<R>, steps: u8, f: &mut LineWriter) -> fmt::Result {
    let kind = first.kind;
    match first.register.to_number() {
        _ if steps == 0 => first.write(f),
        Some(number) => AnyRegister { kind, register: opsmith_core::Physical(kind.after(number, steps)) }.write(f),
        None => write!(f, "{first}+{steps}"),
    }
}

fn write_list<R: Register>(
    first: AnyRegister<R>,
    list: &Parameter,
    arrangement: &str,
    f: &mut LineWriter,
) -> fmt::Result {
    let last = list.count - 1;
    let wraps = first.register.to_number().is_some_and(|number| number > LAST_VECTOR - last);
    let is_range = first.kind == RegisterKind::Z && last > 1 && list.stride == 1 && !wraps;
    for member in (0..=last).filter(|&member| !is_range || member == 0 || member == last) {
        f.write_str(if member == 0 {
            "{ "
        } else if is_range {
            " - "
        } else {
            ", "
        })?;
        write_member(first, member * list.stride, f)?;
        f.write_str(arrangement)?;
    }
    f.write_str(" }")
}

fn write_number(parameter: &Parameter, value: i64, f: &mut LineWriter) -> fmt::Result {
    let names = parameter.codec.names();
    if let Some((name, _)) = names.iter().find(|(_, code)| value == i64::from(*code)) {
        return f.write_str(name);
    }
    match parameter.codec {
        Codec::ReadSystemRegister => SystemRegister(value as u16).write(READ, f),
        Codec::WriteSystemRegister => SystemRegister(value as u16).write(WRITE, f),
        Codec::Float => write!(f, "{:.8}", FloatImm(value as u8).value()),
        Codec::Tiles => write_tiles(value as u8, f),
        Codec::DuplicateLogical if !DECIMAL_MASKS.contains(&value) => {
            write!(f, "{:#x}", value as u64 & low_bits(parameter.width.into()))
        }
        Codec::ByteMask if value == 0 => f.write_str("0000000000000000"),
        Codec::ByteMask => write!(f, "{value:#016x}"),
        Codec::PageOffset => write!(f, "{value}"),
        _ if parameter.takes_target() || !names.is_empty() => write!(f, "#{value}"),
        _ if parameter.hex && value != 0 => write!(f, "{value:#x}"),
        _ => f.write_str(itoa::Buffer::new().format(value)),
    }
}

/// Writes a set of 64-bit tiles as a list of the largest tiles that make it up. A tile of k-byte elements is every k-th
/// bit of the set.
fn write_tiles(set: u8, f: &mut LineWriter) -> fmt::Result {
    let (count, letter) = match set {
        0b1111_1111 => return f.write_str("{za}"),
        0b0101_0101 | 0b1010_1010 => (2, 'h'),
        _ if set >> 4 == set & 0b1111 => (4, 's'),
        _ => (8, 'd'),
    };
    f.write_char('{')?;
    for (index, tile) in (0..count).filter(|tile| set >> tile & 1 != 0).enumerate() {
        write!(f, "{}za{tile}.{letter}", if index == 0 { "" } else { ", " })?;
    }
    f.write_char('}')
}
