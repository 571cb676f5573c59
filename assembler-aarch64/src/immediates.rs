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

/// The immediate of `add`, and the offset of a load or store.
pub(crate) const IMM12_BITS: u32 = 12;
pub(crate) const IMM12: u64 = low_bits(IMM12_BITS);

/// An operand of `add`, `sub` and `cmp`: twelve bits, perhaps shifted left by twelve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShiftedImm(pub(crate) u32);

impl ShiftedImm {
    /// Refuses a `value` that needs more than one instruction.
    #[inline]
    pub fn new(value: u64) -> Result<Self, Error> {
        if value & !IMM12 == 0 || value & !(IMM12 << IMM12_BITS) == 0 {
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
/// An `f64` has a sign, 11 bits of exponent and this many of fraction.
const F64_FRACTION_BITS: u32 = 52;
/// The immediate has a sign, 3 bits of exponent and this many of fraction.
const FRACTION_BITS: u32 = 4;
const DROPPED_BITS: u32 = F64_FRACTION_BITS - FRACTION_BITS;
/// The immediate stores the top bit of its exponent inverted.
const INVERTED_EXPONENT_BIT: u64 = 0b100;

impl FloatImm {
    /// Refuses a `value` that it cannot hold exactly.
    #[inline]
    pub fn new(value: f64) -> Result<Self, Error> {
        let bits = value.to_bits();
        let exponent = (bits >> F64_FRACTION_BITS & low_bits(11)).wrapping_sub(LEAST_EXPONENT);
        if exponent > 7 || bits << (64 - DROPPED_BITS) != 0 {
            let rule = "n/16 times 2^e, with n from 16 to 31 and e from -3 to 4";
            return Err(refuse::float(value, format_args!("{value} is not a floating-point immediate: {rule}")));
        }
        let (sign, fraction) = (bits >> 63, bits >> DROPPED_BITS & low_bits(FRACTION_BITS));
        Ok(Self((sign << 7 | (exponent ^ INVERTED_EXPONENT_BIT) << FRACTION_BITS | fraction) as u8))
    }

    /// The number that it stands for.
    pub fn value(self) -> f64 {
        let bits = u64::from(self.0);
        let (sign, fraction) = (bits >> 7, bits & low_bits(FRACTION_BITS));
        let exponent = (bits >> FRACTION_BITS & low_bits(3) ^ INVERTED_EXPONENT_BIT) + LEAST_EXPONENT;
        f64::from_bits(sign << 63 | exponent << F64_FRACTION_BITS | fraction << DROPPED_BITS)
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

/// The fields N, immr and imms, as the 13 bits `N:immr:imms`.
///
/// N is set for an element of 64 bits. A smaller size is given by the leading ones of imms, whose other bits are the
/// length of the run less one. immr rotates the run right.
#[inline(always)]
pub(crate) fn encode_logical(value: u64) -> Option<u32> {
    // Rotate until a run of ones starts at bit 0. One element is then as long as that run and the zeros at the top
    // together.
    let rotation = (value & value.wrapping_add(1)).trailing_zeros();
    let turned = value.rotate_right(rotation);
    let ones = turned.trailing_ones();
    let size = ones + turned.leading_zeros();
    if value.wrapping_add(1) <= 1 || value.rotate_right(size) != value {
        return None;
    }
    let (n, immr) = (size & 64, rotation.wrapping_neg() & (size - 1));
    let imms = ((2 * size).wrapping_neg() | (ones - 1)) & 63;
    Some(n << 6 | immr << 6 | imms)
}

/// The inverse of [`encode_logical`]. The size is the highest set bit of `N:NOT(imms)`, as in the manual.
pub(crate) fn decode_logical(bits: u32) -> Option<u64> {
    let size = 1 << (bits >> 6 & 64 | !bits & 63).checked_ilog2()?;
    let ones = (bits & (size - 1)) + 1;
    (ones < size).then(|| replicate(low_bits(ones), size).rotate_right(bits >> 6 & 63))
}

/// The shifts of `movz` are the multiples of 16 below 64.
const HALFWORD_SHIFTS: u32 = 0b11_0000;
/// Moves such a shift to bits 16 and 17, where it is the field hw.
const SHIFT_TO_HW: u32 = 12;

/// The fields hw and imm16 of `movz`, as the 18 bits `hw:imm16`.
#[inline(always)]
pub(crate) fn encode_wide(value: u64) -> Option<u32> {
    let shift = value.trailing_zeros() & HALFWORD_SHIFTS;
    (value >> shift <= u16::MAX.into()).then_some(shift << SHIFT_TO_HW | (value >> shift) as u32)
}

/// The inverse of [`encode_wide`].
pub(crate) fn decode_wide(bits: u32) -> u64 {
    u64::from(bits as u16) << (bits >> SHIFT_TO_HW & HALFWORD_SHIFTS)
}
