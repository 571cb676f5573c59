//! What the user records with a vector instruction.

use std::fmt;

use opsmith_riscv::registers::Gpr;
use opsmith_riscv::{Lmul, Sew, Vtype};

use super::state::{Vlen, with_policies};
use crate::register::Virtual;

/// The application vector length (AVL): how many elements an instruction is asked to work on. It gets what `vsetvli`
/// grants for that, which is all of them if they fit VLMAX, and otherwise at most VLMAX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// This many.
    Constant(u32),
    /// As many as the register says at that point.
    Value(Gpr<Virtual>),
    /// VLMAX.
    Max,
}

impl From<u32> for Length {
    fn from(count: u32) -> Self {
        Self::Constant(count)
    }
}

impl From<Gpr<Virtual>> for Length {
    fn from(register: Gpr<Virtual>) -> Self {
        Self::Value(register)
    }
}

/// What a vector instruction works on: element width, length, policies, and LMUL unless that is left open.
///
/// The elements of a result that a policy leaves agnostic are unspecified, and may have any value. A reduction of no
/// elements gives its start value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Config {
    pub(crate) sew: Sew,
    pub(crate) lmul: Option<Lmul>,
    pub(crate) length: Length,
    pub(crate) keeps_tail: bool,
    pub(crate) keeps_masked: bool,
}

impl Config {
    /// Elements of this width, as many as fit, with both policies agnostic and LMUL left open.
    pub const fn new(sew: Sew) -> Self {
        Self { sew, lmul: None, length: Length::Max, keeps_tail: false, keeps_masked: false }
    }

    /// Fixes LMUL.
    pub const fn lmul(self, lmul: Lmul) -> Self {
        Self { lmul: Some(lmul), ..self }
    }

    /// Asks for a constant number of elements, or for as many as a register says.
    pub fn length(self, length: impl Into<Length>) -> Self {
        Self { length: length.into(), ..self }
    }

    /// The result's elements past the length keep their values. At length zero, so does the result of a reduction.
    pub const fn tail_undisturbed(self) -> Self {
        Self { keeps_tail: true, ..self }
    }

    /// The result's elements that the mask leaves out keep their values.
    pub const fn mask_undisturbed(self) -> Self {
        Self { keeps_masked: true, ..self }
    }

    /// Runs `check` at its LMUL. If that is open, one LMUL that passes is enough, and otherwise the error is the one at
    /// LMUL 1.
    pub(crate) fn check(
        &self,
        check: impl Fn(Vtype) -> Result<(), opsmith_core::Error>,
    ) -> Result<(), opsmith_core::Error> {
        let at = |lmul| check(Vtype::new(self.sew, lmul));
        match self.lmul {
            None if Lmul::ALL.into_iter().any(|lmul| at(lmul).is_ok()) => Ok(()),
            lmul => at(lmul.unwrap_or(Lmul::M1)),
        }
    }
}

/// As in `e32, m?, tu, ma, %3`.
impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vtype = Vtype::new(self.sew, self.lmul.unwrap_or(Lmul::M1));
        let text = with_policies(vtype, self.keeps_tail, self.keeps_masked).to_string();
        f.write_str(&if self.lmul.is_some() { text } else { text.replace("m1", "m?") })?;
        match self.length {
            Length::Constant(count) => write!(f, ", {count}"),
            Length::Value(register) => write!(f, ", {register}"),
            Length::Max => f.write_str(", max"),
        }
    }
}

/// What the builder records beside an instruction for this stage.
#[derive(Clone, Copy, Debug, Default)]
pub enum Context {
    /// It has no configuration.
    #[default]
    Plain,
    /// A vector operation that still needs its `vsetvli`.
    Operation(Config),
    /// A placeholder for `vector_length`. Its first operand is to get the granted length.
    Grant(Config),
    /// Reads the `vl` that the fault-only-first load before it has left.
    ReadVl,
    /// A rewritten operation. Its operands have the group sizes of this type.
    Configured(Vtype, Vlen),
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operation(config) | Self::Grant(config) => write!(f, " [{config}]"),
            _ => Ok(()),
        }
    }
}
