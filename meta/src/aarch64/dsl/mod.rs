//! The words of the AArch64 table. docs/dsl-aarch64.md is their manual.

mod axes;
mod line;
mod operand;
mod operands;

pub(super) use axes::*;
pub(super) use line::*;
pub(super) use operand::*;
pub(super) use operands::*;
