//! FEAT_LS64: atomic accesses of 64 bytes.

use super::*;

const EIGHT: &str = "size=11 VR=0 A=0 R=0 o3=1 Rt=(Rt[4:1] 0)";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: st64bv0 010, st64bv 011", [w(XS), XT.leads(8), at(XN_SP)], MEMOP, LS64).fix(EIGHT).stores(64).aligned();
    t.inst("Rs opc: st64b 11111 001", [XT.leads(8), at(XN_SP)], MEMOP, LS64).fix(EIGHT).stores(64).aligned();
    t.inst("Rs opc: ld64b 11111 101", [w(XT).leads(8), at(XN_SP)], MEMOP, LS64).fix(EIGHT).loads(64).aligned();
}
