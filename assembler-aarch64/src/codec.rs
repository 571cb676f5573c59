//! How numbers become bits, and back.

use crate::immediates::{decode_logical, decode_wide, encode_logical, encode_wide, low_bits, replicate};
use crate::model::Codec;
use crate::names::{Barrier, Condition, Pattern, Prefetch, RangePrefetch, SvePrefetch};
use crate::parameter::Parameter;

/// The fields immr and imms of the bit-field instructions.
const IMMR_SHIFT: u32 = 16;
const IMMS_BITS: u32 = 6;
const IMMR_OR_IMMS: u32 = (1 << IMMS_BITS) - 1;
/// The immediate of SVE's `dup`, which can be shifted left by its own width.
const DUP_BITS: u32 = 8;

impl Codec {
    #[inline(always)]
    pub fn is_linear(self) -> bool {
        self as u8 <= Self::Tiles as u8
    }

    pub fn names(self) -> &'static [(&'static str, u8)] {
        match self {
            Self::Condition | Self::InvertedCondition => Condition::NAMES,
            Self::Pattern => Pattern::NAMES,
            Self::Prefetch => Prefetch::NAMES,
            Self::SvePrefetch => SvePrefetch::NAMES,
            Self::RangePrefetch => RangePrefetch::NAMES,
            Self::Barrier => Barrier::NAMES,
            _ => &[],
        }
    }
}

#[inline(always)]
pub(crate) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The low `width` bits of `value`, if it fits them as a signed or an unsigned number.
#[inline(always)]
fn element(value: i64, width: u32) -> Option<u64> {
    (width == 64 || value >> width == 0 || value >> (width - 1) == -1).then_some(value as u64 & low_bits(width))
}

/// The bits of [`Codec::Shifted`] with an immediate of `count` bits. The unshifted encoding is preferred.
#[inline(always)]
fn encode_shifted(value: i64, count: u32, signed: bool) -> Option<u32> {
    let fits = |value: i64| (value.wrapping_add(i64::from(signed) << (count - 1)) as u64) < 1 << count;
    let low = |value: i64| (value as u64 & low_bits(count)) as u32;
    if fits(value) {
        return Some(low(value));
    }
    core::hint::cold_path();
    (low(value) == 0 && fits(value >> count)).then(|| 1 << count | low(value >> count))
}

impl Parameter {
    /// Whether it is an unsigned offset, scaled by a power of two, that one left shift moves into its field.
    #[inline(always)]
    fn is_scaled_offset(&self) -> bool {
        let (mask, low) = (self.field.value_mask(), self.field.word_mask().trailing_zeros());
        !self.signed
            && (self.bias, self.max) == (0, mask)
            && self.scale > 0
            && self.scale.cast_unsigned().is_power_of_two()
            && self.scale.ilog2() <= low
            && mask & mask.wrapping_add(1) == 0
            && self.field.is_one_piece()
    }

    /// The bits of `value` in its field, or `None` if it does not fit. `word` has the fields that are encoded so far.
    /// For a constant parameter, the optimiser keeps only one arm of the match.
    #[inline(always)]
    pub(crate) fn encode(&self, value: i64, word: u32) -> Option<u32> {
        let width = u32::from(self.width);
        let mask = self.field.value_mask();
        let value = if self.signed && width != 0 { sign_extend(element(value, width)?, width) } else { value };
        let immr = i64::from(word >> IMMR_SHIFT & IMMR_OR_IMMS);
        let bits = match self.codec {
            codec if codec.is_linear() && self.is_scaled_offset() => {
                // A value that fits has no other bits set, so it needs no mask.
                let unit = self.scale.ilog2();
                let fits =
                    if unit == 0 { value as u64 <= mask.into() } else { value & !(i64::from(mask) << unit) == 0 };
                return fits.then(|| (value as u32) << (self.field.word_mask().trailing_zeros() - unit));
            }
            codec if codec.is_linear() => {
                let bits = match (value.wrapping_sub(self.bias.into()), i64::from(self.scale)) {
                    (value, 1) => value,
                    (value, -1) => value.wrapping_neg(),
                    (value, scale) => (value % scale == 0).then_some(value / scale)?,
                };
                let fits = bits.wrapping_add(self.sign_bit()) & !i64::from(mask) == 0;
                (fits && (self.max == mask || bits <= self.max.into())).then_some(bits as u32)?
            }
            Codec::Shifted => encode_shifted(value.wrapping_mul(self.scale.into()), mask.ilog2(), self.signed)?,
            Codec::Logical => encode_logical(replicate(element(value, width)?, width))?,
            Codec::Wide => encode_wide(element(value, width)?)?,
            Codec::InvertedCondition => ((value as u64) < Condition::Always as u64).then_some(value as u32 ^ 1)?,
            Codec::LeftShift | Codec::InsertPosition => {
                let shift = ((value as u64) < width.into()).then_some(value as u32)?;
                let immr = (width - shift) % width;
                if self.codec == Codec::LeftShift { immr << IMMS_BITS | (width - 1 - shift) } else { immr }
            }
            Codec::InsertWidth => {
                (value >= 1 && value <= if immr == 0 { width.into() } else { immr }).then(|| value as u32 - 1)?
            }
            Codec::ExtractWidth => {
                (value >= 1 && value <= i64::from(width) - immr).then(|| (immr + value - 1) as u32)?
            }
            codec => encode_rare(codec, value, width)?,
        };
        Some(self.field.scatter(bits))
    }

    /// The value that `word` holds in its field. It is meaningful only if the parameter [`explains`](Self::explains)
    /// the word.
    pub(crate) fn decode(&self, word: u32) -> i64 {
        let (bits, width) = (self.field.gather(word), u32::from(self.width));
        let logical = || decode_logical(bits).unwrap_or(0) & low_bits(width);
        let wide = || decode_wide(bits);
        match self.codec {
            Codec::InvertedCondition => (bits ^ 1).into(),
            Codec::ByteMask => i64::from_le_bytes(core::array::from_fn(|byte| 0xFF * (bits >> byte & 1) as u8)),
            Codec::Logical => logical() as i64,
            Codec::InvertedLogical => (logical() ^ low_bits(width)) as i64,
            Codec::MoveLogical | Codec::DuplicateLogical => sign_extend(logical(), width),
            Codec::Wide => sign_extend(wide(), width),
            Codec::InvertedWide => sign_extend(!wide(), width),
            Codec::Shifted => {
                let count = self.field.value_mask().ilog2();
                let low = u64::from(bits) & low_bits(count);
                let low = if self.signed { sign_extend(low, count) } else { low as i64 };
                i64::from(self.scale) * (low << (count * (bits >> count)))
            }
            Codec::LeftShift => (width - 1 - (bits & IMMR_OR_IMMS)).into(),
            Codec::InsertPosition => ((width - bits) % width).into(),
            Codec::InsertWidth => i64::from(bits) + 1,
            Codec::ExtractWidth => i64::from(bits) + 1 - i64::from(word >> IMMR_SHIFT & IMMR_OR_IMMS),
            _ => i64::from(self.bias) + i64::from(self.scale) * ((i64::from(bits) ^ self.sign_bit()) - self.sign_bit()),
        }
    }

    /// Whether its field in `word` is the encoding of some value that it takes.
    pub(crate) fn explains(&self, word: u32) -> bool {
        let bits = word & self.field.word_mask();
        if self.is_register() {
            let number = self.decode_register(word);
            return self.allows(number) && self.encode_register(number) == bits;
        }
        self.encode(self.decode(word), word) == Some(bits)
    }
}

/// The codecs that are not worth inlining.
fn encode_rare(codec: Codec, value: i64, width: u32) -> Option<u32> {
    if codec == Codec::ByteMask {
        let add = |bits: u32, byte: u8| matches!(byte, 0 | 0xFF).then_some(bits << 1 | u32::from(byte & 1));
        return value.to_be_bytes().into_iter().try_fold(0, add);
    }
    let bits = element(value, width)?;
    let (inverse, repeated) = (bits ^ low_bits(width), replicate(bits, width));
    let dup_can = |size: u32| {
        replicate(repeated, size) == repeated && encode_shifted(sign_extend(repeated, size), DUP_BITS, true).is_some()
    };
    match codec {
        Codec::InvertedLogical => encode_logical(!repeated),
        Codec::InvertedWide if encode_wide(bits).is_none() => encode_wide(inverse),
        Codec::MoveLogical if encode_wide(bits).or(encode_wide(inverse)).is_none() => encode_logical(repeated),
        Codec::DuplicateLogical if ![8, 16, 32, 64].into_iter().any(dup_can) => encode_logical(repeated),
        _ => None,
    }
}
