//! The operands that are written as words. Every value of these types fits its field.

use core::fmt;
use core::ops::BitOr;

use opsmith_core::internal::refuse;
use opsmith_core::{Error, RegisterSet};

use crate::csr;

/// The rounding mode of a floating-point instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// `rne`
    NearestEven = 0,
    /// `rtz`
    TowardZero = 1,
    /// `rdn`
    Down = 2,
    /// `rup`
    Up = 3,
    /// `rmm`: to the nearest, and ties away from zero.
    NearestAway = 4,
    /// `dyn`: as the CSR `frm` says.
    Dynamic = 7,
}

/// By code. Two codes are reserved.
pub(crate) const ROUNDING_NAMES: [&str; 8] = ["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"];

/// A control and status register. [`csr`] has those with names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Csr(pub(crate) u16);

/// From its name, in any letter case.
impl core::str::FromStr for Csr {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name).ok_or_else(|| refuse::name(name, format_args!("{name:?} is not a CSR")))
    }
}

impl Csr {
    /// The one with this number.
    #[inline]
    pub fn new(number: u16) -> Result<Self, Error> {
        /// The field has 12 bits.
        const LAST: u16 = 0xFFF;
        if number > LAST { Err(Error::out_of_range("CSR", number.into(), 0..=LAST.into())) } else { Ok(Self(number)) }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let lower_case = || name.bytes().map(|byte| byte.to_ascii_lowercase());
        let index = csr::BY_NAME.binary_search_by(|(_, known)| known.bytes().cmp(lower_case())).ok()?;
        Some(Self(csr::BY_NAME[index].0))
    }

    #[cfg(feature = "text")]
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        csr::BY_NAME.iter().map(|entry| entry.1)
    }

    /// Its number.
    pub const fn number(self) -> u16 {
        self.0
    }
}

/// Prints its name, or its number if it has none.
impl fmt::Display for Csr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match csr::BY_NUMBER.binary_search_by_key(&self.0, |entry| entry.0) {
            Ok(index) => f.write_str(csr::BY_NUMBER[index].1),
            Err(_) => self.0.fmt(f),
        }
    }
}

/// The accesses on one side of a `fence`. `|` joins them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FenceSet(pub(crate) u8);

impl FenceSet {
    /// No access, which makes the fence a hint.
    pub const NONE: Self = Self(0);
    /// Device input.
    pub const I: Self = Self(8);
    /// Device output.
    pub const O: Self = Self(4);
    /// Reads of memory.
    pub const R: Self = Self(2);
    /// Writes to memory.
    pub const W: Self = Self(1);
    /// Reads and writes of memory.
    pub const RW: Self = Self(3);
    /// All four.
    pub const IORW: Self = Self(15);
}

/// By bits.
pub(crate) const FENCE_NAMES: [&str; 16] =
    ["0", "w", "r", "rw", "o", "ow", "or", "orw", "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"];

impl BitOr for FenceSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One of the 32 values that `fli` can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatImm(pub(crate) u8);

macro_rules! float_constants {
    ($($value:literal)*) => {
        pub(crate) static FLOAT_NAMES: [&str; 32] = ["-1.0", "min", $(stringify!($value),)* "inf", "nan"];
        static FLOAT_VALUES: [f64; 31] = [-1.0, f64::NAN, $($value,)* f64::INFINITY];
    };
}

float_constants! {
    1.52587890625e-05 3.0517578125e-05 0.00390625 0.0078125 0.0625 0.125 0.25 0.3125 0.375 0.4375 0.5 0.625 0.75 0.875
    1.0 1.25 1.5 1.75 2.0 2.5 3.0 4.0 8.0 16.0 128.0 256.0 32768.0 65536.0
}

impl FloatImm {
    /// The smallest positive normal number of the instruction's format.
    pub const MIN_POSITIVE: Self = Self(1);
    /// The canonical NaN.
    pub const NAN: Self = Self(31);

    /// The entry for exactly `value`. In half precision, 65536 loads as infinity.
    pub fn new(value: f64) -> Result<Self, Error> {
        let index = FLOAT_VALUES.iter().position(|&entry| entry == value);
        let refusal =
            || refuse::float(value, format_args!("fli cannot load {value}; it has {}", FLOAT_NAMES.join(", ")));
        index.map(|index| Self(index as u8)).ok_or_else(refusal)
    }
}

/// The registers that `cm.push` saves and `cm.pop` restores, and how far they move the stack pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PushFrame(pub(crate) u8);

/// A frame is encoded as `rlist:4 spimm:2`. rlist counts up from ra alone, and spimm adds units of 16 bytes.
const RLIST_SHIFT: u8 = 2;
const RLIST_RA: u8 = 4;
const RLIST_ALL: u8 = 15;
const SPIMM: u8 = 0b11;

impl PushFrame {
    /// A frame of `bytes` bytes for ra and the first `saved` of s0 to s11. It can be 0, 16, 32 or 48 bytes larger
    /// than the multiple of 16 that holds them, and s10 cannot be saved without s11.
    pub fn new(saved: u8, bytes: u32) -> Result<Self, Error> {
        let smallest = match saved {
            0..=10 => Self((RLIST_RA + saved) << RLIST_SHIFT),
            11 => return Err(Error::invalid("s10 cannot be saved without s11")),
            12 => Self(RLIST_ALL << RLIST_SHIFT),
            _ => return Err(Error::out_of_range("count of saved registers", saved.into(), 0..=12)),
        };
        (0..4).map(|extra| Self(smallest.0 | extra)).find(|frame| frame.bytes() == bytes).ok_or_else(|| {
            let [a, b, c, d] = [0, 16, 32, 48].map(|extra| smallest.bytes() + extra);
            refuse::immediate(
                bytes.into(),
                format_args!("a frame for these registers has {a}, {b}, {c} or {d} bytes, not {bytes}"),
            )
        })
    }

    pub(crate) fn saved(self) -> u8 {
        match self.0 >> RLIST_SHIFT {
            RLIST_ALL => 12,
            rlist => rlist - RLIST_RA,
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        (8 * u32::from(self.saved() + 1)).next_multiple_of(16) + 16 * u32::from(self.0 & SPIMM)
    }

    /// ra, then s0 and s1 at x8, then s2 and up at x18.
    pub(crate) fn registers(self) -> RegisterSet {
        let saved = (1 << self.saved()) - 1;
        RegisterSet(1 << 1 | (saved & 3) << 8 | saved >> 2 << 18)
    }
}
