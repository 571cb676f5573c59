//! The words of the AArch64 table. A line gives mnemonics, syntax, bits and features, as the manual does:
//!
//! ```text
//! t.inst("madd=0 msub=1", "<w (W|X)d>, <Tn>, <Tm>, <Ta>", "(0|1) 0011011000 Rm op:1 Ra Rn Rd", BASE);
//! ```
//!
//! | in | written | means |
//! | --- | --- | --- |
//! | mnemonics | `madd=0 msub=1` | one form each, with these bits in the field `op` |
//! | anywhere | `(W\|X)` | one form for each choice; all lists of a line are walked together |
//! | syntax | `<Tn>`, `.T` | the first list of register letters, or of arrangements, again |
//! | syntax | `(, #<imm>)?` | also an alias without it: a register or pattern is then 31, anything else 0 |
//! | syntax | `{<Zt>.b x2 by 8}` | a list of two registers, eight apart |
//! | both | `xN`, `vgxN`; `N`, `Zn[4:N]` | one form for two vectors and one for four; 0 and 1, `Zn[4:1]` and `Zn[4:2] 0` |
//! | syntax | `<..>` | an operand; see `operand.rs` |
//! | bits | | a pattern; see `bits.rs`. `Rd` and `Zd` have five bits |

use crate::model::Source;
use crate::model::features::Requirement;
pub use crate::model::{Access, Flow};

#[derive(Default)]
pub struct Table(pub Vec<Line>);

/// From the least to the most like an instruction of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Spelling,
    Synonym,
    Alias,
    Instruction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Prefix {
    #[default]
    Never,
    Unpredicated,
    Any,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    /// The flags that are read and those that are written, as letters of `nzcv`.
    pub flags: (&'static str, &'static str),
    pub flow: Option<Flow>,
    pub aligned: bool,
    pub first_fault: Option<Access>,
    pub prefix: Prefix,
    pub when_sp: bool,
    pub distinct: Vec<&'static str>,
    pub implicit: &'static str,
}

pub struct Line {
    pub source: Source,
    pub role: Role,
    pub mnemonics: &'static str,
    pub syntax: &'static str,
    pub bits: &'static str,
    pub features: Requirement,
    pub printed_as: Option<&'static str>,
    pub memory: Option<(Access, &'static [u16])>,
    pub traits: Traits,
}

macro_rules! roles {
    ($($(#[$doc:meta])* $name:ident: $role:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(
            &mut self,
            mnemonics: &'static str,
            syntax: &'static str,
            bits: &'static str,
            features: impl Into<Requirement>,
        ) -> &mut Line {
            let (source, role, features, traits) = (Source::here(), Role::$role, features.into(), Traits::default());
            self.0.push_mut(Line { source, role, mnemonics, syntax, bits, features, printed_as: None, memory: None, traits })
        }
    )*};
}

impl Table {
    roles! {
        /// An encoding of the manual.
        inst: Instruction;
        /// Another name for some words of an instruction, which is what they print as. Where several apply, the one
        /// with the most fixed bits wins, then the first.
        alias: Alias;
        /// As `alias`, but never printed.
        synonym: Synonym;
        /// As `synonym`, but for the parser alone: it gets no type.
        spelling: Spelling;
    }
}

impl Line {
    /// Adds an alias for all its words that differs only in the mnemonic.
    pub fn printed_as(&mut self, mnemonic: &'static str) -> &mut Self {
        self.printed_as = Some(mnemonic);
        self
    }

    /// The alias is printed only if an operand is the stack pointer.
    pub fn when_sp(&mut self) -> &mut Self {
        self.traits.when_sp = true;
        self
    }

    /// `bytes` has one size for all choices, one for each, or none if registers decide the extent.
    pub fn loads(&mut self, bytes: &'static [u16]) -> &mut Self {
        self.memory = Some((Access::Read, bytes));
        self
    }

    pub fn stores(&mut self, bytes: &'static [u16]) -> &mut Self {
        self.memory = Some((Access::Write, bytes));
        self
    }

    pub fn updates(&mut self, bytes: &'static [u16]) -> &mut Self {
        self.memory = Some((Access::ReadWrite, bytes));
        self
    }

    /// The address has to be a multiple of the size.
    pub fn aligned(&mut self) -> &mut Self {
        self.traits.aligned = true;
        self
    }

    /// The flags of a `<cond>` are read without saying.
    pub fn flags(&mut self, read: &'static str, written: &'static str) -> &mut Self {
        self.traits.flags = (read, written);
        self
    }

    pub fn sets_flags(&mut self) -> &mut Self {
        self.flags("", "nzcv")
    }

    pub fn flow(&mut self, flow: Flow) -> &mut Self {
        self.traits.flow = Some(flow);
        self
    }

    /// How it accesses SVE's first-fault register. The use of ZA and ZT0 follows from the syntax.
    pub fn ffr(&mut self, access: Access) -> &mut Self {
        self.traits.first_fault = Some(access);
        self
    }

    /// It may follow a `movprfx`.
    pub fn prefixable(&mut self) -> &mut Self {
        self.traits.prefix = Prefix::Any;
        self
    }

    /// It may follow a `movprfx` that has no predicate, although it has one itself.
    pub fn prefixable_unpredicated(&mut self) -> &mut Self {
        self.traits.prefix = Prefix::Unpredicated;
        self
    }

    /// The result is unpredictable if any two of these fields name the same register.
    pub fn distinct(&mut self, fields: &'static str) -> &mut Self {
        self.traits.distinct.push(fields);
        self
    }

    /// General registers that no field names: `"rw X30, r SP"`.
    pub fn implicit(&mut self, registers: &'static str) -> &mut Self {
        self.traits.implicit = registers;
        self
    }
}
