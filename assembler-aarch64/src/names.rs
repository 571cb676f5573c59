//! The operands that are written as a word.

use core::ops::Not;

use crate::flags::{C, N, V, Z};

macro_rules! named {
    ($($(#[$doc:meta])* $type:ident { $($variant:ident $name:literal = $bits:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $variant = $bits,)*
        }

        impl $type {
            /// All of them, in the order of their codes.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];
            pub(crate) const NAMES: &'static [(&'static str, u8)] = &[$(($name, $bits)),*];
        }
    )*};
}

named! {
    /// A condition of the flags. `!condition` is its opposite, except that `al` and `nv` both always hold.
    Condition {
        Equal "eq" = 0, NotEqual "ne" = 1, HigherOrSame "hs" = 2, Lower "lo" = 3,
        Minus "mi" = 4, Plus "pl" = 5, Overflow "vs" = 6, NotOverflow "vc" = 7,
        Higher "hi" = 8, LowerOrSame "ls" = 9, GreaterOrEqual "ge" = 10, Less "lt" = 11,
        Greater "gt" = 12, LessOrEqual "le" = 13, Always "al" = 14, Nv "nv" = 15,
    }
    /// How many elements of a scalable vector count.
    #[non_exhaustive]
    Pattern {
        Pow2 "pow2" = 0, Vl1 "vl1" = 1, Vl2 "vl2" = 2, Vl3 "vl3" = 3, Vl4 "vl4" = 4, Vl5 "vl5" = 5, Vl6 "vl6" = 6,
        Vl7 "vl7" = 7, Vl8 "vl8" = 8, Vl16 "vl16" = 9, Vl32 "vl32" = 10, Vl64 "vl64" = 11, Vl128 "vl128" = 12,
        Vl256 "vl256" = 13, Mul4 "mul4" = 29, Mul3 "mul3" = 30, All "all" = 31,
    }
    /// The operation of `prfm`: for a load, an instruction fetch or a store; into which cache; to keep or to stream.
    #[non_exhaustive]
    Prefetch {
        PldL1Keep "pldl1keep" = 0, PldL1Strm "pldl1strm" = 1, PldL2Keep "pldl2keep" = 2, PldL2Strm "pldl2strm" = 3,
        PldL3Keep "pldl3keep" = 4, PldL3Strm "pldl3strm" = 5, PldSlcKeep "pldslckeep" = 6, PldSlcStrm "pldslcstrm" = 7,
        PliL1Keep "plil1keep" = 8, PliL1Strm "plil1strm" = 9, PliL2Keep "plil2keep" = 10, PliL2Strm "plil2strm" = 11,
        PliL3Keep "plil3keep" = 12, PliL3Strm "plil3strm" = 13,
        PliSlcKeep "plislckeep" = 14, PliSlcStrm "plislcstrm" = 15,
        PstL1Keep "pstl1keep" = 16, PstL1Strm "pstl1strm" = 17, PstL2Keep "pstl2keep" = 18, PstL2Strm "pstl2strm" = 19,
        PstL3Keep "pstl3keep" = 20, PstL3Strm "pstl3strm" = 21,
        PstSlcKeep "pstslckeep" = 22, PstSlcStrm "pstslcstrm" = 23,
    }
    /// The operation of SVE's prefetches.
    #[non_exhaustive]
    SvePrefetch {
        PldL1Keep "pldl1keep" = 0, PldL1Strm "pldl1strm" = 1, PldL2Keep "pldl2keep" = 2, PldL2Strm "pldl2strm" = 3,
        PldL3Keep "pldl3keep" = 4, PldL3Strm "pldl3strm" = 5,
        PstL1Keep "pstl1keep" = 8, PstL1Strm "pstl1strm" = 9, PstL2Keep "pstl2keep" = 10, PstL2Strm "pstl2strm" = 11,
        PstL3Keep "pstl3keep" = 12, PstL3Strm "pstl3strm" = 13,
    }
    /// The operation of `rprfm`.
    #[non_exhaustive]
    RangePrefetch {
        PldKeep "pldkeep" = 0, PstKeep "pstkeep" = 1, PldStrm "pldstrm" = 4, PstStrm "pststrm" = 5,
    }
    /// The domain and the kind of access of `dmb` and `dsb`.
    #[non_exhaustive]
    Barrier {
        OshLd "oshld" = 1, OshSt "oshst" = 2, Osh "osh" = 3, NshLd "nshld" = 5, NshSt "nshst" = 6, Nsh "nsh" = 7,
        IshLd "ishld" = 9, IshSt "ishst" = 10, Ish "ish" = 11, Ld "ld" = 13, St "st" = 14, Sy "sy" = 15,
    }
}

/// The conditions' other names, most of them SVE's.
#[cfg(feature = "text")]
#[rustfmt::skip]
pub(crate) const CONDITION_SYNONYMS: &[(&str, u8)] = &[
    ("cs", 2), ("cc", 3), ("none", 0), ("any", 1), ("nlast", 2), ("last", 3), ("first", 4), ("nfrst", 5),
    ("pmore", 8), ("plast", 9), ("tcont", 10), ("tstop", 11),
];

#[allow(non_upper_case_globals, reason = "they stand beside the variants")]
impl Condition {
    /// Unsigned less, under the name that the other instruction sets have for it.
    pub const Below: Self = Self::Lower;
    /// Unsigned less or equal, likewise.
    pub const BelowOrEqual: Self = Self::LowerOrSame;
    /// Unsigned greater, likewise.
    pub const Above: Self = Self::Higher;
    /// Unsigned greater or equal, likewise.
    pub const AboveOrEqual: Self = Self::HigherOrSame;
    /// Negative, under the name that x86-64 has for it.
    pub const Sign: Self = Self::Minus;
    /// Not negative, likewise.
    pub const NotSign: Self = Self::Plus;

    /// What `b.cond` has for `cond`.
    pub fn suffix(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The flags that it looks at.
    pub(crate) fn flags(self) -> u32 {
        // A condition and its opposite differ only in the lowest bit.
        [Z, C, N, V, C | Z, N | V, N | V | Z, 0][self as usize / 2]
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}
