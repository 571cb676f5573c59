//! NVIDIA's tools and driver as oracles for `opsmith-gpu`, and the inputs that they judge.

pub mod checks;
pub mod compare;
pub mod damage;
pub mod suite;
pub mod tools;
