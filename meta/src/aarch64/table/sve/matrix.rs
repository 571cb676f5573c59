//! The extensions for matrix products, with what I8MM and F64MM add to them.

use super::*;

const FP_FMMLA: &str = "01100100 opc 1 Zm 111001 Zn Zda";
const FP8_FMMLA: &str = "01100100 0 op 1 Zm 111000 Zn Zda";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_intx_mmla
    t.inst("uns: smmla 00, usmmla 10, ummla 11", [rw(ZDA.s()), ZN.b(), ZM.b()], "01000101 uns 0 Zm 100110 Zn Zda", SVE & I8MM).prefixable();
    // sve_intx_mixed_dot and sve_intx_mixed_dot_by_indexed_elem
    let i8mm = || (SVE & I8MM) | (I8MM & SME);
    t.inst("usdot", [rw(ZDA.s()), ZN.b(), ZM.b()], "01000100 size=10 0 Zm 011110 Zn Zda", i8mm()).prefixable();
    t.inst("U: usdot 0, sudot 1", [rw(ZDA.s()), ZN.b(), ZM.b().lane(INDEX)], "01000100 size=10 1 index:2 Zm:3 00011 U Zn Zda", i8mm()).prefixable();

    let product = [rw(ZDA.t()), ZN.tb(), ZM.tb()];
    t.inst("fmmla", product, FP_FMMLA, BASE).over("<T> <Tb> opc FEAT: s s 10 F32MM, d d 11 F64MM, s h 00 SVE_F16F32MM").fp().prefixable();
    // It raises no exception.
    t.inst("opc: bfmmla 01", [rw(ZDA.s()), ZN.h(), ZM.h()], FP_FMMLA, SVE & BF16).reads(FPCR).prefixable();
    t.inst("op: fmmla 0", [rw(ZDA.s()), ZN.b(), ZM.b()], FP8_FMMLA, SVE2 & F8F32MM).fp8().prefixable();
    t.inst("op: fmmla 1", [rw(ZDA.h()), ZN.b(), ZM.b()], FP8_FMMLA, SVE2 & F8F16MM).fp8().prefixable();
    // sve_fp_fmmla_nw
    t.inst("fmmla", [rw(ZDA.h()), ZN.h(), ZM.h()], "01100100 101 Zm 111000 Zn Zda", SVE2P2 & F16MM).fp().prefixable();
    t.inst("bfmmla", [rw(ZDA.h()), ZN.h(), ZM.h()], "01100100 111 Zm 111000 Zn Zda", SVE_B16MM).fp().prefixable();

    // sve_int_perm_bin_long_perm_zz
    t.inst("opc H: zip1 00 0, zip2 00 1, uzp1 01 0, uzp2 01 1, trn1 11 0, trn2 11 1", [w(ZD.q()), ZN.q(), ZM.q()], "00000101 101 Zm 000 opc H Zn Zd", F64MM);
}
