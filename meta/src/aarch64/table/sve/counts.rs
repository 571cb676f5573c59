//! SVE's counts of elements, of active elements and of the vector's bytes.

use super::*;

const INT_PRED_PATTERN_B: &str = "00000100 size 1 sf imm:4 1111 D U pattern:5 Rdn";
const INT_COUNT_R_SAT: &str = "00100101 size 1010 D U 10001 sf op=0 Pm:4 Rdn";

const ELEMENT: Axis = "<b> <T> size: b b 00, h h 01, w s 10, d d 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_int_arith_vl and sve_int_read_vl_a
    t.inst("op: addvl 0, addpl 1", [w(XD_SP), XN_SP, SIMM], "00000100 0 op 1 Rn 01010 simm:6 Rd", SVE | SME);
    t.inst("rdvl", [w(XD), SIMM], "00000100 1 op=0 1 opc2=11111 01010 simm:6 Rd", SVE | SME);

    let pattern = opt(modified(PATTERN, "mul", opt(IMM.plus(1))));
    // sve_int_count
    t.inst("size: cntb 00, cnth 01, cntw 10, cntd 11", [w(XD), pattern], "00000100 size 10 imm:4 11100 op=0 pattern:5 Rd", SVE | SME);
    // sve_int_countvlv0
    t.inst("D U: sqinc<b> 0 0, uqinc<b> 0 1, sqdec<b> 1 0, uqdec<b> 1 1", [rw(ZDN.t()), pattern], "00000100 size 10 imm:4 1100 D U pattern:5 Zdn", SVE | SME)
        .over(ELEMENT).except("size=00").prefixable();
    // sve_int_countvlv1
    t.inst("D: inc<b> 0, dec<b> 1", [rw(ZDN.t()), pattern], "00000100 size 11 imm:4 11000 D pattern:5 Zdn", SVE | SME)
        .over(ELEMENT).except("size=00").prefixable();
    // sve_int_pred_pattern_a
    t.inst("D: inc<b> 0, dec<b> 1", [rw(XDN), pattern], "00000100 size 11 imm:4 11100 D pattern:5 Rdn", SVE | SME).over(ELEMENT);
    t.inst("D: sqinc<b> 0, sqdec<b> 1", [rw(XDN), WDN, pattern], INT_PRED_PATTERN_B, SVE | SME).fix("U=0 sf=0").over(ELEMENT);
    t.inst("D: sqinc<b> 0, sqdec<b> 1", [rw(XDN), pattern], INT_PRED_PATTERN_B, SVE | SME).fix("U=0 sf=1").over(ELEMENT);
    t.inst("D: uqinc<b> 0, uqdec<b> 1", [rw(RDN), pattern], INT_PRED_PATTERN_B, SVE | SME).fix("U=1").over(SF).over(ELEMENT);

    t.inst("opc: cntp 000", [w(XD), PG, PN.t()], INT_PCOUNT_PRED, SVE | SME).over(BHSD);
    // sve_int_count_r
    t.inst("D: incp 0, decp 1", [rw(XDN), PM.t()], "00100101 size 1011 op=0 D 10001 opc2=00 Pm:4 Rdn", SVE | SME).over(BHSD);
    t.inst("D: sqincp 0, sqdecp 1", [rw(XDN), PM.t(), WDN], INT_COUNT_R_SAT, SVE | SME).fix("U=0 sf=0").over(BHSD);
    t.inst("D: sqincp 0, sqdecp 1", [rw(XDN), PM.t()], INT_COUNT_R_SAT, SVE | SME).fix("U=0 sf=1").over(BHSD);
    t.inst("D: uqincp 0, uqdecp 1", [rw(RDN), PM.t()], INT_COUNT_R_SAT, SVE | SME).fix("U=1").over(SF).over(BHSD);
    // sve_int_count_v
    t.inst("D: incp 0, decp 1", [rw(ZDN.t()), PM.t()], "00100101 size 1011 op=0 D 10000 opc2=00 Pm:4 Zdn", SVE | SME).over(HSD).prefixable();
    // sve_int_count_v_sat
    t.inst("D U: sqincp 0 0, uqincp 0 1, sqdecp 1 0, uqdecp 1 1", [rw(ZDN.t()), PM.t()], "00100101 size 1010 D U 10000 opc=00 Pm:4 Zdn", SVE | SME)
        .over(HSD).prefixable();
}
