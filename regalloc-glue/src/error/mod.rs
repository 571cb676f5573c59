//! The error type, with an enum of causes for each job.

mod builder;
mod frame;
mod signature;
mod vector;

use std::fmt;
use std::panic::Location;

use opsmith_core::{Buffer, RegisterClass};
use opsmith_jit::LoadError;
use opsmith_regalloc::AllocationError;

use crate::register::NamedRegister;
pub use builder::BuilderError;
pub use frame::FrameError;
pub use signature::SignatureError;
pub use vector::VectorError;

/// Why the manager, a frame or a function builder refused something. `?` converts the errors of the assemblers and the
/// loader into it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The register was asked for while someone holds it.
    InUse(Holder),
    /// The register is reserved, or can never be part of a pool.
    NotAllocatable(NamedRegister),
    /// The target has no such register.
    OutOfRange(NamedRegister),
    /// The register was freed or guarded while no one holds it, as when it is freed twice.
    NotInUse(NamedRegister),
    /// The register was freed, or given a second guard, while a guard owns it. A frame guards the arguments that
    /// are not taken yet.
    Guarded(Holder),
    /// The register was added to a pool that has it already.
    AlreadyTracked(NamedRegister),
    /// No free registers meet the request.
    Exhausted {
        /// The family that was asked for.
        class: RegisterClass,
        /// How many consecutive registers were asked for.
        count: u8,
        /// Who holds the registers of this family.
        holders: Vec<Holder>,
    },
    /// A function with virtual registers has no allocation, or the checker has found one wrong.
    #[non_exhaustive]
    Allocation {
        /// The cause, with the instruction's number.
        error: AllocationError,
        /// The same with the instruction's text.
        message: String,
        /// The call that appended the instruction, if the assembler has a listing.
        location: Option<&'static Location<'static>>,
    },
    /// An alignment is not a power of two.
    Alignment(usize),
    /// A signature cannot be made, or arguments or results do not fit one.
    Signature(SignatureError),
    /// A frame refused a request, or the code in it.
    Frame(FrameError),
    /// A function builder refused a request, or the finished function.
    Builder(BuilderError),
    /// A RISC-V vector instruction cannot be configured.
    Vector(VectorError),
    /// Another error, with the instruction of a function builder that it is about. [`root`](Self::root) unwraps it.
    #[non_exhaustive]
    Instruction {
        /// The instruction's text.
        text: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// Another error, with the call that it is about. Only an assembler with a listing gives it. [`root`](Self::root)
    /// unwraps it.
    #[non_exhaustive]
    Located {
        /// The file and the line of the call.
        location: &'static Location<'static>,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The assembler refused an instruction, or a number is out of range.
    Assembler(opsmith_core::Error),
    /// The loader refused the finished code.
    Load(LoadError),
}

/// A register that is in use, and the place in the program that took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holder {
    /// The register.
    pub register: NamedRegister,
    /// The call that took it.
    pub since: &'static Location<'static>,
}

impl Error {
    /// The cause inside [`Instruction`](Self::Instruction) and [`Located`](Self::Located), or else the error itself.
    ///
    /// ```
    /// # #[cfg(feature = "x64")] {
    /// use opsmith_regalloc_glue::{x64::Abi, *};
    /// use opsmith_x64::{Assembler, Features, forms::retq_zo};
    ///
    /// let (mut a, regs) = (Assembler::new(), RegisterManager::new(Abi::SysV, Features::baseline()));
    /// let signature = Signature::new(Abi::SysV, &[], &[])?;
    /// let mut f = FunctionBuilder::new(&mut a, &regs, "f", &signature)?;
    /// let error = f.emit(retq_zo::new()).unwrap_err();
    /// assert!(matches!(error, Error::Instruction { .. }));
    /// assert_eq!(error.root(), &Error::Builder(BuilderError::PlainReturn));
    /// # }
    /// # Ok::<(), opsmith_regalloc_glue::Error>(())
    /// ```
    pub fn root(&self) -> &Self {
        if let Self::Instruction { cause, .. } | Self::Located { cause, .. } = self { cause.root() } else { self }
    }

    /// The file and the line of the call at fault, if the assembler has a listing. The manager's errors have none, and
    /// an [`Assembler`](Self::Assembler) error has them only in a debug build.
    pub fn location(&self) -> Option<&'static Location<'static>> {
        match self {
            Self::Located { location, .. } => Some(location),
            Self::Allocation { location, .. } => *location,
            Self::Assembler(error) => error.location(),
            _ => None,
        }
    }

    /// Names `location`. The variants that callers match on to recover stay as they are.
    #[cold]
    pub(crate) fn at(self, location: Option<&'static Location<'static>>) -> Self {
        use Error::*;
        match (self, location) {
            (Located { cause, .. }, Some(location)) => Located { location, cause },
            (
                error @ (Alignment(_) | Signature(_) | Frame(_) | Builder(_) | Vector(_) | Instruction { .. }),
                Some(location),
            ) => Located { location, cause: Box::new(error) },
            (error, _) => error,
        }
    }

    /// Names the line of the caller, if `buffer` has a listing.
    #[cold]
    #[track_caller]
    pub(crate) fn located(self, buffer: &Buffer) -> Self {
        match self {
            Self::Assembler(error) => Self::Assembler(buffer.locate(error)),
            error => error.at(buffer.is_listing().then_some(Location::caller())),
        }
    }

    /// Refuses a `value` outside `least..=most`.
    pub(crate) fn check_range(what: &'static str, value: usize, least: usize, most: usize) -> Result<(), Self> {
        if (least..=most).contains(&value) {
            return Ok(());
        }
        Err(opsmith_core::Error::out_of_range(what, value as i128, least as i128..=most as i128).into())
    }

    pub(crate) fn check_alignment(alignment: usize, most: usize) -> Result<(), Self> {
        Self::check_range("alignment", alignment, 1, most)?;
        if !alignment.is_power_of_two() {
            return Err(Self::Alignment(alignment));
        }
        Ok(())
    }
}

impl From<opsmith_core::Error> for Error {
    fn from(error: opsmith_core::Error) -> Self {
        Self::Assembler(error)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::Load(error)
    }
}

impl From<SignatureError> for Error {
    fn from(error: SignatureError) -> Self {
        Self::Signature(error)
    }
}

impl From<FrameError> for Error {
    fn from(error: FrameError) -> Self {
        Self::Frame(error)
    }
}

impl From<BuilderError> for Error {
    fn from(error: BuilderError) -> Self {
        Self::Builder(error)
    }
}

impl From<VectorError> for Error {
    fn from(error: VectorError) -> Self {
        Self::Vector(error)
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is in use since {}", self.register, self.since)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InUse(holder) => holder.fmt(f),
            Self::NotAllocatable(register) => write!(f, "{register} is reserved and cannot be handed out"),
            Self::OutOfRange(register) => write!(f, "the target has no register {register}"),
            Self::NotInUse(register) => write!(f, "{register} is not in use: it was freed already, or never taken"),
            Self::Guarded(holder) => write!(f, "{holder}, and its guard will free it"),
            Self::AlreadyTracked(register) => write!(f, "{register} is in the pool already"),
            Self::Exhausted { class, count, holders } => {
                let family = class_name(*class);
                match count {
                    1 => write!(f, "no {family} register that fits is free")?,
                    _ => write!(f, "no {count} consecutive {family} registers that fit are free")?,
                }
                holders.iter().try_for_each(|holder| write!(f, "\n  {holder}"))
            }
            Self::Allocation { message, location: None, .. } => f.write_str(message),
            Self::Allocation { message, location: Some(at), .. } => write!(f, "{}:{}: {message}", at.file(), at.line()),
            Self::Located { location, cause } => write!(f, "{}:{}: {cause}", location.file(), location.line()),
            Self::Alignment(alignment) => write!(f, "alignment {alignment} is not a power of two"),
            Self::Signature(error) => error.fmt(f),
            Self::Frame(error) => error.fmt(f),
            Self::Builder(error) => error.fmt(f),
            Self::Vector(error) => error.fmt(f),
            Self::Instruction { text, cause } => write!(f, "`{text}`: {cause}"),
            Self::Assembler(error) => error.fmt(f),
            Self::Load(error) => error.fmt(f),
        }
    }
}

// `main` prints the error that it returns with `Debug`, and a sentence serves its reader best.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// `result`, whose error names the line of the caller if `buffer` has a listing.
#[inline]
#[track_caller]
pub(crate) fn located<T>(result: Result<T, Error>, buffer: &Buffer) -> Result<T, Error> {
    // A closure would not pass the caller on.
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.located(buffer)),
    }
}

/// An error that names the instruction at fault.
#[cold]
pub(crate) fn refusal(instruction: &impl fmt::Display, cause: impl Into<Error>) -> Error {
    Error::Instruction { text: instruction.to_string(), cause: Box::new(cause.into()) }
}

fn class_name(class: RegisterClass) -> String {
    format!("{class:?}").to_lowercase()
}
