//! BFloat16, with results in single precision or, by SVE_B16B16 and SVE_BFSCALE, in BFloat16.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // SME implies BF16.
    let bf16 = || (SVE & BF16) | SME;
    t.inst("opc opc2: bfcvt 10 10", [w(ZD.h()), PG.m(), ZN.s()], FP_2OP_P_ZD_B_0, bf16()).fp().prefixable();
    t.inst("opc opc2: bfcvtnt 10 10", [w(ZD.h()), PG.m(), ZN.s()], FP_FCVT2, bf16()).fp();
    for (zm, class) in [(ZM.h(), FP_FMA_LONG), (ZM.h().lane(INDEX), FP_FMA_LONG_BY_INDEXED_ELEM)] {
        t.inst("o2 op: bfmlal<bt> 1 0", [rw(ZDA.s()), ZN.h(), zm], class, bf16()).over(BOTTOM_TOP).fp().prefixable();
    }
    // The dot product raises no exception.
    t.inst("op o2: bfdot 1 0", [rw(ZDA.s()), ZN.h(), ZM.h()], FP_FDOT, bf16()).reads(FPCR).prefixable();
    t.inst("op i2 opc2: bfdot 1 index:2 00", [rw(ZDA.s()), ZN.h(), ZM.h().lane(INDEX)], FP_FDOT_BY_INDEXED_ELEM, bf16()).reads(FPCR).prefixable();

    let b16b16 = || (SVE & SVE_B16B16) | (SVE_B16B16 & SME2);
    let bfloat = "<T>=h size=00";
    t.inst("opc: bfadd 0000, bfsub 0001, bfmul 0010, bfmaxnm 0100, bfminnm 0101, bfmax 0110, bfmin 0111", destructive(), FP_2OP_P_ZDS, b16b16())
        .fix(bfloat).fp().prefixable();
    t.inst("opc: bfscale 1001", destructive(), FP_2OP_P_ZDS, SVE_BFSCALE).fix(bfloat).fp().prefixable();
    t.inst("opc: bfadd 000, bfsub 001, bfmul 010", constructive(), FP_3OP_U_ZD, b16b16()).fix(bfloat).fp();
    t.inst("opc: bfmla 00, bfmls 01", [rw(ZDA.t()), PG.m(), ZN.t(), ZM.t()], FP_3OP_P_ZDS_A, b16b16()).fix(bfloat).fp().prefixable();
    t.inst("bfclamp", [rw(ZD.t()), ZN.t(), ZM.t()], FP_CLAMP, b16b16()).fix(bfloat).fp().prefixable();
    t.inst("op: bfmla 0, bfmls 1", [rw(ZDA.t()), ZN.t(), ZM.t().lane(INDEX)], FP_FMA_BY_INDEXED_ELEM, b16b16())
        .over(INDEXED).fix("<T>=h o2=1").fp().prefixable();
    t.inst("bfmul", [w(ZD.t()), ZN.t(), ZM.t().lane(INDEX)], FP_FMUL_BY_INDEXED_ELEM, b16b16()).over(INDEXED).fix("<T>=h o2=1").fp();
}
