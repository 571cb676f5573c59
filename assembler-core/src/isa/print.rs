//! The buffer that the printers write an instruction into.

use alloc::string::String;
use core::fmt::{self, Write};

/// Collects an instruction's text on the stack, so that the formatter is called once.
pub struct LineWriter {
    bytes: [u8; 160],
    len: usize,
    /// What follows the bytes. Only the names of virtual registers can be long enough to need it.
    overflow: String,
}

impl LineWriter {
    /// Prints what `write` produces, with the width and alignment of `f`.
    #[inline]
    pub fn print(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        let mut line = Self { bytes: [0; _], len: 0, overflow: String::new() };
        write(&mut line)?;
        // Validation is quick on whole blocks, and slow on the bytes after the last. The rest of the array is zeros.
        const BLOCK: usize = 16;
        let head =
            &str::from_utf8(&line.bytes[..line.len.next_multiple_of(BLOCK)]).map_err(|_| fmt::Error)?[..line.len];
        if line.overflow.is_empty() { f.pad(head) } else { f.pad(&[head, &line.overflow].concat()) }
    }
}

impl Write for LineWriter {
    #[inline(always)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match self.bytes.get_mut(self.len..self.len + text.len()) {
            Some(room) if self.overflow.is_empty() => {
                // Most pieces are a few bytes, for which two overlapping moves are much quicker than a call.
                match text.len() {
                    2..4 => copy_ends::<2>(room, text.as_bytes()),
                    4..=8 => copy_ends::<4>(room, text.as_bytes()),
                    _ => room.copy_from_slice(text.as_bytes()),
                }
                self.len += text.len();
            }
            _ => self.overflow.push_str(text),
        }
        Ok(())
    }
}

#[inline(always)]
fn copy_ends<const N: usize>(room: &mut [u8], text: &[u8]) {
    room[..N].copy_from_slice(&text[..N]);
    room[text.len() - N..].copy_from_slice(&text[text.len() - N..]);
}
