//! The operands of [`Assembler`]'s mnemonic methods, which have Intel's names and put the destination first.
//!
//! ```
//! use opsmith_x64::{registers::*, *};
//!
//! let mut a = Assembler::new();
//! a.add(RAX, 5)?;
//! a.inc(dword(RDI + RCX * 4))?;
//! assert_eq!(a.finish()?.bytes(), [0x48, 0x83, 0xc0, 0x05, 0xff, 0x04, 0x8f]);
//! # Ok::<(), Error>(())
//! ```
//!
//! A method's documentation lists the classes of operands that it takes:
//!
//! | class | written |
//! | --- | --- |
//! | a register type | that type or its wider one, such as `XmmEx` for `Xmm`; with `.mask(K1)`, `.zero()`, `.round(..)` or `.sae()` where the instruction has them |
//! | [`Vmm`] | a vector register whose width is known only at run time |
//! | [`Mem`] | `mem(RDI)`, `RDI + RCX * 4`, `mem(label)`; [`dword`]`(..)` and its kin where nothing else tells the size; with `.broadcast()` or `.mask(K1)` |
//! | [`VectorMem`] | `RDI + ZMM1 * 4` |
//! | [`Absolute`] | [`absolute`]`(address)`, for the accumulator's `mov` at a 64-bit address |
//! | [`Imm`] | an integer of any type |
//! | [`Label`], [`Symbol`], [`DefaultFlags`] | that type |

/// Implements [`IntoOperand`]: `impl[generics] for type => class, detail, |value, list| action;`.
macro_rules! operands {
    ($($impls:tt)*) => {
        opsmith_core::operand_impls!(IntoOperand, OperandList; $($impls)*);
    };
}

mod choose;
mod fast;
mod list;

use core::marker::PhantomData;

use opsmith_core::internal::builder::Arguments;
use opsmith_core::{Error, Label, Physical, Register, Symbol};

#[cfg(feature = "generic")]
pub use self::generated::Mnemonics;
pub use self::generated::{Emit, details};
#[doc(hidden)]
pub use self::list::OperandList;
use self::list::PackedMem;
use crate::assembler::Assembler;
use crate::body::{EVEX_B, ROUNDING_SHIFT, ZEROING};
use crate::decorations::{Broadcast, DefaultFlags, Masked, Rounded, Suppressed, Zeroed};
use crate::memory::{Mem, VectorMem};
use crate::registers::*;

opsmith_core::operand_trait! {
    pub trait IntoOperand;
    pub enum Imm;
    list: OperandList, plain: details::Plain
}

#[allow(non_camel_case_types, reason = "a family is named after a mnemonic")]
mod generated {
    use super::choose::{Candidate, candidates, generic};
    use super::fast::{fast, second};
    use super::*;
    use crate::inst::Inst;

    opsmith_core::operand_tuples! {
        assembler: Assembler, inst: Inst, features: crate::Features, operand: IntoOperand, list: OperandList,
        tables: [CHOICES, STARTS, METHODS], fast: fast, second: second,
        candidates: candidates -> Candidate, slow: append_any, generic: generic;
        [0 a, 1 b, 2 c, 3 d]
        (; Absent Absent Absent Absent)
        (a: A; Absent Absent Absent)
        (a: A, b: B; Absent Absent)
        (a: A, b: B, c: C; Absent)
        (a: A, b: B, c: C, d: D;)
    }

    include!(concat!(env!("OUT_DIR"), "/builder.rs"));
}

/// An xmm, ymm or zmm register, for a kernel that is written once for several vector widths.
///
/// It stands where an instruction has its widest registers, which then have to be of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vmm<R = Physical>(AnyRegister<R>);

impl Vmm {
    /// Its number in the encoding.
    pub const fn number(self) -> u8 {
        self.0.register.0
    }
}

impl<R: Register> Vmm<R> {
    /// Its width: 16, 32 or 64.
    pub const fn bytes(self) -> u16 {
        self.0.kind.bytes()
    }

    /// As a destination, takes only the elements that `mask` selects.
    #[inline(always)]
    pub fn mask(self, mask: impl Into<WriteMask<R>>) -> Masked<Self, R> {
        Masked(self, mask.into())
    }

    /// As the last register, gives the instruction a rounding mode.
    #[inline(always)]
    pub fn round(self, rounding: crate::Rounding) -> Rounded<Self> {
        Rounded(self, rounding)
    }

    /// As the last register, suppresses the instruction's floating-point exceptions.
    #[inline(always)]
    pub fn sae(self) -> Suppressed<Self> {
        Suppressed(self)
    }
}

impl<R> Masked<Vmm<R>, R> {
    /// Clears the other elements instead of keeping them.
    #[inline(always)]
    pub fn zero(self) -> Zeroed<Vmm<R>, R> {
        Zeroed(self)
    }
}

macro_rules! vectors {
    ($($type:ident)*) => {$(
        impl<R> From<$type<R>> for Vmm<R> {
            #[inline(always)]
            fn from(register: $type<R>) -> Self {
                Self(register.into())
            }
        }
    )*};
}
vectors!(Xmm XmmEx Ymm YmmEx Zmm);

/// The lowest 128 bits.
impl<R> From<Vmm<R>> for XmmEx<R> {
    #[inline(always)]
    fn from(register: Vmm<R>) -> Self {
        Self(register.0.register)
    }
}

/// Memory with its size, from [`dword`] and its kin.
#[derive(Debug)]
pub struct SizedMem<Size, R = Physical>(Mem<R>, PhantomData<Size>);

impl<Size, R: Copy> Clone for SizedMem<Size, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Size, R: Copy> Copy for SizedMem<Size, R> {}

macro_rules! sizes {
    ($($function:ident $size:ident $bytes:literal $(, $broadcast:ident)?;)*) => {$(
        #[doc = concat!("The ", $bytes, "-byte memory at an address: Intel's `", stringify!($function), " ptr`.")]
        #[inline(always)]
        pub fn $function<R>(address: impl Into<Mem<R>>) -> SizedMem<details::$size, R> {
            SizedMem(address.into(), PhantomData)
        }

        operands! {
            for SizedMem<details::$size, R> => Mem, details::$size, |memory, list| list.memory(memory.0),
            |memory| PackedMem::new(memory.0);
        }

        $(impl<R> SizedMem<details::$size, R> {
            /// Reads one element, and repeats it to fill a vector of this size.
            #[inline(always)]
            pub fn broadcast(self) -> SizedMem<details::$broadcast, R> {
                SizedMem(self.0, PhantomData)
            }
        }

        operands! {
            for SizedMem<details::$broadcast, R> => Mem, details::$broadcast, |memory, list| {
                memory.0.broadcast().add_to(list);
            };
        })?
    )*};
}

sizes! {
    byte Byte 1;
    word Word 2;
    dword Dword 4;
    fword Fword 6;
    qword Qword 8;
    tbyte Tbyte 10;
    xmmword Xmmword 16, XmmwordBroadcast;
    ymmword Ymmword 32, YmmwordBroadcast;
    zmmword Zmmword 64, ZmmwordBroadcast;
}

/// Memory at a 64-bit address, from [`absolute`].
#[derive(Clone, Copy, Debug)]
pub struct Absolute(u64);

/// The memory at any address. Only `mov` to and from the accumulator reaches it.
#[inline(always)]
pub fn absolute(address: u64) -> Absolute {
    Absolute(address)
}

macro_rules! registers {
    ($($class:ident: $($type:ident)*;)*) => {$($(
        operands! {
            for $type<R> => $class, details::Plain, |register, list| {
                list.register(register.into(), <$type>::NUMBERS as u32);
            };
        }
    )*)*};
}

registers! {
    Gpr8: Gpr8 Gpr8Ex;
    Gpr16: Gpr16 Gpr16Ex;
    Gpr32: Gpr32 Gpr32Ex;
    Gpr64: Gpr64 Gpr64Ex;
    Xmm: Xmm XmmEx;
    Ymm: Ymm YmmEx;
    Zmm: Zmm;
    Mask: Mask WriteMask;
    Mm: Mm;
    St: St;
    Tmm: Tmm;
    Segment: Segment;
    ControlReg: ControlReg;
    DebugReg: DebugReg;
}

operands! {
    for Vmm<R> => Vmm, details::Plain, |register, list| list.register(register.0, ALL_32);
    for Mem<R> => Mem, details::Unsized, |memory, list| list.memory(memory), |memory| PackedMem::new(memory);
    for PackedMem => Mem, details::Unsized, |memory, list| list.memory(memory.get());
    impl[I: IntoOperand] for VectorMem<I, R> => VectorMem<I::Class>, details::Plain, |memory, list| {
        list.memory(memory.0);
    };
    for Absolute => Absolute, details::Plain, |address, list| list.integer(address.0.into());
    for DefaultFlags => DefaultFlags, details::Plain, |flags, list| list.integer(flags.0.into());
    for Label => Label, details::Plain, |label, list| list.target(label.into());
    for Symbol => Symbol, details::Plain, |symbol, list| list.target(symbol.into());
    for Broadcast<R> => Mem, details::HasBroadcast, |memory, list| {
        list.memory(memory.0);
        list.marks |= EVEX_B;
    };
    impl[T: IntoOperand<R>] for Masked<T, R> => T::Class, details::HasMask, |Masked(operand, mask), list| {
        operand.add_to(list);
        list.mask = Some(mask.0);
    };
    impl[T: IntoOperand<R>] for Zeroed<T, R> => T::Class, details::HasZeroing, |Zeroed(masked), list| {
        masked.add_to(list);
        list.marks |= ZEROING;
    };
    impl[T: IntoOperand<R>] for Rounded<T> => T::Class, details::HasRounding, |Rounded(register, rounding), list| {
        register.add_to(list);
        list.marks |= EVEX_B | (rounding as u8) << ROUNDING_SHIFT;
    };
    impl[T: IntoOperand<R>] for Suppressed<T> => T::Class, details::HasSae, |Suppressed(register), list| {
        register.add_to(list);
        list.marks |= EVEX_B;
    };
}
