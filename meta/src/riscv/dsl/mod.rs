//! The words that the RISC-V table is written in. `docs/dsl-riscv.md` is their manual.

mod families;
mod features;
mod line;
mod operand;
mod vector;

pub(crate) use families::*;
pub(crate) use features::*;
pub(crate) use line::*;
pub(crate) use operand::*;
pub(crate) use vector::*;

pub(crate) use crate::model::features::{BASE, Feature, Requirement};
pub(crate) use crate::model::riscv::state::*;
pub(crate) use crate::model::riscv::{Elements, ParameterKind as Kind, Scaling};
pub(crate) use crate::model::{Access, Flow};
