use std::{fmt, io};

use opsmith_core::{Code, Error, Label, Symbol};

use crate::heap::Slot;
use crate::memory::{IS_SUPPORTED, Pages};
use crate::{Function, FunctionPointer};

/// Code in memory that can run it.
///
/// The memory is written first and made executable after, so it is never both at once. It is given back on drop.
/// [`CodeHeap`](crate::CodeHeap) makes ones that share pages. On Unix, backtraces and panics pass through the functions
/// that have unwind steps.
#[derive(Debug)]
pub struct Executable {
    /// First, so that the unwinder forgets the code before its memory is used again.
    #[cfg(unix)]
    _unwinding: crate::unwinder::Registration,
    memory: Memory,
    code: Code,
}

#[derive(Debug)]
pub(crate) enum Memory {
    Own { pages: Pages, start: usize },
    Shared(Slot),
}

impl Memory {
    /// From the start of the code.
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
    crate::eh_frame::check(code).map_err(LoadError::Code)
}

/// Copies `code` into `memory` as it has to be to run at `start`.
pub(crate) fn relocate(
    code: &Code,
    memory: &mut [u8],
    start: usize,
    mut address: impl FnMut(Symbol) -> Option<*const ()>,
) -> Result<(), LoadError> {
    let address = |symbol| address(symbol).map(|pointer| pointer.expose_provenance() as u64);
    code.load(memory, start as u64, address).map_err(LoadError::Code)
}

/// Why code could not be loaded.
#[non_exhaustive]
pub enum LoadError {
    /// The code is empty, a relocation has no value or does not reach it, or its unwind steps are wrong.
    Code(Error),
    /// The operating system refused the memory or its protection.
    Memory(io::Error),
    /// This crate cannot make code visible to this kind of processor.
    UnsupportedHost,
}

impl Executable {
    /// Loads code that uses no [`Symbol`].
    pub fn new(code: Code) -> Result<Self, LoadError> {
        Self::with_symbols(code, |_| None)
    }

    /// Loads code, and asks `address` where each symbol is. The memory can lie anywhere, so reach a symbol through its
    /// whole address; a 32-bit distance that falls short is an error.
    pub fn with_symbols(code: Code, address: impl FnMut(Symbol) -> Option<*const ()>) -> Result<Self, LoadError> {
        check_loadable(&code)?;
        // A mapping starts on a page, and no page is smaller than this.
        let slack = code.alignment().saturating_sub(4096);
        let write = |memory: &mut [u8]| {
            let first = memory.as_ptr().expose_provenance();
            let start = first.next_multiple_of(code.alignment()) - first;
            relocate(&code, &mut memory[start..], first + start, address).map(|()| start)
        };
        let (pages, start) = Pages::new(code.bytes().len() + slack, write).map_err(LoadError::Memory)?;
        Self::loaded(Memory::Own { pages, start: start? }, code)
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

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(error) => error.fmt(f),
            Self::Memory(error) => write!(f, "cannot get executable memory: {error}"),
            Self::UnsupportedHost => write!(f, "code cannot be run on {}", std::env::consts::ARCH),
        }
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
