//! Calls and jumps to absolute addresses. They need no relocation, so they work wherever the code is loaded.

use opsmith_core::internal::code_address::{check_aligned, needs_scratch, note_exit};
use opsmith_core::{CodeAddress, Error, located};

use crate::assembler::Assembler;
use crate::forms::{blr_x, br_x};
use crate::registers::LR;

const INSTRUCTION_ALIGNMENT: u64 = 4;

impl Assembler {
    /// Calls the function at `address`, at any distance. The address is built in x30, and nothing else changes.
    /// The arguments and the registers that the function may change are the caller's matter.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn call_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.call_absolute(address.to_u64()))
    }

    /// Jumps to `address`, at any distance, through the register of [`set_scratch`](Self::set_scratch). It is refused
    /// without one. Where BTI guards the target, that register has to be x16 or x17.
    ///
    /// An open frame takes it for a jump out of the function, and refuses it if there is an epilogue to run.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.jump_absolute(address.to_u64()))
    }

    fn call_absolute(&mut self, address: u64) -> Result<(), Error> {
        check_aligned(address, INSTRUCTION_ALIGNMENT)?;
        self.load_constant(LR, address)?;
        self.emit(blr_x::new(LR))
    }

    fn jump_absolute(&mut self, address: u64) -> Result<(), Error> {
        check_aligned(address, INSTRUCTION_ALIGNMENT)?;
        let scratch = self.scratch.ok_or_else(|| needs_scratch(address))?;
        self.load_constant(scratch, address)?;
        self.emit(br_x::new(scratch))?;
        note_exit(self, address);
        Ok(())
    }
}
