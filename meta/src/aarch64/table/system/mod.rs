//! The names of the operations of `sys`, `sysl` and `sysp`, by op1, CRn, CRm and op2.

mod cache;
mod gcs;
mod gic;
mod partitions;
mod plb;
mod prediction;
mod tlb;
mod trace;
mod translation;

use super::*;

pub const FILES: &[File] = &[
    translation::table,
    cache::table,
    tlb::table,
    plb::table,
    prediction::table,
    gcs::table,
    gic::table,
    trace::table,
    partitions::table,
];
