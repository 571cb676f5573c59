//! The memory of a frame.

use std::ops::Range;

use crate::Error;
use crate::isa::{Address, Roles, Size};

/// The most bytes that the slots of a frame take together.
pub const MAX_FRAME_BYTES: usize = 1 << 30;
/// The largest alignment of a stack slot.
pub const MAX_SLOT_ALIGNMENT: usize = 4096;

/// What every convention keeps the stack pointer aligned to.
pub(super) const STACK_ALIGNMENT: u32 = 16;

/// Memory in a function's frame, at a fixed distance from the stack pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackSlot {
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

    /// The place of `bytes` bytes at `offset`, if they lie within.
    pub(crate) fn address(self, roles: &Roles, offset: usize, bytes: usize) -> Result<Address, Error> {
        if offset.saturating_add(bytes) > self.bytes() {
            let size = self.bytes;
            return Err(Error::invalid(format_args!("{bytes} bytes at offset {offset} lie outside a slot of {size}")));
        }
        Ok(Address::at(roles.stack_pointer, self.offset() + offset as i32))
    }
}

/// Slots of a fixed size grow up from the stack pointer, and scalable ones down from the saved registers, so that each
/// has its address at once.
#[derive(Debug)]
pub(crate) struct Slots {
    pub(super) bytes: u32,
    pub(super) alignment: u32,
    pub(super) vectors: u32,
    /// What the calls and returns share, and how much of it the current one has taken.
    temporaries: Range<u32>,
    next_temporary: u32,
    scalable_temporaries: Vec<Address>,
    next_scalable_temporary: usize,
}

impl Slots {
    pub(super) fn new() -> Self {
        Self {
            bytes: 0,
            alignment: STACK_ALIGNMENT,
            vectors: 0,
            temporaries: 0..0,
            next_temporary: 0,
            scalable_temporaries: Vec::new(),
            next_scalable_temporary: 0,
        }
    }

    pub fn fixed(&mut self, bytes: usize, alignment: usize) -> Result<StackSlot, Error> {
        Error::check_alignment(alignment, MAX_SLOT_ALIGNMENT)?;
        let offset = self.bytes.next_multiple_of(alignment as u32);
        Error::check_range("frame size", bytes.saturating_add(offset as usize), 0, MAX_FRAME_BYTES)?;
        self.bytes = offset + bytes as u32;
        self.alignment = self.alignment.max(alignment as u32);
        Ok(StackSlot { offset, bytes: bytes as u32 })
    }

    /// Room for `count` registers. Wide vectors are moved unaligned, which spares the frame a realignment.
    pub fn for_registers(&mut self, roles: &Roles, size: Size, count: u8) -> Result<Address, Error> {
        match size {
            Size::Bytes(bytes) => {
                let alignment = u32::from(bytes).min(STACK_ALIGNMENT) as usize;
                self.fixed(usize::from(bytes) * usize::from(count), alignment)?.address(roles, 0, 0)
            }
            Size::Scalable(_) => {
                self.vectors += u32::from(count);
                let offset = roles.frame_pointer_depth - roles.save_area_bytes;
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

    /// A [`temporary`](Self::temporary) for one register.
    pub(super) fn temporary_for(&mut self, roles: &Roles, size: Size) -> Result<Address, Error> {
        if let Size::Bytes(bytes) = size {
            return self.temporary(roles, bytes.into(), u32::from(bytes).min(STACK_ALIGNMENT));
        }
        if self.next_scalable_temporary == self.scalable_temporaries.len() {
            let address = self.for_registers(roles, size, 1)?;
            self.scalable_temporaries.push(address);
        }
        self.next_scalable_temporary += 1;
        Ok(self.scalable_temporaries[self.next_scalable_temporary - 1])
    }

    pub(super) fn end_temporaries(&mut self) {
        (self.next_temporary, self.next_scalable_temporary) = (self.temporaries.start, 0);
    }
}
