//! The words that the table is written in.

mod definition;
mod features;
mod operand;
mod vector;

pub use definition::*;
pub use features::*;
pub use operand::*;
pub use vector::*;

pub(crate) use crate::model::features::BASE;
pub use crate::model::{Access, Flow};
