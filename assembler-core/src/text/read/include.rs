//! `.include` and `.incbin`.

use alloc::string::String;
use alloc::vec::Vec;

use super::reader::{Context, Reader};
use crate::text::input::error::TextError;
use crate::text::input::sources::Kind;

/// Opening a file counts as at least this many bytes of expansion, for the time that it takes.
const LEAST_FILE: usize = 1024;

impl Reader<'_> {
    /// Reads a file's name, and gets its path and its bytes.
    fn named_file(&mut self, context: &mut Context<'_>) -> Result<(String, Vec<u8>), TextError> {
        let (before, name) = (self.cursor, self.cursor.string()?);
        let files =
            context.files.as_mut().ok_or_else(|| self.refuse("this text is assembled without access to files"))?;
        let parent = self.unit.sources.outermost(self.unit.origin).1;
        files.bytes(&name, parent).map_err(|reason| before.error(reason))
    }

    pub(super) fn include(&mut self, context: &mut Context<'_>) -> Result<(), TextError> {
        let (path, bytes) = self.named_file(context)?;
        let text = context.files.as_ref().map(|files| files.decode(&bytes)).unwrap_or_default();
        self.charge(text.len().max(LEAST_FILE))?;
        self.read_source(&text, Kind::File(path.into()), context)
    }

    /// `.incbin "name", skip, count`
    pub(super) fn include_binary(&mut self, context: &mut Context<'_>) -> Result<(), TextError> {
        let (_, bytes) = self.named_file(context)?;
        let has_skip = self.cursor.eat(',') && self.cursor.byte() != b',';
        let rest = &bytes[if has_skip { self.number_in("skip", 0..=bytes.len() as i128)? as usize } else { 0 }..];
        let count =
            if self.cursor.eat(',') { self.number_in("count", 0..=rest.len() as i128)? } else { rest.len() as i128 };
        self.charge(LEAST_FILE)?;
        self.begin_data()?;
        self.append_room(count, |room| room.copy_from_slice(&rest[..room.len()])).map_err(|error| self.refuse(error))
    }
}
