//! A line of the table, and the words that can follow it.

use super::{Encoding, Flags, Flow, Operand, Requirement, Size, Type, at, r, rsp, rw, w};
use crate::model::Source;
use crate::x64::form::{Form, Traits};

/// An operand width, under its AT&T suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    B = 1,
    W = 2,
    L = 4,
    Q = 8,
}

pub const BWLQ: &[Width] = &[Width::B, Width::W, Width::L, Width::Q];
pub const BWL: &[Width] = &[Width::B, Width::W, Width::L];
pub const WLQ: &[Width] = &[Width::W, Width::L, Width::Q];
pub const LQ: &[Width] = &[Width::L, Width::Q];

/// Intel's letters for the widths.
pub const BWDQ: &[&str] = &["b", "w", "d", "q"];

impl Width {
    pub fn of(bytes: u16) -> Option<Self> {
        BWLQ.iter().copied().find(|&width| width as u16 == bytes)
    }

    pub fn suffix(self) -> &'static str {
        ["b", "w", "l", "q"][(self as u16).ilog2() as usize]
    }
}

/// Mirrors the assembler's `Embedded`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Embedded {
    #[default]
    None,
    Sae,
    Rounding,
}

/// Mirrors the assembler's `Notation`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Notation {
    #[default]
    None,
    EitherOrder,
    DestinationIsSource,
    St1IsDefault,
    Predicate,
    ManualOrder,
}

/// Mirrors the assembler's `Marker`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Marker {
    #[default]
    None,
    Vex,
    Evex,
    EvexUnlessExtended,
    NoFlags,
}

/// Mirrors the assembler's `Distinct`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Distinct {
    #[default]
    None,
    Destination,
    All,
}

/// Mirrors the assembler's `Addressing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Addressing {
    #[default]
    Any,
    Sib,
    Wide,
}

/// The manual's "Op/En" and its operands, in Intel's order.
///
/// The letters before any `_` place the operands that the user chooses: `R` in ModRM's reg (a second one in the
/// immediate byte), `M` in ModRM's r/m, `V` in vvvv, `O` in the opcode, `I` an immediate and `D` a code or memory
/// offset. `ZO`, `C`, `F`, `T` and digits place nothing. What follows a `_` only makes the name unique.
pub struct Format {
    name: &'static str,
    operands: Vec<Operand>,
}

pub fn fmt(name: &'static str, operands: impl IntoIterator<Item = Operand>) -> Format {
    Format { name, operands: operands.into_iter().collect() }
}

/// One line: a form, and the ways in which it is folded.
#[derive(Clone, Debug)]
pub struct Definition {
    pub form: Form,
    pub widths: &'static [Width],
    /// Whether the width goes into the mnemonic, or only into the form's name.
    pub suffixed: bool,
    pub conditions: bool,
    pub lockable: bool,
    pub repeatable: bool,
    pub new_destination: bool,
    pub no_flags: bool,
    pub at_256: Option<Requirement>,
    pub memory_suffixes: bool,
    pub intel_suffixes: &'static [&'static str],
    pub synonyms: &'static [&'static str],
}

#[track_caller]
pub fn inst(
    mnemonic: impl Into<String>,
    format: Format,
    encoding: Encoding,
    features: impl Into<Requirement>,
) -> Definition {
    Definition {
        form: Form {
            mnemonic: mnemonic.into(),
            format: format.name.into(),
            operands: format.operands,
            encoding,
            features: features.into(),
            source: Source::here(),
            spellings: Vec::new(),
            alias_of: None,
            alignment: None,
            disp8: None,
            has_rex2: true,
            intel: Default::default(),
            traits: Traits::default(),
        },
        widths: &[],
        suffixed: true,
        conditions: false,
        lockable: false,
        repeatable: false,
        new_destination: false,
        no_flags: false,
        at_256: None,
        memory_suffixes: false,
        intel_suffixes: &[],
        synonyms: &[],
    }
}

/// Each word is a method that sets one field.
macro_rules! words {
    ($($(#[$doc:meta])* $word:ident($($argument:ident: $type:ty)?) $($field:ident).+ = $value:expr;)*) => {
        impl Definition {
            $($(#[$doc])* pub fn $word(mut self, $($argument: $type)?) -> Self {
                self.$($field).+ = $value;
                self
            })*
        }
    };
}

words! {
    /// One form per width, with its suffix, and `66` or W. The byte form clears bit 0 of the opcode.
    widths(widths: &'static [Width]) widths = widths;
    /// The mnemonic takes no width suffix, so the form's name ends in it.
    unsuffixed() suffixed = false;
    /// One form per condition. Its name follows the mnemonic, or replaces a `*`, and its code is added to the opcode.
    conditions() conditions = true;
    /// Adds the `lock` form, which takes memory only.
    lockable() lockable = true;
    /// Adds the `rep` and `repne` forms.
    repeatable() repeatable = true;
    /// Adds APX's form with a new data destination.
    ndd() new_destination = true;
    /// Adds APX's `{nf}` forms, which leave the flags alone.
    no_flags() no_flags = true;
    /// The features of the 256-bit form, where they differ.
    at_256(features: impl Into<Requirement>) at_256 = Some(features.into());
    /// Further mnemonics of the manual for the same encoding. Each gets an alias of every form.
    synonyms(mnemonics: &'static [&'static str]) synonyms = mnemonics;
    /// Declares that this line repeats the encoding and operands of the one with that mnemonic.
    alias_of(mnemonic: &str) form.alias_of = Some(mnemonic.into());
    /// With a memory operand, the mnemonic ends in its width (`l`, `q`) or length (`x`, `y`, `z`), where nothing
    /// else would tell.
    memory_suffixes() memory_suffixes = true;

    flags(flags: Flags) form.traits.flags = flags;
    flow(flow: Flow) form.traits.flow = Some(flow);
    /// The memory operand has to be aligned to its size, as the 128-bit ones of legacy encodings have by default.
    aligned() form.alignment = Some(Size::Part(1));
    aligned_to(bytes: u16) form.alignment = Some(Size::Bytes(bytes));
    unaligned() form.alignment = Some(Size::Bytes(1));
    /// Registers decide how far the memory access reaches.
    unbounded() form.traits.unbounded = true;
    /// The processor faults if two of the registers in the first operand's file are the same.
    distinct() form.traits.distinct = Distinct::All;
    /// The processor faults if the destination is a source too.
    distinct_destination() form.traits.distinct = Distinct::Destination;
    /// The manual's `sibmem`.
    sibmem() form.traits.addressing = Addressing::Sib;
    /// Keeps r16 to r31 out of a legacy form that REX2 could otherwise extend.
    without_rex2() form.has_rex2 = false;

    /// The manual's `m32bcst` and `m64bcst`.
    broadcast(bits: u16) form.traits.broadcast = bits / 8;
    /// The manual's `{er}`, on the 512-bit or scalar form.
    rounding() form.traits.embedded = Embedded::Rounding;
    without_rounding() form.traits.embedded = Embedded::None;
    /// The manual's `{sae}`, on the 512-bit or scalar form.
    sae() form.traits.embedded = Embedded::Sae;
    /// The scale of an 8-bit displacement, where it is not the size of the memory operand.
    disp8(bytes: u16) form.disp8 = Some(bytes);

    /// What is special about how the operands are written.
    notation(notation: Notation) form.traits.notation = notation;
    /// The mnemonic alone means an EVEX form, and this one is written with `{vex}`.
    explicit_vex() form.traits.marker = Marker::Vex;
    /// The mnemonic alone means a legacy form, and this one is written with `{evex}`.
    explicit_evex() form.traits.marker = Marker::Evex;
    /// As `explicit_evex`, but r16 to r31 say the same, since the older form cannot have them.
    evex_for_extended() form.traits.marker = Marker::EvexUnlessExtended;

    /// What the Intel mnemonic ends in, for each of the line's widths.
    intel_suffixes(suffixes: &'static [&'static str]) intel_suffixes = suffixes;
    /// The size that Intel syntax gives the memory operand, where it is not that of the access. Zero for none.
    intel_size(bytes: u16) form.intel.size = Some(bytes);
}

impl Definition {
    /// Another spelling that the parser takes for the mnemonic.
    pub fn also(mut self, spelling: &str) -> Self {
        self.form.spellings.push(spelling.into());
        self
    }

    /// The Intel mnemonic, where it is not AT&T's without the width suffix. Each further call adds a spelling that
    /// the parser takes.
    pub fn intel(mut self, mnemonic: impl Into<String>) -> Self {
        self.form.intel.names.push(mnemonic.into());
        self
    }

    /// Adds operands that the syntax leaves out.
    pub fn implicit(mut self, operands: impl IntoIterator<Item = Operand>) -> Self {
        self.form.operands.extend(operands.into_iter().map(super::implicit));
        self
    }

    /// The first operand is the address of 64 bytes that are written. The memory operand's address is as wide as it.
    pub fn stores_through_register(mut self) -> Self {
        self.form.traits.addressing = Addressing::Wide;
        self.implicit([w(at(super::r64, super::m512))])
    }

    pub fn pushes(self, memory: Type) -> Self {
        self.implicit([rw(rsp), w(at(rsp, memory))])
    }

    pub fn pops(self, memory: Type) -> Self {
        self.implicit([rw(rsp), r(at(rsp, memory))])
    }

    /// Adds to the features that a helper has given the line.
    pub fn requires(mut self, features: impl Into<Requirement>) -> Self {
        self.form.features = self.form.features & features;
        self
    }

    /// The destination is an input too.
    pub fn accumulates(mut self) -> Self {
        self.form.operands[0].access = super::Access::ReadWrite;
        self
    }

    /// Takes away the mask that a family gives its EVEX forms.
    pub fn unmasked(mut self) -> Self {
        self.form.operands[0].masking = super::Masking::None;
        self
    }
}
