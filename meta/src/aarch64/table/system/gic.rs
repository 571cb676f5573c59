//! FEAT_GCIE: commands to the interrupt controller.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.alias("gic", [word("<domain><op>"), XT], "sys", "CRn=1100").requires(GCIE).over("<domain> op1: cd 000, vd 100, ld 110")
        .over("<op> CRm op2: dis 0001 000, en 0001 001, pri 0001 010, aff 0001 011, pend 0001 100, rcfg 0001 101, di 0010 000, hm 0010 001");
    t.alias("gic", [word("cdeoi")], "sys", "op1=000 CRn=1100 CRm=0001 op2=111 Rt=11111").requires(GCIE);
    t.alias("gicr", [XT, word("<op>")], "sysl", "op1=000 CRn=1100 CRm=0011").requires(GCIE).over("<op> op2: cdia 000, cdnmia 001");
    t.alias("gsb", [word("<op>")], "sys", "op1=000 CRn=1100 CRm=0000 Rt=11111").requires(GCIE).over("<op> op2: sys 000, ack 001");
}
