//! A line of the table, and the words that can follow it.

use super::*;
use crate::model::Source;
use crate::model::features::Feature;
use crate::model::x64::{Addressing, Embedded, Field, Marker, Masking, Mnemonic, Presence, Variant};

pub const BWLQ: &[Width] = &[B, W, L, Q];
pub const BWL: &[Width] = &[B, W, L];
pub const WLQ: &[Width] = &[W, L, Q];
pub const LQ: &[Width] = &[L, Q];

/// Intel's letters for the widths.
pub const BWDQ: &[&str] = &["b", "w", "d", "q"];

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

impl Format {
    /// Gives each argument its field.
    fn place(&mut self) -> Result<(), String> {
        let mismatch = || String::from("the format needs one letter for each operand that is not fixed");
        let mut arguments = self.operands.iter_mut().filter(|operand| operand.ty.kind.is_argument());
        let mut has_reg = false;
        for letter in self.name.trim_start_matches("ZO").chars().take_while(|&letter| letter != '_') {
            let field = match letter {
                'R' if has_reg => Field::Is4,
                'R' => Field::Reg,
                'V' => Field::Vvvv,
                'M' => Field::Rm,
                'O' => Field::Opcode,
                'I' => Field::Immediate,
                'D' => Field::Offset,
                'C' | 'F' | 'T' | '0'..='9' => continue,
                _ => return Err(format!("the format letter `{letter}` has no meaning")),
            };
            has_reg |= field == Field::Reg;
            arguments.next().ok_or_else(mismatch)?.field = Some(field);
        }
        arguments.next().map_or(Ok(()), |_| Err(mismatch()))
    }
}

/// Which of the registers in the first operand's file have to differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distinct {
    Destination,
    All,
}

/// The ways in which a definition stands for several forms.
#[derive(Clone, Debug, Default)]
pub struct Folds {
    pub synonyms: &'static [&'static str],
    pub conditions: bool,
    pub compares_first: bool,
    pub new_destination: bool,
    pub no_flags: bool,
    pub widths: &'static [Width],
    /// The width goes into the form's name, and not into its mnemonic.
    pub is_unsuffixed: bool,
    pub intel_suffixes: &'static [&'static str],
    pub memory_suffixes: bool,
    pub at_256: Option<Requirement>,
    pub lockable: bool,
    pub repeatable: bool,
    pub notrack: bool,
}

/// What a line says where its Intel syntax does not follow from the rest.
#[derive(Clone, Debug, Default)]
pub struct Intel {
    pub names: Vec<String>,
    /// What follows each of the names.
    pub suffix: &'static str,
    pub size: Option<u16>,
}

/// One call of `inst` with its words. Unfolded, it is one form.
#[derive(Clone, Debug)]
pub struct Definition {
    pub source: Source,
    /// What a word found wrong. It is reported with `source`.
    pub fault: Option<String>,
    pub mnemonic: Mnemonic,
    /// What follows the mnemonic in the form's name.
    pub format: String,
    pub operands: Vec<Operand>,
    pub encoding: Encoding,
    pub features: Requirement,
    pub folds: Folds,
    /// For a synonym, the stem of its original.
    pub original: Option<String>,
    pub width: Option<Width>,
    pub variant: Option<Variant>,
    pub avx_opcode: Option<u64>,

    pub flags: Flags,
    pub signals: bool,
    pub flow: Option<Flow>,
    /// A part is one of the memory operand's size.
    pub alignment: Option<Size>,
    pub is_unbounded: bool,
    pub distinct: Option<Distinct>,
    pub cancels: bool,
    pub has_truth_table: bool,
    pub addressing: Addressing,
    pub has_rex2: bool,

    /// The size of a broadcast element, or zero.
    pub broadcast: u16,
    pub embedded: Embedded,
    pub notation: Notation,
    pub marker: Marker,
    pub memory_suffix: &'static str,
    pub is_default_size: bool,
    pub is_suffix_required: bool,
    pub spellings: Vec<String>,
    pub intel: Intel,
}

/// What one line of the table defines. A word applies to each of its definitions.
#[derive(Clone, Debug)]
pub struct Line {
    pub definitions: Vec<Definition>,
}

impl FromIterator<Self> for Line {
    fn from_iter<I: IntoIterator<Item = Self>>(lines: I) -> Self {
        Self { definitions: lines.into_iter().flat_map(|line| line.definitions).collect() }
    }
}

#[track_caller]
pub fn inst(
    mnemonic: impl Into<String>,
    mut format: Format,
    encoding: Encoding,
    features: impl Into<Requirement>,
) -> Line {
    let definition = Definition {
        source: Source::here(),
        fault: format.place().err(),
        mnemonic: Mnemonic { prefix: None, stem: mnemonic.into(), suffix: None },
        format: format.name.into(),
        operands: format.operands,
        encoding,
        features: features.into(),
        folds: Folds::default(),
        original: None,
        width: None,
        variant: None,
        avx_opcode: None,
        flags: writes(0),
        signals: false,
        flow: None,
        alignment: None,
        is_unbounded: false,
        distinct: None,
        cancels: false,
        has_truth_table: false,
        addressing: Addressing::Any,
        has_rex2: true,
        broadcast: 0,
        embedded: Embedded::None,
        notation: Notation::None,
        marker: Marker::None,
        memory_suffix: "",
        is_default_size: false,
        is_suffix_required: false,
        spellings: Vec::new(),
        intel: Intel::default(),
    };
    Line { definitions: vec![definition] }
}

/// Each word is a method that sets fields.
macro_rules! words {
    ($($(#[$doc:meta])* $word:ident($($argument:ident: $type:ty)?) $($($field:ident).+ = $value:expr),+;)*) => {
        impl Line {
            $($(#[$doc])* pub fn $word(mut self, $($argument: $type)?) -> Self {
                for definition in &mut self.definitions {
                    $(definition.$($field).+ = $value;)+
                }
                self
            })*
        }
    };
}

words! {
    /// One form per width, with its suffix, and `66` or W. The byte form clears bit 0 of the opcode.
    widths(widths: &'static [Width]) folds.widths = widths;
    /// The mnemonic takes no width suffix, so the form's name ends in it.
    unsuffixed() folds.is_unsuffixed = true;
    /// One form per condition. Its name follows the mnemonic, or replaces a `*`, and its code is added to the opcode.
    conditions() folds.conditions = true;
    /// Its condition tests the result of its own comparison, and not the flags that it finds.
    compares_first() folds.compares_first = true;
    /// Adds the `lock` form, which takes memory only.
    lockable() folds.lockable = true;
    /// Adds the `rep` and `repne` forms.
    repeatable() folds.repeatable = true;
    /// Adds the `notrack` form of an indirect branch.
    notrack() folds.notrack = true;
    /// Adds APX's form with a new data destination.
    ndd() folds.new_destination = true;
    /// Adds APX's `{nf}` forms, which leave the flags alone.
    no_flags() folds.no_flags = true;
    /// The features of the 256-bit form, where they differ.
    at_256(features: Feature) folds.at_256 = Some(features.into());
    /// Further mnemonics of the manual for the same forms. They get types and methods, and are never printed.
    synonyms(mnemonics: &'static [&'static str]) folds.synonyms = mnemonics;
    /// With a memory operand, the mnemonic ends in its width (`l`, `q`) or length (`x`, `y`, `z`), where nothing
    /// else would tell.
    memory_suffixes() folds.memory_suffixes = true;

    /// Sets all its effects on the flags.
    flags(flags: Flags) flags = flags;
    /// It can raise a SIMD floating-point exception, so it reads MXCSR and updates the exception flags there.
    signals() signals = true;
    flow(flow: Flow) flow = Some(flow);
    /// The memory operand has to be aligned to its size, as the 128-bit ones of legacy encodings have by default.
    aligned() alignment = Some(Size::Part(1));
    aligned_to(bytes: u16) alignment = Some(Size::Bytes(bytes));
    unaligned() alignment = Some(Size::Bytes(1));
    /// Registers decide how far the memory access reaches.
    unbounded() is_unbounded = true;
    /// The processor faults if two of the registers in the first operand's file are the same.
    distinct() distinct = Some(Distinct::All);
    /// The processor faults if the destination is a source too.
    distinct_destination() distinct = Some(Distinct::Destination);
    /// If both sources are one register, the results do not depend on its value.
    cancels() cancels = true;
    /// The immediate is the truth table of the three sources, so it tells which of them matter.
    truth_table() has_truth_table = true;
    /// The manual's `sibmem`.
    sibmem() addressing = Addressing::Sib;
    /// Keeps r16 to r31 out of a legacy form that REX2 could otherwise extend.
    without_rex2() has_rex2 = false;
    /// The processor ignores W, which the line that this one derives from sets.
    wig() encoding.opcode.w = None;
    /// The bytes of its AVX twin, where they are not its own.
    avx_opcode(bytes: u64) avx_opcode = Some(bytes);

    /// The manual's `m32bcst` and `m64bcst`.
    broadcast(bits: u16) broadcast = bits / 8;
    /// The manual's `{er}`, on the 512-bit or scalar form. It implies `signals`.
    rounding() embedded = Embedded::Rounding, signals = true;
    /// The manual's `{sae}`, on the 512-bit or scalar form. It implies `signals`.
    sae() embedded = Embedded::Sae, signals = true;
    /// The scale of an 8-bit displacement, where it is not the size of the memory operand.
    disp8(bytes: u16) encoding.disp8 = Some(bytes);

    /// The AT&T suffix of a line with one width. A text can leave it out. Unlike `widths`, it changes no encoding.
    suffix(width: Width) mnemonic.suffix = Some(width), width = Some(width);
    /// As `suffix`, but AT&T text cannot leave it out.
    always_suffixed(width: Width) mnemonic.suffix = Some(width), width = Some(width), is_suffix_required = true;
    /// The opcode map's `d64` and `f64`: memory without a size has 64 bits.
    default_64() is_default_size = true;
    /// What is special about how the operands are written.
    notation(notation: Notation) notation = notation;
    /// The mnemonic alone means an EVEX form, and this one is written with `{vex}`.
    explicit_vex() marker = Marker::Vex;
    /// This form is written with `{evex}`, unless one of r16 to r31 already rules out the older form.
    evex_for_extended() marker = Marker::EvexUnlessExtended;

    /// What the Intel mnemonic ends in, for each of the line's widths.
    intel_suffixes(suffixes: &'static [&'static str]) folds.intel_suffixes = suffixes;
    /// The size that Intel syntax gives the memory operand, where it is not that of the access. Zero for none.
    intel_size(bytes: u16) intel.size = Some(bytes);
}

impl Line {
    pub(super) fn each(mut self, change: impl FnMut(&mut Definition)) -> Self {
        self.definitions.iter_mut().for_each(change);
        self
    }

    /// Another mnemonic, which only the AT&T parser knows.
    pub fn spelling(self, mnemonic: &str) -> Self {
        self.each(|definition| definition.spellings.push(mnemonic.into()))
    }

    /// The Intel mnemonic, where it is not AT&T's without the width suffix. Each further call adds a name that is
    /// never printed.
    pub fn intel(self, mnemonic: impl AsRef<str>) -> Self {
        self.each(|definition| definition.intel.names.push(mnemonic.as_ref().into()))
    }

    /// An `intel` mnemonic that the AT&T parser takes too.
    pub fn in_both(self, mnemonic: &str) -> Self {
        self.intel(mnemonic).spelling(mnemonic)
    }

    /// A text has to write all the operands, even those that the line marks as `optional`.
    pub fn nothing_optional(self) -> Self {
        self.each(|definition| {
            let optional = definition.operands.iter_mut().filter(|operand| operand.presence == Presence::Optional);
            optional.for_each(|operand| operand.presence = Presence::Required);
        })
    }

    /// Adds operands that the syntax leaves out.
    pub fn implicit(self, operands: impl IntoIterator<Item = Operand> + Clone) -> Self {
        self.each(|definition| definition.operands.extend(operands.clone().into_iter().map(implicit)))
    }

    pub fn reads(self, flags: u32) -> Self {
        self.each(|definition| definition.flags.read |= flags)
    }

    pub fn writes(self, flags: u32) -> Self {
        self.each(|definition| definition.flags.written |= flags)
    }

    pub fn updates(self, flags: u32) -> Self {
        self.reads(flags).writes(flags)
    }

    /// The first operand is the address of 64 bytes that are written. The memory operand's address is as wide as it.
    pub fn stores_through_register(self) -> Self {
        self.each(|definition| definition.addressing = Addressing::Wide).implicit([w(at(r64, m512))])
    }

    pub fn pushes(self, memory: Type) -> Self {
        self.implicit([rw(rsp), w(at(rsp, memory))])
    }

    pub fn pops(self, memory: Type) -> Self {
        self.implicit([rw(rsp), r(at(rsp, memory))])
    }

    /// Adds to the features that a helper has given the line.
    pub fn requires(self, features: impl Into<Requirement>) -> Self {
        let features = features.into();
        self.each(|definition| definition.features = definition.features.clone() & features.clone())
    }

    /// The destination is an input too.
    pub fn accumulates(self) -> Self {
        self.each(|definition| definition.operands[0].access = Access::ReadWrite)
    }

    /// Takes away the mask that a family gives its EVEX forms.
    pub fn unmasked(self) -> Self {
        self.each(|definition| definition.operands[0].masking = Masking::None)
    }
}

/// SSE operations whose mnemonics are a stem and a letter for the size of an element.
pub struct Elements {
    /// Each with its size in bytes.
    pub letters: &'static [(&'static str, u16)],
    pub stems: &'static str,
}
