//! Reading the input, and writing the output whole or not at all.

use std::io::{self, Write};
use std::path::Path;

pub use opsmith_as::files::{decode, name};

use crate::Failure;

pub fn read(path: Option<&Path>) -> Result<Vec<u8>, Failure> {
    opsmith_as::files::read(path).map_err(Failure::Input)
}

pub fn write(path: Option<&Path>, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    opsmith_as::files::write(path, contents).map_err(Failure::Input)
}
