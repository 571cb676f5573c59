//! FEAT_CPA: checked pointer arithmetic.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("op: addpt 0, subpt 1", [w(XD_SP), XN_SP, lsl(XM, opt(SHIFT))], "sf=1 op S=0 11010000 Rm 001 shift:3 Rn Rd", CPA);
    t.inst("op31 o0: maddpt 011 0, msubpt 011 1", [w(XD), XN, XM, XA], DP_3SRC, CPA).fix("sf=1");
}
