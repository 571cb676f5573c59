//! The instruction model: what the three tables expand to, and all that the generators read.

#[cfg(feature = "aarch64")]
pub(crate) mod aarch64;
pub(crate) mod bits;
mod effects;
mod enumeration;
mod error;
pub(crate) mod features;
mod form;
mod operand;
#[cfg(feature = "riscv")]
pub(crate) mod riscv;
mod syntax;
#[cfg(feature = "x64")]
pub(crate) mod x64;

pub use effects::{Access, Flow};
pub(crate) use effects::{Effects, Memory};
pub(crate) use enumeration::{Enumeration, enumeration};
pub(crate) use error::Source;
pub use error::TableError;
pub(crate) use form::{Binding, Bound, Form, FormIndex, Isa, Role, Table};
pub(crate) use operand::{Operand, OperandIndex, Registers};
pub(crate) use syntax::{Indexing, Syntax};
