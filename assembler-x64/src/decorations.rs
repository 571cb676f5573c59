//! AVX-512's masks, broadcasts and rounding modes, and APX's default flags.

use opsmith_core::Physical;

use crate::memory::{Mem, RegMem, VectorMem};
use crate::registers::{Gpr32, Gpr32Ex, Gpr64, Gpr64Ex, Mask, WriteMask, Xmm, XmmEx, Ymm, YmmEx, Zmm};

/// A rounding mode that overrides MXCSR's and suppresses exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// `{rn-sae}`
    NearestEven,
    /// `{rd-sae}`
    Down,
    /// `{ru-sae}`
    Up,
    /// `{rz-sae}`
    TowardZero,
}

impl Rounding {
    /// In the order of their codes.
    pub const ALL: [Self; 4] = [Self::NearestEven, Self::Down, Self::Up, Self::TowardZero];

    pub(crate) fn name(self) -> &'static str {
        ["rn-sae", "rd-sae", "ru-sae", "rz-sae"][self as usize]
    }
}

/// The flags that `ccmp` and `ctest` set when their condition is false: `DefaultFlags::ZF | DefaultFlags::CF`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefaultFlags(pub(crate) u8);

impl DefaultFlags {
    /// All are cleared.
    pub const NONE: Self = Self(0);
    /// The carry flag, and with it the parity flag.
    pub const CF: Self = Self(1);
    /// The zero flag.
    pub const ZF: Self = Self(2);
    /// The sign flag.
    pub const SF: Self = Self(4);
    /// The overflow flag.
    pub const OF: Self = Self(8);

    /// In the order in which they are printed.
    pub(crate) const NAMES: [(&str, Self); 4] =
        [("of", Self::OF), ("sf", Self::SF), ("zf", Self::ZF), ("cf", Self::CF)];
}

impl core::ops::BitOr for DefaultFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Prints `{dfv=zf,cf}`.
impl core::fmt::Display for DefaultFlags {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("{dfv=")?;
        for (index, (name, _)) in Self::NAMES.iter().filter(|(_, flag)| self.0 & flag.0 != 0).enumerate() {
            write!(f, "{}{name}", if index == 0 { "" } else { "," })?;
        }
        f.write_str("}")
    }
}

/// The decorations of an instruction that is built or taken apart at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Decorations<R = Physical> {
    /// The opmask.
    pub mask: Option<R>,
    /// `{z}`
    pub zeroing: bool,
    /// The memory operand is one element, repeated.
    pub broadcast: bool,
    /// A rounding mode.
    pub rounding: Option<Rounding>,
    /// `{sae}`, without a rounding mode.
    pub sae: bool,
}

impl<R> Decorations<R> {
    /// No decoration.
    pub const NONE: Self = Self { mask: None, zeroing: false, broadcast: false, rounding: None, sae: false };
}

/// A destination with an opmask, from `mask`.
#[derive(Clone, Copy, Debug)]
pub struct Masked<T, R = Physical>(pub(crate) T, pub(crate) WriteMask<R>);

/// A destination with an opmask and `{z}`, from `mask` and `zero`.
#[derive(Clone, Copy, Debug)]
pub struct Zeroed<T, R = Physical>(pub(crate) Masked<T, R>);

/// One element in memory that stands for a whole vector, from [`Mem::broadcast`].
#[derive(Clone, Copy, Debug)]
pub struct Broadcast<R = Physical>(pub(crate) Mem<R>);

/// A form's last register with a rounding mode, from `round`.
#[derive(Clone, Copy, Debug)]
pub struct Rounded<T>(pub(crate) T, pub(crate) Rounding);

/// A form's last register with `{sae}`, from `sae`.
#[derive(Clone, Copy, Debug)]
pub struct Suppressed<T>(pub(crate) T);

impl<R> Mem<R> {
    /// Reads one element and repeats it.
    #[inline(always)]
    pub fn broadcast(self) -> Broadcast<R> {
        Broadcast(self)
    }
}

macro_rules! maskable {
    ($($type:ident<$($parameter:ident),*>)*) => {$(
        impl<$($parameter),*> $type<$($parameter),*> {
            /// As a destination, takes only the elements that `mask` selects.
            #[inline(always)]
            pub fn mask(self, mask: impl Into<WriteMask<R>>) -> Masked<Self, R> {
                Masked(self, mask.into())
            }
        }
    )*};
}
maskable!(Xmm<R> XmmEx<R> Ymm<R> YmmEx<R> Zmm<R> Mask<R> WriteMask<R> Mem<R> RegMem<T, R> VectorMem<I, R>);

macro_rules! zeroable {
    ($($type:ident)*) => {$(
        impl<R> Masked<$type<R>, R> {
            /// Clears the other elements instead of keeping them.
            #[inline(always)]
            pub fn zero(self) -> Zeroed<$type<R>, R> {
                Zeroed(self)
            }
        }
    )*};
}
zeroable!(Xmm XmmEx Ymm YmmEx Zmm);

macro_rules! roundable {
    ($($type:ident)*) => {$(
        impl<R> $type<R> {
            /// As a form's last register, gives the instruction a rounding mode.
            #[inline(always)]
            pub fn round(self, rounding: Rounding) -> Rounded<Self> {
                Rounded(self, rounding)
            }

            /// As a form's last register, suppresses the instruction's floating-point exceptions.
            #[inline(always)]
            pub fn sae(self) -> Suppressed<Self> {
                Suppressed(self)
            }
        }
    )*};
}
roundable!(Gpr32 Gpr32Ex Gpr64 Gpr64Ex Xmm XmmEx Ymm YmmEx Zmm);
