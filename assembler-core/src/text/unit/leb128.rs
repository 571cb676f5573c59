//! DWARF's numbers of variable length.

use arrayvec::ArrayVec;

const DIGIT_BITS: u32 = 7;
const DIGIT: u8 = 0x7F;
const MORE: u8 = 0x80;
const SIGN: u8 = 0x40;

/// The bytes of one number.
pub type Encoded = ArrayVec<u8, 10>;

/// The shortest encoding of a 64-bit number that has at least `least` bytes.
#[inline]
pub(crate) fn padded(number: i64, is_signed: bool, least: usize) -> Encoded {
    let (mut bytes, mut rest) = (Encoded::new(), number);
    loop {
        let digit = rest as u8 & DIGIT;
        rest = if is_signed { rest >> DIGIT_BITS } else { (rest as u64 >> DIGIT_BITS) as i64 };
        if rest == -i64::from(is_signed && digit & SIGN != 0) && bytes.len() + 1 >= least {
            bytes.push(digit);
            return bytes;
        }
        bytes.push(digit | MORE);
    }
}

/// ULEB128
pub fn unsigned(number: u64) -> Encoded {
    padded(number as i64, false, 0)
}

pub(crate) fn signed(number: i64) -> Encoded {
    padded(number, true, 0)
}
