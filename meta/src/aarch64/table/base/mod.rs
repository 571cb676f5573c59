//! What every build has: the base instruction set, scalar floating point, and their extensions.

mod arithmetic;
mod bit_fields;
mod branch;
mod classes;
mod cmpbr;
mod control;
mod cpa;
mod crc;
mod cssc;
mod d128;
mod exclusive;
mod flagm;
mod float;
mod fprcvt;
mod gcs;
mod logic;
mod ls64;
mod lse;
mod lsfe;
mod lsui;
mod memory;
mod mops;
mod mte;
mod pauth;
mod poe2;
mod rcpc;
mod the;

use classes::*;

use super::*;

/// Where two forms take the same operands, the earlier one is chosen: `mov x0, x1` is an `orr`, not an `add`.
pub const FILES: &[File] = &[
    logic::table,
    arithmetic::table,
    bit_fields::table,
    branch::table,
    control::table,
    memory::table,
    exclusive::table,
    float::table,
    cmpbr::table,
    cpa::table,
    crc::table,
    cssc::table,
    d128::table,
    flagm::table,
    fprcvt::table,
    gcs::table,
    ls64::table,
    lse::table,
    lsfe::table,
    lsui::table,
    mops::table,
    mte::table,
    pauth::table,
    poe2::table,
    rcpc::table,
    the::table,
];
