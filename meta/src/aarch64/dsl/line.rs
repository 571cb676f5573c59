//! A line of the table, and the words that can follow it.

use super::{Amount, Axis, Operand};
pub use crate::model::Flow;
use crate::model::aarch64::Prefix;
pub use crate::model::aarch64::state::{C, FFR, FPCR, FPMR, FPSR, N, NZCV, V, Z};
use crate::model::features::{BASE, Requirement};
use crate::model::{Access, Role, Source};

/// The size of a memory access whose extent registers decide.
pub const UNBOUNDED: i32 = 0;

#[derive(Default)]
pub struct Lines {
    pub all: Vec<Line>,
    /// The Cargo feature of the lines that are added now.
    pub group: Option<&'static str>,
}

pub enum Definition {
    Bits(&'static str),
    Binding { original: &'static str, terms: &'static str },
}

pub struct Line {
    pub source: Source,
    pub group: Option<&'static str>,
    pub role: Role,
    pub mnemonics: &'static str,
    pub operands: Vec<Operand>,
    pub definition: Definition,
    pub features: Requirement,
    pub axes: Vec<Axis>,
    pub fixes: Vec<&'static str>,
    pub exceptions: Vec<&'static str>,
    pub printed_as: Option<&'static str>,
    pub when_sp: bool,
    pub effects: DeclaredEffects,
}

#[derive(Default)]
pub struct DeclaredEffects {
    pub reads: u32,
    pub writes: u32,
    /// Without an access, it loads exactly if it writes its first operand.
    pub memory: Option<(Option<Access>, Amount)>,
    pub is_aligned: bool,
    pub only_computes_address: bool,
    pub flow: Option<Flow>,
    pub implicit: Vec<Operand>,
    pub distinct: Vec<Vec<Operand>>,
    pub is_distinct_from_writeback: bool,
    pub cancelling: &'static str,
    pub prefix: Prefix,
}

macro_rules! aliases {
    ($($(#[$doc:meta])* $word:ident: $role:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $word(
            &mut self,
            mnemonics: &'static str,
            operands: impl AsRef<[Operand]>,
            original: &'static str,
            terms: &'static str,
        ) -> &mut Line {
            self.add(Role::$role, mnemonics, operands.as_ref(), Definition::Binding { original, terms }, BASE.into())
        }
    )*};
}

impl Lines {
    /// An encoding of the manual.
    #[track_caller]
    pub fn inst(
        &mut self,
        mnemonics: &'static str,
        operands: impl AsRef<[Operand]>,
        bits: &'static str,
        features: impl Into<Requirement>,
    ) -> &mut Line {
        self.add(Role::Instruction, mnemonics, operands.as_ref(), Definition::Bits(bits), features.into())
    }

    aliases! {
        /// What some encodings of `original` print as. `terms` say which, and give the operands that the alias lacks or
        /// renames. The original is the nearest line above that has those encodings. Where several aliases apply, the one with the most fixed bits wins, then the first.
        alias: Alias;
        /// As `alias`, but never printed.
        synonym: Synonym;
        /// As `synonym`, but it gets no type.
        spelling: Spelling;
    }

    #[track_caller]
    fn add(
        &mut self,
        role: Role,
        mnemonics: &'static str,
        operands: &[Operand],
        definition: Definition,
        features: Requirement,
    ) -> &mut Line {
        self.all.push_mut(Line {
            source: Source::here(),
            group: self.group,
            role,
            mnemonics,
            operands: operands.into(),
            definition,
            features,
            axes: Vec::new(),
            fixes: Vec::new(),
            exceptions: Vec::new(),
            printed_as: None,
            when_sp: false,
            effects: DeclaredEffects::default(),
        })
    }
}

/// Each word is a method that changes the line.
macro_rules! words {
    ($($(#[$doc:meta])* $word:ident($line:ident $(, $argument:ident: $type:ty)?) => $change:expr;)*) => {
        impl Line {
            $($(#[$doc])* pub fn $word(&mut self $(, $argument: $type)?) -> &mut Self {
                let $line = &mut *self;
                $change;
                self
            })*
        }
    };
}

words! {
    /// A form for each row of the axis. Axes multiply, and agree in the columns that they share.
    over(line, axis: Axis) => line.axes.push(axis);
    /// Gives fields or symbols one value: `"size=11 <T>=d"`.
    fix(line, terms: &'static str) => line.fixes.push(terms);
    /// Leaves out the forms for which all these terms hold.
    except(line, terms: &'static str) => line.exceptions.push(terms);
    /// Adds an alias for all its encodings that differs only in the mnemonic.
    printed_as(line, mnemonic: &'static str) => line.printed_as = Some(mnemonic);
    /// The alias is printed only if an operand is the stack pointer.
    when_sp(line) => line.when_sp = true;

    /// Adds to the features of the line, or of an alias's original.
    requires(line, features: impl Into<Requirement>) => line.features = line.features.clone() & features;

    loads(line, bytes: impl Into<Amount>) => line.effects.memory = Some((Some(Access::Read), bytes.into()));
    stores(line, bytes: impl Into<Amount>) => line.effects.memory = Some((Some(Access::Write), bytes.into()));
    loads_and_stores(line, bytes: impl Into<Amount>) => line.effects.memory = Some((Some(Access::ReadWrite), bytes.into()));
    /// For a line with both directions: a form loads if it writes its first operand, and else stores.
    loads_or_stores(line, bytes: impl Into<Amount>) => line.effects.memory = Some((None, bytes.into()));
    /// Its address is only a way to write a sum.
    only_computes_address(line) => line.effects.only_computes_address = true;
    /// The address has to be a multiple of the size.
    aligned(line) => line.effects.is_aligned = true;

    /// Flags and other state. Those of a condition operand are read without saying.
    reads(line, state: u32) => line.effects.reads |= state;
    writes(line, state: u32) => line.effects.writes |= state;
    updates(line, state: u32) => line.reads(state).writes(state);
    sets_flags(line) => line.writes(NZCV);
    /// It obeys FPCR and can raise floating-point exceptions. FPSR's bits are sticky, so a writer also reads it.
    fp(line) => line.reads(FPCR).updates(FPSR);
    /// As `fp`, on the 8-bit formats that FPMR chooses.
    fp8(line) => line.fp().reads(FPMR);
    /// It records saturation in FPSR.QC.
    saturates(line) => line.updates(FPSR);
    flow(line, flow: Flow) => line.effects.flow = Some(flow);
    /// General registers that no field names.
    implicit(line, registers: impl AsRef<[Operand]>) => line.effects.implicit.extend(registers.as_ref());

    /// The result is unpredictable if any two of these are the same register.
    distinct(line, operands: impl AsRef<[Operand]>) => line.effects.distinct.push(operands.as_ref().into());
    /// The result is unpredictable if the base is written back and is one of the general registers that are moved.
    distinct_from_writeback(line) => line.effects.is_distinct_from_writeback = true;
    /// With these of its mnemonics, if the last two registers are one and unshifted, the results do not depend on it.
    cancels(line, mnemonics: &'static str) => line.effects.cancelling = mnemonics;
    /// It may follow a `movprfx`.
    prefixable(line) => line.effects.prefix = Prefix::Any;
    /// It may follow a `movprfx` that has no predicate, although it has one itself.
    prefixable_unpredicated(line) => line.effects.prefix = Prefix::Unpredicated;
}
