//! Branch records and instrumentation trace.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.alias("brb", [word("<op>")], "sys", "op1=001 CRn=0111 CRm=0010 Rt=11111").requires(BRBE).over("<op> op2: iall 100, inj 101");
    t.alias("trcit", [XT], "sys", "op1=011 CRn=0111 CRm=0010 op2=111").requires(ITE);
}
