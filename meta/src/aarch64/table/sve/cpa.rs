//! Checked pointer arithmetic on vectors.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: addpt 100, subpt 101", destructive(), INT_BIN_PRED_ARIT_0, SVE & CPA).fix("<T>=d size=11").prefixable();
    t.inst("opc: addpt 010, subpt 011", constructive(), INT_BIN_CONS_ARIT_0, SVE & CPA).fix("<T>=d size=11");
    // sve_ptr_muladd_unpred
    t.inst("mlapt", [rw(ZDA.d()), ZN.d(), ZM.d()], "01000100 opc=11 0 Zm 1101 opc2=00 Zn Zda", SVE & CPA).prefixable();
    t.inst("madpt", [rw(ZDN.d()), ZM.d(), ZA_ADDEND.d()], "01000100 opc=11 0 Zm 1101 opc2=10 Za Zdn", SVE & CPA).prefixable();
}
