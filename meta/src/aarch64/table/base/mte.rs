//! FEAT_MTE: memory tags.

use super::*;

const LDSTTAGS: &str = "11011001 opc 1 imm9 op2 Rn Rt";
const INDEXING: Axis = "<indexing> imm9 op2: post simm[12:4] 01, offset simm[12:4] 10, pre simm[12:4] 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("op: addg 0, subg 1", [w(XD_SP), XN_SP, IMM, IMM2], "sf=1 op S=0 1000110 imm[9:4] op3=00 imm2:4 Rn Rd", MTE);
    t.inst("sf S opcode: subp 1 0 000000", [w(XD), XN_SP, XM_SP], DP_2SRC, MTE);
    t.inst("sf S opcode: subps 1 1 000000", [w(XD), XN_SP, XM_SP], DP_2SRC, MTE).sets_flags();
    t.synonym("cmpp", [XN_SP, XM_SP], "subps", "Rd=11111");
    t.inst("sf S opcode: irg 1 0 000100", [w(XD_SP), XN_SP, opt(XM)], DP_2SRC, MTE);
    t.inst("sf S opcode: gmi 1 0 000101", [w(XD), XN_SP, XM], DP_2SRC, MTE);

    t.inst("opc: stg 00, st2g 10", [XT_SP, indexed(XN_SP, SIMM)], LDSTTAGS, MTE).over(INDEXING).stores(UNBOUNDED);
    t.inst("opc <bytes>: stzg 01 16, stz2g 11 32", [XT_SP, indexed(XN_SP, SIMM)], LDSTTAGS, MTE).over(INDEXING).stores("<bytes>");
    t.inst("opc op2: ldg 01 00", [rw(XT), mem(XN_SP, opt(SIMM))], LDSTTAGS, MTE).fix("imm9=simm[12:4]").loads(16);
    t.inst("opc op2: stzgm 00 00, stgm 10 00", [XT, at(XN_SP)], LDSTTAGS, MTE).fix("imm9=000000000").stores(UNBOUNDED);
    t.inst("opc op2: ldgm 11 00", [w(XT), at(XN_SP)], LDSTTAGS, MTE).fix("imm9=000000000").loads(UNBOUNDED);
    t.inst("stgp", [XT, XT2, indexed(XN_SP, SIMM.late())], LDSTPAIR, MTE).fix("opc=01 VR=0 L=0 imm7=simm[10:4] <n>=-").over(PAIR_INDEXING).stores(16);
}
