//! Branches, and addresses relative to the program counter.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("b", [LABEL], "op=0 00101 label[27:2]", BASE).flow(Flow::Jump);
    t.inst("bl", [LABEL], "op=1 00101 label[27:2]", BASE).flow(Flow::Call).implicit([w(X30)]);
    t.inst("o0 FEAT: b. 0 -, bc. 1 HBC", [COND, LABEL], "01010100 label[20:2] o0 cond:4", BASE).flow(Flow::Branch);
    t.inst("op: cbz 0, cbnz 1", [RT, LABEL], "sf 011010 op label[20:2] Rt", BASE).over(SF).flow(Flow::Branch);
    t.inst("op: tbz 0, tbnz 1", [XT, BIT, LABEL], "b5=bit[5] 011011 op bit[4:0] label[15:2] Rt", BASE).flow(Flow::Branch);
    t.alias("op: tbz 0, tbnz 1", [WT, BIT, LABEL], "tbz tbnz", "b5=0");

    t.inst("opc: br 0000", [XN], BRANCH_REG, BASE).fix("op3=000000 op4=00000").flow(Flow::Jump);
    t.inst("opc: blr 0001", [XN], BRANCH_REG, BASE).fix("op3=000000 op4=00000").flow(Flow::Call).implicit([w(X30)]);
    t.inst("opc: ret 0010", [XN], BRANCH_REG, BASE).fix("op3=000000 op4=00000").flow(Flow::Return);
    t.alias("ret", [], "ret", "Rn=11110");
    t.inst("opc: eret 0100, drps 0101", [], BRANCH_REG, BASE).fix("op3=000000 Rn=11111 op4=00000").flow(Flow::Return).sets_flags();

    t.inst("adr", [w(XD), LABEL], "op=0 immlo=label[1:0] 10000 immhi=label[20:2] Rd", BASE);
    t.inst("adrp", [w(XD), PAGE.times(4096)], "op=1 immlo=page[1:0] 10000 immhi=page[20:2] Rd", BASE);
}
