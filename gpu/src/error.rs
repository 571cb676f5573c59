use std::fmt;

/// Why a file cannot be read, allocated or verified.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The line at fault, counted from 1. There is none if an option is at fault.
    pub line: Option<usize>,
    /// Where on that line the word that the message begins with starts, counted from 1, if it is there.
    pub column: Option<usize>,
    /// The cause, in one line.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn at(line: usize, message: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    /// Messages quote the input, which must not break the line or steer a terminal.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { line: None, column: None, message: message.to_string().replace(char::is_control, "\u{FFFD}") }
    }

    pub(crate) fn with_column(self, source: &str) -> Self {
        let column = || {
            let line = source.lines().nth(self.line?.checked_sub(1)?)?;
            let quoted = self.message.split('`').nth(1).filter(|_| self.message.starts_with('`'))?;
            Some(1 + line[..line.find(quoted)?].chars().count())
        };
        Self { column: column(), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
