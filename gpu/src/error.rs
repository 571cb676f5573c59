use std::fmt;

/// Why a file cannot be read, allocated or verified.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The line at fault, counted from 1. There is none if an option is at fault.
    pub line: Option<usize>,
    /// Where on that line the word at fault starts, or else the statement, counted from 1.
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
