//! SVE2.3. The fields `unsigned` and `top` do not have the manual's names.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // sve_int_addqp and sve_int_addsubp
    t.inst("addqp", constructive(), "00000100 size 1 Zm 011110 Zn Zd", SVE2P3 | SME2P3).over(BHSD);
    t.inst("addsubp", constructive(), "00000100 size 1 Zm 011111 Zn Zd", SVE2P3 | SME2P3).over(BHSD);
    t.inst("opc U: subp 00 0", destructive(), INTX_ARITH_BINARY_PAIRS, SVE2P3 | SME2P3).over(BHSD).prefixable_unpredicated();
    // sve_abal
    t.inst("unsigned: sabal 0, uabal 1", [rw(ZDA.t()), ZN.tb(), ZM.tb()], "01000100 size 0 Zm 1101 unsigned 1 Zn Zda", SVE2P3 | SME2P3)
        .over(WIDENING).prefixable();
    t.inst("U: sdot 0, udot 1", [rw(ZDA.h()), ZN.b(), ZM.b()], INTX_DOT, SVE2P3 | SME2P3).fix("size=01").prefixable();
    t.inst("U: sdot 0, udot 1", [rw(ZDA.h()), ZN.b(), ZM.b().lane(INDEX)], INTX_DOT_BY_INDEXED_ELEM, SVE2P3 | SME2P3).over(INDEXED).fix("<T>=h").prefixable();

    let narrowed = [w(ZD.t()), list(ZN.tb(), 2), right_shift()];
    t.inst("op U R: sqrshrun 0 0 1, sqrshrn 1 0 1, uqrshrn 1 1 1", narrowed, INTX_MULTI_SHIFT_NARROW, SVE2P3 | SME2P3).over(SHIFT_NARROW).fix("<T>=b");
    t.inst("op U R: sqshrn 0 0 0, uqshrn 0 1 0, sqshrun 1 0 0", narrowed, INTX_MULTI_SHIFT_NARROW, SVE2P3 | SME2P3).over(SHIFT_NARROW);

    // sve_fp_fcvtzu_narrow
    t.inst("unsigned: fcvtzsn 0, fcvtzun 1", [w(ZD.t()), list(ZN.tb(), 2)], "01100101 size 001101 00110 unsigned Zn[4:1] 0 Zd", SVE2P3 | SME2P3)
        .over(NARROWING).fp();
    // sve_fp_ucvtf_wide
    t.inst("top unsigned: scvtf 0 0, ucvtf 0 1, scvtflt 1 0, ucvtflt 1 1",
        [w(ZD.t()), ZN.tb()], "01100101 size 001100 0011 top unsigned Zn Zd", SVE2P3 | SME2P3).over(WIDENING).fp();

    // sve_intx_lut6_16 and sve_intx_lut6_8
    t.inst("luti6", [w(ZD.h()), list(ZN.h(), 2), ZM.lane(INDEX)], "01000101 index:1 11 Zm 101011 Zn Zd", SVE2P3 | SME2P3);
    t.inst("luti6", [w(ZD.b()), list(ZN.b(), 2), ZM], "01000101 001 Zm 101011 Zn Zd", SVE2P3);
}
