use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;
use core::ops::RangeInclusive;

use crate::{Label, Target};

/// Why an instruction or a buffer was refused.
///
/// It is one pointer wide, so that a `Result<(), Error>` comes back in a register.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    form: Option<&'static str>,
    operand: Option<usize>,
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
    /// The instruction set forbids this operand or this combination, for the given reason.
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
}

impl Error {
    /// Refuses `value` as a `what`.
    #[cold]
    pub fn out_of_range(what: &'static str, value: i128, allowed: RangeInclusive<i128>) -> Self {
        ErrorKind::OutOfRange { what, value, allowed }.into()
    }

    /// Refuses something that the instruction set forbids.
    #[cold]
    pub fn invalid(reason: impl fmt::Display) -> Self {
        ErrorKind::Invalid(reason.to_string()).into()
    }

    /// Names the form that was being built or encoded.
    #[must_use]
    #[doc(hidden)]
    pub fn in_form(mut self, form: &'static str) -> Self {
        self.0.form = Some(form);
        self
    }

    /// Names the operand at fault by its position among the form's arguments, from zero.
    #[must_use]
    #[doc(hidden)]
    pub fn at_operand(mut self, position: usize) -> Self {
        self.0.operand = Some(position);
        self
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The position of the operand at fault among the form's arguments, from zero.
    pub fn operand(&self) -> Option<usize> {
        self.0.operand
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, form: None, operand: None }))
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange { what, value, allowed } => {
                write!(f, "{what} {value} is outside the range {} to {}", allowed.start(), allowed.end())
            }
            Self::Invalid(reason) => f.write_str(reason),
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(form) = self.0.form {
            write!(f, "{form}: ")?;
        }
        if let Some(position) = self.0.operand {
            write!(f, "operand {}: ", position + 1)?;
        }
        self.0.kind.fmt(f)
    }
}

// `main` prints the error that it returns with `Debug`, and a sentence serves its reader best.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {}

/// Refuses a `value` outside `allowed`.
pub(crate) fn check_range(what: &'static str, value: i128, allowed: RangeInclusive<i128>) -> Result<(), Error> {
    if allowed.contains(&value) { Ok(()) } else { Err(Error::out_of_range(what, value, allowed)) }
}
