//! Executable memory that many pieces of code share.

use opsmith_core::{Code, Symbol};

use crate::arena::{Arena, CODE_ALIGNMENT};
use crate::error::LoadError;
use crate::executable::{Executable, Memory, SharedMemory, check_loadable, relocate};
use crate::icache::TRAP;

/// Executable memory in which small functions lie side by side, and are added while others run.
///
/// It is mapped twice, once executable and once writable, so no address is both. An [`Executable`] frees its memory
/// when it is dropped, and may outlive the heap. Clones share the memory, and any thread can use them. After `fork`,
/// each process has a heap of its own with the same code.
#[derive(Clone, Debug, Default)]
pub struct CodeHeap(Arena);

impl CodeHeap {
    /// An empty heap. It maps nothing until code is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads code that uses no [`Symbol`].
    #[inline]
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
        let most = code.most_relocated_bytes().next_multiple_of(CODE_ALIGNMENT);
        let mut slot = self.0.allocate(most, code.alignment().max(CODE_ALIGNMENT)).map_err(LoadError::Memory)?;
        let mut bytes = relocate(&code, slot.address(), address)?;
        bytes.resize(bytes.len().next_multiple_of(CODE_ALIGNMENT), TRAP);
        slot.fill(&bytes).and_then(|()| crate::icache::publish(slot.bytes())).map_err(LoadError::Memory)?;
        Executable::loaded(Memory::Shared(Box::new(slot)), code)
    }

    /// The bytes that loaded code occupies.
    pub fn used(&self) -> usize {
        self.0.used()
    }

    /// The bytes of address space that it holds. A page takes memory only once code has been put there.
    pub fn reserved(&self) -> usize {
        self.0.reserved()
    }
}
