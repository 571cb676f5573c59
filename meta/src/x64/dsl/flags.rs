//! Effects on the flags, and the conditions that test them.

use crate::model::x64::flags::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Copy)]
pub struct Condition {
    /// The variant of the assembler's `Condition`.
    pub name: &'static str,
    /// The one that is printed comes first.
    pub suffixes: &'static [&'static str],
    pub tested: u32,
}

/// The conditions in the order of their codes. The SCC field of `ccmp` and `ctest` has "true" and "false" in place of
/// the parities.
pub fn conditions(is_scc: bool) -> [Condition; 16] {
    let condition = |name, suffixes, tested| Condition { name, suffixes, tested };
    [
        condition("Overflow", &["o"], OF),
        condition("NotOverflow", &["no"], OF),
        condition("Below", &["b", "c", "nae"], CF),
        condition("AboveOrEqual", &["ae", "nb", "nc"], CF),
        condition("Equal", &["e", "z"], ZF),
        condition("NotEqual", &["ne", "nz"], ZF),
        condition("BelowOrEqual", &["be", "na"], CF | ZF),
        condition("Above", &["a", "nbe"], CF | ZF),
        condition("Sign", &["s"], SF),
        condition("NotSign", &["ns"], SF),
        if is_scc { condition("True", &["t"], 0) } else { condition("Parity", &["p", "pe"], PF) },
        if is_scc { condition("False", &["f"], 0) } else { condition("NotParity", &["np", "po"], PF) },
        condition("Less", &["l", "nge"], SF | OF),
        condition("GreaterOrEqual", &["ge", "nl"], SF | OF),
        condition("LessOrEqual", &["le", "ng"], ZF | SF | OF),
        condition("Greater", &["g", "nle"], ZF | SF | OF),
    ]
}
