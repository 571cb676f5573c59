//! The registers, with a type for each view.
//!
//! [`X`] is x0 to x30. Number 31 means the stack pointer in some fields and zero in others, so [`XOrSp`] and [`XOrZr`]
//! are different types, and both accept an `X`. As a [`Physical`] register, sp has the number 31 and zr 63.

use core::fmt;

use opsmith_core::{Physical, Register, RegisterClass, register_constants};

pub(crate) use crate::model::{SP_NUMBER, ZR_NUMBER};

/// A register file in one view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterKind {
    /// w0 to w30, wsp and wzr.
    W,
    /// x0 to x30, sp and xzr.
    X,
    /// b0 to b31.
    B,
    /// h0 to h31.
    H,
    /// s0 to s31.
    S,
    /// d0 to d31.
    D,
    /// q0 to q31.
    Q,
    /// v0 to v31, in the arrangement that the form has.
    V,
    /// z0 to z31.
    Z,
    /// p0 to p15.
    P,
    /// pn0 to pn15: the predicates as counters.
    PN,
}

impl RegisterKind {
    /// The register file.
    #[inline]
    pub const fn class(self) -> RegisterClass {
        match self {
            Self::W | Self::X => RegisterClass::General,
            Self::P | Self::PN => RegisterClass::Mask,
            _ => RegisterClass::Vector,
        }
    }

    /// The width, unless the vector length decides it.
    pub const fn bytes(self) -> Option<u16> {
        match self {
            Self::B => Some(1),
            Self::H => Some(2),
            Self::W | Self::S => Some(4),
            Self::X | Self::D => Some(8),
            Self::Q | Self::V => Some(16),
            Self::Z | Self::P | Self::PN => None,
        }
    }

    pub(crate) fn prefix(self) -> &'static str {
        ["w", "x", "b", "h", "s", "d", "q", "v", "z", "p", "pn"][self as usize]
    }

    /// The kind whose prefix ends in `letter`.
    #[inline]
    #[cfg(feature = "text")]
    pub(crate) fn of_letter(letter: u8) -> Option<Self> {
        use RegisterKind::*;
        const BY_LETTER: [Option<RegisterKind>; 128] = {
            let (mut table, mut index) = ([None; 128], 0);
            while index < 11 {
                table[b"wxbhsdqvzpn"[index] as usize] = Some([W, X, B, H, S, D, Q, V, Z, P, PN][index]);
                index += 1;
            }
            table
        };
        *BY_LETTER.get(usize::from(letter))?
    }

    /// The number of the register that comes `steps` after `first` in a pair or list.
    #[inline]
    pub(crate) fn after(self, first: u8, steps: u8) -> u8 {
        match (self.class(), first.wrapping_add(steps)) {
            (RegisterClass::General, 31..) if steps != 0 => ZR_NUMBER,
            (RegisterClass::General, number) => number,
            (RegisterClass::Mask, number) => number % 16,
            (_, number) => number % 32,
        }
    }
}

/// A register whose kind is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnyRegister<R = Physical> {
    /// Its file and view.
    pub kind: RegisterKind,
    /// Which one it is. An instruction refuses a number that the kind does not have.
    pub register: R,
}

impl<R: Register> fmt::Display for AnyRegister<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

impl<R: Register> AnyRegister<R> {
    pub(crate) fn write(self, f: &mut impl fmt::Write) -> fmt::Result {
        match (self.kind, self.register.to_number()) {
            (RegisterKind::W, Some(SP_NUMBER)) => f.write_str("wsp"),
            (RegisterKind::X, Some(SP_NUMBER)) => f.write_str("sp"),
            (RegisterKind::W | RegisterKind::X, Some(ZR_NUMBER)) => write!(f, "{}zr", self.kind.prefix()),
            (kind, Some(number)) => {
                f.write_str(kind.prefix()).and_then(|()| f.write_str(itoa::Buffer::new().format(number)))
            }
            (_, None) => write!(f, "{}", self.register),
        }
    }
}

macro_rules! register_types {
    ($($(#[$doc:meta])* $name:ident: $kind:ident below $count:literal $(or $extra:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name<R = Physical>(pub(crate) R);

        opsmith_core::register_methods!($name, ((1_u64 << $count) - 1) $(| 1 << $extra)?, |register| $name(register));

        impl<R> From<$name<R>> for AnyRegister<R> {
            #[inline(always)]
            fn from(register: $name<R>) -> Self {
                Self { kind: RegisterKind::$kind, register: register.0 }
            }
        }

        impl<R: Register> fmt::Display for $name<R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                AnyRegister::from(*self).fmt(f)
            }
        }
    )*};
}

register_types! {
    /// w0 to w30.
    W: W below 31;
    /// w0 to w30, or wsp.
    WOrSp: W below 32;
    /// w0 to w30, or wzr.
    WOrZr: W below 31 or ZR_NUMBER;
    /// x0 to x30.
    X: X below 31;
    /// x0 to x30, or sp.
    XOrSp: X below 32;
    /// x0 to x30, or xzr.
    XOrZr: X below 31 or ZR_NUMBER;
    /// The low byte of a vector register.
    B: B below 32;
    /// The low 16 bits of a vector register.
    H: H below 32;
    /// The low 32 bits of a vector register.
    S: S below 32;
    /// The low 64 bits of a vector register.
    D: D below 32;
    /// The low 128 bits of a vector register.
    Q: Q below 32;
    /// A NEON vector.
    V: V below 32;
    /// A scalable vector.
    Z: Z below 32;
    /// A predicate.
    P: P below 16;
    /// A predicate as a counter.
    PN: PN below 16;
}

macro_rules! views {
    ($($from:ident => $($to:ident)*;)*) => {$($(
        impl<R> From<$from<R>> for $to<R> {
            #[inline(always)]
            fn from(register: $from<R>) -> Self {
                Self(register.0)
            }
        }
    )*)*};
}

views! {
    W => X WOrSp WOrZr;
    X => W XOrSp XOrZr;
    WOrSp => XOrSp;
    XOrSp => WOrSp;
    WOrZr => XOrZr;
    XOrZr => WOrZr;
    B => V;
    H => V;
    S => V;
    D => V;
    Q => V;
    V => B H S D Q Z;
    Z => B H S D Q V;
    P => PN;
    PN => P;
}

register_constants!(W() from 0;
    W0 W1 W2 W3 W4 W5 W6 W7 W8 W9 W10 W11 W12 W13 W14 W15 W16 W17 W18 W19 W20 W21 W22 W23 W24 W25 W26 W27 W28 W29
    W30);
register_constants!(X() from 0;
    X0 X1 X2 X3 X4 X5 X6 X7 X8 X9 X10 X11 X12 X13 X14 X15 X16 X17 X18 X19 X20 X21 X22 X23 X24 X25 X26 X27 X28 X29
    X30);
register_constants!(B() from 0;
    B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 B10 B11 B12 B13 B14 B15 B16 B17 B18 B19 B20 B21 B22 B23 B24 B25 B26 B27 B28 B29
    B30 B31);
register_constants!(H() from 0;
    H0 H1 H2 H3 H4 H5 H6 H7 H8 H9 H10 H11 H12 H13 H14 H15 H16 H17 H18 H19 H20 H21 H22 H23 H24 H25 H26 H27 H28 H29
    H30 H31);
register_constants!(S() from 0;
    S0 S1 S2 S3 S4 S5 S6 S7 S8 S9 S10 S11 S12 S13 S14 S15 S16 S17 S18 S19 S20 S21 S22 S23 S24 S25 S26 S27 S28 S29
    S30 S31);
register_constants!(D() from 0;
    D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 D10 D11 D12 D13 D14 D15 D16 D17 D18 D19 D20 D21 D22 D23 D24 D25 D26 D27 D28 D29
    D30 D31);
register_constants!(Q() from 0;
    Q0 Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 Q9 Q10 Q11 Q12 Q13 Q14 Q15 Q16 Q17 Q18 Q19 Q20 Q21 Q22 Q23 Q24 Q25 Q26 Q27 Q28 Q29
    Q30 Q31);
register_constants!(V() from 0;
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17 V18 V19 V20 V21 V22 V23 V24 V25 V26 V27 V28 V29
    V30 V31);
register_constants!(Z() from 0;
    Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7 Z8 Z9 Z10 Z11 Z12 Z13 Z14 Z15 Z16 Z17 Z18 Z19 Z20 Z21 Z22 Z23 Z24 Z25 Z26 Z27 Z28 Z29
    Z30 Z31);
register_constants!(P() from 0;
    P0 P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15);
register_constants!(PN() from 0;
    PN0 PN1 PN2 PN3 PN4 PN5 PN6 PN7 PN8 PN9 PN10 PN11 PN12 PN13 PN14 PN15);

/// The stack pointer.
pub const SP: XOrSp = XOrSp(Physical(SP_NUMBER));
/// The low half of the stack pointer.
pub const WSP: WOrSp = WOrSp(Physical(SP_NUMBER));
/// The 64-bit zero register.
pub const XZR: XOrZr = XOrZr(Physical(ZR_NUMBER));
/// The 32-bit zero register.
pub const WZR: WOrZr = WOrZr(Physical(ZR_NUMBER));
/// The frame pointer, x29.
pub const FP: X = X29;
/// The link register, x30.
pub const LR: X = X30;
