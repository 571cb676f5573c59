//! Advanced SIMD and its extensions.

mod aes;
mod bf16;
mod by_element;
mod classes;
mod dotprod;
mod fcma;
mod fp16_products;
mod fp8;
mod i8mm;
mod immediate;
mod lut;
mod memory;
mod permute;
mod rdm;
mod scalar;
mod sha2;
mod sha3;
mod shift;
mod sm4;
mod three_different;
mod three_same;
mod two_registers;

use classes::*;

use super::*;

pub const FILES: &[File] = &[
    by_element::table,
    immediate::table,
    three_same::table,
    three_different::table,
    two_registers::table,
    shift::table,
    permute::table,
    scalar::table,
    memory::table,
    rdm::table,
    dotprod::table,
    i8mm::table,
    fcma::table,
    bf16::table,
    fp8::table,
    fp16_products::table,
    lut::table,
    aes::table,
    sha2::table,
    sha3::table,
    sm4::table,
];
