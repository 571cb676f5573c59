//! SME2.3: lookups with indices of six bits.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("opc size: luti6 00001 00", [w(ZD.b()), ZT0, ZN], EXPAND_1DST, SME2P3);
    // expand_4dst3src_ctg and expand_4dst3src_nctg
    let zd = list(ZD, 4);
    t.inst("luti6", [w(zd.b()), ZT0, list(ZN, 3)], "11000000 10001010 000000 Zn:3 00 Zd[4:2] 00", SME2P3);
    t.inst("luti6", [w(zd.b().stride(4)), ZT0, list(ZN, 3)], "11000000 10011010 000000 Zn:3 00 Zd[4] 00 Zd[1:0]", SME2P3);
    // multi4_lut6_16_ctg and multi4_lut6_16_nctg
    let (entries, indices) = (list(ZN.h(), 2), list(ZM, 2).lane(INDEX));
    t.inst("luti6", [w(zd.h()), entries, indices], "11000001 0 index:1 1 Zm 111101 Zn Zd[4:2] 00", SME2P3);
    t.inst("luti6", [w(zd.h().stride(4)), entries, indices], "11000001 0 index:1 1 Zm 111111 Zn Zd[4] 00 Zd[1:0]", SME2P3);
}
