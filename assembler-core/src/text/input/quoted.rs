//! Strings and character constants, with C's escapes.

use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::{Cursor, NOT_UTF_8, UNDECODED};
use super::error::TextError;

impl Cursor<'_> {
    /// Appends the bytes of a string to `bytes`.
    pub(crate) fn string_into(&mut self, bytes: &mut Vec<u8>) -> Result<(), TextError> {
        let Some(mut rest) = self.rest().strip_prefix('"') else { return Err(self.expected("text in `\"` quotes")) };
        loop {
            let end = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            let (literal, special) = rest.split_at(end.unwrap_or(rest.len()));
            let offset = self.offset() + self.rest().len() - special.len();
            if !literal.is_ascii()
                && let Some(at) = literal.find(UNDECODED)
            {
                return Err(self.error_at(offset - literal.len() + at, NOT_UTF_8));
            }
            bytes.extend_from_slice(literal.as_bytes());
            if special.starts_with('"') {
                self.advance(offset + 1 - self.offset());
                return Ok(());
            }
            let Some(escape) = special.strip_prefix('\\') else {
                return Err(self.error_at(self.offset(), "this text has no closing `\"`"));
            };
            let (byte, len) = unescape(escape).ok_or_else(|| self.error_at(offset, "this escape names no byte"))?;
            bytes.push(byte);
            rest = &escape[len..];
        }
    }

    /// Reads a string that is a name or a message, and so has no zero byte.
    pub fn string(&mut self) -> Result<String, TextError> {
        let (start, mut bytes) = (self.offset(), Vec::new());
        self.string_into(&mut bytes)?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        text.ok_or_else(|| self.error_at(start, "this text has to be UTF-8, without a zero byte"))
    }

    /// Reads `'a'`, or `'a` as GNU as has it too.
    pub(crate) fn character(&mut self) -> Result<u8, TextError> {
        let (byte, len) = character(self.rest())
            .ok_or_else(|| self.error_at(self.offset(), "a character constant must be one byte"))?;
        self.advance(len);
        Ok(byte)
    }
}

/// The value and the length of the character constant that `text` starts with.
pub(super) fn character(text: &str) -> Option<(u8, usize)> {
    let (byte, len) = match *text.as_bytes().get(1)? {
        b'\\' => unescape(&text[2..]).map(|(byte, len)| (byte, len + 2))?,
        b'\n' | b'\r' | 0x80.. => return None,
        byte => (byte, 2),
    };
    match text.as_bytes().get(len) {
        Some(b'\'') => Some((byte, len + 1)),
        Some(next) if next.is_ascii_alphanumeric() => None,
        _ => Some((byte, len)),
    }
}

/// The byte that the text after a backslash stands for, and the length of that text.
fn unescape(text: &str) -> Option<(u8, usize)> {
    let digits = |start: usize, most: usize, radix: u32| {
        let end = start + text[start..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        Some((u8::from_str_radix(&text[start..end], radix).ok()?, end))
    };
    let byte = match *text.as_bytes().first()? {
        b'0'..=b'7' => return digits(0, 3, 8),
        b'x' | b'X' => return digits(1, usize::MAX, 16),
        b'b' => b'\x08',
        b'f' => b'\x0c',
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => b'\x0b',
        same @ (b'\\' | b'"' | b'\'') => same,
        _ => return None,
    };
    Some((byte, 1))
}
