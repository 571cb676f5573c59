//! Gives the PTX and SASS readers damaged files and random kernels, and requires a report or an error with its line.

#![cfg_attr(fuzzing, no_main)]

#[path = "../../gpu/tests/gpu/damage.rs"]
mod damage;

opsmith_fuzz::target!(damage::fuzz);
