//! FEAT_D128: system registers and operations of 128 bits.

use super::*;

const SYSPAIRINSTRS: &str = "1101010101 L=0 01 op1:3 CRn=n:4 CRm=m:4 op2:3 Rt";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("msrr", [WRITTEN_SYSREG, XT, XT.plus(1)], "1101010101 L=0 destination:16 Rt[4:1] 0", D128);
    t.inst("mrrs", [w(XT), XT.plus(1), READ_SYSREG], "1101010101 L=1 source:16 Rt[4:1] 0", D128);
    t.inst("sysp", [OP1, CN, CM, OP2, XT, XT.plus(1)], SYSPAIRINSTRS, D128).fix("Rt=(Rt[4:1] 0)");
    t.inst("sysp", [OP1, CN, CM, OP2], SYSPAIRINSTRS, D128).fix("Rt=11111");
    t.spelling("sysp", [OP1, CN, CM, OP2, XZR, XZR], "sysp", "");
}
