//! The move of a vector to ZT0, and lookups that fill four vectors of bytes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // move_to_zt
    t.inst("movt", [rw(ZT0.lane(mul_vl(INDEX))), ZT], "11000000 01001111 00 index:2 opc=0011111 Zt", SME_LUTV2);
    t.alias("movt", [ZT0, ZT], "movt", "index=0");
    // expand_4dst2src_ctg and expand_4dst2src_nctg
    t.inst("luti4", [w(list(ZD.b(), 4)), ZT0, list(ZN, 2)], "11000000 10001011 00 size=00 opc=00 Zn[4:1] 0 Zd[4:2] 00", SME_LUTV2);
    t.inst("luti4", [w(list(ZD.b(), 4).stride(4)), ZT0, list(ZN, 2)], "11000000 10011011 00 size=00 opc=00 Zn[4:1] 0 Zd[4] 00 Zd[1:0]", SME_LUTV2 & SME2P1);
}
