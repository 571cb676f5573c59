//! Reading the input, and writing the output whole or not at all.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use opsmith_core::text::MAX_SOURCE_BYTES;

/// The path, unless it is absent or `-`, which mean the standard stream.
fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// The name for messages. It cannot break a line or steer a terminal.
pub fn name(path: Option<&Path>, stream: &str) -> String {
    let escape = |character: char| {
        if character.is_control() { character.escape_default().to_string() } else { character.into() }
    };
    file(path).map_or(stream.into(), |path| path.to_string_lossy().chars().map(escape).collect())
}

/// The bytes of a file or of standard input, up to the limit of a source text.
pub fn read(path: Option<&Path>) -> Result<Vec<u8>, String> {
    let limit = MAX_SOURCE_BYTES as u64;
    let too_long = || io::Error::other(format!("it is longer than {limit} bytes"));
    let read_all = || {
        let (len, source): (_, Box<dyn Read>) = match file(path).map(File::open).transpose()? {
            Some(file) => (file.metadata()?.len(), Box::new(file)),
            None => (0, Box::new(io::stdin())),
        };
        if len > limit {
            return Err(too_long());
        }
        let mut bytes = Vec::with_capacity(len as usize);
        if source.take(limit + 1).read_to_end(&mut bytes)? > MAX_SOURCE_BYTES { Err(too_long()) } else { Ok(bytes) }
    };
    read_all().map_err(|error| format!("cannot read {}: {error}", name(path, "standard input")))
}

/// Reads UTF-8, or UTF-16 after a byte-order mark. Invalid bytes become U+FFFD, so a comment can be in any encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Writes to a file or to standard output.
pub fn write(path: Option<&Path>, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let result = match file(path) {
        None => write_buffered(io::stdout().lock(), contents),
        Some(path) => match fs::metadata(path) {
            // A device or a pipe cannot be replaced.
            Ok(existing) if !existing.is_file() => File::create(path).and_then(|file| write_buffered(file, contents)),
            Ok(existing) => path.canonicalize().and_then(|path| replace(&path, Some(existing.permissions()), contents)),
            Err(_) => replace(path, None, contents),
        },
    };
    match result {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| format!("cannot write {}: {error}", name(path, "standard output"))),
    }
}

fn write_buffered(out: impl Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    contents(&mut out)?;
    out.flush()
}

/// Writes beside `path`, and takes its place only when all is written.
fn replace(
    path: &Path,
    permissions: Option<fs::Permissions>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // `File::create_new` obeys the umask. tempfile's default would make the file private.
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    write_buffered(temporary.as_file(), contents)?;
    temporary.persist(path).map(drop).map_err(|failure| failure.error)
}
