use std::process::ExitStatus;
use std::time::Duration;
use std::{fmt, io};

/// Why a program gave no output.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// This command of qemu-user could not be started.
    QemuUnavailable(&'static str, io::Error),
    /// The installed qemu lacks extensions that the code may use.
    QemuTooOld {
        /// Its command.
        command: &'static str,
        /// Its major and minor version.
        found: (u32, u32),
        /// The oldest version that will do.
        oldest: (u32, u32),
    },
    /// Two segments share a page, or do not lie in ascending order. This is the address of the second.
    Overlap(u64),
    /// The program was killed at the end of this time limit.
    TimedOut(Duration),
    /// The program or qemu exited with this status, and wrote this to its standard error.
    Failed(ExitStatus, String),
    /// A temporary file could not be written or read, or the process could not be started.
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QemuUnavailable(command, error) if error.kind() == io::ErrorKind::NotFound => {
                write!(f, "{command} was not found; it is part of qemu-user")
            }
            Self::QemuUnavailable(command, error) => write!(f, "{command}: {error}"),
            Self::QemuTooOld { command, found, oldest } => write!(
                f,
                "{command} {}.{} is too old; it takes {}.{} or later, which Debian 12 has in its backports",
                found.0, found.1, oldest.0, oldest.1
            ),
            Self::Overlap(address) => write!(f, "the segment at {address:#x} is not in a page above the one before it"),
            Self::TimedOut(limit) => write!(f, "it was still running after {limit:?}"),
            Self::Failed(status, messages) => write!(f, "{status}: {messages}"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
