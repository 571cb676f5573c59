use alloc::boxed::Box;
use alloc::string::ToString;
use core::fmt;

use crate::listing::write_printable;

/// Why a source text was refused, and where. It prints as `line:column: message`.
#[derive(Clone, PartialEq, Eq)]
pub struct TextError {
    line: u32,
    column: u32,
    message: Box<str>,
}

impl TextError {
    /// An error at the end of `before`, the text that leads up to it.
    #[cold]
    pub fn after(before: &str, message: impl fmt::Display) -> Self {
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = 1 + before.chars().rev().take_while(|character| !matches!(character, '\n' | '\r')).count();
        let message = message.to_string();
        let message = fmt::from_fn(|f| write_printable(f, &message)).to_string().into();
        Self { line: line as u32, column: column as u32, message }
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
