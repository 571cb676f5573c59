use std::fmt;

use opsmith_core::text::TextError;

/// Why nothing was compiled or run.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input may be right, but it needs what the backend or the target lacks. The text names it.
    Unsupported(String),
    /// A function or a call is no valid CLIF.
    Invalid(String),
    /// A text is no valid CLIF.
    Text(TextError),
    /// The assembler or the register allocator refused the function, as they do one past their limits.
    Codegen(opsmith_regalloc_glue::Error),
    /// The code could not be started, or did not end.
    Execution(String),
    /// This machine lacks what it takes to run the code, such as a recent qemu. That says nothing of the code.
    Environment(String),
}

impl From<opsmith_regalloc_glue::Error> for Error {
    fn from(error: opsmith_regalloc_glue::Error) -> Self {
        Self::Codegen(error)
    }
}

impl From<opsmith_core::Error> for Error {
    fn from(error: opsmith_core::Error) -> Self {
        Self::Codegen(error.into())
    }
}

impl From<TextError> for Error {
    fn from(error: TextError) -> Self {
        Self::Text(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported(what) => write!(f, "{what} is not supported"),
            Self::Invalid(reason) | Self::Execution(reason) | Self::Environment(reason) => f.write_str(reason),
            Self::Text(error) => error.fmt(f),
            Self::Codegen(error) => error.fmt(f),
        }
    }
}

/// The same as `Display`, as this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
