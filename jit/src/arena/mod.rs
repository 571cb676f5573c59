//! Allocates executable memory in blocks that many pieces of code share.
//!
//! What reaches the free list is `#[inline]`, so that only a program that has a heap compiles its B-trees.

mod block;
mod free;

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use opsmith_core::MAX_ALIGNMENT;

use crate::executable::SharedMemory;
use crate::fork::{Epoch, NoFork};
use crate::icache::TRAP;
use block::Block;
use free::{Allocation, FreeList};

/// All code starts at a multiple of this, as compilers align functions.
pub(crate) const CODE_ALIGNMENT: usize = 16;
/// A new block doubles the arena, within these bounds, so that there are few blocks.
const SMALLEST_BLOCK: usize = 256 << 10;
const LARGEST_BLOCK: usize = 64 << 20;

/// The blocks of one [`CodeHeap`](crate::CodeHeap). Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arena(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// Sorted by address.
    blocks: Vec<Block>,
    free: FreeList,
    used: usize,
}

/// The memory of one piece of code.
#[derive(Debug)]
pub(crate) struct Slot {
    arena: Arena,
    /// The address of its block, which lives as long as any of its slots.
    block: usize,
    address: usize,
    len: usize,
    allocated_at: Epoch,
}

impl Arena {
    pub fn used(&self) -> usize {
        self.with_state(|state, _| state.used)
    }

    pub fn reserved(&self) -> usize {
        self.with_state(|state, _| state.reserved())
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State, Epoch) -> T) -> T {
        let no_fork = NoFork::new();
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), no_fork.epoch())
    }

    #[inline]
    pub fn allocate(&self, len: usize, alignment: usize) -> io::Result<Slot> {
        self.with_state(|state, now| {
            let Allocation { block, address } = loop {
                if let Some(found) = state.free.take(len, alignment) {
                    break found;
                }
                let size = state.reserved().clamp(SMALLEST_BLOCK, LARGEST_BLOCK).max(len + alignment);
                let block = Block::new(size.next_multiple_of(MAX_ALIGNMENT), now)?;
                state.free.give(block.address, block.address, block.len);
                state.blocks.insert(state.position(block.address), block);
            };
            state.used += len;
            Ok(Slot { arena: self.clone(), block, address, len, allocated_at: now })
        })
    }
}

impl State {
    fn reserved(&self) -> usize {
        self.blocks.iter().map(|block| block.len).sum()
    }

    fn position(&self, address: usize) -> usize {
        self.blocks.partition_point(|block| block.address < address)
    }

    /// A block lives as long as its slots, so theirs is always found.
    fn block(&mut self, address: usize) -> &mut Block {
        let position = self.position(address);
        &mut self.blocks[position]
    }

    #[inline]
    fn release(&mut self, block: usize, address: usize, len: usize) {
        self.used -= len;
        let whole = self.block(block).len;
        let is_empty = self.free.give(block, address, len) == whole;
        // One small block stays, so that adding and dropping in turn does not map and unmap each time.
        if is_empty && (whole > SMALLEST_BLOCK || self.blocks.len() > 1) {
            self.free.remove(block, block);
            self.blocks.remove(self.position(block));
        }
    }
}

impl Slot {
    pub fn address(&self) -> usize {
        self.address
    }

    /// Writes `code`, and frees the rest of the slot, which was reserved for veneers.
    #[inline]
    pub fn fill(&mut self, code: &[u8]) -> io::Result<()> {
        let (block, address, spare) = (self.block, self.address, self.len - code.len());
        self.arena.with_state(|state, now| {
            // SAFETY: the room lies within the block and is this slot's alone, and nothing runs or reads it yet.
            unsafe {
                state
                    .block(block)
                    .write(address, code.len(), self.allocated_at, now, |bytes| bytes.copy_from_slice(code))
            }?;
            if spare != 0 {
                state.release(block, address + code.len(), spare);
            }
            io::Result::Ok(())
        })?;
        self.len = code.len();
        Ok(())
    }
}

impl SharedMemory for Slot {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the block is readable while it has a slot. Only the slot writes its room, through `&mut self`.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.len) }
    }
}

impl Drop for Slot {
    #[inline]
    fn drop(&mut self) {
        self.arena.with_state(|state, now| {
            // A call through a stale pointer then traps.
            // SAFETY: the range lies within the block and is this slot's alone, and nothing runs or reads it any more.
            match unsafe {
                state.block(self.block).write(self.address, self.len, self.allocated_at, now, |bytes| bytes.fill(TRAP))
            } {
                Ok(()) => state.release(self.block, self.address, self.len),
                // The block is shared with a forked process and could not be copied. That process may still run this
                // code, so its memory is leaked.
                Err(_) => state.used -= self.len,
            }
        });
    }
}
