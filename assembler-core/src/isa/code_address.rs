//! Absolute addresses, as targets of calls and jumps.

use crate::buffer::Buffer;
use crate::error::Error;
use crate::refuse;

/// The address of a function or of other code, in the process that is to run the call: a pointer such as
/// `helper as *const ()`, a `u64` or a `usize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the address of code",
    note = "write a function as `helper as *const ()`, and a number as a `u64` or `usize`"
)]
pub trait CodeAddress {
    /// The address as a number.
    fn to_u64(self) -> u64;
}

impl CodeAddress for u64 {
    #[inline]
    fn to_u64(self) -> u64 {
        self
    }
}

impl CodeAddress for usize {
    #[inline]
    fn to_u64(self) -> u64 {
        self as u64
    }
}

impl<T> CodeAddress for *const T {
    #[inline]
    fn to_u64(self) -> u64 {
        self.expose_provenance() as u64
    }
}

impl<T> CodeAddress for *mut T {
    #[inline]
    fn to_u64(self) -> u64 {
        self.cast_const().to_u64()
    }
}

/// Refuses an address at which no instruction can start.
#[inline]
pub fn check_aligned(address: u64, alignment: u64) -> Result<(), Error> {
    match address % alignment {
        0 => Ok(()),
        _ => Err(refuse::misaligned("address", address.into(), alignment)),
    }
}

/// The error of `jump_address` on an instruction set that jumps only through a register.
#[cold]
pub fn needs_scratch(address: u64) -> Error {
    Error::invalid(format_args!("a jump to the address {address:#x} needs a register; lend it one with `set_scratch`"))
}

/// Tells an open frame that the indirect jump just appended leaves the function.
pub fn note_exit(buffer: &mut Buffer, address: u64) {
    if let Some(watch) = buffer.watch().filter(|watch| !watch.is_lenient) {
        watch.exit.get_or_insert_with(|| alloc::format!("jump_address({address:#x})"));
    }
}
