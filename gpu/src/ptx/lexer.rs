//! Cuts PTX into words, strings and punctuation.

use super::program::PREDICATE_BITS;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// A word includes its dots, so `ld.shared::cta.u32` and `%tid.x` are one token each.
    pub text: &'a str,
    pub line: usize,
    pub offset: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    /// Whether it is an identifier, and not a directive, a number or punctuation.
    pub fn is_name(&self) -> bool {
        self.text != "%" && self.text.starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first))
    }
}

pub fn tokens(source: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut line, mut offset) = (Vec::new(), 1, 0);
    while let Some(first) = source[offset..].chars().next() {
        let rest = &source[offset..];
        let (length, is_token) = if first.is_whitespace() {
            (first.len_utf8(), false)
        } else if rest.starts_with("//") {
            (rest.find('\n').unwrap_or(rest.len()), false)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (
                "/**/".len()
                    + comment.find("*/").ok_or_else(|| Error::malformed(line, "the file ends inside this comment"))?,
                false,
            )
        } else if first == '"' {
            (string_length(rest).ok_or_else(|| Error::malformed(line, "this string has no end"))?, true)
        } else if first == '#' {
            return Err(Error::malformed(line, "this is for the C preprocessor; run that first"));
        } else if first.is_ascii_alphanumeric() || "_$%.".contains(first) {
            (word_length(rest.as_bytes()), true)
        } else if first.is_ascii_punctuation() {
            (1, true)
        } else {
            return Err(Error::malformed(line, format!("PTX has no character {first:?}")));
        };
        let text = &rest[..length];
        if is_token {
            tokens.push(Token { text, line, offset });
        } else {
            line += text.matches('\n').count();
        }
        offset += length;
    }
    Ok(tokens)
}

fn word_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match &bytes[length..] {
            [b':', b':', ..] => length += 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || b"_$.".contains(byte) => length += 1,
            _ => return length,
        }
    }
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (index, b'"') => return Some(index + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next().filter(|&(_, escaped)| escaped != b'\n')?),
            _ => {}
        }
    }
}

/// Reads an integer in any of PTX's bases.
pub fn integer(text: &str) -> Option<u64> {
    let text = text.strip_suffix('U').unwrap_or(text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

/// The bits of a type, or of the pack of elements that it names, as `f16x2` does.
pub fn type_bits(name: &str) -> Option<u32> {
    Some(match name {
        "pred" => PREDICATE_BITS,
        "b8" | "u8" | "s8" => 8,
        "b16" | "u16" | "s16" | "f16" | "bf16" => 16,
        "b32" | "u32" | "s32" | "f32" | "f16x2" | "bf16x2" | "e4m3x4" | "e5m2x4" => 32,
        "b64" | "u64" | "s64" | "f64" | "f32x2" => 64,
        "b128" => 128,
        _ => return None,
    })
}
