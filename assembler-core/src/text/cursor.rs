//! The tokeniser: words, punctuation, quoted text, blanks and comments.

use alloc::vec::Vec;
use core::fmt;

use super::error::TextError;

/// What a lossy conversion puts in place of bytes that are not UTF-8. It is allowed only in comments.
const UNDECODED: char = char::REPLACEMENT_CHARACTER;
const NOT_UTF_8: &str = "this is not UTF-8; save the file as UTF-8";

/// Form feed, vertical tab, the no-break space of web pages, and the byte-order mark of a file that was appended.
const RARE_BLANKS: [char; 4] = ['\x0c', '\x0b', '\u{a0}', '\u{feff}'];

static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        byte += 1;
    }
    table
};

/// A place in a source text. It is always at the start of a token, since it skips the blanks and comments after each
/// one.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    source: &'a str,
    comment: &'static &'static str,
    comment_start: u8,
    offset: usize,
    /// The end of the last token.
    consumed: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a str, comment: &'static &'static str) -> Self {
        let comment_start = comment.bytes().next().unwrap_or(b'/');
        let mut cursor = Self { source, comment, comment_start, offset: 0, consumed: 0 };
        cursor.advance(0);
        cursor
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The text from `start` to the end of the last token.
    #[inline]
    pub fn text_since(&self, start: usize) -> &'a str {
        self.source.get(start..self.consumed).unwrap_or_default()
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
        if self.byte() == b'$' {
            return None;
        }
        self.take(|byte| IS_IN_WORD[usize::from(byte)])
    }

    /// Reads a run of the ASCII characters that `belongs` accepts.
    #[inline]
    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> Option<&'a str> {
        self.take(|byte| byte.is_ascii() && belongs(byte))
    }

    #[inline(always)]
    fn take(&mut self, belongs: impl Fn(u8) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let len = rest.bytes().position(|byte| !belongs(byte)).unwrap_or(rest.len());
        if len == 0 {
            return None;
        }
        self.advance(len);
        Some(&rest[..len])
    }

    /// The fast path of expressions, most of which are one decimal number. `None` if something else comes next.
    #[inline]
    pub(super) fn lone_decimal(&mut self) -> Option<i64> {
        /// This many cannot overflow.
        const MOST_DIGITS: usize = 18;
        let sign = usize::from(self.byte() == b'-');
        let text = &self.source.as_bytes()[self.offset + sign..];
        let (mut value, mut len) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < MOST_DIGITS) {
            (value, len) = (10 * value + i64::from(digit - b'0'), len + 1);
        }
        let is_octal = len > 1 && text[0] == b'0';
        let is_lone = matches!(text.get(len), Some(b',' | b'(' | b')' | b']' | b'\n' | b'\r'));
        (len > 0 && is_lone && !is_octal).then(|| {
            self.advance(sign + len);
            if sign == 0 { value } else { -value }
        })
    }

    /// Whether the statement has no more tokens.
    #[inline]
    pub fn at_statement_end(&self) -> bool {
        matches!(self.byte(), b'\n' | b'\r' | b';')
    }

    /// Skips line ends and semicolons. False at the end of the text.
    #[inline]
    pub fn next_statement(&mut self) -> bool {
        while self.at_statement_end() {
            if self.offset == self.source.len() {
                return false;
            }
            self.advance(1);
        }
        true
    }

    /// Whether `name:` stands anywhere in the text.
    pub(super) fn may_define(&self, name: &str) -> bool {
        self.source.contains(&[name, ":"].concat())
    }

    /// An error at a byte offset that [`offset`](Self::offset) gave.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl fmt::Display) -> TextError {
        TextError::after(&self.source[..self.source.floor_char_boundary(offset)], message)
    }

    /// The error that the next token is not `what`.
    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> TextError {
        if self.rest().starts_with("/*") {
            return self.error_at(self.offset, "this comment has no closing `*/`");
        }
        if self.peek() == Some(UNDECODED) {
            return self.error_at(self.offset, NOT_UTF_8);
        }
        let found = fmt::from_fn(|f| match (self.clone().word(), self.peek()) {
            (Some(word), _) => write!(f, "`{word}`"),
            (_, None | Some('\n' | '\r')) => f.write_str("the end of the line"),
            (_, Some(other)) if other.is_ascii_graphic() => write!(f, "`{other}`"),
            (_, Some(other)) => write!(f, "the character U+{:04X}", u32::from(other)),
        });
        self.error_at(self.offset, format_args!("expected {what}, found {found}"))
    }

    /// Skips an operator of one or two characters if it comes next.
    pub(super) fn eat_operator(&mut self, operator: &str) -> bool {
        let found = self.rest().starts_with(operator) && !self.rest().starts_with("/*");
        if found {
            self.advance(operator.len());
        }
        found
    }

    /// Reads the bytes between two `quote`s, with C's escapes.
    pub(super) fn quoted(&mut self, quote: char) -> Result<Vec<u8>, TextError> {
        let Some(mut rest) = self.rest().strip_prefix(quote) else {
            return Err(self.expected(format_args!("text in `{quote}` quotes")));
        };
        let mut bytes = Vec::new();
        loop {
            let (literal, special) =
                rest.split_at(rest.find([quote, '\\', '\n', '\r', UNDECODED]).unwrap_or(rest.len()));
            bytes.extend_from_slice(literal.as_bytes());
            let offset = self.source.len() - special.len();
            if special.starts_with(quote) {
                self.advance(offset + 1 - self.offset);
                return Ok(bytes);
            }
            if special.starts_with(UNDECODED) {
                return Err(self.error_at(offset, NOT_UTF_8));
            }
            let Some(escape) = special.strip_prefix('\\') else {
                return Err(self.error_at(self.offset, format_args!("this text has no closing `{quote}`")));
            };
            let (byte, len) = unescape(escape).ok_or_else(|| self.error_at(offset, "this escape names no byte"))?;
            bytes.push(byte);
            rest = &escape[len..];
        }
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// The first byte of the next token, or a newline at the end of the text.
    #[inline(always)]
    fn byte(&self) -> u8 {
        self.source.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.offset += len;
        self.consumed = self.offset;
        while matches!(self.byte(), b' ' | b'\t') {
            self.offset += 1;
        }
        let byte = self.byte();
        if matches!(byte, b'/' | b'\x0b' | b'\x0c' | 0x80..) || byte == self.comment_start {
            self.offset = self.source.len() - past_blanks(self.rest(), self.comment).len();
        }
    }
}

/// What follows the blanks and comments at the start of `text`.
#[inline(never)]
fn past_blanks<'a>(mut text: &'a str, comment: &str) -> &'a str {
    loop {
        text = text.trim_start_matches(|blank| matches!(blank, ' ' | '\t') || RARE_BLANKS.contains(&blank));
        if text.starts_with(comment) || text.starts_with("//") {
            return &text[text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())..];
        }
        match text.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
            Some((_, after)) => text = after,
            None => return text,
        }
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
        same @ (b'\\' | b'"' | b'\'') => same,
        _ => return None,
    };
    Some((byte, 1))
}
