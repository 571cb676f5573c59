//! Fields whose value is not known when the instruction is encoded.

use core::fmt;
use core::ops::RangeInclusive;

use crate::error::check_range;
use crate::relocate::Relay;
use crate::{Error, Stamp};

pub(crate) const PAGE_BYTES: usize = 4096;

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

impl Label {
    /// Which buffer made it.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn stamp(self) -> Stamp {
        self.1
    }

    /// Puts a label together again from an instruction's packed fields.
    #[doc(hidden)]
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

/// A field of an instruction that is to hold `target + addend`, less its own address if it is relative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// Where the field starts, counted from the start of the instruction.
    pub offset: u8,
    /// The field's layout.
    pub kind: &'static FixupKind,
    /// What it refers to.
    pub target: Target,
    /// What is added to the target's address.
    pub addend: i64,
}

/// The layout of a field. An instruction set whose fields are scattered over a word defines its own.
#[derive(Debug)]
pub struct FixupKind {
    name: &'static str,
    bytes: u8,
    relative: bool,
    paged: bool,
    range: RangeInclusive<i64>,
    alignment: u8,
    write: fn(&mut [u8], i64),
    relay: Option<Relay>,
}

impl FixupKind {
    /// A signed byte, relative to its own address.
    pub const RELATIVE_8: Self = Self::plain("8-bit distance", 1, true, -128..=127);
    /// A signed 32-bit number, relative to its own address.
    pub const RELATIVE_32: Self = Self::plain("32-bit distance", 4, true, i32::MIN as i64..=i32::MAX as i64);
    /// A signed 32-bit number.
    pub const ABSOLUTE_32: Self = Self::plain("32-bit offset", 4, false, i32::MIN as i64..=i32::MAX as i64);
    /// A 64-bit address.
    pub const ABSOLUTE_64: Self = Self::plain("64-bit address", 8, false, i64::MIN..=i64::MAX);

    /// A field within `bytes` bytes that takes the multiples of `alignment` in `range`. `write` merges one in.
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        bytes: u8,
        relative: bool,
        range: RangeInclusive<i64>,
        alignment: u8,
        write: fn(&mut [u8], i64),
    ) -> Self {
        assert!(alignment.is_power_of_two());
        Self { name, bytes, relative, paged: false, range, alignment, write, relay: None }
    }

    /// Tells a loader how to reach a far symbol from such a field.
    #[must_use]
    #[doc(hidden)]
    pub const fn relayed(mut self, relay: Relay) -> Self {
        self.relay = Some(relay);
        self
    }

    pub(crate) fn relay(&self) -> Option<Relay> {
        self.relay
    }

    /// Makes it count in pages of 4 KiB. A relative field then holds the distance from its own page to the target's,
    /// and any other the target's offset within its page. Code that has one for a label is aligned to a page.
    #[must_use]
    #[doc(hidden)]
    pub const fn paged(mut self) -> Self {
        self.paged = true;
        self
    }

    /// Whether it is [`paged`](Self::paged).
    pub const fn is_paged(&self) -> bool {
        self.paged
    }

    pub(crate) fn farthest(&self) -> usize {
        *self.range.end() as usize
    }

    pub(crate) const fn plain(name: &'static str, bytes: u8, relative: bool, range: RangeInclusive<i64>) -> Self {
        Self::new(name, bytes, relative, range, 1, |field, value| {
            field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
        })
    }

    /// What errors call it. No two kinds of one instruction set have the same name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How many bytes hold the field.
    pub const fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// Whether the field's own address is subtracted.
    pub const fn is_relative(&self) -> bool {
        self.relative
    }

    /// Makes the field at the start of `code`, which lies at `address`, refer to `target`, the addend included.
    pub fn patch(&self, code: &mut [u8], address: u64, target: i128) -> Result<(), Error> {
        let in_page = PAGE_BYTES as i128 - 1;
        let value = match (self.relative, self.paged) {
            (false, false) => target,
            (true, false) => target - i128::from(address),
            (false, true) => target & in_page,
            (true, true) => (target & !in_page) - (i128::from(address) & !in_page),
        };
        check_range(self.name, value, (*self.range.start()).into()..=(*self.range.end()).into())?;
        if value % i128::from(self.alignment) != 0 {
            return Err(Error::invalid(format_args!("{} {value} is no multiple of {}", self.name, self.alignment)));
        }
        let cut_short = || Error::invalid(format_args!("the code ends within a {}", self.name));
        (self.write)(code.get_mut(..self.bytes()).ok_or_else(cut_short)?, value as i64);
        Ok(())
    }
}

// Neither a constant nor a function has one address, so the name is the identity.
impl PartialEq for FixupKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for FixupKind {}
