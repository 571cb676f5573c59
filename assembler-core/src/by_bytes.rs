//! The map with which equal constants, literals and veneers share a place.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// From bytes to an index or an offset. All use this one type, because each further type of `BTreeMap` adds about a
/// twentieth to this crate's build time.
pub(crate) type ByBytes = BTreeMap<Vec<u8>, usize>;
