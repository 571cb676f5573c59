//! The registers, with a type for each width.
//!
//! The types also keep apart what only some encodings reach. [`Xmm`] and [`Ymm`] are registers 0 to 15, and
//! [`XmmEx`] and [`YmmEx`] any of the 32 that EVEX has. [`Gpr64`] and its kin are the first 16, and
//! [`Gpr64Ex`] and its kin any of the 32 that APX has. [`WriteMask`] is k1 to k7, and [`Mask`] includes k0. The
//! narrower type is accepted wherever the wider one is.

use core::fmt;

use opsmith_core::{
    Physical, Register, RegisterClass, VirtualRegister, register_constants as constants, register_methods,
};

// Sets of registers, with a bit for each number.
pub(crate) const FIRST_4: u32 = 0x0F;
pub(crate) const FIRST_8: u32 = 0xFF;
pub(crate) const FIRST_16: u32 = 0xFFFF;
pub(crate) const ALL_32: u32 = u32::MAX;
/// In the field of the mask, k0 means "no mask".
pub(crate) const WRITE_MASKS: u32 = FIRST_8 & !1;
const SEGMENTS: u32 = 0b11_1111;
const CONTROL_REGISTERS: u32 = 1 << 0 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 8;

/// A register file at one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterKind {
    /// al to r31b.
    Gpr8,
    /// ah, ch, dh and bh, with the numbers 0 to 3 of the registers that they are part of.
    Gpr8High,
    /// ax to r31w.
    Gpr16,
    /// eax to r31d.
    Gpr32,
    /// rax to r31.
    Gpr64,
    /// xmm0 to xmm31.
    Xmm,
    /// ymm0 to ymm31.
    Ymm,
    /// zmm0 to zmm31.
    Zmm,
    /// k0 to k7.
    Mask,
    /// mm0 to mm7.
    Mm,
    /// st(0) to st(7).
    St,
    /// es, cs, ss, ds, fs and gs.
    Segment,
    /// cr0, cr2 to cr4, and cr8.
    Control,
    /// dr0 to dr7.
    Debug,
    /// tmm0 to tmm7.
    Tmm,
}

macro_rules! numbered {
    ($prefix:literal, $suffix:literal; $($number:literal)*) => { [$(concat!($prefix, $number, $suffix)),*] };
    ($prefix:literal to 8) => { numbered!($prefix, ""; 0 1 2 3 4 5 6 7) };
    ($prefix:literal to 32) => {
        numbered!($prefix, ""; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($($named:literal)*, $suffix:literal) => {
        numbered!($($named)*, $suffix, 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($($named:literal)*, $suffix:literal, $($number:literal)*) => {
        [$(concat!("%", $named),)* $(concat!("%r", $number, $suffix)),*]
    };
}

struct KindDetails {
    class: RegisterClass,
    bytes: u16,
    description: &'static str,
    /// By number. A number that is no register has an empty name.
    names: &'static [&'static str],
}

const fn details(
    class: RegisterClass,
    bytes: u16,
    description: &'static str,
    names: &'static [&'static str],
) -> KindDetails {
    KindDetails { class, bytes, description, names }
}

/// In the order of [`RegisterKind`].
#[rustfmt::skip]
static KINDS: [KindDetails; 15] = [
    details(RegisterClass::General, 1, "an 8-bit register", &numbered!("al" "cl" "dl" "bl" "spl" "bpl" "sil" "dil", "b")),
    details(RegisterClass::General, 1, "an 8-bit register", &["%ah", "%ch", "%dh", "%bh"]),
    details(RegisterClass::General, 2, "a 16-bit register", &numbered!("ax" "cx" "dx" "bx" "sp" "bp" "si" "di", "w")),
    details(RegisterClass::General, 4, "a 32-bit register", &numbered!("eax" "ecx" "edx" "ebx" "esp" "ebp" "esi" "edi", "d")),
    details(RegisterClass::General, 8, "a 64-bit register", &numbered!("rax" "rcx" "rdx" "rbx" "rsp" "rbp" "rsi" "rdi", "")),
    details(RegisterClass::Vector, 16, "an xmm register", &numbered!("%xmm" to 32)),
    details(RegisterClass::Vector, 32, "a ymm register", &numbered!("%ymm" to 32)),
    details(RegisterClass::Vector, 64, "a zmm register", &numbered!("%zmm" to 32)),
    details(RegisterClass::Mask, 8, "a mask register", &numbered!("%k" to 8)),
    details(RegisterClass::Mmx, 8, "an mm register", &numbered!("%mm" to 8)),
    details(RegisterClass::Float, 10, "an x87 register", &numbered!("%st(", ")"; 0 1 2 3 4 5 6 7)),
    details(RegisterClass::Segment, 2, "a segment register", &["%es", "%cs", "%ss", "%ds", "%fs", "%gs"]),
    details(RegisterClass::Control, 8, "a control register", &["%cr0", "", "%cr2", "%cr3", "%cr4", "", "", "", "%cr8"]),
    details(RegisterClass::Debug, 8, "a debug register", &numbered!("%dr" to 8)),
    details(RegisterClass::Tile, 1024, "a tile register", &numbered!("%tmm" to 8)),
];

impl RegisterKind {
    /// The register file.
    #[inline]
    pub const fn class(self) -> RegisterClass {
        KINDS[self as usize].class
    }

    /// The width.
    #[inline]
    pub const fn bytes(self) -> u16 {
        KINDS[self as usize].bytes
    }

    /// The AT&T name of the register with this number, if there is one.
    #[inline]
    pub fn name(self, number: u8) -> Option<&'static str> {
        KINDS[self as usize].names.get(usize::from(number)).copied().filter(|name| !name.is_empty())
    }

    /// By number. A number that is no register has an empty name.
    #[cfg(feature = "text")]
    pub(crate) const fn names(self) -> &'static [&'static str] {
        KINDS[self as usize].names
    }

    pub(crate) fn description(self) -> &'static str {
        KINDS[self as usize].description
    }
}

/// A register whose kind is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnyRegister<R = Physical> {
    /// Its file and width.
    pub kind: RegisterKind,
    /// Which one it is. An instruction refuses a number that the kind does not have.
    pub register: R,
}

impl<R: Register> AnyRegister<R> {
    #[inline(always)]
    pub(crate) fn write(self, out: &mut impl fmt::Write) -> fmt::Result {
        match self.register.to_number().map(|number| (number, self.kind.name(number))) {
            Some((_, Some(name))) => out.write_str(name),
            Some((number, None)) => write!(out, "register {number}"),
            None => write!(out, "{}", self.register),
        }
    }
}

impl<R: Register> fmt::Display for AnyRegister<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

macro_rules! register_types {
    ($($(#[$doc:meta])* $name:ident: $kind:ident in $allowed:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name<R = Physical>(pub(crate) R);

        register_methods!($name, $allowed as u64, |register| $name(register));

        impl<R> From<$name<R>> for AnyRegister<R> {
            #[inline(always)]
            fn from(register: $name<R>) -> Self {
                Self { kind: RegisterKind::$kind, register: register.0 }
            }
        }
    )*};
}

/// An 8-bit general register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpr8<R = Physical>(pub(crate) R, pub(crate) bool);

register_methods!(Gpr8, FIRST_16 as u64, |register| Gpr8(register, false));

impl<V: VirtualRegister> Gpr8<V> {
    /// The second byte of a virtual register, which then has to become one of rax, rcx, rdx and rbx.
    pub fn high_of(register: V) -> Self {
        Self(register, true)
    }
}

impl<R> From<Gpr8<R>> for AnyRegister<R> {
    #[inline(always)]
    fn from(Gpr8(register, is_high): Gpr8<R>) -> Self {
        Self { kind: if is_high { RegisterKind::Gpr8High } else { RegisterKind::Gpr8 }, register }
    }
}

register_types! {
    /// A 16-bit general register.
    Gpr16: Gpr16 in FIRST_16;
    /// A 32-bit general register.
    Gpr32: Gpr32 in FIRST_16;
    /// A 64-bit general register.
    Gpr64: Gpr64 in FIRST_16;
    /// al to r31b, for the forms that APX extends.
    Gpr8Ex: Gpr8 in ALL_32;
    /// ax to r31w, for the forms that APX extends.
    Gpr16Ex: Gpr16 in ALL_32;
    /// eax to r31d, for the forms that APX extends.
    Gpr32Ex: Gpr32 in ALL_32;
    /// rax to r31, for the forms that APX extends.
    Gpr64Ex: Gpr64 in ALL_32;
    /// A tile register of AMX.
    Tmm: Tmm in FIRST_8;
    /// xmm0 to xmm15.
    Xmm: Xmm in FIRST_16;
    /// xmm0 to xmm31, for EVEX forms.
    XmmEx: Xmm in ALL_32;
    /// ymm0 to ymm15.
    Ymm: Ymm in FIRST_16;
    /// ymm0 to ymm31, for EVEX forms.
    YmmEx: Ymm in ALL_32;
    /// zmm0 to zmm31.
    Zmm: Zmm in ALL_32;
    /// k0 to k7, as an operand.
    Mask: Mask in FIRST_8;
    /// k1 to k7, which can mask an instruction.
    WriteMask: Mask in WRITE_MASKS;
    /// An MMX register.
    Mm: Mm in FIRST_8;
    /// An x87 register, counted from the top of the stack.
    St: St in FIRST_8;
    /// A segment register.
    Segment: Segment in SEGMENTS;
    /// A control register.
    ControlReg: Control in CONTROL_REGISTERS;
    /// A debug register.
    DebugReg: Debug in FIRST_8;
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

// Each conversion gives another view of the same register.
views! {
    Gpr16 => Gpr32 Gpr64 Gpr16Ex;
    Gpr32 => Gpr16 Gpr64 Gpr32Ex;
    Gpr64 => Gpr16 Gpr32 Gpr64Ex;
    Gpr32Ex => Gpr64Ex;
    Gpr64Ex => Gpr8Ex Gpr16Ex Gpr32Ex;
    Xmm => XmmEx Ymm YmmEx Zmm;
    Ymm => Xmm XmmEx YmmEx Zmm;
    XmmEx => YmmEx Zmm;
    YmmEx => XmmEx Zmm;
    Zmm => XmmEx YmmEx;
    WriteMask => Mask;
}

/// The lowest byte.
impl<R> From<Gpr64<R>> for Gpr8<R> {
    #[inline(always)]
    fn from(register: Gpr64<R>) -> Self {
        Self(register.0, false)
    }
}

constants!(Gpr8(false) from 0; AL CL DL BL SPL BPL SIL DIL R8B R9B R10B R11B R12B R13B R14B R15B);
constants!(Gpr8(true) from 0; AH CH DH BH);
constants!(Gpr16() from 0; AX CX DX BX SP BP SI DI R8W R9W R10W R11W R12W R13W R14W R15W);
constants!(Gpr32() from 0; EAX ECX EDX EBX ESP EBP ESI EDI R8D R9D R10D R11D R12D R13D R14D R15D);
constants!(Gpr64() from 0; RAX RCX RDX RBX RSP RBP RSI RDI R8 R9 R10 R11 R12 R13 R14 R15);
constants!(Xmm() from 0; XMM0 XMM1 XMM2 XMM3 XMM4 XMM5 XMM6 XMM7 XMM8 XMM9 XMM10 XMM11 XMM12 XMM13 XMM14 XMM15);
constants!(XmmEx() from 16; XMM16 XMM17 XMM18 XMM19 XMM20 XMM21 XMM22 XMM23);
constants!(XmmEx() from 24; XMM24 XMM25 XMM26 XMM27 XMM28 XMM29 XMM30 XMM31);
constants!(Ymm() from 0; YMM0 YMM1 YMM2 YMM3 YMM4 YMM5 YMM6 YMM7 YMM8 YMM9 YMM10 YMM11 YMM12 YMM13 YMM14 YMM15);
constants!(YmmEx() from 16; YMM16 YMM17 YMM18 YMM19 YMM20 YMM21 YMM22 YMM23);
constants!(YmmEx() from 24; YMM24 YMM25 YMM26 YMM27 YMM28 YMM29 YMM30 YMM31);
constants!(Zmm() from 0; ZMM0 ZMM1 ZMM2 ZMM3 ZMM4 ZMM5 ZMM6 ZMM7 ZMM8 ZMM9 ZMM10 ZMM11 ZMM12 ZMM13 ZMM14 ZMM15);
constants!(Zmm() from 16; ZMM16 ZMM17 ZMM18 ZMM19 ZMM20 ZMM21 ZMM22 ZMM23);
constants!(Zmm() from 24; ZMM24 ZMM25 ZMM26 ZMM27 ZMM28 ZMM29 ZMM30 ZMM31);
constants!(Mask() from 0; K0);
constants!(WriteMask() from 1; K1 K2 K3 K4 K5 K6 K7);
constants!(Mm() from 0; MM0 MM1 MM2 MM3 MM4 MM5 MM6 MM7);
constants!(St() from 0; ST0 ST1 ST2 ST3 ST4 ST5 ST6 ST7);
constants!(Segment() from 0; ES CS SS DS FS GS);
constants!(ControlReg() from 0; CR0);
constants!(ControlReg() from 2; CR2 CR3 CR4);
constants!(ControlReg() from 8; CR8);
constants!(DebugReg() from 0; DR0 DR1 DR2 DR3 DR4 DR5 DR6 DR7);
constants!(Tmm() from 0; TMM0 TMM1 TMM2 TMM3 TMM4 TMM5 TMM6 TMM7);
constants!(Gpr8Ex() from 16; R16B R17B R18B R19B R20B R21B R22B R23B R24B R25B R26B R27B R28B R29B R30B R31B);
constants!(Gpr16Ex() from 16; R16W R17W R18W R19W R20W R21W R22W R23W R24W R25W R26W R27W R28W R29W R30W R31W);
constants!(Gpr32Ex() from 16; R16D R17D R18D R19D R20D R21D R22D R23D R24D R25D R26D R27D R28D R29D R30D R31D);
constants!(Gpr64Ex() from 16; R16 R17 R18 R19 R20 R21 R22 R23 R24 R25 R26 R27 R28 R29 R30 R31);
