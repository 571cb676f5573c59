//! Errors, with their place in the file.

use std::fmt;

/// Why a file cannot be read, allocated or verified.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// What sort of fault it is.
    pub kind: ErrorKind,
    /// The line at fault, counted from 1. There is none if an option is at fault.
    pub line: Option<usize>,
    /// Where on that line the word at fault starts, or else the statement, counted from 1.
    pub column: Option<usize>,
    /// The cause, in one line.
    pub message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of range, or names an SM or a profile that there is no model of.
    InvalidOption,
    /// The file is a cubin, which nvdisasm has to list first.
    Cubin,
    /// The file is not PTX or a listing, is cut short, or is beyond a limit on size or nesting.
    Malformed,
    /// The model does not know an instruction, and so cannot tell what it does to its operands.
    UnknownInstruction,
    /// The file needs another SM than the one in the options.
    WrongSm,
    /// The operands of an instruction do not fit into the registers, so a higher limit may help.
    DoesNotFit,
    /// The function cannot be allocated for another reason.
    Allocation,
    /// Machine code breaks a rule of the model. These are in [`Report::violations`](crate::Report::violations).
    BrokenRule,
    /// A rewrite differs from its original, or its registers break a rule.
    WrongRewrite,
}

pub type Result<T> = std::result::Result<T, Error>;

impl ErrorKind {
    pub(crate) fn at(self, line: usize, message: impl fmt::Display) -> Error {
        Error { line: Some(line), ..self.without_line(message) }
    }

    /// Control characters are replaced. Messages quote the input, which must not break the line or steer a terminal.
    pub(crate) fn without_line(self, message: impl fmt::Display) -> Error {
        let message = message.to_string().replace(char::is_control, "\u{FFFD}");
        Error { kind: self, line: None, column: None, message }
    }
}

impl Error {
    pub(crate) fn malformed(line: usize, message: impl fmt::Display) -> Self {
        ErrorKind::Malformed.at(line, message)
    }

    /// Adds the column of the word that the message is about. That is the quoted word that the message starts with, or
    /// else its last quoted word before any suggestion. If the line lacks that word, it is the line's first column of
    /// text.
    pub(crate) fn with_column(self, source: &str) -> Self {
        let column = || {
            let line = source.lines().nth(self.line?.checked_sub(1)?)?;
            let before_hint = self.message.split("; did you mean").next()?;
            let mut quoted = before_hint.split('`').skip(1).step_by(2);
            let word = if self.message.starts_with('`') { quoted.next() } else { quoted.last() };
            let is_whole = |&(start, word): &(usize, &str)| {
                !line[start + word.len()..].starts_with(|next: char| next.is_alphanumeric())
                    || !word.ends_with(char::is_alphanumeric)
            };
            let found = word.and_then(|word| line.match_indices(word).find(is_whole));
            let start = found.map_or(line.len() - line.trim_start().len(), |(start, _)| start);
            Some(1 + line[..start].chars().count())
        };
        Self { column: column(), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "{line}:{column}: ")?,
            (Some(line), None) => write!(f, "{line}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
