//! Gives the parsers damaged text, and requires code or an error with its place.

#![cfg_attr(fuzzing, no_main)]

opsmith_fuzz::target!(opsmith_fuzz::text::fuzz);
