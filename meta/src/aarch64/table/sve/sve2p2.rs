//! SVE2.2, which above all gives the unary instructions a zeroing predicate.

use super::*;

const FP_Z2OP_P_ZD_B_0: &str = "01100100 opc 011010 1 opc2 Pg:3 Zn Zd";
const FP_Z2OP_P_ZD_C: &str = "01100100 opc 01110 o2 1 o3 U Pg:3 Zn Zd";
const FP_Z2OP_P_ZD_D: &str = "01100100 opc 01111 o2 1 o3 U Pg:3 Zn Zd";
const FP_FCVT2Z: &str = "01100100 opc 0000 opc2 101 Pg:3 Zn Zd";

/// The zeroing conversions have the two bits of the merging ones' `opc2` apart.
const OPC2: Axis = "opc2 o2 o3: 00 0 0, 01 0 1, 10 1 0, 11 1 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (zeroing, converted) = ([w(ZD.t()), PG.z(), ZN.t()], [w(ZD.t()), PG.z(), ZN.tb()]);
    t.inst("<b> opc: sxtb b 000, uxtb b 001, sxth h 010, uxth h 011, sxtw w 100, uxtw w 101", zeroing, INT_UN_PRED_ARIT_0, SVE2P2 | SME2P2)
        .fix("M=0").over(EXTENDED);
    t.inst("opc: abs 110, neg 111", zeroing, INT_UN_PRED_ARIT_0, SVE2P2 | SME2P2).fix("M=0").over(BHSD);
    t.inst("opc: cls 000, clz 001, cnt 010, cnot 011, not 110", zeroing, INT_UN_PRED_ARIT_1, SVE2P2 | SME2P2).fix("M=0").over(BHSD);
    t.inst("opc: fabs 100, fneg 101", zeroing, INT_UN_PRED_ARIT_1, SVE2P2 | SME2P2).fix("M=0").over(HSD).reads(FPCR);
    t.inst("op: urecpe 0, ursqrte 1", zeroing, INTX_PRED_ARITH_UNARY, SVE2P2 | SME2P2).fix("Q=0 Z=1 <T>=s size=10");
    t.inst("op: sqabs 0, sqneg 1", zeroing, INTX_PRED_ARITH_UNARY, SVE2P2 | SME2P2).fix("Q=1 Z=1").over(BHSD);
    t.inst("<b> opc: revb b 00, revh h 01, revw w 10", zeroing, INT_PERM_REV, SVE2P2 | SME2P2).fix("Z=1").over(EXTENDED);
    t.inst("opc: rbit 11", zeroing, INT_PERM_REV, SVE2P2 | SME2P2).fix("Z=1").over(BHSD);
    t.inst("revd", [w(ZD.q()), PG.z(), ZN.q()], INT_PERM_REVD, SVE2P2 | SME2P2).fix("Z=1");

    // sve_fp_z2op_p_zd_a
    t.inst("op opc2: frintn 0 00, frintp 0 01, frintm 0 10, frintz 0 11, frinta 1 00, frintx 1 10, frinti 1 11",
        zeroing, "01100100 size 01100 op 1 opc2 Pg:3 Zn Zd", SVE2P2 | SME2P2).over(HSD).fp();
    t.inst("opc2 U: frint32z (0 sz) 0, frint32x (0 sz) 1, frint64z (1 sz) 0, frint64x (1 sz) 1", merging(), FP_2OP_P_ZD_C, SVE2P2 | SME2P2)
        .fix("opc=00").over("<T> sz: s 0, d 1").fp().prefixable();
    t.inst("o2 U: frint32z 0 0, frint32x 0 1, frint64z 1 0, frint64x 1 1", zeroing, FP_Z2OP_P_ZD_C, SVE2P2 | SME2P2)
        .fix("opc=00").over("<T> o3: s 0, d 1").fp();
    // sve_fp_z2op_p_zd_b_1
    t.inst("opc: frecpx 00, fsqrt 01", zeroing, "01100100 size 011011 1 opc Pg:3 Zn Zd", SVE2P2 | SME2P2).over(HSD).fp();
    t.inst("flogb", zeroing, FP_Z2OP_P_ZD_D, SVE2P2 | SME2P2).fix("opc=00 o2=0").over("<T> o3 U: h 0 1, s 1 0, d 1 1").fp();
    t.inst("fcvt", converted, FP_Z2OP_P_ZD_B_0, SVE2P2 | SME2P2).over(FLOAT_TO_FLOAT).fp();
    t.inst("<T> <Tb> opc opc2: fcvtx s d 00 10, bfcvt h s 10 10", converted, FP_Z2OP_P_ZD_B_0, SVE2P2 | SME2P2).fp();
    t.inst("U: scvtf 0, ucvtf 1", converted, FP_Z2OP_P_ZD_C, SVE2P2 | SME2P2).over(INTEGER_TO_FLOAT).over(OPC2).fp();
    t.inst("U: fcvtzs 0, fcvtzu 1", converted, FP_Z2OP_P_ZD_D, SVE2P2 | SME2P2).over(FLOAT_TO_INTEGER).over(OPC2).fp();
    t.inst("<T> <Tb> opc opc2: fcvtlt s h 10 01, fcvtlt d s 11 11", converted, FP_FCVT2Z, SVE2P2 | SME2P2).fp();
    // A result in the top elements keeps the bottom ones.
    t.inst("<T> <Tb> opc opc2: fcvtxnt s d 00 10, fcvtnt h s 10 00, fcvtnt s d 11 10, bfcvtnt h s 10 10",
        [rw(ZD.t()), PG.z(), ZN.tb()], FP_FCVT2Z, SVE2P2 | SME2P2).fp();

    t.inst("compact", [w(ZD.t()), PG, ZN.t()], INT_PERM_COMPACT, SVE2P2 | SME2P2).over("<T> size: b 00, h 01");
    // sve_int_perm_expand
    t.inst("expand", [w(ZD.t()), PG, ZN.t()], "00000101 size 110001 100 Pg:3 Zn Zd", SVE2P2 | SME2P2).over(BHSD);
    t.inst("opc: firstp 001, lastp 010", [w(XD), PG, PN.t()], INT_PCOUNT_PRED, SVE2P2 | SME2P2).over(BHSD);
}
