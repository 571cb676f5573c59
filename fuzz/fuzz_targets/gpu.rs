//! Gives the PTX and SASS readers damaged files and random kernels, and requires a report or an error with its line.

#![cfg_attr(fuzzing, no_main)]

opsmith_fuzz::target!(opsmith_conformance::gpu::damage::fuzz);
