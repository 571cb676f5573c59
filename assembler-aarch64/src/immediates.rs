//! The immediates that only some numbers can be. Building one tells a compiler whether it needs a register instead.

use opsmith_core::Error;
use opsmith_core::internal::refuse;

/// An operand of `and`, `orr`, `eor` and `tst`: a rotated run of ones, repeated every 2, 4, 8, 16, 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LogicalImm(pub(crate) u64);

impl LogicalImm {
    /// For an operation on 64 bits.
    #[inline]
    pub fn new(value: u64) -> Result<Self, Error> {
        encode_logical(value).map(|_| Self(value)).ok_or_else(|| not_logical(value))
    }

    /// For an operation on 32 bits.
    #[inline]
    pub fn new_32(value: u32) -> Result<Self, Error> {
        let value = value.into();
        encode_logical(replicate(value, 32)).map(|_| Self(value)).ok_or_else(|| not_logical(value))
    }
}

#[cold]
pub(crate) fn not_logical(value: u64) -> Error {
    refuse::immediate(
        value.into(),
        format_args!("{value:#x} is not a logical immediate, which repeats one rotated run of ones"),
    )
}

/// An operand of `add`, `sub` and `cmp`: twelve bits, perhaps shifted left by twelve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShiftedImm(pub(crate) u32);

impl ShiftedImm {
    /// Refuses a `value` that needs more than one instruction.
    #[inline]
    pub fn new(value: u64) -> Result<Self, Error> {
        if value & !0xFFF == 0 || value & !0xFF_F000 == 0 {
            return Ok(Self(value as u32));
        }
        Err(refuse::immediate(value.into(), format_args!("immediate {value} is neither 0 to 4095 nor 4096 times that")))
    }
}

/// An operand of `fmov`: ±n/16 × 2^e, with n from 16 to 31 and e from -3 to 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatImm(pub(crate) u8);

/// The biased exponent of 2^-3 in an `f64`.
const LEAST_EXPONENT: u64 = 1020;

impl FloatImm {
    /// Refuses a `value` that it cannot hold exactly.
    #[inline]
    pub fn new(value: f64) -> Result<Self, Error> {
        let bits = value.to_bits();
        let exponent = (bits >> 52 & 0x7FF).wrapping_sub(LEAST_EXPONENT);
        if exponent > 7 || bits << 16 != 0 {
            let rule = "n/16 times 2^e, with n from 16 to 31 and e from -3 to 4";
            return Err(refuse::float(value, format_args!("{value} is not a floating-point immediate: {rule}")));
        }
        Ok(Self((bits >> 63 << 7 | (exponent ^ 4) << 4 | bits >> 48 & 15) as u8))
    }

    /// The number that it stands for.
    pub fn value(self) -> f64 {
        let bits = u64::from(self.0);
        f64::from_bits(bits >> 7 << 63 | ((bits >> 4 & 7 ^ 4) + LEAST_EXPONENT) << 52 | (bits & 15) << 48)
    }
}

#[inline(always)]
pub(crate) const fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// Repeats the low `width` bits of `value`.
#[inline(always)]
pub(crate) const fn replicate(value: u64, width: u32) -> u64 {
    (value & low_bits(width)) * (u64::MAX / low_bits(width))
}

/// The fields N, immr and imms.
#[inline(always)]
pub(crate) fn encode_logical(value: u64) -> Option<u32> {
    // Rotated so that a run starts at bit 0, the ones at the bottom and the zeros at the top make up one element.
    let rotation = (value & value.wrapping_add(1)).trailing_zeros();
    let turned = value.rotate_right(rotation);
    let ones = turned.trailing_ones();
    let size = ones + turned.leading_zeros();
    if value.wrapping_add(1) <= 1 || value.rotate_right(size) != value {
        return None;
    }
    Some((size & 64) << 6 | (rotation.wrapping_neg() & (size - 1)) << 6 | ((2 * size).wrapping_neg() | (ones - 1)) & 63)
}

pub(crate) fn decode_logical(bits: u32) -> Option<u64> {
    let size = 1 << (bits >> 6 & 64 | !bits & 63).checked_ilog2()?;
    let ones = (bits & (size - 1)) + 1;
    (ones < size).then(|| replicate(low_bits(ones), size).rotate_right(bits >> 6 & 63))
}

/// The fields hw and imm16 of `movz`.
#[inline(always)]
pub(crate) fn encode_wide(value: u64) -> Option<u32> {
    let shift = value.trailing_zeros() & 48;
    (value >> shift <= 0xFFFF).then_some(shift << 12 | (value >> shift) as u32)
}
