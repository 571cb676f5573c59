//! Tests on synthetic problems. They are here, and not beside the crate, because they corrupt allocations.

mod random;

use super::*;
