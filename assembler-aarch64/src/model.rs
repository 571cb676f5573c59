//! What `opsmith-meta` defines for both itself and the assembler: the codecs, and the limits of an instruction.

#![allow(dead_code, reason = "which ones are used depends on the Cargo features")]

include!(concat!(env!("OUT_DIR"), "/model.rs"));
