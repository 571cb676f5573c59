//! The one error type of core and the assemblers.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;
use core::ops::RangeInclusive;
use core::panic::Location;

use crate::instruction_set::InstructionSet;
use crate::label::{Label, Symbol, Target};
use crate::operand::register::RegisterSet;

/// Why an instruction or a buffer was refused.
///
/// It is one pointer wide, so that a `Result<(), Error>` comes back in a register.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

const _: () = assert!(size_of::<Result<(), Error>>() == size_of::<usize>());

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    form: Option<&'static str>,
    operand: Option<usize>,
    location: Option<&'static Location<'static>>,
    /// Whether only `Debug` shows the location.
    is_terse: bool,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A number does not fit its field.
    OutOfRange {
        /// What the number is, such as "immediate".
        what: &'static str,
        /// The number that was given.
        value: i128,
        /// The numbers that fit.
        allowed: RangeInclusive<i128>,
    },
    /// An offset, a distance or an address is no multiple of what it has to be.
    Misaligned {
        /// The number that was given.
        value: i128,
        /// What it has to be a multiple of.
        alignment: u64,
        /// The message.
        reason: String,
    },
    /// An immediate has no encoding in this operand, which does not take a plain range: a logical immediate of
    /// AArch64, say, or a value that RISC-V reserves.
    NotEncodable {
        /// The number that was given.
        value: i128,
        /// The message.
        reason: String,
    },
    /// A floating-point number is none of those that the instruction can hold.
    FloatNotEncodable {
        /// The number that was given, as from [`f64::to_bits`].
        bits: u64,
        /// The message.
        reason: String,
    },
    /// An instruction that is built at run time got too many operands, or too few.
    OperandCount {
        /// How many its form takes.
        expected: usize,
        /// How many were given.
        given: usize,
    },
    /// An operand is of the wrong kind, such as a register for an immediate.
    WrongOperand {
        /// What the form takes there, in words.
        expected: String,
        /// The operand that was given, where the message names it.
        given: Option<String>,
    },
    /// A register does not exist, or cannot be encoded in this operand.
    RegisterNotAllowed {
        /// The register that was given.
        number: u8,
        /// The registers that can be used.
        allowed: RegisterSet,
        /// The message.
        reason: String,
    },
    /// Two operands that have to differ are the same register, or are groups that overlap.
    RegisterOverlap {
        /// The register of the operand at fault, or the first of its group.
        number: u8,
        /// The message.
        reason: String,
    },
    /// The parts of an x86-64 address do not go together, or do not suit the instruction.
    InvalidAddress {
        /// The message.
        reason: String,
    },
    /// An x86-64 instruction cannot have this mask, `{z}`, broadcast or rounding mode, or lacks the mask that it needs.
    InvalidDecoration {
        /// The message.
        reason: String,
    },
    /// What follows AArch64's `movprfx` breaks one of its rules.
    InvalidAfterMovprfx {
        /// The message.
        reason: String,
    },
    /// A vector type of RISC-V does not suit the target, the instruction or one of its register groups.
    InvalidVectorType {
        /// The message.
        reason: String,
    },
    /// No feature, extension, system register or CSR has this name.
    UnknownName {
        /// The name that was given.
        name: String,
        /// The message.
        reason: String,
    },
    /// A branch does not reach its label, not even through veneers.
    BranchOutOfReach {
        /// The bytes from the branch to the label.
        distance: i64,
        /// The message.
        reason: String,
    },
    /// A relocation does not reach its symbol, not even through a veneer.
    SymbolOutOfReach {
        /// The symbol.
        symbol: Symbol,
        /// Where the field starts in the code.
        offset: usize,
        /// The message.
        reason: String,
    },
    /// The code is for another instruction set than the target.
    WrongInstructionSet {
        /// That of the code.
        code: InstructionSet,
        /// That of the target.
        target: InstructionSet,
    },
    /// The memory that code is to be loaded into is too small.
    MemoryTooSmall {
        /// The size of the code.
        needed: usize,
        /// The size of the memory.
        given: usize,
    },
    /// An object file has a function of this name already.
    DuplicateFunction {
        /// The function's name.
        name: String,
    },
    /// An object file cannot express a reference, as the linker has no relocation for its field.
    NoRelocation {
        /// The symbol or section that it refers to.
        name: String,
        /// The place of the field in the code.
        offset: usize,
        /// What kind of field it is.
        field: &'static str,
    },
    /// Anything else that is forbidden, for the given reason. Most are calls out of order, such as a gap that is filled
    /// twice.
    Invalid(String),
    /// The target lacks the named features.
    MissingFeatures(String),
    /// A label was used and never bound, or a late offset never set.
    Unresolved(Target),
    /// A label was bound, or a late offset set, a second time.
    DefinedTwice(Target),
    /// A label comes from another buffer, or from before this one was cleared.
    ForeignLabel(Label),
    /// The sink cannot record what is named here.
    Unsupported(&'static str),
    /// The loader's error, where it is not about the code itself: the host cannot run it, or has no memory for it.
    NotLoaded {
        /// The message.
        reason: String,
    },
}

impl Error {
    /// Refuses `value` as a `what`.
    #[cold]
    pub fn out_of_range(what: &'static str, value: i128, allowed: RangeInclusive<i128>) -> Self {
        ErrorKind::OutOfRange { what, value, allowed }.into()
    }

    /// Refuses something for a cause that has no [`ErrorKind`] of its own.
    #[cold]
    pub fn invalid(reason: impl fmt::Display) -> Self {
        ErrorKind::Invalid(reason.to_string()).into()
    }

    /// Names the form or the method that was being built or encoded.
    #[must_use]
    pub fn in_form(mut self, form: &'static str) -> Self {
        self.0.form = Some(form);
        self
    }

    /// Names the operand at fault by its position among the form's arguments, from zero.
    #[must_use]
    pub fn at_operand(mut self, position: usize) -> Self {
        self.0.operand = Some(position);
        self
    }

    /// Names the file and the line of the user's call.
    #[must_use]
    pub(crate) fn at(mut self, location: &'static Location<'static>) -> Self {
        (self.0.location, self.0.is_terse) = (Some(location), false);
        self
    }

    /// If the target lacks a feature, keeps the location out of the message, which callers of `emit` compare.
    #[doc(hidden)]
    #[must_use]
    pub fn of_form(mut self) -> Self {
        self.0.is_terse = matches!(self.0.kind, ErrorKind::MissingFeatures(_));
        self
    }

    /// Rewrites the messages that name registers.
    #[doc(hidden)]
    #[must_use]
    pub fn reworded(mut self, rewrite: fn(&mut String)) -> Self {
        use ErrorKind::*;
        match &mut self.0.kind {
            RegisterNotAllowed { reason, .. } | RegisterOverlap { reason, .. } | InvalidAddress { reason } => {
                rewrite(reason);
            }
            WrongOperand { expected, given } => given.iter_mut().chain([expected]).for_each(rewrite),
            _ => {}
        }
        self
    }

    /// The file and the line of the call at fault. An assembler with a listing reports them in a debug build.
    pub fn location(&self) -> Option<&'static Location<'static>> {
        self.0.location
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The position of the operand at fault among the arguments of the form or the method, from zero.
    pub fn operand(&self) -> Option<usize> {
        self.0.operand
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, form: None, operand: None, location: None, is_terse: false }))
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange { what, value, allowed } => {
                write!(f, "{what} {value} is outside the range {} to {}", allowed.start(), allowed.end())
            }
            Self::Misaligned { reason, .. }
            | Self::NotEncodable { reason, .. }
            | Self::FloatNotEncodable { reason, .. }
            | Self::RegisterNotAllowed { reason, .. }
            | Self::RegisterOverlap { reason, .. }
            | Self::InvalidAddress { reason }
            | Self::InvalidDecoration { reason }
            | Self::InvalidAfterMovprfx { reason }
            | Self::InvalidVectorType { reason }
            | Self::UnknownName { reason, .. }
            | Self::BranchOutOfReach { reason, .. }
            | Self::SymbolOutOfReach { reason, .. }
            | Self::NotLoaded { reason }
            | Self::Invalid(reason) => f.write_str(reason),
            Self::DuplicateFunction { name } => write!(f, "function {name:?} is defined twice"),
            Self::NoRelocation { name, offset, field } => {
                write!(f, "ELF has no relocation for the {field} to {name:?} at offset {offset}")
            }
            Self::OperandCount { expected, given } => write!(f, "it takes {expected} operands, not {given}"),
            Self::WrongOperand { expected, given: None } => write!(f, "expected {expected}"),
            Self::WrongOperand { expected, given: Some(given) } => write!(f, "expected {expected}, not {given}"),
            Self::WrongInstructionSet { code, target } => write!(f, "the code is for {code}, not for {target}"),
            Self::MemoryTooSmall { needed, given } => {
                write!(f, "the code has {needed} bytes and the memory only {given}")
            }
            Self::MissingFeatures(features) => write!(f, "the target lacks {features}"),
            Self::Unresolved(Target::Label(label)) => write!(f, "label {label} is used but never bound"),
            Self::Unresolved(target) => write!(f, "{target} is used but has no value"),
            Self::DefinedTwice(Target::Label(label)) => write!(f, "label {label} is bound twice"),
            Self::DefinedTwice(target) => write!(f, "{target} is set twice"),
            Self::ForeignLabel(label) => {
                write!(f, "label {label} was not made by this buffer, or dates from before it was cleared")
            }
            Self::Unsupported(what) => write!(f, "this sink cannot record {what}"),
        }
    }
}

impl Error {
    fn write(&self, is_terse: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(location), false) = (self.0.location, is_terse) {
            write!(f, "{}:{}: ", location.file(), location.line())?;
        }
        if let Some(form) = self.0.form {
            write!(f, "{form}: ")?;
        }
        if let Some(position) = self.0.operand {
            write!(f, "operand {}: ", position + 1)?;
        }
        fmt::Display::fmt(&self.0.kind, f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(self.0.is_terse, f)
    }
}

// `main` prints a returned error with `Debug`, where the message is more use than the fields.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(false, f)
    }
}

impl core::error::Error for Error {}

/// An error, and the offset in the source text of the statement that caused it. Without a text that is zero.
pub(crate) type Located = (Error, usize);

/// Refuses a `value` outside `allowed`.
#[inline]
pub(crate) fn check_range(what: &'static str, value: i128, allowed: RangeInclusive<i128>) -> Result<(), Error> {
    if allowed.contains(&value) { Ok(()) } else { Err(Error::out_of_range(what, value, allowed)) }
}
