//! SVE2's integer additions and shifts that widen or narrow.

use super::*;

const SHIFT_LONG: Axis = "<T> <Tb> tszh tszl imm3: h b 0 01 imm:3, s h 0 (1 imm[3]) imm:3, d s 1 imm[4:3] imm:3";
/// A result in the top elements keeps the bottom ones.
const NARROW_HALF: Axis = "<bt> T <access>: b 0 w, t 1 rw";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let long = [w(ZD.t()), ZN.tb(), ZM.tb()];
    // sve_intx_cons_arith_long
    t.inst("op S: <su>addl<bt> 0 0, <su>subl<bt> 0 1, <su>abdl<bt> 1 1", long, "01000101 size 0 Zm 00 op S U T Zn Zd", SVE2 | SME)
        .over(SU).over(BOTTOM_TOP).over(WIDENING);
    // sve_intx_cons_arith_wide
    t.inst("S: <su>addw<bt> 0, <su>subw<bt> 1", [w(ZD.t()), ZN.t(), ZM.tb()], "01000101 size 0 Zm 010 S U T Zn Zd", SVE2 | SME)
        .over(SU).over(BOTTOM_TOP).over(WIDENING);
    // sve_intx_clong
    t.inst("S tb: saddlbt 0 0, ssublbt 1 0, ssubltb 1 1", long, "01000101 size 0 Zm 1000 S tb Zn Zd", SVE2 | SME).over(WIDENING);
    // sve_intx_aba_long
    t.inst("U: sabal<bt> 0, uabal<bt> 1", [rw(ZDA.t()), ZN.tb(), ZM.tb()], "01000101 size 0 Zm 1100 U T Zn Zda", SVE2 | SME)
        .over(BOTTOM_TOP).over(WIDENING).prefixable();
    // sve_intx_accumulate_long_pairs
    t.inst("U: sadalp 0, uadalp 1", [rw(ZDA.t()), PG.m(), ZN.tb()], "01000100 size 00010 U 101 Pg:3 Zn Zda", SVE2 | SME).over(WIDENING).prefixable();
    // sve_intx_shift_long
    t.inst("U: sshll<bt> 0, ushll<bt> 1", [w(ZD.t()), ZN.tb(), IMM], "01000101 0 tszh 0 tszl imm3 1010 U T Zn Zd", SVE2 | SME)
        .over(BOTTOM_TOP).over(SHIFT_LONG);

    let half = accessed("<access>", ZD.t());
    // sve_intx_arith_narrow
    t.inst("S R: addhn<bt> 0 0, raddhn<bt> 0 1, subhn<bt> 1 0, rsubhn<bt> 1 1", [half, ZN.tb(), ZM.tb()], "01000101 size 1 Zm 011 S R T Zn Zd", SVE2 | SME)
        .over(NARROW_HALF).over(NARROWING);
    // sve_intx_extract_narrow
    t.inst("opc: sqxtn<bt> 00, uqxtn<bt> 01, sqxtun<bt> 10", [half, ZN.tb()], "01000101 0 tszh 1 tszl 000010 opc T Zn Zd", SVE2 | SME)
        .over(NARROW_HALF).over("<T> <Tb> tszh tszl: b h 0 01, h s 0 10, s d 1 00");
    // sve_intx_shift_narrow
    t.inst("op U R: sqshrun<bt> 0 0 0, sqrshrun<bt> 0 0 1, shrn<bt> 0 1 0, rshrn<bt> 0 1 1
        sqshrn<bt> 1 0 0, sqrshrn<bt> 1 0 1, uqshrn<bt> 1 1 0, uqrshrn<bt> 1 1 1",
        [half, ZN.tb(), right_shift()], "01000101 0 tszh 1 tszl imm3 00 op U R T Zn Zd", SVE2 | SME).over(NARROW_HALF).over(SHIFT_NARROW);
}
