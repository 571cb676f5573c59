use std::{fmt, io};

use opsmith_core::{Code, Error, Label, Symbol};

use crate::memory::{IS_SUPPORTED, Pages};
use crate::{Function, Signature};

/// Code in memory that can run it.
///
/// The memory is written first and made executable after, so it is never both at once. It is unmapped on drop.
#[derive(Debug)]
pub struct Executable {
    memory: Pages,
    /// Where the code starts in `memory`.
    start: usize,
    code: Code,
}

/// Why code could not be loaded.
#[non_exhaustive]
pub enum LoadError {
    /// The code is empty, or a relocation has no value or does not reach it.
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
    pub fn with_symbols(code: Code, mut address: impl FnMut(Symbol) -> Option<*const ()>) -> Result<Self, LoadError> {
        if !IS_SUPPORTED {
            return Err(LoadError::UnsupportedHost);
        }
        if code.bytes().is_empty() {
            return Err(LoadError::Code(Error::invalid("there is no code to load")));
        }
        // A mapping starts on a page, and no page is smaller than this.
        let slack = code.alignment().saturating_sub(4096);
        let address = |symbol| address(symbol).map(|pointer| pointer.expose_provenance() as u64);
        let write = |memory: &mut [u8]| {
            let first = memory.as_ptr().expose_provenance();
            let start = first.next_multiple_of(code.alignment()) - first;
            code.load(&mut memory[start..], (first + start) as u64, address).map(|()| start)
        };
        let (memory, start) = Pages::new(code.bytes().len() + slack, write).map_err(LoadError::Memory)?;
        Ok(Self { memory, start: start.map_err(LoadError::Code)?, code })
    }

    /// The code as it was given, with its labels, traps and listing.
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// The code as it lies in memory, relocated.
    pub fn bytes(&self) -> &[u8] {
        &self.memory.bytes()[self.start..][..self.code.bytes().len()]
    }

    /// The function at the start of the code.
    ///
    /// # Safety
    /// As for [`function`](Self::function).
    pub unsafe fn entry<F: Signature>(&self) -> Function<'_, F> {
        // SAFETY: the caller vouches for the code.
        unsafe { Function::new(self.bytes()) }
    }

    /// The function at `label`.
    ///
    /// # Safety
    /// The code there has to be a function of type `F` for this processor. Unless `F` is `unsafe`, it has to be sound
    /// for all arguments.
    pub unsafe fn function<F: Signature>(&self, label: Label) -> Result<Function<'_, F>, Error> {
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
