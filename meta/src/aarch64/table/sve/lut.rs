//! Table lookups with indices of two or four bits.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let lut = || (SVE2 & LUT) | (LUT & SME2);
    let (bytes, indices) = (list(ZN.b(), 1), ZM.lane(INDEX));
    // sve_intx_lut2_16 and sve_intx_lut2_8
    t.inst("luti2", [w(ZD.h()), list(ZN.h(), 1), indices], "01000101 index[2:1] 1 Zm 101 index[0] 10 Zn Zd", lut());
    t.inst("luti2", [w(ZD.b()), bytes, indices], "01000101 index:2 1 Zm 101100 Zn Zd", lut());
    // sve_intx_lut4_16 and sve_intx_lut4_8
    t.inst("luti4", [w(ZD.h()), list(ZN.h(), "<n>"), indices], "01000101 index:2 1 Zm 1011 op 1 Zn Zd", lut()).over("<n> op: 2 0, 1 1");
    t.inst("luti4", [w(ZD.b()), bytes, indices], "01000101 index:1 11 Zm 101001 Zn Zd", lut());
}
