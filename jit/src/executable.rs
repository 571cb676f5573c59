use std::{fmt, io};

use opsmith_core::{Code, Error, InstructionSet, Label, Symbol};

use crate::heap::Slot;
use crate::memory::IS_SUPPORTED;
use crate::pages::Pages;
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
    crate::host::check(code)?;
    crate::eh_frame::check(code).map_err(LoadError::Code)
}

/// `code` as it has to be to run at `start`. No lock is held and no memory is open for writing meanwhile, as `address`
/// may run or load other code.
pub(crate) fn relocate(
    code: &Code,
    start: usize,
    mut address: impl FnMut(Symbol) -> Option<*const ()>,
) -> Result<Vec<u8>, LoadError> {
    let address = |symbol| address(symbol).map(|pointer| pointer.expose_provenance() as u64);
    code.relocated(start as u64, address).map_err(LoadError::Code)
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
    /// The code is for another kind of processor.
    OtherInstructionSet(InstructionSet),
    /// The code needs these features, which the processor lacks or the system has not enabled.
    MissingFeatures(String),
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
        // A mapping starts on a page, and no page is smaller than this.
        let slack = code.alignment().saturating_sub(4096);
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

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(error) => error.fmt(f),
            Self::Memory(error) => write!(f, "cannot get executable memory: {error}"),
            Self::UnsupportedHost => write!(f, "code cannot be run on {}", std::env::consts::ARCH),
            Self::OtherInstructionSet(set) => write!(f, "code for {set} cannot be run on {}", std::env::consts::ARCH),
            Self::MissingFeatures(features) => {
                write!(f, "the code needs {features}, which this processor lacks or the system has not enabled")?;
                if cfg!(target_os = "linux") && features.contains("amx") {
                    f.write_str(" (a process has to request AMX with `arch_prctl(ARCH_REQ_XCOMP_PERM, 18)`)")?;
                }
                f.write_str("; code that tests for its features itself can be loaded `without_requirements`")
            }
        }
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
