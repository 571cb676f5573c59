//! Finds the files that `.include` and `.incbin` name.

use std::path::{Path, PathBuf};

use opsmith_core::internal::text::Files;

use crate::files;

/// Looks in the working directory, then in the include directories, and last beside the file that names it.
pub struct Includes<'a> {
    directories: &'a [PathBuf],
    main: &'a Path,
    /// Each file that has been read.
    pub read: Vec<PathBuf>,
}

impl<'a> Includes<'a> {
    /// `main` is the path of the text that is assembled.
    pub fn new(directories: &'a [PathBuf], main: &'a Path) -> Self {
        Self { directories, main, read: Vec::new() }
    }
}

impl Files for Includes<'_> {
    fn bytes(&mut self, name: &str, parent: Option<&str>) -> Result<(String, Vec<u8>), String> {
        let beside = parent.map_or(self.main, Path::new).parent();
        let folders = [Path::new("")].into_iter().chain(self.directories.iter().map(PathBuf::as_path)).chain(beside);
        // A device or a pipe might never end.
        let path = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        let path = path.ok_or_else(|| format!("there is no file `{name}` here or in an include directory"))?;
        let (text, bytes) = (path.to_string_lossy().into_owned(), files::read(Some(&Path::new(".").join(&path)))?);
        if self.read.last() != Some(&path) {
            self.read.push(path);
        }
        Ok((text, bytes))
    }

    fn decode(&self, bytes: &[u8]) -> String {
        files::decode(bytes).into_owned()
    }
}
