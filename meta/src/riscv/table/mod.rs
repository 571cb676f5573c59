//! Every instruction, grouped as the manuals group them.

mod atomic;
mod base;
mod bit_manipulation;
mod compressed;
mod control_flow_integrity;
mod crypto;
mod csr;
mod float;
mod hints_and_caches;
mod multiply;
mod privileged;
mod vector_crypto;
mod vector_float;
mod vector_integer;
mod vector_memory;
mod vector_permutation;

use super::dsl::Line;

type Table = fn() -> Vec<Line>;

/// The tables, under the Cargo feature that brings them in.
pub const GROUPS: &[(Option<&str>, &[Table])] = &[
    (
        None,
        &[
            base::table,
            multiply::table,
            atomic::table,
            csr::table,
            float::table,
            bit_manipulation::table,
            hints_and_caches::table,
            control_flow_integrity::table,
            compressed::table,
        ],
    ),
    (Some("crypto"), &[crypto::table]),
    (Some("system"), &[privileged::table]),
    (
        Some("vector"),
        &[
            vector_memory::table,
            vector_integer::table,
            vector_float::table,
            vector_permutation::table,
            vector_crypto::table,
        ],
    ),
];

/// The mnemonics that have an alias with fewer operands, each with the number of operands of its instruction.
pub const PLAIN_ARITIES: &[(&str, usize)] = &[("jal", 2), ("jalr", 2), ("fence", 2)];
