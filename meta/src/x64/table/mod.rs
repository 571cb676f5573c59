//! The instruction table, one file per extension.
//!
//! Mnemonics are AT&T's, as LLVM prints them; operands are in the manual's order. Where two forms can encode one
//! line of text in the same number of bytes, the parser takes the one that comes first.

#![allow(clippy::mistyped_literal_suffixes, reason = "`_16`, `_32` and `_64` are opcode bytes")]

// A row reads like the manual's only while it stays on one line, so the formatter leaves these files alone.
#[rustfmt::skip]
mod avx;
#[rustfmt::skip]
mod avx2;
#[rustfmt::skip]
mod avx512_extensions;
#[rustfmt::skip]
mod avx512bw;
#[rustfmt::skip]
mod avx512cd;
#[rustfmt::skip]
mod avx512dq;
#[rustfmt::skip]
mod avx512f;
#[rustfmt::skip]
mod avx_crypto;
#[rustfmt::skip]
mod avx_vnni;
#[rustfmt::skip]
mod bmi;
#[rustfmt::skip]
mod crypto;
#[rustfmt::skip]
mod fma;
#[rustfmt::skip]
mod general;
#[rustfmt::skip]
mod mmx;
#[rustfmt::skip]
mod opmask;
#[rustfmt::skip]
mod sse;
#[rustfmt::skip]
mod sse2;
#[rustfmt::skip]
mod sse3;
#[rustfmt::skip]
mod sse4;
#[rustfmt::skip]
mod system;
#[rustfmt::skip]
mod x87;

#[rustfmt::skip]
mod amx;
#[rustfmt::skip]
mod apx;
#[rustfmt::skip]
mod avx10;
#[rustfmt::skip]
mod avx512fp16;
#[rustfmt::skip]
mod avx_ne_convert;
#[rustfmt::skip]
mod special;
#[rustfmt::skip]
mod virtualization;

mod elements;

pub use elements::BY_ELEMENT;

use super::dsl::Line;

type Table = fn() -> Vec<Line>;

/// The tables of each Cargo feature of `opsmith-x64`.
pub const GROUPS: [(Option<&str>, &[Table]); 9] = [
    (None, &[general::table, bmi::table]),
    (Some("system"), &[system::table, special::table, virtualization::table]),
    (Some("x87"), &[x87::table]),
    (Some("sse"), &[mmx::table, sse::table, sse2::table, sse3::table, sse4::table, crypto::table]),
    (Some("avx"), &[avx::table, avx2::table, fma::table, avx_crypto::table, avx_vnni::table, avx_ne_convert::table]),
    (
        Some("avx512"),
        &[
            avx512f::table,
            fma::evex_table,
            avx512bw::table,
            avx512cd::table,
            avx512dq::table,
            avx512_extensions::table,
            opmask::table,
        ],
    ),
    (Some("avx10"), &[avx512fp16::table, fma::half_table, avx10::table]),
    (Some("amx"), &[amx::table]),
    (Some("apx"), &[apx::table]),
];

/// The mnemonics whose forms with the fewest operands are rare, each with the number of operands of its usual form.
pub const PLAIN_ARITIES: &[(&str, usize)] = &[("imul", 2), ("imul_nf", 2), ("movsd", 2), ("cmpsd", 3)];
