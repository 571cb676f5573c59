//! SVE's floating-point arithmetic and conversions.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: fadd 0000, fsub 0001, fmul 0010, fsubr 0011, fmaxnm 0100, fminnm 0101, fmax 0110, fmin 0111
        fabd 1000, fscale 1001, fmulx 1010, fdivr 1100, fdiv 1101", destructive(), FP_2OP_P_ZDS, SVE | SME).over(HSD).fp().prefixable();
    // sve_fp_2op_i_p_zds
    for (mnemonics, constants) in [
        ("opc: fadd 000, fsub 001, fsubr 011", [("i1=0", 0.5), ("i1=1", 1.0)]),
        ("opc: fmul 010", [("i1=0", 0.5), ("i1=1", 2.0)]),
        ("opc: fmaxnm 100, fminnm 101, fmax 110, fmin 111", [("i1=0", 0.0), ("i1=1", 1.0)]),
    ] {
        for (i1, constant) in constants {
            t.inst(mnemonics, [rw(ZDN.t()), PG.m(), ZDN.t(), float(constant)], "01100101 size 011 opc 100 Pg:3 0000 i1 Zdn", SVE | SME)
                .fix(i1).over(HSD).fp().prefixable();
        }
    }
    t.inst("opc: fadd 000, fsub 001, fmul 010, frecps 110, frsqrts 111", constructive(), FP_3OP_U_ZD, SVE | SME).over(HSD).fp();
    t.inst("fmul", [w(ZD.t()), ZN.t(), ZM.t().lane(INDEX)], FP_FMUL_BY_INDEXED_ELEM, SVE | SME).fix("o2=0").over(INDEXED).fp();

    t.inst("opc: fmla 00, fmls 01, fnmla 10, fnmls 11", [rw(ZDA.t()), PG.m(), ZN.t(), ZM.t()], FP_3OP_P_ZDS_A, SVE | SME).over(HSD).fp().prefixable();
    // sve_fp_3op_p_zds_b
    t.inst("opc: fmad 00, fmsb 01, fnmad 10, fnmsb 11", [rw(ZDN.t()), PG.m(), ZM.t(), ZA_ADDEND.t()], "01100101 size 1 Za 1 opc Pg:3 Zm Zdn", SVE | SME)
        .over(HSD).fp().prefixable();
    t.inst("op: fmla 0, fmls 1", [rw(ZDA.t()), ZN.t(), ZM.t().lane(INDEX)], FP_FMA_BY_INDEXED_ELEM, SVE | SME).fix("o2=0").over(INDEXED).fp().prefixable();

    // sve_fp_fcadd
    t.inst("fcadd", [rw(ZDN.t()), PG.m(), ZDN.t(), ZM.t(), ROT.times(180).plus(90)], "01100100 size 00000 rot:1 100 Pg:3 Zm Zdn", SVE | SME)
        .over(HSD).fp().prefixable();
    // sve_fp_fcmla
    t.inst("fcmla", [rw(ZDA.t()), PG.m(), ZN.t(), ZM.t(), ROT.times(90)], "01100100 size 0 Zm 0 rot:2 Pg:3 Zn Zda", SVE | SME).over(HSD).fp().prefixable();
    // sve_fp_fcmla_by_indexed_elem
    t.inst("fcmla", [rw(ZDA.t()), ZN.t(), ZM.t().lane(INDEX), ROT.times(90)], "01100100 size 1 opc 0001 rot:2 Zn Zda", SVE | SME)
        .over(INDEXED_COMPLEX).fp().prefixable();

    t.inst("opc: ftsmul 011", constructive(), FP_3OP_U_ZD, SVE).over(HSD).fp();
    // sve_fp_ftmad
    t.inst("ftmad", [rw(ZDN.t()), ZDN.t(), ZM.t(), IMM], "01100101 size 010 imm:3 100000 Zm Zdn", SVE).over(HSD).fp().prefixable();
    // sve_int_bin_cons_misc_0_c
    t.inst("fexpa", [w(ZD.t()), ZN.t()], "00000100 size 1 opc=00000 101110 Zn Zd", SVE | SSVE_FEXPA).over(HSD);
    // These raise nothing, but FPCR.AH decides what they do to a NaN. The first is sve_int_bin_cons_misc_0_b.
    t.inst("ftssel", constructive(), "00000100 size 1 Zm 10110 op=0 Zn Zd", SVE).over(HSD).reads(FPCR);
    t.inst("opc: fabs 100, fneg 101", merging(), INT_UN_PRED_ARIT_1, SVE | SME).fix("M=1").over(HSD).reads(FPCR).prefixable();

    // sve_fp_fast_red
    t.inst("opc: faddv 000, fmaxnmv 100, fminnmv 101, fmaxv 110, fminv 111", [w(FD), PG, ZN.t()], "01100101 size 000 opc 001 Pg:3 Zn Rd", SVE | SME)
        .over(HSD).fp();
    // sve_fp_2op_p_vd
    t.inst("fadda", [rw(FDN), PG, FDN, ZM.t()], "01100101 size 0110 opc=00 001 Pg:3 Zm Rdn", SVE).over(HSD).fp();

    // sve_fp_2op_u_zd
    t.inst("op: frecpe 0, frsqrte 1", [w(ZD.t()), ZN.t()], "01100101 size 00111 op 001100 Zn Zd", SVE | SME).over(HSD).fp();
    // sve_fp_2op_p_zd_a
    t.inst("opc: frintn 000, frintp 001, frintm 010, frintz 011, frinta 100, frintx 110, frinti 111",
        merging(), "01100101 size 000 opc 101 Pg:3 Zn Zd", SVE | SME).over(HSD).fp().prefixable();
    // sve_fp_2op_p_zd_b_1
    t.inst("opc: frecpx 00, fsqrt 01", merging(), "01100101 size 0011 opc 101 Pg:3 Zn Zd", SVE | SME).over(HSD).fp().prefixable();
    let converted = [w(ZD.t()), PG.m(), ZN.tb()];
    t.inst("fcvt", converted, FP_2OP_P_ZD_B_0, SVE | SME).over(FLOAT_TO_FLOAT).fp().prefixable();
    t.inst("U: scvtf 0, ucvtf 1", converted, FP_2OP_P_ZD_C, SVE | SME).over(INTEGER_TO_FLOAT).fp().prefixable();
    t.inst("U: fcvtzs 0, fcvtzu 1", converted, FP_2OP_P_ZD_D, SVE | SME).over(FLOAT_TO_INTEGER).fp().prefixable();
}
