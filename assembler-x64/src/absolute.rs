//! Calls and jumps to absolute addresses. They need no relocation, so they work wherever the code is loaded.

use opsmith_core::internal::code_address::note_exit;
use opsmith_core::{CodeAddress, Error, located};

use crate::assembler::Assembler;
use crate::forms::{callq_m, jmpq_m};
use crate::memory::{Mem, mem};

impl Assembler {
    /// Calls the function at `address`, at any distance. The address is read from the constant pool, so no register
    /// is needed. As with `call`, the arguments and the registers that the function may change are the caller's matter.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn call_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.call_absolute(address.to_u64()))
    }

    /// Jumps to `address`, at any distance. The address is read from the constant pool, so no register changes.
    ///
    /// An open frame takes it for a jump out of the function, and refuses it if there is an epilogue to run.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.jump_absolute(address.to_u64()))
    }

    fn call_absolute(&mut self, address: u64) -> Result<(), Error> {
        let pointer = self.pooled_pointer(address)?;
        self.emit(callq_m::new(pointer))
    }

    fn jump_absolute(&mut self, address: u64) -> Result<(), Error> {
        let pointer = self.pooled_pointer(address)?;
        self.emit(jmpq_m::new(pointer))?;
        note_exit(self, address);
        Ok(())
    }

    fn pooled_pointer(&mut self, address: u64) -> Result<Mem, Error> {
        self.constant(&address.to_le_bytes(), size_of::<u64>()).map(mem)
    }
}
