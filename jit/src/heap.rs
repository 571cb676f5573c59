//! Pages that many pieces of code share.

mod block;
mod free;

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use opsmith_core::{Code, MAX_ALIGNMENT, Symbol};

use crate::executable::{Memory, check_loadable, relocate};
use crate::fork::{Epoch, NoFork};
use crate::memory::TRAP;
use crate::{Executable, LoadError};
use block::Block;
use free::FreeList;

/// All code starts at a multiple of this, as compilers align functions.
const GRAIN: usize = 16;
/// A new block is as large as all before it together, within these bounds, so that there are few.
const SMALLEST_BLOCK: usize = 256 << 10;
const LARGEST_BLOCK: usize = 64 << 20;

/// Executable memory in which small functions lie side by side, and are added while others run.
///
/// It is mapped twice, to run and to be written, so no address is both. An [`Executable`] gives its room back when it is dropped, and may
/// outlive the heap. Clones share the memory, and any thread can use them. After `fork`, each process has a heap of its own with the same code.
#[derive(Clone, Debug, Default)]
pub struct CodeHeap(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// By address.
    blocks: BTreeMap<usize, Block>,
    free: FreeList,
    used: usize,
}

/// The room of one piece of code.
#[derive(Debug)]
pub(crate) struct Slot {
    heap: CodeHeap,
    /// The address of its block, which lives as long as any of its slots.
    block: usize,
    address: usize,
    len: usize,
    born: Epoch,
}

impl CodeHeap {
    /// An empty heap. It maps nothing until code is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads code that uses no [`Symbol`].
    pub fn add(&self, code: Code) -> Result<Executable, LoadError> {
        self.add_with_symbols(code, |_| None)
    }

    /// Loads code, and asks `address` where each symbol is, as [`Executable::with_symbols`] does.
    pub fn add_with_symbols(
        &self,
        code: Code,
        address: impl FnMut(Symbol) -> Option<*const ()>,
    ) -> Result<Executable, LoadError> {
        check_loadable(&code)?;
        let most = code.most_relocated_bytes().next_multiple_of(GRAIN);
        let mut slot = self.allocate(most, code.alignment().max(GRAIN)).map_err(LoadError::Memory)?;
        let mut bytes = relocate(&code, slot.address, address)?;
        bytes.resize(bytes.len().next_multiple_of(GRAIN), TRAP);
        slot.fill(&bytes).and_then(|()| crate::memory::publish(slot.bytes())).map_err(LoadError::Memory)?;
        Executable::loaded(Memory::Shared(slot), code)
    }

    /// The bytes that loaded code occupies.
    pub fn used(&self) -> usize {
        self.with_state(|state, _| state.used)
    }

    /// The bytes of address space that it holds. A page takes memory only once code has been put there.
    pub fn reserved(&self) -> usize {
        self.with_state(|state, _| state.reserved())
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State, Epoch) -> T) -> T {
        let no_fork = NoFork::new();
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), no_fork.epoch())
    }

    fn allocate(&self, len: usize, alignment: usize) -> io::Result<Slot> {
        self.with_state(|state, now| {
            let (block, address) = loop {
                if let Some(found) = state.free.take(len, alignment) {
                    break found;
                }
                let size = state.reserved().clamp(SMALLEST_BLOCK, LARGEST_BLOCK).max(len + alignment);
                let block = Block::new(size.next_multiple_of(MAX_ALIGNMENT), now)?;
                state.free.give(block.address, block.address, block.len);
                state.blocks.insert(block.address, block);
            };
            state.used += len;
            Ok(Slot { heap: self.clone(), block, address, len, born: now })
        })
    }
}

impl State {
    fn reserved(&self) -> usize {
        self.blocks.values().map(|block| block.len).sum()
    }

    fn block(&mut self, address: usize) -> &mut Block {
        self.blocks.get_mut(&address).expect("a block lives as long as its slots")
    }

    fn release(&mut self, block: usize, address: usize, len: usize) {
        self.used -= len;
        let whole = self.block(block).len;
        let is_empty = self.free.give(block, address, len) == whole;
        // One small block stays, so that adding and dropping in turn does not map and unmap each time.
        if is_empty && (whole > SMALLEST_BLOCK || self.blocks.len() > 1) {
            self.free.forget(block);
            self.blocks.remove(&block);
        }
    }
}

impl Slot {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is readable while it has a slot. Only the slot writes its room, through `&mut self`.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.len) }
    }

    /// Writes `code`, and gives back the room that its veneers have not needed.
    fn fill(&mut self, code: &[u8]) -> io::Result<()> {
        let (block, address, spare) = (self.block, self.address, self.len - code.len());
        self.heap.with_state(|state, now| {
            // SAFETY: the room lies within the block and is this slot's alone, and nothing runs or reads it yet.
            unsafe {
                state.block(block).room(address, code.len(), (self.born, now), |room| room.copy_from_slice(code))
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

impl Drop for Slot {
    fn drop(&mut self) {
        self.heap.with_state(|state, now| {
            // A stale pointer should meet a trap.
            // SAFETY: the room lies within the block and is this slot's alone, and nothing runs or reads it any more.
            match unsafe {
                state.block(self.block).room(self.address, self.len, (self.born, now), |room| room.fill(TRAP))
            } {
                Ok(()) => state.release(self.block, self.address, self.len),
                // There is no memory for a copy of the block, so another process may still run this code.
                Err(_) => state.used -= self.len,
            }
        });
    }
}
