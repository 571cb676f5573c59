//! The words that the x86-64 table is written in. `docs/dsl-x64.md` is their manual.

mod encoding;
mod families;
mod features;
mod flags;
mod line;
mod operand;
mod promotion;

pub(crate) use encoding::*;
pub(crate) use families::*;
pub(crate) use features::*;
pub(crate) use flags::*;
pub(crate) use line::*;
pub(crate) use operand::*;

pub(crate) use crate::model::features::{BASE, Requirement};
pub(crate) use crate::model::x64::Width::{self, B, L, Q, W};
pub(crate) use crate::model::x64::flags::*;
pub(crate) use crate::model::x64::{Family, Notation};
pub(crate) use crate::model::{Access, Flow};
