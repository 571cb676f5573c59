//! FEAT_CSSC: common short sequences.

use super::*;

const MINMAX_IMM: &str = "sf op=0 S=0 1000111 opc imm8 Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc: smax 0000, smin 0010", [w(RD), RN, SIMM], MINMAX_IMM, CSSC).over(SF).fix("imm8=simm:8");
    t.inst("opc: umax 0001, umin 0011", [w(RD), RN, IMM], MINMAX_IMM, CSSC).over(SF).fix("imm8=imm:8");
    t.inst("opcode: smax 011000, umax 011001, smin 011010, umin 011011", [w(RD), RN, RM], DP_2SRC, CSSC).over(SF).fix("S=0");
    t.inst("opcode: ctz 000110, cnt 000111, abs 001000", [w(RD), RN], DP_1SRC, CSSC).over(SF).fix("opcode2=00000");
}
