//! Where a line of a table stands, and what is wrong with it.

use std::fmt;
use std::panic::Location;

/// The place of a line of the DSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Source(&'static Location<'static>);

impl Source {
    /// The line that called the DSL, through any helpers that are marked `#[track_caller]`.
    #[track_caller]
    pub fn here() -> Self {
        Self(Location::caller())
    }
}

/// Prints the path within the repository, so that the output does not depend on where the crate was built.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.0.file().replace('\\', "/");
        write!(f, "meta/src/{}:{}", file.rsplit("src/").next().unwrap_or(&file), self.0.line())
    }
}

/// The bad definitions of a table, each with its file and line.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct TableError(Vec<String>);

impl TableError {
    pub(crate) fn report(&mut self, source: Source, name: &str, problem: impl fmt::Display) {
        self.0.push(format!("{source}: {name}: {problem}"));
    }

    pub(crate) fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

impl fmt::Debug for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for TableError {}
