//! FEAT_LSE and FEAT_LSE128: atomic operations.

use super::*;

const OPERATIONS: Axis = "<op> opc: add 000, clr 001, eor 010, set 011, smax 100, smin 101, umax 110, umin 111";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let base = at(XN_SP);
    t.inst("cas<a><l><b>", [rw(RS), RT, base], "size 0010001 A 1 Rs R Rt2=11111 Rn Rt", LSE).over(BHWX).over(ORDER).loads_and_stores("<bytes>").aligned();
    t.inst("casp<a><l>", [rw(RS), RS.plus(1), RT, RT.plus(1), base], "0 sz 0010000 A 1 Rs[4:1] 0 R Rt2=11111 Rn Rt[4:1] 0", LSE)
        .over(SZ).over(ORDER).loads_and_stores("2*<bytes>").aligned();
    t.inst("VR o3: ld<op><a><l><b> 0 0", [RS, w(RT), base], MEMOP, LSE).over(BHWX).over(ORDER).over(OPERATIONS).loads_and_stores("<bytes>").aligned();
    t.alias("st<op><l><b>", [RS, base], "ld<op><a><l><b>", "A=0 Rt=11111");
    t.inst("VR o3 opc: swp<a><l><b> 0 1 000", [RS, w(RT), base], MEMOP, LSE).over(BHWX).over(ORDER).loads_and_stores("<bytes>").aligned();

    t.inst("o3 opc: ldclrp<a><l> 0 001, ldsetp<a><l> 0 011, swpp<a><l> 1 000", [rw(XT).nozr(), rw(XT2).nozr(), base], MEMOP_128, LSE128)
        .fix("S=0").over(ORDER).loads_and_stores(16).aligned().distinct([XT, XT2]);
}
