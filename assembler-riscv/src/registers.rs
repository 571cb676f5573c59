//! The registers, under their names in the calling convention.

use core::fmt;

use opsmith_core::{Physical, Register, RegisterClass, VirtualRegister, register_constants, register_methods};

/// An integer register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpr<R = Physical>(pub(crate) R);

/// A floating-point register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fpr<R = Physical>(pub(crate) R);

/// A vector register, or the group that starts with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vr<R = Physical>(pub(crate) R);

const ALL_32: u64 = u32::MAX as u64;

register_methods!(Gpr, ALL_32, |register| Gpr(register));
register_methods!(Fpr, ALL_32, |register| Fpr(register));
register_methods!(Vr, ALL_32, |register| Vr(register));

macro_rules! untyped {
    ($($type:ident)*) => {$(
        impl<R> $type<R> {
            /// The register behind it, for code that takes machine registers and virtual ones.
            #[doc(hidden)]
            pub fn untyped(self) -> R {
                self.0
            }
        }
    )*};
}
untyped!(Gpr Fpr Vr);

register_constants!(Gpr() from 0; ZERO RA SP GP TP T0 T1 T2 S0 S1 A0 A1 A2 A3 A4 A5 A6 A7);
register_constants!(Gpr() from 18; S2 S3 S4 S5 S6 S7 S8 S9 S10 S11 T3 T4 T5 T6);
register_constants!(Gpr() from 8; FP);
register_constants!(Fpr() from 0; FT0 FT1 FT2 FT3 FT4 FT5 FT6 FT7 FS0 FS1 FA0 FA1 FA2 FA3 FA4 FA5 FA6 FA7);
register_constants!(Fpr() from 18; FS2 FS3 FS4 FS5 FS6 FS7 FS8 FS9 FS10 FS11 FT8 FT9 FT10 FT11);
register_constants!(Vr() from 0; V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15);
register_constants!(Vr() from 16; V16 V17 V18 V19 V20 V21 V22 V23 V24 V25 V26 V27 V28 V29 V30 V31);

/// The last operand of a vector instruction that works only on the elements whose bit in v0 is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Masked<R = Physical>(pub(crate) R);

/// `v0.t`
pub const V0_T: Masked = Masked(Physical(0));

impl<V: VirtualRegister> Masked<V> {
    /// The mask in a virtual register, which then has to become v0.
    pub fn of(register: V) -> Self {
        Self(register)
    }
}

/// The last operand of a vector instruction that works on all elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unmasked;

#[rustfmt::skip]
static NAMES: [[&str; 32]; 3] = [
    [
        "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
        "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
    ],
    [
        "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
        "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
        "ft8", "ft9", "ft10", "ft11",
    ],
    [
        "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
        "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31",
    ],
];

#[inline]
pub(crate) const fn names(class: RegisterClass) -> &'static [&'static str; 32] {
    match class {
        RegisterClass::General => &NAMES[0],
        RegisterClass::Float => &NAMES[1],
        _ => &NAMES[2],
    }
}

#[inline]
pub(crate) fn write_name<R: Register>(out: &mut impl fmt::Write, class: RegisterClass, register: R) -> fmt::Result {
    match register.to_number().and_then(|number| names(class).get(usize::from(number))) {
        Some(name) => out.write_str(name),
        None => write!(out, "{register}"),
    }
}

macro_rules! display {
    ($($type:ident $class:ident)*) => {$(
        impl<R: Register> fmt::Display for $type<R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_name(f, RegisterClass::$class, self.0)
            }
        }
    )*};
}
display!(Gpr General Fpr Float Vr Vector);
