//! The buffer, its layout and the sinks, without an instruction set.

mod contents;
mod error_kinds;
mod gaps;
mod layout;
mod sink;
