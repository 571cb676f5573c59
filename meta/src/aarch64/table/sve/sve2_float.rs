//! SVE2's floating-point instructions, and FAMINMAX.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_fp_pairwise
    t.inst("opc: faddp 000, fmaxnmp 100, fminnmp 101, fmaxp 110, fminp 111", destructive(), "01100100 size 010 opc 100 Pg:3 Zm Zdn", SVE2 | SME)
        .over(HSD).fp().prefixable_unpredicated();
    t.inst("opc: famax 1110, famin 1111", destructive(), FP_2OP_P_ZDS, (SVE2 & FAMINMAX) | (FAMINMAX & SME2)).over(HSD).fp().prefixable();
    for (zm, class) in [(ZM.h(), FP_FMA_LONG), (ZM.h().lane(INDEX), FP_FMA_LONG_BY_INDEXED_ELEM)] {
        t.inst("o2 op: fmlal<bt> 0 0, fmlsl<bt> 0 1", [rw(ZDA.s()), ZN.h(), zm], class, SVE2 | SME).over(BOTTOM_TOP).fp().prefixable();
    }

    t.inst("flogb", merging(), FP_2OP_P_ZD_D, SVE2 | SME).fix("opc=00 opc2=size U=0").over(HSD).fp().prefixable();
    t.inst("opc opc2: fcvtx 00 10", [w(ZD.s()), PG.m(), ZN.d()], FP_2OP_P_ZD_B_0, SVE2 | SME).fp().prefixable();
    t.inst("<T> <Tb> opc opc2: fcvtxnt s d 00 10, fcvtnt h s 10 00, fcvtnt s d 11 10, fcvtlt s h 10 01, fcvtlt d s 11 11",
        [w(ZD.t()), PG.m(), ZN.tb()], FP_FCVT2, SVE2 | SME).fp();
}
