//! The bits of a form's `Effects`: the condition flags, at their positions in RFLAGS, and the floating-point state.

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
