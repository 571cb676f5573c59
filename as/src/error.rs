//! Why there is no object.

use std::fmt;

use opsmith_core::text::TextError;

/// Why there is no object. It prints as a compiler's messages do, on one line or many.
#[non_exhaustive]
pub enum Error {
    /// The text has errors.
    Text {
        /// The name of the text.
        name: String,
        /// The first error, which has the others.
        errors: TextError,
    },
    /// A target, feature or flag is not supported.
    Usage(String),
    /// A file cannot be read or written, or the C preprocessor has failed.
    Io(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { name, errors } => f.write_str(errors.report(name).to_string().trim_end()),
            Self::Usage(reason) | Self::Io(reason) => write!(f, "error: {reason}"),
        }
    }
}

/// The same as `Display`, since this is what a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
