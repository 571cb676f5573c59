//! What a form takes in each position.

use alloc::format;
use core::fmt;
use core::ops::RangeInclusive;

use opsmith_core::internal::refuse;
use opsmith_core::{Access, Error, ErrorKind, Group, RegisterClass, RegisterSet, Target};

use crate::immediates::{low_bits, not_logical};
use crate::model::{Codec, FIELD_PIECES};
use crate::registers::{AnyRegister, RegisterKind, SP_NUMBER, ZR_NUMBER};

pub(crate) type Field = opsmith_core::internal::Field<FIELD_PIECES>;

/// What a [`Parameter`] takes. From [`Condition`](Self::Condition) on, its [`Argument`](crate::Argument) is the code of
/// the operand, as an `Immediate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A register, or the first of a pair or list.
    Register,
    /// A number.
    Immediate,
    /// A label, a symbol, or a distance in bytes from the instruction or its page.
    Relative,
    /// The offset of a label or symbol within its page, or a number.
    PageOffset,
    /// A [`Condition`](crate::Condition).
    Condition,
    /// A [`Pattern`](crate::Pattern).
    Pattern,
    /// A [`Prefetch`](crate::Prefetch).
    Prefetch,
    /// An [`SvePrefetch`](crate::SvePrefetch).
    SvePrefetch,
    /// A [`RangePrefetch`](crate::RangePrefetch).
    RangePrefetch,
    /// A [`Barrier`](crate::Barrier).
    Barrier,
    /// A [`SystemRegister`](crate::SystemRegister).
    SystemRegister,
    /// A [`FloatImm`](crate::FloatImm).
    FloatImm,
    /// The number of a tile of ZA.
    Tile,
    /// A set of tiles, with a bit for each of za0.d to za7.d.
    Tiles,
}

/// What a form takes in one position. It prints in words.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) codec: Codec,
    pub(crate) position: u8,
    pub(crate) field: Field,
    /// The value is `bias + scale * bits`.
    pub(crate) bias: i16,
    pub(crate) scale: i16,
    /// The largest value of the bits, which can be less than the field holds.
    pub(crate) max: u32,
    /// The width in bits of the element or register that the value is for, or 0.
    pub(crate) width: u8,
    pub(crate) signed: bool,
    /// Whether LLVM prints it in hexadecimal.
    pub(crate) hex: bool,
    /// Whether it takes a late offset as well as a number.
    pub(crate) late: bool,
    pub(crate) kind: RegisterKind,
    /// Its slot among the body's registers.
    pub(crate) place: u8,
    pub(crate) access: Access,
    pub(crate) allowed: u64,
    /// Whether the Rust type of the operand has registers that `allowed` lacks, so that `new` has to check.
    pub(crate) narrowed: bool,
    /// The registers of its list or pair, and the difference between their numbers.
    pub(crate) count: u8,
    pub(crate) stride: u8,
}

pub(crate) const fn number(
    codec: Codec,
    position: u8,
    field: Field,
    (bias, scale): (i16, i16),
    max: u32,
    width: u8,
    (signed, hex): (bool, bool),
) -> Parameter {
    let (kind, access) = (RegisterKind::X, Access::Read);
    let (place, allowed, narrowed, count, stride) = (0, 0, false, 1, 1);
    Parameter {
        codec,
        position,
        field,
        bias,
        scale,
        max,
        width,
        signed,
        hex,
        late: false,
        kind,
        place,
        access,
        allowed,
        narrowed,
        count,
        stride,
    }
}

impl Parameter {
    pub(crate) const fn of_registers(
        self,
        kind: RegisterKind,
        place: u8,
        access: Access,
        (allowed, narrowed): (u64, bool),
        (count, stride): (u8, u8),
    ) -> Self {
        Self { kind, place, access, allowed, narrowed, count, stride, ..self }
    }

    pub(crate) const fn or_late(self) -> Self {
        Self { late: true, ..self }
    }

    /// What it takes.
    pub fn kind(&self) -> ParameterKind {
        match self.codec {
            Codec::Register | Codec::Implicit => ParameterKind::Register,
            Codec::Relative | Codec::Backward | Codec::Page => ParameterKind::Relative,
            Codec::PageOffset => ParameterKind::PageOffset,
            Codec::Condition | Codec::InvertedCondition => ParameterKind::Condition,
            Codec::Pattern => ParameterKind::Pattern,
            Codec::Prefetch => ParameterKind::Prefetch,
            Codec::SvePrefetch => ParameterKind::SvePrefetch,
            Codec::RangePrefetch => ParameterKind::RangePrefetch,
            Codec::Barrier => ParameterKind::Barrier,
            Codec::ReadSystemRegister | Codec::WriteSystemRegister => ParameterKind::SystemRegister,
            Codec::Float => ParameterKind::FloatImm,
            Codec::Tile => ParameterKind::Tile,
            Codec::Tiles => ParameterKind::Tiles,
            _ => ParameterKind::Immediate,
        }
    }

    /// The file of its register, if it has one.
    pub fn register_class(&self) -> Option<RegisterClass> {
        self.register().map(RegisterKind::class)
    }

    /// The kind of its register, unless it takes a number.
    pub fn register(&self) -> Option<RegisterKind> {
        self.is_register().then_some(self.kind)
    }

    /// The numbers that the register of [`register_class`](Self::register_class) can have. It is empty without one.
    pub fn allowed(&self) -> RegisterSet {
        RegisterSet(self.allowed)
    }

    /// The pair, list or group that its register leads. It is [`Group::SINGLE`] for any other operand.
    pub fn group(&self) -> Group {
        let alignment = if self.count > 1 { 1 << self.field.value_mask().trailing_zeros() } else { 1 };
        Group::new(self.count, alignment, self.stride)
    }

    /// The lowest and the highest number that it takes, if it takes numbers at even steps.
    pub fn range(&self) -> Option<RangeInclusive<i64>> {
        self.steps().map(|(range, _)| range)
    }

    /// Whether it can be this number. The width of a bit field also has to suit the position.
    pub fn admits(&self, value: i64) -> bool {
        !self.is_register() && self.encode(value, 0).is_some()
    }

    /// Whether it takes a label or a symbol as well as a number.
    #[inline]
    pub const fn takes_target(&self) -> bool {
        matches!(self.codec, Codec::Relative | Codec::Backward | Codec::Page | Codec::PageOffset)
    }

    #[inline(always)]
    pub(crate) fn takes(&self, target: Target) -> bool {
        if matches!(target, Target::LateOffset(_)) { self.late } else { self.takes_target() }
    }

    /// The range of a linear codec, and the difference between neighbouring values.
    fn steps(&self) -> Option<(RangeInclusive<i64>, i64)> {
        let low = -self.sign_bit();
        let [a, b] = [low, low + i64::from(self.max)].map(|bits| i64::from(self.bias) + i64::from(self.scale) * bits);
        let step = i64::from(self.scale.abs()) << (self.field.value_mask().trailing_zeros() % 32);
        self.codec.is_linear().then_some((a.min(b)..=a.max(b), step))
    }

    #[inline(always)]
    pub(crate) fn is_register(&self) -> bool {
        matches!(self.codec, Codec::Register | Codec::Implicit)
    }

    #[inline(always)]
    pub(crate) fn sign_bit(&self) -> i64 {
        if self.signed { 1 << self.field.value_mask().ilog2() } else { 0 }
    }

    /// Whether it takes any 64 bits, so that a `u64` above `i64::MAX` and the negative number with its bits are the
    /// same.
    #[inline(always)]
    pub(crate) fn takes_64_bits(&self) -> bool {
        self.width == 64 || self.codec == Codec::ByteMask
    }

    #[inline(always)]
    pub(crate) fn allows(&self, number: u8) -> bool {
        RegisterSet(self.allowed).contains(number)
    }

    #[inline(always)]
    pub(crate) fn encode_register(&self, number: u8) -> u32 {
        self.field.scatter(u32::from(number).wrapping_sub(self.bias as u32))
    }

    /// The field holds 31 for both sp and zr, and a parameter allows only one of them.
    pub(crate) fn decode_register(&self, word: u32) -> u8 {
        match (self.codec, self.field.gather(word) as u8 + self.bias as u8) {
            (Codec::Implicit, _) => self.allowed.trailing_zeros() as u8,
            (_, SP_NUMBER) if self.allows(ZR_NUMBER) => ZR_NUMBER,
            (_, number) => number,
        }
    }

    /// Why it does not take `value`.
    #[cold]
    pub(crate) fn refuse(&self, value: i128) -> Error {
        let what = if self.takes_target() { "offset" } else { "immediate" };
        let error = match (self.range(), self.codec) {
            (Some(range), _) if !i64::try_from(value).is_ok_and(|value| range.contains(&value)) => {
                Error::out_of_range(what, value, (*range.start()).into()..=(*range.end()).into())
            }
            (_, Codec::Register | Codec::Implicit) => {
                let register = AnyRegister { kind: self.kind, register: opsmith_core::Physical(value as u8) };
                refuse::register(value as u8, self.allowed(), format_args!("expected {self}, not {register}"))
            }
            (_, Codec::Logical) if value >= 0 && value <= low_bits(self.width.into()).into() => {
                not_logical(value as u64)
            }
            _ => {
                let reason = format!("expected {self}, not {value}");
                match self.steps() {
                    Some((range, step)) if range.start() % step == 0 && value % i128::from(step) != 0 => {
                        ErrorKind::Misaligned { value, alignment: step.unsigned_abs(), reason }.into()
                    }
                    _ => refuse::immediate(value, reason),
                }
            }
        };
        error.at_operand(self.position.into())
    }

    fn write_registers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |number| AnyRegister { kind: self.kind, register: opsmith_core::Physical(number) };
        let is_general = matches!(self.kind, RegisterKind::W | RegisterKind::X);
        // sp and zr are named after the runs of numbered registers.
        let numbered = RegisterSet(if is_general { self.allowed & low_bits(SP_NUMBER.into()) } else { self.allowed });
        let mut separator = "";
        for first in numbered.iter().filter(|&number| !numbered.contains(number.wrapping_sub(1))) {
            write!(f, "{separator}{}", name(first))?;
            if let more @ 1.. = (numbered.0 >> first).trailing_ones() as u8 - 1 {
                write!(f, " to {}", name(first + more))?;
            }
            separator = ", ";
        }
        RegisterSet(self.allowed & !numbered.0).iter().try_for_each(|number| match separator {
            "" => name(number).write(f),
            _ => write!(f, " or {}", name(number)),
        })
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.width;
        match (self.codec, self.steps()) {
            (Codec::Register | Codec::Implicit, _) => self.write_registers(f),
            (_, Some((range, 1))) => write!(f, "{} to {}", range.start(), range.end()),
            (_, Some((range, step))) => write!(f, "{} to {} in steps of {step}", range.start(), range.end()),
            (Codec::InvertedCondition, _) => f.write_str("a condition other than al and nv"),
            (Codec::ByteMask, _) => f.write_str("64 bits in which each byte is 0x00 or 0xff"),
            (Codec::Logical, _) => write!(f, "a logical immediate of {width} bits"),
            (Codec::InvertedLogical, _) => write!(f, "the inverse of a logical immediate of {width} bits"),
            (Codec::MoveLogical, _) => f.write_str("a logical immediate that neither movz nor movn can make"),
            (Codec::DuplicateLogical, _) => f.write_str("a logical immediate that dup cannot make"),
            (Codec::Wide, _) => write!(f, "{width} bits with only one halfword that is not 0"),
            (Codec::InvertedWide, _) => write!(f, "{width} bits that movn can make and movz cannot"),
            (Codec::Shifted, _) => {
                let count = i64::from(self.max / 2 + 1);
                let low = if self.signed { -count / 2 } else { 0 };
                write!(f, "{low} to {}, or {count} times that", low + count - 1)
            }
            (Codec::InsertWidth | Codec::ExtractWidth, _) => write!(f, "a width from 1 that ends within {width} bits"),
            _ => write!(f, "0 to {}", width - 1),
        }
    }
}
