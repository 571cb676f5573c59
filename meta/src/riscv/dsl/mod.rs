//! The words that the table is written in.

mod definition;
mod features;
mod operand;
mod vector;

pub use definition::*;
pub use features::*;
pub use operand::*;
pub use vector::*;

pub use crate::effects::{Access, Flow};
pub(crate) use crate::features::BASE;
