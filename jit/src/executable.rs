//! Loaded code.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use opsmith_core::{Code, Error, Label, Symbol};

use crate::error::LoadError;
use crate::function::{Function, FunctionPointer};
use crate::icache::IS_SUPPORTED;
use crate::pages::Pages;
use crate::placement::MIN_PAGE_BYTES;

/// Code in memory that can run it.
///
/// The memory is written first and made executable after, so it is never both at once. It is given back on drop.
/// [`CodeHeap`](crate::CodeHeap) makes ones that share pages. On Unix, backtraces and panics pass through the functions
/// that have unwind steps.
#[derive(Debug)]
pub struct Executable {
    /// Declared first, so that it is dropped first: the unwinder has to forget the code before the memory is reused.
    #[cfg(unix)]
    _unwinding: crate::unwinder::Registration,
    memory: Memory,
    code: Code,
}

#[derive(Debug)]
pub(crate) enum Memory {
    Own { pages: Pages, start: usize },
    Shared(Box<dyn SharedMemory>),
}

/// A part of a heap. It is behind a trait so that a program without a heap does not link the code that frees one.
pub(crate) trait SharedMemory: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn bytes(&self) -> &[u8];
}

impl Memory {
    /// The bytes from the start of the code on.
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Own { pages, start } => &pages.bytes()[*start..],
            Self::Shared(slot) => slot.bytes(),
        }
    }
}

pub(crate) fn check_loadable(code: &Code) -> Result<(), LoadError> {
    if !IS_SUPPORTED {
        return Err(LoadError::UnsupportedHost);
    }
    if code.bytes().is_empty() {
        return Err(LoadError::Code(Error::invalid("there is no code to load")));
    }
    crate::host::check(code)?;
    crate::eh_frame::check(code).map_err(LoadError::Code)
}

/// The bytes of `code`, relocated for the address `start`. The caller holds no lock and has no memory open for writing,
/// because `address` may run or load other code.
pub(crate) fn relocate(
    code: &Code,
    start: usize,
    mut address: impl FnMut(Symbol) -> Option<*const ()>,
) -> Result<Vec<u8>, LoadError> {
    let address = |symbol| address(symbol).map(|pointer| pointer.expose_provenance() as u64);
    code.relocated(start as u64, address).map_err(LoadError::Code)
}

impl Executable {
    /// Loads code that uses no [`Symbol`].
    pub fn new(code: Code) -> Result<Self, LoadError> {
        Self::with_symbols(code, |_| None)
    }

    /// Loads code, and asks `address` where each symbol is. A call, a jump and an instruction that takes an address
    /// reach any symbol, as in [`Code::relocated`].
    pub fn with_symbols(code: Code, address: impl FnMut(Symbol) -> Option<*const ()>) -> Result<Self, LoadError> {
        check_loadable(&code)?;
        // A mapping is aligned to a page. A larger alignment needs room to move the start.
        let slack = code.alignment().saturating_sub(MIN_PAGE_BYTES);
        let pages = Pages::new(code.most_relocated_bytes() + slack).map_err(LoadError::Memory)?;
        let start = pages.address().next_multiple_of(code.alignment()) - pages.address();
        let bytes = relocate(&code, pages.address() + start, address)?;
        Self::loaded(Memory::Own { pages: pages.fill(start, &bytes).map_err(LoadError::Memory)?, start }, code)
    }

    pub(crate) fn loaded(memory: Memory, code: Code) -> Result<Self, LoadError> {
        Ok(Self {
            #[cfg(unix)]
            _unwinding: crate::unwinder::Registration::new(memory.bytes(), code.functions())
                .map_err(LoadError::Code)?,
            memory,
            code,
        })
    }

    /// The code as it was given, with its labels, traps and listing.
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// The code as it lies in memory, relocated.
    pub fn bytes(&self) -> &[u8] {
        &self.memory.bytes()[..self.code.bytes().len()]
    }

    /// The function at the start of the code.
    ///
    /// # Safety
    /// As for [`function`](Self::function).
    pub unsafe fn entry<F: FunctionPointer>(&self) -> Function<'_, F> {
        // SAFETY: the caller vouches for the code.
        unsafe { Function::new(self.bytes()) }
    }

    /// The function at `label`.
    ///
    /// # Safety
    /// The code there has to be a function of type `F` for this processor. Unless `F` is `unsafe`, it has to be sound
    /// for all arguments.
    pub unsafe fn function<F: FunctionPointer>(&self, label: Label) -> Result<Function<'_, F>, Error> {
        match &self.bytes()[self.code.offset(label)?..] {
            [] => Err(Error::invalid(format_args!("label {label} has no code after it"))),
            // SAFETY: the caller vouches for the code.
            code => Ok(unsafe { Function::new(code) }),
        }
    }
}
