//! The condition flags, at their positions in RFLAGS, and the effects that many instructions share.

pub const CF: u32 = 1 << 0;
pub const PF: u32 = 1 << 2;
pub const AF: u32 = 1 << 4;
pub const ZF: u32 = 1 << 6;
pub const SF: u32 = 1 << 7;
pub const DF: u32 = 1 << 10;
pub const OF: u32 = 1 << 11;
pub const STATUS: u32 = CF | PF | AF | ZF | SF | OF;

/// The condition codes of the x87 status word take bits that RFLAGS leaves free.
pub const C0: u32 = 1 << 24;
pub const C1: u32 = 1 << 25;
pub const C2: u32 = 1 << 26;
pub const C3: u32 = 1 << 27;
pub const X87_CODES: u32 = C0 | C1 | C2 | C3;

/// The two parts of MXCSR: the rounding mode, masks and bits for denormal numbers, and the sticky exception flags.
pub const MXCSR_CONTROL: u32 = 1 << 28;
pub const MXCSR_EXCEPTIONS: u32 = 1 << 29;
pub const MXCSR: u32 = MXCSR_CONTROL | MXCSR_EXCEPTIONS;

/// The x87 control word, and the rest of the status word: the sticky exception flags and the top of the stack.
pub const X87_CONTROL: u32 = 1 << 30;
pub const X87_STATUS: u32 = 1 << 31;
pub const X87_WORDS: u32 = X87_CODES | X87_CONTROL | X87_STATUS;

/// The names that the generated code exports.
pub const FLAG_NAMES: [(&str, u32); 15] = [
    ("CF", CF),
    ("PF", PF),
    ("AF", AF),
    ("ZF", ZF),
    ("SF", SF),
    ("DF", DF),
    ("OF", OF),
    ("C0", C0),
    ("C1", C1),
    ("C2", C2),
    ("C3", C3),
    ("MXCSR_CONTROL", MXCSR_CONTROL),
    ("MXCSR_EXCEPTIONS", MXCSR_EXCEPTIONS),
    ("X87_CONTROL", X87_CONTROL),
    ("X87_STATUS", X87_STATUS),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    pub read: u32,
    pub written: u32,
    pub undefined: u32,
    pub conditional: bool,
}

pub const fn reads(flags: u32) -> Flags {
    writes(0).reads(flags)
}

pub const fn writes(flags: u32) -> Flags {
    Flags { read: 0, written: flags, undefined: 0, conditional: false }
}

/// Writes `flags` and leaves the other status flags undefined.
pub const fn defines_only(flags: u32) -> Flags {
    writes(flags).undefines(STATUS & !flags)
}

/// Writes `codes` and leaves the other x87 condition codes undefined.
pub const fn x87_defines_only(codes: u32) -> Flags {
    writes(codes).undefines(X87_CODES & !codes)
}

impl Flags {
    pub const fn reads(self, flags: u32) -> Self {
        Self { read: self.read | flags, ..self }
    }

    /// Reads `flags` and may change them.
    pub const fn updates(self, flags: u32) -> Self {
        Self { written: self.written | flags, ..self.reads(flags) }
    }

    pub const fn undefines(self, flags: u32) -> Self {
        Self { undefined: self.undefined | flags, ..self }
    }

    /// Only a shift or rotation by one defines OF.
    pub const fn by_one(self) -> Self {
        Self { written: self.written | OF, ..self }
    }

    /// A count of zero leaves all flags as they were.
    pub const fn by_any_count(self) -> Self {
        Self { conditional: true, ..self.undefines(OF) }
    }
}

pub const PRODUCT: Flags = defines_only(CF | OF);
pub const SHIFT: Flags = writes(CF | PF | ZF | SF).undefines(AF);
pub const ARITHMETIC: Flags = writes(STATUS);
pub const LOGIC: Flags = defines_only(STATUS & !AF);

/// The conditions in the order of their codes: the usual name, the other names, and the flags that are tested.
pub const CONDITIONS: [(&str, &[&str], u32); 16] = [
    ("o", &[], OF),
    ("no", &[], OF),
    ("b", &["c", "nae"], CF),
    ("ae", &["nb", "nc"], CF),
    ("e", &["z"], ZF),
    ("ne", &["nz"], ZF),
    ("be", &["na"], CF | ZF),
    ("a", &["nbe"], CF | ZF),
    ("s", &[], SF),
    ("ns", &[], SF),
    ("p", &["pe"], PF),
    ("np", &["po"], PF),
    ("l", &["nge"], SF | OF),
    ("ge", &["nl"], SF | OF),
    ("le", &["ng"], ZF | SF | OF),
    ("g", &["nle"], ZF | SF | OF),
];
