//! A buffer's bytes, behind a cursor and a limit.
//!
//! The fast path compares the two once. That one comparison stands for the capacity, and for all that has to see an
//! instruction: a listing, an open frame, a `movprfx` before it. While there is such a thing the limit is null.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
use core::{fmt, ptr, slice};

use super::sink::{ROOM, Window};

/// The first allocation. Each growth sends one instruction down the slow path, so it does not start at a few bytes.
const LEAST_CAPACITY: usize = 256;

/// Which instructions may take the fast path. A gate that is open implies that those before it are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    /// Those whose bytes are final.
    Final,
    /// Those that RISC-V could compress, and that are appended as they are.
    Uncompressed,
}

/// The parts of a `Vec<u8>`. The fields that the fast path reads come first, where a short displacement reaches them.
#[repr(C)]
pub(crate) struct Bytes {
    /// The end of the initialised bytes.
    cursor: *mut u8,
    /// By [`Gate`]. At a cursor below one, [`ROOM`] more bytes fit.
    limits: [*mut u8; 2],
    start: *mut u8,
    capacity: usize,
    /// The last gate that is open.
    open: Option<Gate>,
}

// SAFETY: it owns its allocation, as the vector does that it stands for.
unsafe impl Send for Bytes {}
// SAFETY: the same.
unsafe impl Sync for Bytes {}

impl Bytes {
    #[inline]
    fn new(vector: Vec<u8>, open: Option<Gate>) -> Self {
        let mut vector = ManuallyDrop::new(vector);
        let (start, capacity) = (vector.as_mut_ptr(), vector.capacity());
        let mut bytes = Self { cursor: start.wrapping_add(vector.len()), limits: [start; _], start, capacity, open };
        bytes.open(open);
        bytes
    }

    /// Opens the gates up to `last`, and closes the others.
    #[inline]
    pub fn open(&mut self, last: Option<Gate>) {
        let limit = self.start.wrapping_add(self.capacity.saturating_sub(ROOM));
        let at = |gate| if Some(gate) <= last { limit } else { ptr::null_mut() };
        (self.limits, self.open) = ([at(Gate::Final), at(Gate::Uncompressed)], last);
    }

    #[inline]
    pub fn take(&mut self) -> Vec<u8> {
        let old = ManuallyDrop::new(core::mem::replace(self, Self::new(Vec::new(), self.open)));
        // SAFETY: these are the parts of a vector, and `old` is not dropped.
        unsafe { Vec::from_raw_parts(old.start, old.len(), old.capacity) }
    }

    /// Lets `change` work on the bytes as a vector.
    #[inline]
    pub fn edit(&mut self, change: impl FnOnce(&mut Vec<u8>)) {
        let mut vector = self.take();
        change(&mut vector);
        *self = Self::new(vector, self.open);
    }

    /// Appends `more`, and makes room for the next instruction.
    #[inline(never)]
    pub fn extend(&mut self, more: &[u8]) {
        self.edit(|vector| {
            vector.reserve((more.len() + 2 * ROOM).max(LEAST_CAPACITY.saturating_sub(vector.len())));
            vector.extend_from_slice(more);
        });
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.cursor = self.start.wrapping_add(len.min(self.len()));
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cursor.addr() - self.start.addr()
    }

    #[inline(always)]
    pub fn is_open(&self, gate: Gate) -> bool {
        self.cursor < self.limits[gate as usize]
    }

    /// Has `write` add an instruction, if the gate is open and there is room.
    #[inline(always)]
    pub fn try_write(&mut self, gate: Gate, write: impl FnOnce(&mut Window<'_>)) -> Option<Tail<'_>> {
        let cursor = self.cursor;
        if cursor >= self.limits[gate as usize] {
            return None;
        }
        // SAFETY: below a limit the spare capacity is at least `ROOM` bytes, and nothing else refers to it.
        let room = unsafe { &mut *cursor.cast::<[MaybeUninit<u8>; ROOM]>() };
        // SAFETY: a window counts no more than `ROOM` bytes.
        Some(Tail { cursor: unsafe { cursor.add(Window::fill(room, write)) }, bytes: self })
    }

    #[inline(always)]
    pub fn tail(&mut self) -> Tail<'_> {
        Tail { cursor: self.cursor, bytes: self }
    }
}

/// The end of the bytes that have been written. They count once it is committed.
///
/// A call site commits after its fast and its slow path have joined. The optimiser then knows the cursor on both, and
/// keeps it in a register for the next instruction.
#[must_use]
pub struct Tail<'a> {
    bytes: &'a mut Bytes,
    /// The bytes up to it are initialised.
    cursor: *mut u8,
}

impl Tail<'_> {
    /// Makes the bytes a part of the buffer.
    #[inline(always)]
    pub fn commit(self) {
        self.bytes.cursor = self.cursor;
    }
}

impl Default for Bytes {
    #[inline]
    fn default() -> Self {
        Self::new(Vec::new(), Some(Gate::Uncompressed))
    }
}

impl Drop for Bytes {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: these are the parts of a vector.
        drop(unsafe { Vec::from_raw_parts(self.start, 0, self.capacity) });
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes up to the cursor are initialised.
        unsafe { slice::from_raw_parts(self.start, self.len()) }
    }
}

impl DerefMut for Bytes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the same.
        unsafe { slice::from_raw_parts_mut(self.start, self.len()) }
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
