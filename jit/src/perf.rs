//! Names for profilers.
//!
//! The functions are `#[inline]` or generic so that only a program that writes a map compiles them.

use std::fmt::Write as _;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::executable::Executable;

/// The file from which `perf` and other profilers learn the names of generated functions. Threads can share it.
#[derive(Debug)]
pub struct PerfMap(File);

impl PerfMap {
    /// Opens `/tmp/perf-PID.map`, where profilers look for this process.
    #[inline]
    pub fn new() -> io::Result<Self> {
        Self::at(format!("/tmp/perf-{}.map", std::process::id()))
    }

    /// Opens a map elsewhere. It appends, since other code generators in the process may use the same file, and it
    /// refuses a symbolic link, which anyone can leave in `/tmp`.
    pub fn at(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, mut options) = (path.as_ref(), OpenOptions::new());
        options.create(true).append(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
        let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot open {path:?}: {error}"));
        options.open(path).map(Self).map_err(named)
    }

    /// Adds every function of `executable` that has a name.
    #[inline]
    pub fn add(&self, executable: &Executable) -> io::Result<()> {
        let functions = executable.code().functions().iter();
        self.write(functions.map(|function| (&function.name[..], &executable.bytes()[function.range.clone()])))
    }

    /// Gives `name` to loaded code, such as [`Executable::bytes`].
    #[inline]
    pub fn add_named(&self, name: &str, code: &[u8]) -> io::Result<()> {
        self.write([(name, code)].into_iter())
    }

    fn write<'a>(&self, functions: impl Iterator<Item = (&'a str, &'a [u8])>) -> io::Result<()> {
        let mut lines = String::new();
        for (name, code) in functions.filter(|(name, code)| !name.is_empty() && !code.is_empty()) {
            let _ = write!(lines, "{:x} {:x} ", code.as_ptr().addr(), code.len());
            for character in name.chars() {
                match character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
                    true => lines.extend(character.escape_default()),
                    false => lines.push(character),
                }
            }
            lines.push('\n');
        }
        // One write, so that the lines of two threads do not mix.
        (&self.0).write_all(lines.as_bytes())
    }
}
