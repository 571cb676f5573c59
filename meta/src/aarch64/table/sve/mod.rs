//! SVE and its extensions. The constants of the encoding classes leave out the prefix `sve_`.

mod bf16;
mod classes;
mod compare;
mod contiguous;
mod counts;
mod cpa;
mod crypto;
mod float;
mod fp8;
mod gather;
mod immediates;
mod integer;
mod lut;
mod matrix;
mod permute;
mod predicates;
mod sme;
mod sve2_float;
mod sve2_integer;
mod sve2_multiply;
mod sve2_widths;
mod sve2p1;
mod sve2p2;
mod sve2p3;

use classes::*;

use super::*;

pub const FILES: &[File] = &[
    integer::table,
    compare::table,
    counts::table,
    predicates::table,
    permute::table,
    float::table,
    immediates::table,
    gather::table,
    contiguous::table,
    sve2_integer::table,
    sve2_multiply::table,
    sve2_widths::table,
    sve2_float::table,
    sve2p1::table,
    sve2p2::table,
    sve2p3::table,
    bf16::table,
    matrix::table,
    fp8::table,
    crypto::table,
    lut::table,
    cpa::table,
    sme::table,
];
