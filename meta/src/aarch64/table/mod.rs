//! The instructions, grouped as the manual's index by encoding groups them.

mod arithmetic;
mod atomics;
mod control;
mod crypto;
mod float;
mod integer;
mod maintenance;
mod memory;
mod memory_copy;
mod neon;
mod neon_aliases;
mod neon_memory;
mod pc_relative;
mod sme;
mod sme2_array;
mod sme2_memory;
mod sme2_moves;
mod sme2_products;
mod sme2_vectors;
mod sve;
mod sve2;
mod sve2p1;
mod sve_immediates;
mod sve_memory;

use super::dsl::{Access, Flow, Table};
use super::features::*;
use crate::model::features::{BASE, Requirement};

type File = fn(&mut Table);

/// The files behind each Cargo feature.
pub const GROUPS: [(Option<&str>, &[File]); 5] = [
    (
        None,
        &[
            arithmetic::table,
            integer::table,
            control::table,
            memory::table,
            pc_relative::table,
            atomics::table,
            memory_copy::table,
            float::table,
        ],
    ),
    (Some("system"), &[maintenance::table]),
    (Some("neon"), &[neon::table, neon_aliases::table, neon_memory::table, crypto::table]),
    (Some("sve"), &[sve::table, sve_immediates::table, sve_memory::table, sve2::table, sve2p1::table]),
    (
        Some("sme"),
        &[
            sme::table,
            sme2_products::table,
            sme2_moves::table,
            sme2_array::table,
            sme2_memory::table,
            sme2_vectors::table,
        ],
    ),
];
