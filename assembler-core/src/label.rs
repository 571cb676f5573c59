//! What a field can refer to: labels, symbols and late offsets.

use core::fmt;

use crate::error::Error;
use crate::stamp::Stamp;

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident $(with $field:ty = $unset:expr)?, $what:literal, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32 $(, pub(crate) $field)?);

        impl $name {
            /// The largest index. It is below `u32::MAX` because instructions pack it with other fields.
            pub const MAX_INDEX: u32 = (1 << 26) - 1;

            /// The one with this index.
            #[inline]
            pub fn new(index: u32) -> Result<Self, Error> {
                if index > Self::MAX_INDEX {
                    return Err(Error::out_of_range($what, index.into(), 0..=Self::MAX_INDEX.into()));
                }
                Ok(Self(index $(, $unset)?))
            }

            /// The index that identifies it.
            #[inline]
            pub const fn index(self) -> u32 {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl From<$name> for Target {
            #[inline]
            fn from(value: $name) -> Self {
                Self::$name(value)
            }
        }
    };
}

identifier! {
    /// A place in the code. A [`Buffer`](crate::Buffer) hands them out, and refuses those of another buffer or from
    /// before it was cleared. Another sink numbers its own with `new`.
    Label with Stamp = Stamp::NONE, "label index", ".L"
}

#[doc(hidden)]
impl Label {
    /// Which buffer made it.
    #[inline(always)]
    pub const fn stamp(self) -> Stamp {
        self.1
    }

    /// Puts a label together again from an instruction's packed fields.
    #[inline(always)]
    pub const fn from_parts(index: u32, stamp: Stamp) -> Self {
        Self(index & Self::MAX_INDEX, stamp)
    }
}

identifier! {
    /// An address outside the code, which becomes a relocation. The user gives the indices their meaning.
    Symbol, "symbol index", "symbol"
}
identifier! {
    /// An offset that is known only late, such as that of a frame slot. The user gives the indices their meaning.
    LateOffset, "late offset index", "late"
}

#[doc(hidden)]
impl LateOffset {
    /// Puts it together again from an operand's packed fields.
    #[inline(always)]
    pub const fn from_index(index: u32) -> Self {
        Self(index & Self::MAX_INDEX)
    }
}

/// What a field refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A place in the code.
    Label(Label),
    /// An address outside the code.
    Symbol(Symbol),
    /// An offset that is known only late.
    LateOffset(LateOffset),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(label) => label.fmt(f),
            Self::Symbol(symbol) => symbol.fmt(f),
            Self::LateOffset(late) => late.fmt(f),
        }
    }
}
