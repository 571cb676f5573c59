//! Calls and jumps to absolute addresses. They need no relocation, so they work wherever the code is loaded.

use opsmith_core::internal::code_address::{check_aligned, needs_scratch, note_exit};
use opsmith_core::{CodeAddress, Error, located};

use crate::assembler::Assembler;
use crate::forms::jalr;
use crate::registers::{Gpr, RA, ZERO};

/// With compression. `jalr` would drop the lowest bit of an odd address without a word.
const INSTRUCTION_ALIGNMENT: u64 = 2;
/// The size of the signed offset of `jalr`.
const OFFSET_BITS: u32 = 12;

impl Assembler {
    /// Calls the function at `address`, at any distance. The address is built in ra, and nothing else changes.
    /// The arguments and the registers that the function may change are the caller's matter.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn call_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.call_absolute(address.to_u64()))
    }

    /// Jumps to `address`, at any distance, through the register of [`set_scratch`](Self::set_scratch). It is refused
    /// without one. Where landing pads are enforced and the target has none, that register has to be t2.
    ///
    /// An open frame takes it for a jump out of the function, and refuses it if there is an epilogue to run.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump_address(&mut self, address: impl CodeAddress) -> Result<(), Error> {
        located!(self.buffer, self.jump_absolute(address.to_u64()))
    }

    fn call_absolute(&mut self, address: u64) -> Result<(), Error> {
        self.transfer_absolute(RA, RA, address)
    }

    fn jump_absolute(&mut self, address: u64) -> Result<(), Error> {
        let scratch = self.scratch.ok_or_else(|| needs_scratch(address))?;
        self.transfer_absolute(ZERO, scratch, address)?;
        note_exit(self, address);
        Ok(())
    }

    /// The offset of `jalr` takes the low bits, which saves the last `addi` of the constant.
    fn transfer_absolute(&mut self, link: Gpr, base: Gpr, address: u64) -> Result<(), Error> {
        check_aligned(address, INSTRUCTION_ALIGNMENT)?;
        let unused = i32::BITS - OFFSET_BITS;
        let low = (address as i32) << unused >> unused;
        self.load_constant(base, address.wrapping_sub_signed(low.into()))?;
        self.emit(jalr::new(link, base + low))
    }
}
