//! The Scalable Matrix Extension and what builds on it.
//!
//! Class names lack their prefix `mortlach_` here, and `multi` stands for the two classes `multi2` and `multi4`.
//! Arithmetic into ZA obeys FPCR but raises no exception. An instruction that changes a part of ZA or ZT0 also reads it.

mod classes;
mod f64f64;
mod f8f16;
mod f8f32;
mod fp8;
mod half;
mod i16i64;
mod lutv2;
mod mop4;
mod sme2_array;
mod sme2_memory;
mod sme2_tiles;
mod sme2_vectors;
mod sme2_zt0;
mod sme2p1;
mod sme2p2;
mod sme2p3;
mod tiles;
mod tmop;

use classes::*;

use super::*;

pub const FILES: &[File] = &[
    tiles::table,
    sme2_tiles::table,
    sme2_array::table,
    sme2_memory::table,
    sme2_vectors::table,
    sme2_zt0::table,
    sme2p1::table,
    sme2p2::table,
    sme2p3::table,
    f64f64::table,
    f8f16::table,
    f8f32::table,
    fp8::table,
    half::table,
    i16i64::table,
    lutv2::table,
    mop4::table,
    tmop::table,
];
