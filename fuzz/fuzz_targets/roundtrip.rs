//! Assembles a random instruction and requires that its oracle reads the same one back.

#![cfg_attr(fuzzing, no_main)]

opsmith_fuzz::target!(opsmith_fuzz::roundtrip::fuzz);
