//! Where instructions go. An append writes into uninitialised memory, which takes `unsafe`.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::Deref;

use super::Buffer;
use crate::architecture::Architecture;
use crate::code::fixup::Fixup;
use crate::error::{Error, ErrorKind};
use crate::features::requirement::RequirementId;
use crate::label::LateOffset;
use crate::operand::TrapCode;

/// Receives encoded instructions. Only [`append`](Self::append) is required.
///
/// An instruction makes all its checks first, then calls [`annotate`](Self::annotate) if it has a trap or a fixup,
/// then appends itself whole. So an error leaves the sink as it was.
pub trait Sink {
    /// Appends one instruction.
    fn append(&mut self, instruction: &[u8]);

    /// Appends the one instruction that `write` produces. A sink that is built on a `Vec<u8>` should forward this to
    /// the vector, which saves a copy. The vector inlines `write` twice, so `write` should do little more than store.
    #[inline]
    fn append_with(&mut self, write: impl FnOnce(&mut Window<'_>)) {
        self.append(&InstructionBytes::new(write));
    }

    /// Appends an instruction of four bytes, the lowest first. A sink that is built on a `Vec<u8>` should forward this
    /// to it too.
    #[inline]
    fn append_word(&mut self, word: u32) {
        self.append(&word.to_le_bytes());
    }

    /// Records the trap and the fixup of the instruction that is appended next, both or neither.
    fn annotate(&mut self, trap: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        match (trap, fixup) {
            (None, None) => Ok(()),
            (_, Some(_)) => Err(ErrorKind::Unsupported("a label, a symbol or an unknown late offset").into()),
            (Some(_), None) => Err(ErrorKind::Unsupported("a trap").into()),
        }
    }

    /// The value of a late offset. If it is not known yet, the instruction takes its longest form and a fixup.
    fn late_offset(&self, _offset: LateOffset) -> Option<i32> {
        None
    }

    /// This sink, if it is a [`Buffer`] with an open frame. The frame has to see each instruction.
    #[doc(hidden)]
    #[inline(always)]
    fn in_frame(&mut self) -> Option<&mut Buffer> {
        None
    }

    /// Records which features the instruction just appended needs.
    #[doc(hidden)]
    #[inline(always)]
    fn note_requirement(&mut self, _architecture: &'static Architecture, _id: RequirementId) {}
}

/// An instruction of at most 31 bytes, and 8 for the overhang of its last store.
pub(super) const ROOM: usize = 40;

/// The room for one instruction, filled by overlapping stores so that optional parts need no branch.
#[derive(Debug)]
pub struct Window<'a> {
    /// Initialised up to `len`.
    room: &'a mut [MaybeUninit<u8>; ROOM],
    len: usize,
}

impl Window<'_> {
    /// Runs `write`, and returns how many bytes at the start of `room` it has initialised. The unsafe code relies on
    /// that count. [`put`](Self::put) initialises every byte that it counts, and the higher-ranked lifetime keeps
    /// `write` from swapping the window for another.
    #[inline(always)]
    pub(super) fn fill(room: &mut [MaybeUninit<u8>; ROOM], write: impl FnOnce(&mut Window<'_>)) -> usize {
        let mut window = Window { room, len: 0 };
        write(&mut window);
        window.len
    }

    /// Adds the first `len` of `bytes`.
    ///
    /// # Panics
    /// If `len` is more than `N`, or the instruction outgrows 31 bytes by more than one store.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        assert!(len <= N);
        self.room[self.len..][..N].write_copy_of_slice(&bytes);
        self.len += len;
    }

    /// How many bytes have been added.
    #[inline(always)]
    pub fn written(&self) -> usize {
        self.len
    }
}

/// One instruction on the stack.
pub struct InstructionBytes {
    /// Initialised up to `len`.
    room: [MaybeUninit<u8>; ROOM],
    len: usize,
}

impl InstructionBytes {
    /// Holds what `write` produces.
    #[inline(always)]
    pub fn new(write: impl FnOnce(&mut Window<'_>)) -> Self {
        let mut room = [MaybeUninit::uninit(); ROOM];
        let len = Window::fill(&mut room, write);
        Self { room, len }
    }
}

impl Deref for InstructionBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: `Window::fill` has initialised that many bytes.
        unsafe { self.room[..self.len].assume_init_ref() }
    }
}

/// Takes plain instructions. Labels, symbols and traps are refused, as there is nowhere to keep them.
impl Sink for Vec<u8> {
    #[inline]
    fn append(&mut self, instruction: &[u8]) {
        self.extend_from_slice(instruction);
    }

    #[inline(always)]
    fn append_with(&mut self, write: impl FnOnce(&mut Window<'_>)) {
        let start = self.len();
        if start + ROOM > self.capacity() {
            // The instruction is written before the vector grows, so that no operand is live across that call.
            core::hint::cold_path();
            let mut room = [MaybeUninit::uninit(); ROOM];
            let len = Window::fill(&mut room, write);
            // SAFETY: `fill` has initialised that many bytes.
            return grow_by(self, unsafe { room[..len].assume_init_ref() });
        }
        // SAFETY: the spare capacity is at least `ROOM` bytes, and nothing else refers to it.
        let room = unsafe { &mut *self.as_mut_ptr().add(start).cast::<[MaybeUninit<u8>; ROOM]>() };
        let end = start + Window::fill(room, write);
        // SAFETY: `fill` has initialised the bytes up to there.
        unsafe { self.set_len(end) };
    }

    #[inline(always)]
    fn append_word(&mut self, word: u32) {
        let start = self.len();
        if start + 4 > self.capacity() {
            return grow_by(self, &word.to_le_bytes());
        }
        // SAFETY: the spare capacity is at least four bytes, and they are initialised before they are counted.
        unsafe {
            self.as_mut_ptr().add(start).cast::<[u8; 4]>().write(word.to_le_bytes());
            self.set_len(start + 4);
        }
    }
}

/// Appends an instruction of at most `ROOM` bytes to a vector that may be full. The call gets the vector's parts and
/// not its address, so the optimiser can keep a local vector in registers.
#[inline(always)]
fn grow_by(bytes: &mut Vec<u8>, instruction: &[u8]) {
    #[cold]
    #[inline(never)]
    unsafe fn extended(start: *mut u8, len: usize, capacity: usize, instruction: &[u8]) -> (*mut u8, usize, usize) {
        // SAFETY: these are the parts of a vector. The copy is never dropped, and only `reserve` can panic, which
        // leaves the allocation to the original.
        let mut copy = ManuallyDrop::new(unsafe { Vec::from_raw_parts(start, len, capacity) });
        copy.reserve(ROOM);
        copy.extend_from_slice(instruction);
        (copy.as_mut_ptr(), copy.len(), copy.capacity())
    }

    // SAFETY: the copy takes the place of the original, which is not dropped, so the allocation keeps one owner.
    unsafe {
        let (start, len, capacity) = extended(bytes.as_mut_ptr(), bytes.len(), bytes.capacity(), instruction);
        core::ptr::write(bytes, Vec::from_raw_parts(start, len, capacity));
    }
}
