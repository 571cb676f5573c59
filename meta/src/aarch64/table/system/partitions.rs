//! Physical address spaces, and MPAM's partitions of the memory system.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.alias("apas", [XT], "sys", "op1=110 CRn=0111 CRm=0000 op2=000");
    t.alias("mlbi", [word("<op>")], "sys", "op1=100 CRn=0111 CRm=0000 Rt=11111").requires(MPAMV2).over("<op> op2: alle1 100, vmalle1 101");
    t.alias("mlbi", [word("<op>"), XT], "sys", "op1=100 CRn=0111 CRm=0000").requires(MPAMV2).over("<op> op2: vpide1 110, vpmge1 111");
}
