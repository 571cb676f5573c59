//! Allocates registers for random programs, and requires that they pass the checker and compute the right result.

#![cfg_attr(fuzzing, no_main)]

opsmith_fuzz::target!(opsmith_fuzz::regalloc::fuzz);
