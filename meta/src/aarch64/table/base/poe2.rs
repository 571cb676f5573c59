//! FEAT_S1POE2 and FEAT_TEV: changes of the permission index.

use super::*;

const NB: Axis = "<nb> nb: - 0, nb 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let nb = word("<nb>");
    t.inst("tenter", [IMM, nb], "11010100 111000 nb 00000 imm:7 00000", TEV).over(NB).flow(Flow::Interrupt);
    t.inst("opc Rn op4: texit 0111 11111 00000", [nb], BRANCH_REG, TEV).fix("op3=(00000 nb)").over(NB).flow(Flow::Return);
    t.inst("op: tchangef 0, tchangeb 1", [w(XD), XN, nb], "11010101 10000 op nb 0000000 Rn Rd", POE2).over(NB);
    t.inst("op: tchangef 0, tchangeb 1", [w(XD), IMM, nb], "11010101 10010 op nb 00000 imm:7 Rd", POE2).over(NB);
}
