//! What a debugger, a profiler or an unwinder has to know about a function.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

/// A change in how to find the caller's frame, in the manner of the `.cfi_*` directives. Registers have their DWARF
/// numbers.
///
/// The canonical frame address, CFA, is the stack pointer as it was before the call. A function starts with the CFA
/// at the stack pointer, plus 8 on x86-64, and with the return address where the call left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnwindStep {
    /// `.cfi_def_cfa`: the CFA is `register + offset`.
    Cfa {
        /// Usually the stack pointer or the frame pointer.
        register: u16,
        /// In bytes.
        offset: i32,
    },
    /// `.cfi_def_cfa_offset`: the CFA is this far from the same register as before.
    CfaOffset(i32),
    /// `.cfi_def_cfa_register`: the CFA is as far from this register as it was from the one before.
    CfaRegister(u16),
    /// `.cfi_offset`: the caller's value of `register` is in memory at `CFA + offset`.
    Saved {
        /// The register that was saved.
        register: u16,
        /// In bytes.
        offset: i32,
    },
    /// `.cfi_restore`: this register is as it was at the start of the function.
    Restored(u16),
    /// `.cfi_remember_state`: pushes all rules on a stack, as before an epilogue that has code after it.
    RememberState,
    /// `.cfi_restore_state`: takes them off again.
    RestoreState,
}

impl fmt::Display for UnwindStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
            Self::CfaOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Self::CfaRegister(register) => write!(f, ".cfi_def_cfa_register {register}"),
            Self::Saved { register, offset } => write!(f, ".cfi_offset {register}, {offset}"),
            Self::Restored(register) => write!(f, ".cfi_restore {register}"),
            Self::RememberState => f.write_str(".cfi_remember_state"),
            Self::RestoreState => f.write_str(".cfi_restore_state"),
        }
    }
}

/// A function in finished [`Code`](crate::Code), from [`Buffer::begin_function`](crate::Buffer::begin_function).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionRecord {
    /// Its name in object files and profiles.
    pub name: String,
    /// Where it lies in the code.
    pub range: Range<usize>,
    /// Each step with the offset in the code from which it holds. Without any, the function cannot be unwound.
    pub unwind: Vec<(usize, UnwindStep)>,
}
