//! The error of a source text.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::fmt;

use crate::code::listing::write_printable;

/// Only a message that quotes a huge word gets longer than this. Its middle is cut out.
const LONGEST_MESSAGE: usize = 600;

/// Why a source text was refused, and where. It prints as `line:column: message`.
#[derive(Clone, PartialEq, Eq)]
pub struct TextError {
    line: u32,
    column: u32,
    offset: u32,
    message: Box<str>,
}

impl TextError {
    /// An error at the end of `before`, the text that leads up to it.
    #[cold]
    pub fn after(before: &str, message: impl fmt::Display) -> Self {
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = 1 + before.chars().rev().take_while(|character| !matches!(character, '\n' | '\r')).count();
        let mut message = message.to_string();
        if message.len() > LONGEST_MESSAGE {
            let [start, end] = [LONGEST_MESSAGE / 4, message.len() - LONGEST_MESSAGE / 4];
            message.replace_range(message.floor_char_boundary(start)..message.floor_char_boundary(end), "...");
        }
        let message = fmt::from_fn(|f| write_printable(f, &message)).to_string().into();
        Self { line: line as u32, column: column as u32, offset: before.len() as u32, message }
    }

    pub(super) fn offset(&self) -> usize {
        self.offset as usize
    }

    pub(super) fn followed_by(self, more: impl fmt::Display) -> Self {
        Self { message: alloc::format!("{}{more}", self.message).into(), ..self }
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> u32 {
        self.column
    }

    /// The cause, on one line.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl fmt::Debug for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for TextError {}
