//! The memory of a frame.

use std::ops::Range;

use opsmith_core::internal::Stamp;

use crate::address::Address;
use crate::convention::STACK_ALIGNMENT;
use crate::error::{Error, FrameError};
use crate::isa::Roles;
use crate::register::MoveSize;

/// The most bytes that the slots of a frame take together.
pub const MAX_FRAME_BYTES: usize = 1 << 30;
/// The largest alignment of a stack slot.
pub const MAX_SLOT_ALIGNMENT: usize = 4096;

/// Memory in a function's frame, at a fixed distance from the stack pointer. It can be used only in that function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackSlot {
    pub(crate) frame: Stamp,
    offset: u32,
    bytes: u32,
}

impl StackSlot {
    /// How far above the stack pointer it starts, everywhere between prologue and epilogue.
    pub const fn offset(self) -> i32 {
        self.offset as i32
    }

    /// Its size.
    pub const fn bytes(self) -> usize {
        self.bytes as usize
    }
}

/// Fixed-size slots grow up from the stack pointer, and scalable ones down from the saved registers. So a slot's
/// address is known as soon as it is made.
#[derive(Debug)]
pub(crate) struct Slots {
    /// Identifies the function. Its slots and virtual registers carry it.
    pub stamp: Stamp,
    /// If it is set, a scalable register gets a fixed slot of this size.
    pub scalable_bytes: Option<u16>,
    /// How far the frame pointer lies below the caller's stack pointer.
    pub frame_pointer_depth: i32,
    pub(super) bytes: u32,
    pub(super) alignment: u32,
    pub(super) vectors: u32,
    /// The bytes that all calls and returns share for their temporaries.
    temporaries: Range<u32>,
    /// The first of those bytes that the current call or return has not taken.
    next_temporary: u32,
}

impl Slots {
    pub(super) fn new(roles: &Roles) -> Self {
        Self {
            stamp: Stamp::fresh(),
            scalable_bytes: None,
            frame_pointer_depth: roles.frame_pointer_depth,
            bytes: 0,
            alignment: STACK_ALIGNMENT,
            vectors: 0,
            temporaries: 0..0,
            next_temporary: 0,
        }
    }

    pub fn fixed(&mut self, bytes: usize, alignment: usize) -> Result<StackSlot, Error> {
        Error::check_alignment(alignment, MAX_SLOT_ALIGNMENT)?;
        let offset = self.bytes.next_multiple_of(alignment as u32);
        Error::check_range("frame size", bytes.saturating_add(offset as usize), 0, MAX_FRAME_BYTES)?;
        self.bytes = offset + bytes as u32;
        self.alignment = self.alignment.max(alignment as u32);
        Ok(StackSlot { frame: self.stamp, offset, bytes: bytes as u32 })
    }

    /// The address `offset` bytes into `slot`. It is an error unless `bytes` bytes from there lie within the slot.
    pub fn address(&self, roles: &Roles, slot: StackSlot, offset: usize, bytes: usize) -> Result<Address, Error> {
        if slot.frame != self.stamp {
            return Err(FrameError::ForeignSlot.into());
        }
        if offset.saturating_add(bytes) > slot.bytes() {
            return Err(FrameError::OutsideSlot { bytes, offset, slot_bytes: slot.bytes() }.into());
        }
        Ok(Address::at(roles.stack_pointer, slot.offset() + offset as i32))
    }

    /// How much room a register of this size takes.
    pub fn stored_size(&self, size: MoveSize) -> MoveSize {
        self.scalable_bytes.filter(|_| matches!(size, MoveSize::Scalable(_))).map_or(size, MoveSize::Bytes)
    }

    /// A slot for `count` registers. Wide vectors are moved with unaligned accesses, so that the frame need not be
    /// realigned.
    pub fn for_registers(&mut self, roles: &Roles, size: MoveSize, count: u8) -> Result<Address, Error> {
        match self.stored_size(size) {
            MoveSize::Bytes(bytes) => {
                let alignment = u32::from(bytes).min(STACK_ALIGNMENT) as usize;
                Ok(Address::at(
                    roles.stack_pointer,
                    self.fixed(usize::from(bytes) * usize::from(count), alignment)?.offset(),
                ))
            }
            MoveSize::Scalable(_) => {
                self.vectors += u32::from(count);
                let offset = self.frame_pointer_depth - roles.save_area_bytes;
                Ok(Address { base: roles.frame_pointer, offset, vectors: self.vectors })
            }
        }
    }

    /// Room that is free again after [`end_temporaries`](Self::end_temporaries).
    pub(super) fn temporary(&mut self, roles: &Roles, bytes: u32, alignment: u32) -> Result<Address, Error> {
        let mut offset = self.next_temporary.next_multiple_of(alignment);
        if offset + bytes > self.temporaries.end {
            if self.temporaries.end == self.bytes {
                self.fixed((offset + bytes - self.bytes) as usize, 1)?;
            } else {
                offset = self.fixed(bytes as usize, alignment as usize)?.offset;
                self.temporaries.start = offset;
            }
            self.temporaries.end = self.bytes;
        }
        self.alignment = self.alignment.max(alignment);
        self.next_temporary = offset + bytes;
        Ok(Address::at(roles.stack_pointer, offset as i32))
    }

    /// A [`temporary`](Self::temporary) for one register of a fixed size.
    pub(super) fn temporary_for(&mut self, roles: &Roles, size: MoveSize) -> Result<Address, Error> {
        let MoveSize::Bytes(bytes) = size else { unreachable!("no convention passes a scalable register") };
        self.temporary(roles, bytes.into(), u32::from(bytes).min(STACK_ALIGNMENT))
    }

    pub(super) fn end_temporaries(&mut self) {
        self.next_temporary = self.temporaries.start;
    }
}
