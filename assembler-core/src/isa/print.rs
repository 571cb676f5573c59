//! The buffer that the printers write an instruction into.

use alloc::string::String;
use core::fmt::{self, Write};

/// More than any instruction with machine registers needs, and a multiple of `BLOCK`.
const CAPACITY: usize = 160;
/// `str::from_utf8` checks ASCII in blocks of this size, and a shorter rest byte by byte.
const BLOCK: usize = 16;

/// Collects an instruction's text on the stack, so that the formatter is called once.
pub struct LineWriter {
    bytes: [u8; CAPACITY],
    len: usize,
    /// The text that did not fit into `bytes`. Only long names of virtual registers cause any.
    overflow: String,
}

impl LineWriter {
    /// Prints what `write` produces, with the width and alignment of `f`.
    #[inline]
    pub fn print(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        let mut line = Self { bytes: [0; _], len: 0, overflow: String::new() };
        write(&mut line)?;
        // Whole blocks are quicker to validate, and the bytes after the text are zeros.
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
