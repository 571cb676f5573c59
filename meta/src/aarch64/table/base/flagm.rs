//! FEAT_FlagM and FEAT_FlagM2: changes of the flags.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("rmif", [XN, IMM, IMM2], "sf=1 op=0 S=1 11010000 imm:6 00001 Rn o2=0 imm2:4", FLAGM).updates(NZCV);
    t.inst("sz: setf8 0, setf16 1", [WN], "sf=0 op=0 S=1 11010000 opcode2=000000 sz 0010 Rn o3=0 1101", FLAGM).writes(N | Z | V);
    t.inst("op1 CRm op2: cfinv 000 0000 000", [], PSTATE, FLAGM).updates(C);
    t.inst("op1 CRm op2: xaflag 000 0000 001", [], PSTATE, ALTNZCV).reads(Z | C).sets_flags();
    t.inst("op1 CRm op2: axflag 000 0000 010", [], PSTATE, ALTNZCV).reads(Z | C | V).sets_flags();
}
