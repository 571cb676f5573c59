//! SVE's integer arithmetic, logic, shifts and reductions.

use super::*;

const INT_BIN_CONS_SHIFT_B: &str = "00000100 tszh 1 tszl imm3 1001 opc Zn Zd";
const INT_REDUCE_0: &str = "00000100 size 0000 op=0 U 001 Pg:3 Zn Rd";
const INT_BIN_CONS_MISC_0_A: &str = "00000100 opc 1 Zm 1010 msz Zn Zd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: add 000, sub 001, subr 011", destructive(), INT_BIN_PRED_ARIT_0, SVE | SME).over(BHSD).prefixable();
    // sve_int_bin_pred_arit_1
    t.inst("opc U: smax 00 0, umax 00 1, smin 01 0, umin 01 1, sabd 10 0, uabd 10 1", destructive(), "00000100 size 001 opc U 000 Pg:3 Zm Zdn", SVE | SME)
        .over(BHSD).prefixable();
    // sve_int_bin_pred_arit_2
    t.inst("H U: mul 0 0, smulh 1 0, umulh 1 1", destructive(), "00000100 size 0100 H U 000 Pg:3 Zm Zdn", SVE | SME).over(BHSD).prefixable();
    // sve_int_bin_pred_div
    t.inst("R U: sdiv 0 0, udiv 0 1, sdivr 1 0, udivr 1 1", destructive(), "00000100 size 0101 R U 000 Pg:3 Zm Zdn", SVE | SME).over(S_OR_D).prefixable();
    // sve_int_bin_pred_log
    t.inst("opc: orr 000, eor 001, and 010, bic 011", destructive(), "00000100 size 011 opc 000 Pg:3 Zm Zdn", SVE | SME).over(BHSD).prefixable();
    // sve_int_mlas_vvv_pred
    t.inst("op: mla 0, mls 1", [rw(ZDA.t()), PG.m(), ZN.t(), ZM.t()], "00000100 size 0 Zm 01 op Pg:3 Zn Zda", SVE | SME).over(BHSD).prefixable();
    // sve_int_mladdsub_vvv_pred
    t.inst("op: mad 0, msb 1", [rw(ZDN.t()), PG.m(), ZM.t(), ZA_ADDEND.t()], "00000100 size 0 Zm 11 op Pg:3 Za Zdn", SVE | SME).over(BHSD).prefixable();

    t.inst("<b> opc: sxtb b 000, uxtb b 001, sxth h 010, uxth h 011, sxtw w 100, uxtw w 101", merging(), INT_UN_PRED_ARIT_0, SVE | SME)
        .fix("M=1").over(EXTENDED).prefixable();
    t.inst("opc: abs 110, neg 111", merging(), INT_UN_PRED_ARIT_0, SVE | SME).fix("M=1").over(BHSD).prefixable();
    t.inst("opc: cls 000, clz 001, cnt 010, cnot 011, not 110", merging(), INT_UN_PRED_ARIT_1, SVE | SME).fix("M=1").over(BHSD).prefixable();

    t.inst("opc: add 000, sub 001, sqadd 100, uqadd 101, sqsub 110, uqsub 111", constructive(), INT_BIN_CONS_ARIT_0, SVE | SME).over(BHSD).cancels("sub sqsub uqsub");
    // sve_int_bin_cons_log
    t.inst("opc: and 00, orr 01, eor 10, bic 11", [w(ZD.d()), ZN.d(), ZM.d()], "00000100 opc 1 Zm 001100 Zn Zd", SVE | SME).cancels("eor bic");
    t.alias("mov", [ZD.d(), ZN.d()], "orr", "Zm=Zn");
    t.spelling("opc: and 00, orr 01, eor 10, bic 11", constructive(), "and orr eor bic", "").over(BHS);

    t.inst("U: sdot 0, udot 1", [rw(ZDA.t()), ZN.tb(), ZM.tb()], INTX_DOT, SVE | SME).over(FOUR_WAY).prefixable();
    t.inst("U: sdot 0, udot 1", [rw(ZDA.t()), ZN.tb(), ZM.tb().lane(INDEX)], INTX_DOT_BY_INDEXED_ELEM, SVE | SME).over(INDEXED_FOUR_WAY).prefixable();

    let shifted_by = |amount| [rw(ZDN.t()), PG.m(), ZDN.t(), amount];
    t.inst("opc L U: asr 00 0 0, lsr 00 0 1, asrd 01 0 0", shifted_by(right_shift()), INT_BIN_PRED_SHIFT_0, SVE | SME).over(SHIFT_RIGHT).prefixable();
    t.inst("opc L U: lsl 00 1 1", shifted_by(IMM), INT_BIN_PRED_SHIFT_0, SVE | SME).over(SHIFT_LEFT).prefixable();
    // sve_int_bin_pred_shift_1
    t.inst("R L U: asr 0 0 0, lsr 0 0 1, lsl 0 1 1, asrr 1 0 0, lsrr 1 0 1, lslr 1 1 1", destructive(), "00000100 size 010 R L U 100 Pg:3 Zm Zdn", SVE | SME)
        .over(BHSD).prefixable();
    // sve_int_bin_pred_shift_2
    t.inst("L U: asr 0 0, lsr 0 1, lsl 1 1", shifted_by(ZM.d()), "00000100 size 011 R=0 L U 100 Pg:3 Zm Zdn", SVE | SME).over(BHS).prefixable();
    // sve_int_bin_cons_shift_a
    t.inst("opc: asr 00, lsr 01, lsl 11", [w(ZD.t()), ZN.t(), ZM.d()], "00000100 size 1 Zm 1000 opc Zn Zd", SVE | SME).over(BHS);
    t.inst("opc: asr 00, lsr 01", [w(ZD.t()), ZN.t(), right_shift()], INT_BIN_CONS_SHIFT_B, SVE | SME).over(SHIFT_RIGHT);
    t.inst("opc: lsl 11", [w(ZD.t()), ZN.t(), IMM], INT_BIN_CONS_SHIFT_B, SVE | SME).over(SHIFT_LEFT);

    t.inst("U: saddv 0", [w(DD), PG, ZN.t()], INT_REDUCE_0, SVE | SME).over(BHS);
    t.inst("U: uaddv 1", [w(DD), PG, ZN.t()], INT_REDUCE_0, SVE | SME).over(BHSD);
    // sve_int_reduce_1
    t.inst("op U: smaxv 0 0, umaxv 0 1, sminv 1 0, uminv 1 1", [w(FD), PG, ZN.t()], "00000100 size 0010 op U 001 Pg:3 Zn Rd", SVE | SME).over(BHSD);
    // sve_int_reduce_2
    t.inst("opc: orv 00, eorv 01, andv 10", [w(FD), PG, ZN.t()], "00000100 size 0110 opc 001 Pg:3 Zn Rd", SVE | SME).over(BHSD);

    // sve_int_movprfx_pred
    t.inst("movprfx", [w(ZD.t()), PG.zm(), ZN.t()], "00000100 size 010 opc=00 M 001 Pg:3 Zn Zd", SVE | SME).over(PREDICATION).over(BHSD);
    // sve_int_bin_cons_misc_0_d
    t.inst("movprfx", [w(ZD), ZN], "00000100 opc=00 1 opc2=00000 101111 Zn Zd", SVE | SME);

    // sve_int_index_ii, sve_int_index_ri, sve_int_index_ir and sve_int_index_rr
    t.inst("index", [w(ZD.t()), SIMM, SIMM2], "00000100 size 1 simm2:5 010000 simm:5 Zd", SVE | SME).over(BHSD);
    t.inst("index", [w(ZD.t()), RN, SIMM], "00000100 size 1 simm:5 010001 Rn Zd", SVE | SME).over(BHSD_GENERAL);
    t.inst("index", [w(ZD.t()), SIMM, RM], "00000100 size 1 Rm 010010 simm:5 Zd", SVE | SME).over(BHSD_GENERAL);
    t.inst("index", [w(ZD.t()), RN, RM], "00000100 size 1 Rm 010011 Rn Zd", SVE | SME).over(BHSD_GENERAL);

    t.inst("adr", [w(ZD.d()), mem(ZN.d(), extended(ZM.d(), opt(IMM)))], INT_BIN_CONS_MISC_0_A, SVE).fix("msz=imm:2")
        .over("<extend> opc: sxtw 00, uxtw 01").only_computes_address();
    t.inst("adr", [w(ZD.t()), mem(ZN.t(), lsl(ZM.t(), opt(SHIFT)))], INT_BIN_CONS_MISC_0_A, SVE).fix("msz=shift:2")
        .over("<T> opc: s 10, d 11").only_computes_address();
}
