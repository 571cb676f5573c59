//! The tokeniser: words, punctuation, blanks and comments.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;
use core::ops::Range;

use super::error::{Origin, TextError};
use super::quoted::character;

/// What a lossy conversion puts in place of bytes that are not UTF-8. It is allowed only in comments.
pub(super) const UNDECODED: char = char::REPLACEMENT_CHARACTER;
pub(super) const NOT_UTF_8: &str = "this is not UTF-8; save the file as UTF-8";

/// Form feed, vertical tab, the no-break space of web pages, and the byte-order mark of a file that was appended.
const RARE_BLANKS: [char; 4] = ['\x0c', '\x0b', '\u{a0}', '\u{feff}'];

// The classes of bytes.
const IN_WORD: u8 = 1;
/// A blank or the start of a comment, or in the case of `/` and of non-ASCII bytes, perhaps one.
const SKIPPED: u8 = 2;
/// A `#`, where it starts a comment.
const HASH: u8 = 4;
/// It may end a statement, or hide its end.
const DELIMITER: u8 = 8;
/// It may go on with an expression.
const OPERATOR: u8 = 16;

static CLASSES: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < table.len() {
        table[index] = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' => IN_WORD,
            b' ' | b'\t' | b'\x0b' | b'\x0c' | 0x80.. => SKIPPED,
            b'/' => SKIPPED | DELIMITER | OPERATOR,
            b'#' => HASH | DELIMITER,
            b'\n' | b'\r' | b';' | b'"' | b'\'' => DELIMITER,
            b'+' | b'-' | b'*' | b'%' | b'|' | b'&' | b'^' | b'<' | b'>' | b'=' | b'!' => OPERATOR,
            _ => 0,
        };
        index += 1;
    }
    table
};

#[inline(always)]
fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

/// Whether it is an ASCII character that names have.
#[inline(always)]
pub(crate) fn is_in_word(byte: u8) -> bool {
    is(byte, IN_WORD)
}

/// A place in a source text. It is always at the start of a token, since it skips the blanks and comments after each
/// one.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    source: &'a str,
    offset: usize,
    /// The end of the last token.
    consumed: usize,
    /// The origin of the first byte.
    start: Origin,
    /// The classes of bytes that can start a blank or a comment.
    skipped: u8,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(source: &'a str, start: Origin, has_hash_comments: bool) -> Self {
        let skipped = if has_hash_comments { SKIPPED | HASH } else { SKIPPED };
        Self { source, offset: 0, consumed: 0, start, skipped }.within(0..source.len())
    }

    /// A cursor that reads just these offsets.
    pub(crate) fn within(self, range: Range<usize>) -> Self {
        let mut cursor = Self { source: &self.source[..range.end], offset: range.start, ..self };
        cursor.advance(0);
        cursor
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub(crate) fn origin_of(&self, offset: usize) -> Origin {
        self.start + offset as Origin
    }

    /// The text from `start` to the end of the last token.
    #[inline]
    pub fn text_since(&self, start: usize) -> &'a str {
        self.source.get(start..self.consumed).unwrap_or_default()
    }

    pub(crate) fn text(&self, range: Range<usize>) -> &'a str {
        &self.source[range]
    }

    /// The first character of the next token.
    #[inline]
    pub fn peek(&self) -> Option<char> {
        match *self.source.as_bytes().get(self.offset)? {
            byte if byte.is_ascii() => Some(byte.into()),
            _ => self.rest().chars().next(),
        }
    }

    /// Skips `token` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: char) -> bool {
        let found = match token.is_ascii() {
            true => self.source.as_bytes().get(self.offset) == Some(&(token as u8)),
            false => self.peek() == Some(token),
        };
        if found {
            self.advance(token.len_utf8());
        }
        found
    }

    /// Skips `token`, which has to come next.
    #[inline]
    pub fn expect(&mut self, token: char) -> Result<(), TextError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// Reads a name or a number: letters, digits, `_`, `.` and, after the first, `$`.
    #[inline(always)]
    pub fn word(&mut self) -> Option<&'a str> {
        if self.byte() == b'$' { None } else { self.any_word() }
    }

    /// As [`word`](Self::word), and it can start with `$`.
    #[inline(always)]
    pub(crate) fn any_word(&mut self) -> Option<&'a str> {
        let (bytes, start) = (self.source.as_bytes(), self.offset);
        let mut end = start;
        while let Some(&byte) = bytes.get(end) {
            if !is(byte, IN_WORD) {
                end = if byte.is_ascii() { end } else { end_of_unicode_word(self.source, end) };
                break;
            }
            end += 1;
        }
        if end == start {
            return None;
        }
        self.advance(end - start);
        self.source.get(start..end)
    }

    /// Skips the word `keyword`, in any letter case, if it comes next.
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        *self = if found { ahead } else { *self };
        found
    }

    /// Reads a run of the ASCII characters that `belongs` accepts.
    #[inline]
    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let len = rest.bytes().position(|byte| !(byte.is_ascii() && belongs(byte))).unwrap_or(rest.len());
        if len == 0 {
            return None;
        }
        self.advance(len);
        Some(&rest[..len])
    }

    /// The fast path of expressions, most of which are one number. `None` if something else comes next.
    #[inline(always)]
    pub(crate) fn lone_number(&mut self) -> Option<i64> {
        /// This many digits cannot overflow, in either base.
        const MOST_DIGITS: usize = 15;
        let (bytes, is_negative) = (self.source.as_bytes(), self.byte() == b'-');
        let mut first = self.offset + usize::from(is_negative);
        let (mut value, mut end) = (0_i64, first);
        if bytes.get(first..first + 2) == Some(b"0x") {
            (first, end) = (first + 2, first + 2);
            while let Some(digit) = bytes.get(end).and_then(|&digit| char::from(digit).to_digit(16)) {
                (value, end) = (value << 4 | i64::from(digit), end + 1);
            }
        } else {
            while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
                (value, end) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), end + 1);
            }
            if end > first + 1 && bytes[first] == b'0' {
                return None;
            }
        }
        if !(1..=MOST_DIGITS).contains(&(end - first)) || bytes.get(end).is_some_and(|&next| is(next, IN_WORD)) {
            return None;
        }
        let before = (self.offset, self.consumed);
        self.advance(end - self.offset);
        if self.at_operator() {
            (self.offset, self.consumed) = before;
            return None;
        }
        Some(if is_negative { -value } else { value })
    }

    /// Whether the next token may be a binary operator.
    #[inline(always)]
    pub fn at_operator(&self) -> bool {
        is(self.byte(), OPERATOR)
    }

    /// Whether the statement has no more tokens.
    #[inline]
    pub fn at_statement_end(&self) -> bool {
        matches!(self.byte(), b'\n' | b'\r' | b';')
    }

    /// Skips line ends and semicolons. False at the end of the text.
    #[inline]
    pub fn next_statement(&mut self) -> bool {
        loop {
            match self.source.as_bytes().get(self.offset) {
                None => return false,
                Some(b'\n' | b'\r' | b';') => self.advance(1),
                // In the place of a statement, this starts a comment on every instruction set.
                Some(b'#') => self.offset = end_of_line(self.source.as_bytes(), self.offset),
                Some(_) => return true,
            }
        }
    }

    /// Moves to the next comment, or else to the end of the statement.
    fn skip_text(&mut self) {
        let bytes = self.source.as_bytes();
        while let Some(&byte) = bytes.get(self.offset) {
            self.offset += match byte {
                _ if !is(byte, DELIMITER) => 1,
                b'"' => string_len(&bytes[self.offset..]),
                b'\'' => character(self.rest()).map_or(1, |(_, len)| len),
                b'/' if !matches!(bytes.get(self.offset + 1), Some(b'/' | b'*')) => 1,
                b'#' if self.skipped & HASH == 0 => 1,
                _ => return,
            };
        }
    }

    /// Moves past a comment. One that is never closed takes the rest of the text.
    fn skip_comment(&mut self) {
        self.advance(0);
        if self.at_open_comment() {
            self.offset = self.source.len();
        }
    }

    fn at_open_comment(&self) -> bool {
        self.rest().starts_with("/*")
    }

    /// Moves to the end of the statement.
    pub fn skip_statement(&mut self) {
        while !self.at_statement_end() {
            self.skip_text();
            self.skip_comment();
        }
    }

    /// Reads the rest of the statement as it is written, with a space for each comment.
    pub fn rest_of_statement(&mut self) -> Result<Cow<'a, str>, TextError> {
        let mut text = Cow::Borrowed("");
        while !self.at_statement_end() {
            let start = self.offset;
            self.skip_text();
            let part = self.source[start..self.offset].trim_ascii_end();
            match text.is_empty() {
                true => text = part.into(),
                false => text.to_mut().extend([" ", part]),
            }
            self.advance(0);
            if self.at_open_comment() {
                return Err(self.expected("the end of the statement"));
            }
        }
        Ok(if text.is_ascii() { text } else { with_plain_blanks(&text).into() })
    }

    /// Whether `name` stands anywhere in the text that is left.
    pub fn is_ahead(&self, name: &str) -> bool {
        self.rest().contains(name)
    }

    /// Whether `name:` stands anywhere in the text.
    pub(crate) fn may_define(&self, name: &str) -> bool {
        self.source.contains(&[name, ":"].concat())
    }

    /// An error at a byte offset that [`offset`](Self::offset) gave.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl fmt::Display) -> TextError {
        TextError::at(self.origin_of(offset), message)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl fmt::Display) -> TextError {
        self.error_at(self.offset, message)
    }

    /// The error that the next token is not `what`.
    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> TextError {
        if self.at_open_comment() {
            return self.error("this comment has no closing `*/`");
        }
        if self.peek() == Some(UNDECODED) {
            return self.error(NOT_UTF_8);
        }
        let found = fmt::from_fn(|f| match (self.clone().word(), self.peek()) {
            (Some(word), _) => write!(f, "`{word}`"),
            (_, None | Some('\n' | '\r')) => f.write_str("the end of the line"),
            (_, Some(other)) if other.is_ascii_graphic() => write!(f, "`{other}`"),
            (_, Some(other)) => write!(f, "the character U+{:04X}", u32::from(other)),
        });
        self.error(format_args!("expected {what}, found {found}"))
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// The first byte of the next token, or a newline at the end of the text.
    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.source.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, len: usize) {
        self.offset += len;
        self.consumed = self.offset;
        // One blank is the common case.
        self.offset += usize::from(matches!(self.byte(), b' ' | b'\t'));
        if is(self.byte(), self.skipped) {
            self.offset = past_blanks(self.source, self.offset, self.skipped & HASH != 0);
        }
    }
}

/// The rare blanks outside strings become spaces.
#[cold]
fn with_plain_blanks(text: &str) -> String {
    let plain =
        |(index, part): (usize, &str)| if index % 2 == 0 { part.replace(RARE_BLANKS, " ") } else { part.into() };
    text.split_inclusive('"').enumerate().map(plain).collect::<String>().trim_ascii_end().into()
}

/// The length of the string that `bytes` starts with. One that is not closed ends with its line.
pub(crate) fn string_len(bytes: &[u8]) -> usize {
    let mut len = 1;
    loop {
        match bytes[len..] {
            [] | [b'\n' | b'\r', ..] => return len,
            [b'"', ..] => return len + 1,
            [b'\\', b'"' | b'\\', ..] => len += 2,
            _ => len += 1,
        }
    }
}

#[cold]
fn end_of_unicode_word(text: &str, offset: usize) -> usize {
    let is_outside = |it: char| if it.is_ascii() { !is_in_word(it as u8) } else { !it.is_alphanumeric() };
    text[offset..].find(is_outside).map_or(text.len(), |len| offset + len)
}

/// `byte` in each byte of a word.
const fn spread(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Most of a compiler's debugging information is comments, so this looks at eight bytes at a time.
#[inline]
fn end_of_line(bytes: &[u8], mut offset: usize) -> usize {
    while let Some(&chunk) = bytes[offset..].first_chunk() {
        // The lowest bit that is set belongs to the first byte up to `\r`.
        let word = u64::from_le_bytes(chunk);
        let controls = word.wrapping_sub(spread(b'\r' + 1)) & !word & spread(0x80);
        offset += controls.trailing_zeros() as usize / 8;
        if controls != 0 {
            if matches!(bytes[offset], b'\n' | b'\r') {
                return offset;
            }
            offset += 1;
        }
    }
    bytes[offset..].iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(bytes.len(), |len| offset + len)
}

/// The offset after the blanks and comments that start at `offset`.
#[inline(never)]
fn past_blanks(text: &str, mut offset: usize, has_hash_comments: bool) -> usize {
    let bytes = text.as_bytes();
    loop {
        offset += match bytes[offset..] {
            [b' ', ..] if let Some(&chunk) = bytes[offset..].first_chunk() => {
                (u64::from_le_bytes(chunk) ^ spread(b' ')).trailing_zeros() as usize / 8
            }
            [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => 1,
            [b'#', ..] if has_hash_comments => return end_of_line(bytes, offset),
            [b'/', b'/', ..] => return end_of_line(bytes, offset),
            [b'/', b'*', ..] if let Some(len) = text[offset + 2..].find("*/") => len + 4,
            [0x80..=0xFF, ..] if let Some(rest) = text[offset..].strip_prefix(RARE_BLANKS) => {
                text.len() - offset - rest.len()
            }
            _ => return offset,
        };
    }
}
