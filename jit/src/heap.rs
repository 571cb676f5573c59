//! Pages that many pieces of code share.

mod block;
mod free;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, process};

use opsmith_core::{Code, MAX_ALIGNMENT, Symbol};

use crate::executable::{Memory, check_loadable, relocate};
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
/// outlive the heap. Clones share the memory, and any thread can use them.
#[derive(Clone, Debug, Default)]
pub struct CodeHeap(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// By address.
    blocks: BTreeMap<usize, Arc<Block>>,
    free: FreeList,
    used: usize,
    /// A child of `fork` shares the blocks with this process, and must leave them alone.
    process: u32,
}

/// The room of one piece of code.
#[derive(Debug)]
pub(crate) struct Slot {
    heap: CodeHeap,
    block: Arc<Block>,
    address: usize,
    len: usize,
    process: u32,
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
        let len = code.bytes().len().next_multiple_of(GRAIN);
        let mut slot = self.allocate(len, code.alignment().max(GRAIN)).map_err(LoadError::Memory)?;
        // `address` may run generated code, which on Apple's processors it could not while this thread writes.
        let mut bytes = vec![TRAP; len];
        relocate(&code, &mut bytes, slot.address, address)?;
        slot.write(|room| room.copy_from_slice(&bytes));
        crate::memory::publish(slot.bytes()).map_err(LoadError::Memory)?;
        Executable::loaded(Memory::Shared(slot), code)
    }

    /// The bytes that loaded code occupies.
    pub fn used(&self) -> usize {
        self.state(process::id()).used
    }

    /// The bytes of address space that it holds. A page takes memory only once code has been put there.
    pub fn reserved(&self) -> usize {
        self.state(process::id()).reserved()
    }

    fn state(&self, process: u32) -> MutexGuard<'_, State> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.process != process {
            *state = State { process, ..State::default() };
        }
        state
    }

    fn allocate(&self, len: usize, alignment: usize) -> io::Result<Slot> {
        let process = process::id();
        let mut state = self.state(process);
        let (block, address) = loop {
            if let Some(found) = state.free.take(len, alignment) {
                break found;
            }
            let size = state.reserved().clamp(SMALLEST_BLOCK, LARGEST_BLOCK).max(len + alignment);
            let block = Block::new(size.next_multiple_of(MAX_ALIGNMENT))?;
            state.free.give(block.address, block.address, block.len);
            state.blocks.insert(block.address, Arc::new(block));
        };
        state.used += len;
        Ok(Slot { heap: self.clone(), block: state.blocks[&block].clone(), address, len, process })
    }
}

impl State {
    fn reserved(&self) -> usize {
        self.blocks.values().map(|block| block.len).sum()
    }
}

impl Slot {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is readable while `self` holds it. Only the slot writes its room, through `&mut self`.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address), self.len) }
    }

    fn write(&mut self, write: impl FnOnce(&mut [u8])) {
        // SAFETY: the room lies within the block and is this slot's alone, and nothing runs or reads it now.
        unsafe { self.block.write(self.address, self.len, write) }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if self.process != process::id() {
            return;
        }
        // A stale pointer should meet a trap.
        self.write(|room| room.fill(TRAP));
        let (mut state, block) = (self.heap.state(self.process), &self.block);
        state.used -= self.len;
        let is_empty = state.free.give(block.address, self.address, self.len) == block.len;
        // One small block stays, so that adding and dropping in turn does not map and unmap each time.
        if is_empty && (block.len > SMALLEST_BLOCK || state.blocks.len() > 1) {
            state.free.forget(block.address);
            state.blocks.remove(&block.address);
        }
    }
}
