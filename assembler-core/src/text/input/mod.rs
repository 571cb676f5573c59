//! Characters and tokens, and the places that errors name.

pub(crate) mod cursor;
pub(crate) mod error;
pub(crate) mod lookup;
mod quoted;
pub(crate) mod sources;
