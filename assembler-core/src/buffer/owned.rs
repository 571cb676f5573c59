//! An assembler's buffer.

#![allow(unsafe_code)]

use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};

use super::Buffer;
use crate::architecture::Architecture;

/// A [`Buffer`] that is dropped by a function of this crate. Else each crate that drops an assembler would compile the
/// destructors of all the buffer's collections.
#[derive(Debug)]
pub struct OwnedBuffer(ManuallyDrop<Buffer>);

impl OwnedBuffer {
    /// An empty one.
    pub fn new(architecture: &'static Architecture) -> Self {
        Self(ManuallyDrop::new(Buffer::new().of_architecture(architecture)))
    }
}

impl Drop for OwnedBuffer {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: nothing uses it after this.
        unsafe { ManuallyDrop::drop(&mut self.0) };
    }
}

impl Deref for OwnedBuffer {
    type Target = Buffer;

    #[inline(always)]
    fn deref(&self) -> &Buffer {
        &self.0
    }
}

impl DerefMut for OwnedBuffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Buffer {
        &mut self.0
    }
}
