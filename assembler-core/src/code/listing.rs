//! Code as text, beside its offsets and bytes.

use alloc::string::String;
use core::fmt::{self, Write};
use core::ops::Range;

/// Enough for most instructions. Longer ones and data go on in rows without text.
const BYTES_PER_ROW: usize = 10;
/// A line without bytes is a label or a comment, and stands out to the left.
const LABEL_INDENT: usize = 1;
const CODE_INDENT: usize = 5;

/// The text of the bytes in `span`.
#[derive(Clone, Debug)]
pub(crate) struct Line<P> {
    pub span: Range<P>,
    pub text: String,
}

/// Prints code as rows of offset, bytes and text.
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) lines: &'a [Line<usize>],
}

impl Listing<'_> {
    fn rows(&self, f: &mut fmt::Formatter<'_>, span: Range<usize>, mut text: &str) -> fmt::Result {
        let indent = if span.is_empty() { LABEL_INDENT } else { CODE_INDENT };
        let mut offset = span.start;
        while offset < span.end || !text.is_empty() {
            let row = &self.bytes[offset..span.end.min(offset + BYTES_PER_ROW)];
            let mut digits = [b' '; 3 * BYTES_PER_ROW + 1 + CODE_INDENT];
            for (byte, room) in row.iter().zip(digits.chunks_mut(3)) {
                room[1..].copy_from_slice(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
            }
            let len = if text.is_empty() { 3 * row.len() } else { 3 * BYTES_PER_ROW + 1 + indent };
            write!(f, "{offset:06x} {}", str::from_utf8(&digits[..len]).map_err(|_| fmt::Error)?)?;
            write_printable(f, core::mem::take(&mut text))?;
            f.write_char('\n')?;
            offset += row.len();
        }
        Ok(())
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printed = 0;
        for Line { span, text } in self.lines {
            let start = span.start.max(printed);
            self.rows(f, printed..start, "")?;
            printed = span.end.max(start);
            self.rows(f, start..printed, text)?;
        }
        self.rows(f, printed..self.bytes.len(), "")
    }
}

/// Writes the user's text with its control characters escaped, so that it can neither start a new row nor control a
/// terminal.
pub(crate) fn write_printable(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let is_printable_ascii =
        |text: &str| text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\t'));
    if is_printable_ascii(text) {
        let mut parts = text.split('\t');
        f.write_str(parts.next().unwrap_or_default())?;
        return parts.try_for_each(|part| f.write_char(' ').and_then(|()| f.write_str(part)));
    }
    text.chars().try_for_each(|character| match character {
        '\t' => f.write_char(' '),
        // The line and paragraph separators, and the controls of bidirectional text.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => write!(f, "{}", character.escape_default()),
        _ if character.is_control() => write!(f, "{}", character.escape_default()),
        _ => f.write_char(character),
    })
}
