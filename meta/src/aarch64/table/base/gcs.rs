//! FEAT_GCS: stores to the guarded control stack.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: gcsstr 000, gcssttr 001", [XT, at(XN_SP)], "11011001 00011111 0 opc 11 Rn Rt", GCS).stores(8).aligned();
}
