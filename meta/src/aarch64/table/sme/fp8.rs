//! Conversions between lists of vectors and 8-bit floats.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // multi_narrow_fp8_cvrt and multi2_wide_fp8_cvrt
    t.inst("op: fcvt 0, bfcvt 1", [w(ZD.b()), list(ZN.h(), 2)], "11000001 0 op 100100 111000 Zn[4:1] 0 Zd", FP8 & SME2).fp8();
    t.inst("N: fcvt 0, fcvtn 1", [w(ZD.b()), list(ZN.s(), 4)], "11000001 00110100 111000 Zn[4:2] 0 N Zd", FP8 & SME2).fp8();
    t.inst("opc L: f1cvt 00 0, f1cvtl 00 1, bf1cvt 01 0, bf1cvtl 01 1, f2cvt 10 0, f2cvtl 10 1, bf2cvt 11 0, bf2cvtl 11 1",
        [w(list(ZD.h(), 2)), ZN.b()], "11000001 opc 100110 111000 Zn Zd[4:1] L", FP8 & SME2).fp8();
}
