//! SVE2's integer instructions, but for those that multiply, widen or narrow.

use super::*;

const INTX_SHIFT_INSERT: &str = "01000101 tszh 0 tszl imm3 11110 op Zn Zd";
const INT_PERM_TBL_3SRC: &str = "00000101 size 1 Zm 00101 op Zn Zd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_intx_pred_arith_binary
    t.inst("R S: <su>hadd 0 0, <su>hsub 0 1, <su>rhadd 1 0, <su>hsubr 1 1", destructive(), "01000100 size 010 R S U 100 Pg:3 Zm Zdn", SVE2 | SME)
        .over(SU).over(BHSD).prefixable();
    // sve_intx_pred_arith_binary_sat
    t.inst("op S U: sqadd 0 0 0, uqadd 0 0 1, sqsub 0 1 0, uqsub 0 1 1, suqadd 1 0 0, usqadd 1 0 1, sqsubr 1 1 0, uqsubr 1 1 1",
        destructive(), "01000100 size 011 op S U 100 Pg:3 Zm Zdn", SVE2 | SME).over(BHSD).prefixable();
    t.inst("opc U: addp 00 1, smaxp 10 0, umaxp 10 1, sminp 11 0, uminp 11 1", destructive(), INTX_ARITH_BINARY_PAIRS, SVE2 | SME)
        .over(BHSD).prefixable_unpredicated();
    t.inst("op: urecpe 0, ursqrte 1", merging(), INTX_PRED_ARITH_UNARY, SVE2 | SME).fix("Q=0 Z=0 <T>=s size=10").prefixable();
    t.inst("op: sqabs 0, sqneg 1", merging(), INTX_PRED_ARITH_UNARY, SVE2 | SME).fix("Q=1 Z=0").over(BHSD).prefixable();
    // sve_intx_aba
    t.inst("U: saba 0, uaba 1", [rw(ZDA.t()), ZN.t(), ZM.t()], "01000101 size 0 Zm 11111 U Zn Zda", SVE2 | SME).over(BHSD).prefixable();
    // sve_intx_adc_long
    t.inst("size: adcl<bt> (0 sz), sbcl<bt> (1 sz)", [rw(ZDA.t()), ZN.t(), ZM.t()], "01000101 size 0 Zm 11010 T Zn Zda", SVE2 | SME)
        .over(BOTTOM_TOP).over("<T> sz: s 0, d 1").prefixable();
    // sve_intx_cadd
    t.inst("op: cadd 0, sqcadd 1", [rw(ZDN.t()), ZDN.t(), ZM.t(), ROT.times(180).plus(90)], "01000101 size 00000 op 11011 rot:1 Zm Zdn", SVE2 | SME)
        .over(BHSD).prefixable();

    // sve_intx_bin_pred_shift_sat_round
    t.inst("Q R N: <su>rshl 0 0 1, <su>rshlr 0 1 1, <su>qshl 1 0 0, <su>qrshl 1 0 1, <su>qshlr 1 1 0, <su>qrshlr 1 1 1",
        destructive(), "01000100 size 00 Q R N U 100 Pg:3 Zm Zdn", SVE2 | SME).over(SU).over(BHSD).prefixable();
    t.inst("opc L U: sqshl 01 1 0, uqshl 01 1 1, sqshlu 11 1 1", [rw(ZDN.t()), PG.m(), ZDN.t(), IMM], INT_BIN_PRED_SHIFT_0, SVE2 | SME)
        .over(SHIFT_LEFT).prefixable();
    t.inst("opc L U: srshr 11 0 0, urshr 11 0 1", [rw(ZDN.t()), PG.m(), ZDN.t(), right_shift()], INT_BIN_PRED_SHIFT_0, SVE2 | SME)
        .over(SHIFT_RIGHT).prefixable();
    // sve_intx_sra
    t.inst("R U: ssra 0 0, usra 0 1, srsra 1 0, ursra 1 1", [rw(ZDA.t()), ZN.t(), right_shift()], "01000101 tszh 0 tszl imm3 1110 R U Zn Zda", SVE2 | SME)
        .over(SHIFT_RIGHT).prefixable();
    t.inst("op: sri 0", [rw(ZD.t()), ZN.t(), right_shift()], INTX_SHIFT_INSERT, SVE2 | SME).over(SHIFT_RIGHT);
    t.inst("op: sli 1", [rw(ZD.t()), ZN.t(), IMM], INTX_SHIFT_INSERT, SVE2 | SME).over(SHIFT_LEFT);

    // sve_int_rotate_imm
    t.inst("xar", [rw(ZDN.t()), ZDN.t(), ZM.t(), right_shift()], "00000100 tszh 1 tszl imm3 001101 Zm Zdn", SVE2 | SME).over(SHIFT_RIGHT).prefixable();
    // sve_int_tern_log
    t.inst("opc o2: eor3 00 0, bsl 00 1, bcax 01 0, bsl1n 01 1, bsl2n 10 1, nbsl 11 1",
        [rw(ZDN.d()), ZDN.d(), ZM.d(), ZK.d()], "00000100 opc 1 Zm 00111 o2 Zk Zdn", SVE2 | SME).prefixable();
    // sve_intx_eorx
    t.inst("tb: eorbt 0, eortb 1", [rw(ZD.t()), ZN.t(), ZM.t()], "01000101 size 0 Zm 10010 tb Zn Zd", SVE2 | SME).over(BHSD).prefixable();
    // sve_intx_perm_bit
    t.inst("opc: bext 00, bdep 01, bgrp 10", constructive(), "01000101 size 0 Zm 1011 opc Zn Zd", (SVE & SVE_BITPERM) | SSVE_BITPERM).over(BHSD);

    t.inst("U eq: whilege 0 0, whilegt 0 1, whilehs 1 0, whilehi 1 1", [w(PD.t()), RN, RM], INT_WHILE_RR, SVE2 | SME)
        .fix("lt=0").over(BHSD).over(SF).sets_flags();
    // sve_int_whilenc
    t.inst("rw: whilewr 0, whilerw 1", [w(PD.t()), XN, XM], "00100101 size 1 Rm 001100 Rn rw Pd:4", SVE2 | SME).over(BHSD).sets_flags();
    // sve_intx_match
    t.inst("op: match 0, nmatch 1", [w(PD.t()), PG.z(), ZN.t(), ZM.t()], "01000101 size 1 Zm 100 Pg:3 Zn op Pd:4", SVE2)
        .over("<T> size: b 00, h 01").sets_flags();
    // sve_intx_histcnt and sve_intx_histseg
    t.inst("histcnt", [w(ZD.t()), PG.z(), ZN.t(), ZM.t()], "01000101 size 1 Zm 110 Pg:3 Zn Zd", SVE2).over(S_OR_D);
    t.inst("histseg", [w(ZD.b()), ZN.b(), ZM.b()], "01000101 size=00 1 Zm 101000 Zn Zd", SVE2);

    // sve_intx_perm_extract_i and sve_intx_perm_splice
    t.inst("ext", [w(ZD.b()), list(ZN.b(), 2), IMM], "00000101 011 imm[7:3] 000 imm[2:0] Zn Zd", SVE2 | SME);
    t.inst("splice", [w(ZD.t()), PV, list(ZN.t(), 2)], "00000101 size 101101 100 Pv:3 Zn Zd", SVE2 | SME).over(BHSD);
    t.inst("op: tbl 0", [w(ZD.t()), list(ZN.t(), 2), ZM.t()], INT_PERM_TBL_3SRC, SVE2 | SME).over(BHSD);
    t.inst("op: tbx 1", [rw(ZD.t()), ZN.t(), ZM.t()], INT_PERM_TBL_3SRC, SVE2 | SME).over(BHSD);
}
