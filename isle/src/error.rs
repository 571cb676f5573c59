use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::isa::Isa;

/// Why nothing was generated.
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Error {
    /// [`Build::write`](crate::Build::write) was called outside a build script.
    NoOutDir,
    /// The assembler has no Cargo feature `name`, but only those in `known`.
    UnknownExtension { isa: Isa, name: String, known: Vec<&'static str> },
    /// None of the chosen extensions has the mnemonic `name`.
    UnknownMnemonic { isa: Isa, name: String },
    /// A prefix, or the name of a backend's type, is no identifier.
    InvalidName(String),
    /// A backend cannot replace the type `name`, but only those in `known`.
    UnknownType { isa: Isa, name: String, known: Vec<&'static str> },
    /// Only one of `ProducesFlags` and `ConsumesFlags` was replaced.
    HalfOfFlags,
    /// A file could not be read or written.
    Io { file: PathBuf, error: io::Error },
    /// The ISLE compiler refused the rules, with this report.
    Rules(String),
}

impl Error {
    pub(crate) fn at(file: &Path, error: io::Error) -> Self {
        Self::Io { file: file.into(), error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoOutDir => f.write_str("OUT_DIR is not set: this is no build script"),
            Self::UnknownExtension { isa, name, known } => {
                write!(f, "{} has no extension `{name}`; it has {}", isa.details().name, known.join(", "))
            }
            Self::UnknownMnemonic { isa, name } => {
                write!(f, "the chosen extensions of {} have no mnemonic `{name}`", isa.details().name)
            }
            Self::InvalidName(name) => {
                write!(f, "{name:?} is not a letter followed by letters, digits and underscores")
            }
            Self::UnknownType { isa, name, known } => {
                write!(f, "{} has no type `{name}` to replace; it has {}", isa.details().name, known.join(", "))
            }
            Self::HalfOfFlags => f.write_str("ProducesFlags and ConsumesFlags can only be replaced together"),
            Self::Io { file, error } => write!(f, "{}: {error}", file.display()),
            Self::Rules(report) => f.write_str(report),
        }
    }
}

/// The same as `Display`, as this is what a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
