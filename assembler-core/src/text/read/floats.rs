//! Floating-point data.

use super::reader::Reader;
use crate::text::input::error::TextError;

/// A binary format of IEEE 754.
pub(super) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

pub(super) static HALF: Format = Format { exponent_bits: 5, fraction_bits: 10 };
pub(super) static BFLOAT: Format = Format { exponent_bits: 8, fraction_bits: 7 };
pub(super) static SINGLE: Format = Format { exponent_bits: 8, fraction_bits: 23 };
pub(super) static DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52 };

impl Format {
    fn bytes(&self) -> usize {
        (1 + self.exponent_bits + self.fraction_bits) as usize / 8
    }

    fn infinity(&self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    fn bias(&self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The bits of `mantissa * 2^exponent`, rounded to the nearest even.
    fn round(&self, mantissa: u64, exponent: i64) -> u64 {
        let Some(top) = mantissa.checked_ilog2() else { return 0 };
        let biased = (exponent + i64::from(top) + self.bias()).max(1);
        if biased >= 1 << self.exponent_bits {
            return self.infinity();
        }
        // The mantissa is moved up first, so that the shift that rounds it is always to the right.
        let wide = u128::from(mantissa) << (u64::BITS - 1);
        let shift = biased - self.bias() - i64::from(self.fraction_bits) - exponent + i64::from(u64::BITS - 1);
        let Ok(shift @ ..128) = u32::try_from(shift) else { return 0 };
        let rounded = (wide + (1 << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;
        // The leading one adds to the exponent, as does a carry.
        (((biased as u64 - 1) << self.fraction_bits) + rounded as u64).min(self.infinity())
    }

    /// The bits of a number without a sign.
    fn parse(&self, text: &str) -> Option<u64> {
        match text.as_bytes() {
            [b'+' | b'-', ..] => None,
            _ if text.eq_ignore_ascii_case("nan") => Some(self.infinity() | ((1 << self.fraction_bits) - 1)),
            [b'0', b'x' | b'X', ..] => {
                hexadecimal(&text[2..]).map(|(mantissa, exponent)| self.round(mantissa, exponent))
            }
            // Going through `f64` would round twice.
            _ if self.bytes() == 4 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            _ => {
                let bits = text.parse::<f64>().ok()?.to_bits();
                let (biased, fraction) = (bits >> DOUBLE.fraction_bits, bits % (1 << DOUBLE.fraction_bits));
                let exponent = biased.max(1) as i64 - DOUBLE.bias() - i64::from(DOUBLE.fraction_bits);
                Some(self.round(fraction | u64::from(biased != 0) << DOUBLE.fraction_bits, exponent))
            }
        }
    }
}

/// The mantissa and the exponent of `1.8p3`.
fn hexadecimal(text: &str) -> Option<(u64, i64)> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (mut mantissa, mut exponent) = (0_u64, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        match mantissa.checked_mul(16) {
            Some(shifted) => mantissa = shifted | digit,
            // The digits that do not fit only break a tie.
            None => (mantissa, exponent) = (mantissa | u64::from(digit != 0), exponent + 4),
        }
    }
    (whole.len() + fraction.len() > 0).then_some((mantissa, exponent))
}

impl Reader<'_> {
    pub(super) fn float(&mut self, format: &Format) -> Result<(), TextError> {
        self.begin_data()?;
        let before = self.cursor;
        let text = self.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-'));
        let text = text.ok_or_else(|| before.expected("a decimal number"))?;
        // GNU as has `0f1.5` and `0d1.5`.
        let bare = ["0f", "0F", "0d", "0D", "0e", "0r"]
            .iter()
            .find_map(|prefix| text.strip_prefix(prefix).filter(|_| text.parse::<f64>().is_err()))
            .unwrap_or(text);
        let (is_negative, bare) = (bare.starts_with('-'), bare.strip_prefix(['+', '-']).unwrap_or(bare));
        let bits = format.parse(bare).ok_or_else(|| before.error(format_args!("`{text}` is not a decimal number")))?;
        if bits == format.infinity() && text.contains(|digit: char| digit.is_ascii_digit()) {
            return Err(before.error(format_args!("`{text}` is too large for {} bytes", format.bytes())));
        }
        let sign = u64::from(is_negative) << (format.exponent_bits + format.fraction_bits);
        self.buffer().append_number((sign | bits).to_le_bytes(), format.bytes());
        Ok(())
    }
}
