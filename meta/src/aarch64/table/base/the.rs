//! FEAT_THE: atomic operations on translation tables, which read, check and write.

use super::*;

const SOFTWARE: Axis = "<s> S: - 0, s 1";
const OPERATIONS: Axis = "<op> o3 opc: clr 1 001, swp 1 010, set 1 011";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let base = at(XN_SP);
    t.inst("rcw<s><op><a><l>", [XS, w(XT), base], MEMOP, THE).fix("size=(0 S) VR=0").over(SOFTWARE).over(OPERATIONS).over(ORDER)
        .loads_and_stores(8).aligned().sets_flags();
    t.inst("rcw<s><op>p<a><l>", [rw(XT).nozr(), rw(XT2).nozr(), base], MEMOP_128, D128 & THE).over(SOFTWARE).over(OPERATIONS).over(ORDER)
        .loads_and_stores(16).aligned().distinct([XT, XT2]).sets_flags();
    t.inst("rcw<s>cas<a><l>", [rw(XS), XT, base], "0 S 011001 A R 1 Rs 000010 Rn Rt", THE).over(SOFTWARE).over(ORDER)
        .loads_and_stores(8).aligned().sets_flags();
    t.inst("rcw<s>casp<a><l>", [rw(XS), XS.plus(1), XT, XT.plus(1), base], "0 S 011001 A R 1 Rs[4:1] 0 000011 Rn Rt[4:1] 0", D128 & THE)
        .over(SOFTWARE).over(ORDER).loads_and_stores(16).aligned().sets_flags();
}
