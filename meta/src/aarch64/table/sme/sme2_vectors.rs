//! SME2's operations on lists of vectors, with the rows that other extensions add to their classes.

use super::*;

const MULTI_Z_Z_FMINMAX_SM: &str = "11000001 size 10 Zm:4 1010 four 00100 op {Zdn} o2";
const MULTI_Z_Z_FSCALE_SM: &str = "11000001 size 10 Zm:4 1010 four 001100 {Zdn} op=0";
const MULTI_Z_Z_FMINMAX_MM: &str = "11000001 size 1 {Zm} 01011 four 0010 opc {Zdn} o2";
const MULTI_Z_Z_FSCALE_MM: &str = "11000001 size 1 {Zm} 01011 four 0011 opc=00 {Zdn} o2=0";
const MULTI_FCLAMP: &str = "11000001 size 1 Zm 1100 four 0 Zn {Zd} op=0";

const WIDENING: Axis = "<T> <Tb> size: h b 01, s h 10, d s 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // Destructive, with one vector: multi_z_z_minmax_sm, multi_z_z_shift_sm, multi_z_z_add_sm and multi_z_z_sqdmulh_sm
    let (zd, zdn, zn, zm) = (multi(ZD), multi(ZDN.t()), multi(ZN), multi(ZM.t()));
    let operands = [rw(zdn), zdn, ZM.t()];
    t.inst("op U: smax 0 0, umax 0 1, smin 1 0, umin 1 1", operands, "11000001 size 10 Zm:4 1010 four 00000 op {Zdn} U", SME2).over(NREG).over(BHSD);
    t.inst("U: srshl 0, urshl 1", operands, "11000001 size 10 Zm:4 1010 four 010 opc=001 {Zdn} U", SME2).over(NREG).over(BHSD);
    t.inst("add", operands, "11000001 size 10 Zm:4 1010 four 011000 {Zdn} op=0", SME2).over(NREG).over(BHSD);
    t.inst("sqdmulh", operands, "11000001 size 10 Zm:4 1010 four 100000 {Zdn} op=0", SME2).over(NREG).over(BHSD);
    t.inst("op o2: fmax 0 0, fmin 0 1, fmaxnm 1 0, fminnm 1 1", operands, MULTI_Z_Z_FMINMAX_SM, SME2).over(NREG).over(HSD).fp();
    t.inst("op o2: bfmax 0 0, bfmin 0 1, bfmaxnm 1 0, bfminnm 1 1", operands, MULTI_Z_Z_FMINMAX_SM, SVE_B16B16 & SME2).over(NREG).fix(BFLOAT).fp();
    t.inst("fscale", operands, MULTI_Z_Z_FSCALE_SM, FP8 & SME2).over(NREG).over(HSD).fp();
    t.inst("bfscale", operands, MULTI_Z_Z_FSCALE_SM, SVE_BFSCALE & SME2).over(NREG).fix(BFLOAT).fp();

    // Destructive, with a list: multi_z_z_minmax_mm, multi_z_z_shift_mm and multi_z_z_sqdmulh_mm
    let operands = [rw(zdn), zdn, zm];
    t.inst("opc U: smax 00 0, umax 00 1, smin 01 0, umin 01 1", operands, "11000001 size 1 {Zm} 01011 four 0000 opc {Zdn} U", SME2).over(NREG).over(BHSD);
    t.inst("U: srshl 0, urshl 1", operands, "11000001 size 1 {Zm} 01011 four 010 opc=001 {Zdn} U", SME2).over(NREG).over(BHSD);
    t.inst("sqdmulh", operands, "11000001 size 1 {Zm} 01011 four 100000 {Zdn} op=0", SME2).over(NREG).over(BHSD);
    t.inst("opc o2: fmax 00 0, fmin 00 1, fmaxnm 01 0, fminnm 01 1", operands, MULTI_Z_Z_FMINMAX_MM, SME2).over(NREG).over(HSD).fp();
    t.inst("opc o2: bfmax 00 0, bfmin 00 1, bfmaxnm 01 0, bfminnm 01 1", operands, MULTI_Z_Z_FMINMAX_MM, SVE_B16B16 & SME2).over(NREG).fix(BFLOAT).fp();
    t.inst("opc o2: famax 10 0, famin 10 1", operands, MULTI_Z_Z_FMINMAX_MM, FAMINMAX & SME2).over(NREG).over(HSD).fp();
    t.inst("fscale", operands, MULTI_Z_Z_FSCALE_MM, FP8 & SME2).over(NREG).over(HSD).fp();
    t.inst("bfscale", operands, MULTI_Z_Z_FSCALE_MM, SVE_BFSCALE & SME2).over(NREG).fix(BFLOAT).fp();

    // multi_select_int and multi_clamp_int
    t.inst("sel", [w(zd.t()), PNV.plus(8), zn.t(), zm], "11000001 size 1 {Zm} four 100 PNv:3 {Zn} 0 {Zd} 0", SME2).over(NREG).over(BHSD);
    t.inst("U: sclamp 0, uclamp 1", [rw(zd.t()), ZN.t(), ZM.t()], "11000001 size 1 Zm 1100 four 1 Zn {Zd} U", SME2).over(NREG).over(BHSD);
    t.inst("fclamp", [rw(zd.t()), ZN.t(), ZM.t()], MULTI_FCLAMP, SME2).over(NREG).over(HSD).fp();
    t.inst("bfclamp", [rw(zd.t()), ZN.t(), ZM.t()], MULTI_FCLAMP, SVE_B16B16 & SME2).over(NREG).fix(BFLOAT).fp();

    // multi_z_z_long_zip and multi_z_z_zip
    let (zd2, zd4, zn2, zn4) = (list(ZD, 2), list(ZD, 4), list(ZN, 2), list(ZN, 4));
    t.inst("op: zip 0, uzp 1", [w(zd2.q()), ZN.q(), ZM.q()], "11000001 001 Zm 110101 Zn Zd[4:1] op", SME2);
    t.inst("op: zip 0, uzp 1", [w(zd2.t()), ZN.t(), ZM.t()], "11000001 size 1 Zm 110100 Zn Zd[4:1] op", SME2).over(BHSD);
    t.inst("op: zip 0, uzp 1", [w(zd4.q()), zn4.q()], "11000001 00110111 111000 Zn[4:2] 00 Zd[4:2] op 0", SME2);
    t.inst("op: zip 0, uzp 1", [w(zd4.t()), zn4.t()], "11000001 size 110110 111000 Zn[4:2] 00 Zd[4:2] op 0", SME2).over(BHSD);

    // multi_fpint_cvrt, multi_intfp_cvrt and multi_frint
    t.inst("U: fcvtzs 0, fcvtzu 1", [w(zd.s()), zn.s()], "11000001 001 four 0001 111000 {Zn} U {Zd} 0", SME2).over(NREG).fp();
    t.inst("U: scvtf 0, ucvtf 1", [w(zd.s()), zn.s()], "11000001 001 four 0010 111000 {Zn} U {Zd} 0", SME2).over(NREG).fp();
    t.inst("opc: frintn 000, frintp 001, frintm 010, frinta 100", [w(zd.s()), zn.s()], "11000001 size=10 1 four 1 opc 111000 {Zn} 0 {Zd} 0", SME2)
        .over(NREG).fp();

    // multi_qrshr
    t.inst("op U: sqrshr 0 0, uqrshr 0 1, sqrshru 1 0", [w(ZD.h()), zn2.s(), SHIFT.subtracted_from(16)], "11000001 111 op shift:4 110101 Zn[4:1] U Zd", SME2);
    t.inst("N op U: sqrshr 0 0 0, uqrshr 0 0 1, sqrshru 0 1 0, sqrshrn 1 0 0, uqrshrn 1 0 1, sqrshrun 1 1 0",
        [w(ZD.t()), zn4.tb(), SHIFT.subtracted_from("<bits>")], "11000001 tsize 1 shift[4:0] 11011 N Zn[4:2] op U Zd", SME2)
        .over("<T> <Tb> <bits> tsize: b s 32 01, h d 64 (1 shift[5])");
    // multi2_narrow_fp_cvrt and multi_narrow_int_cvrt
    t.inst("op N: fcvt 0 0, fcvtn 0 1, bfcvt 1 0, bfcvtn 1 1", [w(ZD.h()), zn2.s()], "11000001 0 op 100000 111000 Zn[4:1] N Zd", SME2).fp();
    t.inst("op U: sqcvt 0 0, uqcvt 0 1, sqcvtu 1 0", [w(ZD.h()), zn2.s()], "11000001 0 op 100011 111000 Zn[4:1] U Zd", SME2);
    t.inst("op N U: sqcvt 0 0 0, uqcvt 0 0 1, sqcvtn 0 1 0, uqcvtn 0 1 1, sqcvtu 1 0 0, sqcvtun 1 1 0",
        [w(ZD.t()), zn4.tb()], "11000001 sz op 110011 111000 Zn[4:2] N U Zd", SME2).over("<T> <Tb> sz: b s 0, h d 1");
    // multi_wide_int
    t.inst("U: sunpk 0, uunpk 1", [w(zd2.t()), ZN.tb()], "11000001 size 100101 111000 Zn Zd[4:1] U", SME2).over(WIDENING);
    t.inst("U: sunpk 0, uunpk 1", [w(zd4.t()), zn2.tb()], "11000001 size 110101 111000 Zn[4:1] 0 Zd[4:2] 0 U", SME2).over(WIDENING);
}
