use alloc::vec::Vec;
use core::fmt;

use super::TextError;

/// A place in a source text. It always rests on a token: blanks and comments are passed after each one.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    source: &'a str,
    comment: &'static str,
    offset: usize,
    /// The end of the last token.
    consumed: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a str, comment: &'static str) -> Self {
        let mut cursor = Self { source, comment, offset: 0, consumed: 0 };
        cursor.advance(0);
        cursor
    }

    /// The byte offset of the next token.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The text from `start` to the end of the last token.
    pub fn text_since(&self, start: usize) -> &'a str {
        self.source.get(start..self.consumed).unwrap_or_default()
    }

    /// The first character of the next token.
    #[inline]
    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Passes `token` if it comes next.
    #[inline]
    pub fn eat(&mut self, token: char) -> bool {
        let found = self.peek() == Some(token);
        if found {
            self.advance(token.len_utf8());
        }
        found
    }

    /// Passes `token`, which has to come next.
    pub fn expect(&mut self, token: char) -> Result<(), TextError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// Reads a name or a number: letters, digits, `_`, `.` and, after the first, `$`.
    pub fn word(&mut self) -> Option<&'a str> {
        if self.peek() == Some('$') {
            return None;
        }
        self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'))
    }

    /// Reads a run of the ASCII characters that `belongs` accepts.
    #[inline]
    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let len = rest.bytes().take_while(|&byte| byte.is_ascii() && belongs(byte)).count();
        (len > 0).then(|| {
            self.advance(len);
            &rest[..len]
        })
    }

    /// Whether the statement has no more tokens.
    pub fn at_statement_end(&self) -> bool {
        matches!(self.peek(), None | Some('\n' | '\r' | ';'))
    }

    /// Passes line ends and semicolons. False at the end of the text.
    pub fn next_statement(&mut self) -> bool {
        while self.at_statement_end() {
            if self.rest().is_empty() {
                return false;
            }
            self.advance(1);
        }
        true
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
        let found = fmt::from_fn(|f| match (self.clone().word(), self.peek()) {
            (Some(word), _) => write!(f, "`{word}`"),
            (_, None | Some('\n' | '\r')) => f.write_str("the end of the line"),
            (_, Some(other)) if other.is_ascii_graphic() => write!(f, "`{other}`"),
            (_, Some(other)) => write!(f, "the character U+{:04X}", u32::from(other)),
        });
        self.error_at(self.offset, format_args!("expected {what}, found {found}"))
    }

    /// Passes an operator of one or two characters if it comes next.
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
            let (plain, special) = rest.split_at(rest.find([quote, '\\', '\n', '\r']).unwrap_or(rest.len()));
            bytes.extend_from_slice(plain.as_bytes());
            let offset = self.source.len() - special.len();
            if special.starts_with(quote) {
                self.advance(offset + 1 - self.offset);
                return Ok(bytes);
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

    fn advance(&mut self, len: usize) {
        self.offset += len;
        self.consumed = self.offset;
        while let Some(&byte) = self.source.as_bytes().get(self.offset) {
            if matches!(byte, b' ' | b'\t' | b'\x0c') {
                self.offset += 1;
                continue;
            }
            if byte != b'/' && Some(&byte) != self.comment.as_bytes().first() {
                return;
            }
            let rest = self.rest();
            if rest.starts_with(self.comment) || rest.starts_with("//") {
                self.offset += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if let Some(len) = rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
                self.offset += len + "/**/".len();
            } else {
                return;
            }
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
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        same @ (b'\\' | b'"' | b'\'') => same,
        _ => return None,
    };
    Some((byte, 1))
}
