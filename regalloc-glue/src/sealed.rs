//! Keeps other crates from implementing the public traits.

pub trait Sealed {}
