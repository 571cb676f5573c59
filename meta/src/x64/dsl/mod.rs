//! The words that the x86-64 table is written in. `docs/adding-an-instruction.md` is their manual.

mod definition;
mod encoding;
mod families;
pub mod features;
mod flags;
mod operand;

pub use definition::*;
pub use encoding::*;
pub use families::*;
pub use features::*;
pub use flags::*;
pub use operand::*;

pub(crate) use crate::model::features::{BASE, Requirement};
pub use crate::model::{Access, Flow};
