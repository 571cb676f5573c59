//! SVE2's integer multiplications.

use super::*;

const INT_MUL_B: &str = "00000100 size 1 Zm 0110 opc Zn Zd";

const INDEXED_LONG: Axis = "<T> <Tb> size opc il:
    s h 10 (index[2:1] Zm:3) index[0], d s 11 (index[1] Zm:4) index[0]";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (element, narrow_element, rotation) = (ZM.t().lane(INDEX), ZM.tb().lane(INDEX), ROT.times(90));

    t.inst("opc: mul 00, smulh 10, umulh 11", constructive(), INT_MUL_B, SVE2 | SME).over(BHSD);
    t.inst("opc: pmul 01", constructive(), INT_MUL_B, SVE2 | SME).fix("<T>=b size=00");
    // sve_intx_mul_by_indexed_elem
    t.inst("mul", [w(ZD.t()), ZN.t(), element], "01000100 size 1 opc 111110 Zn Zd", SVE2 | SME).over(INDEXED);
    // sve_intx_mla_by_indexed_elem
    t.inst("S: mla 0, mls 1", [rw(ZDA.t()), ZN.t(), element], "01000100 size 1 opc 00001 S Zn Zda", SVE2 | SME).over(INDEXED).prefixable();
    // sve_int_sqdmulh and sve_intx_qdmulh_by_indexed_elem
    t.inst("R: sqdmulh 0, sqrdmulh 1", constructive(), "00000100 size 1 Zm 01110 R Zn Zd", SVE2 | SME).over(BHSD);
    t.inst("R: sqdmulh 0, sqrdmulh 1", [w(ZD.t()), ZN.t(), element], "01000100 size 1 opc 11110 R Zn Zd", SVE2 | SME).over(INDEXED);
    // sve_intx_qrdmlah and sve_intx_qrdmlah_by_indexed_elem
    t.inst("S: sqrdmlah 0, sqrdmlsh 1", [rw(ZDA.t()), ZN.t(), ZM.t()], "01000100 size 0 Zm 01110 S Zn Zda", SVE2 | SME).over(BHSD).prefixable();
    t.inst("S: sqrdmlah 0, sqrdmlsh 1", [rw(ZDA.t()), ZN.t(), element], "01000100 size 1 opc 00010 S Zn Zda", SVE2 | SME).over(INDEXED).prefixable();

    // sve_intx_cmla, sve_intx_cmla_by_indexed_elem and sve_intx_qrdcmla_by_indexed_elem
    t.inst("op: cmla 0, sqrdcmlah 1", [rw(ZDA.t()), ZN.t(), ZM.t(), rotation], "01000100 size 0 Zm 001 op rot:2 Zn Zda", SVE2 | SME).over(BHSD).prefixable();
    t.inst("cmla", [rw(ZDA.t()), ZN.t(), element, rotation], "01000100 size 1 opc 0110 rot:2 Zn Zda", SVE2 | SME).over(INDEXED_COMPLEX).prefixable();
    t.inst("sqrdcmlah", [rw(ZDA.t()), ZN.t(), element, rotation], "01000100 size 1 opc 0111 rot:2 Zn Zda", SVE2 | SME).over(INDEXED_COMPLEX).prefixable();
    // sve_intx_cdot and sve_intx_cdot_by_indexed_elem
    t.inst("cdot", [rw(ZDA.t()), ZN.tb(), ZM.tb(), rotation], "01000100 size 0 Zm 0001 rot:2 Zn Zda", SVE2 | SME).over(FOUR_WAY).prefixable();
    t.inst("cdot", [rw(ZDA.t()), ZN.tb(), narrow_element, rotation], "01000100 size 1 opc 0100 rot:2 Zn Zda", SVE2 | SME).over(INDEXED_FOUR_WAY).prefixable();

    let (long, indexed) = ([w(ZD.t()), ZN.tb(), ZM.tb()], [w(ZD.t()), ZN.tb(), narrow_element]);
    t.inst("op U: sqdmull<bt> 0 0, smull<bt> 1 0, umull<bt> 1 1", long, INTX_CONS_MUL_LONG, SVE2 | SME).over(BOTTOM_TOP).over(WIDENING);
    t.inst("op U: pmull<bt> 0 1", long, INTX_CONS_MUL_LONG, SVE2 | SME).over(BOTTOM_TOP).over(WIDENING).except("size=10");
    // sve_intx_mul_long_by_indexed_elem and sve_intx_qdmul_long_by_indexed_elem
    t.inst("U: smull<bt> 0, umull<bt> 1", indexed, "01000100 size 1 opc 110 U il T Zn Zd", SVE2 | SME).over(BOTTOM_TOP).over(INDEXED_LONG);
    t.inst("sqdmull<bt>", indexed, "01000100 size 1 opc 1110 il T Zn Zd", SVE2 | SME).over(BOTTOM_TOP).over(INDEXED_LONG);

    let (long, indexed) = ([rw(ZDA.t()), ZN.tb(), ZM.tb()], [rw(ZDA.t()), ZN.tb(), narrow_element]);
    let (wrapping, saturating) = ("S U: smlal<bt> 0 0, umlal<bt> 0 1, smlsl<bt> 1 0, umlsl<bt> 1 1", "S: sqdmlal<bt> 0, sqdmlsl<bt> 1");
    // sve_intx_mlal_long and sve_intx_mla_long_by_indexed_elem
    t.inst(wrapping, long, "01000100 size 0 Zm 010 S U T Zn Zda", SVE2 | SME).over(BOTTOM_TOP).over(WIDENING).prefixable();
    t.inst(wrapping, indexed, "01000100 size 1 opc 10 S U il T Zn Zda", SVE2 | SME).over(BOTTOM_TOP).over(INDEXED_LONG).prefixable();
    // sve_intx_qdmlal_long and sve_intx_qdmla_long_by_indexed_elem
    t.inst(saturating, long, "01000100 size 0 Zm 0110 S T Zn Zda", SVE2 | SME).over(BOTTOM_TOP).over(WIDENING).prefixable();
    t.inst(saturating, indexed, "01000100 size 1 opc 001 S il T Zn Zda", SVE2 | SME).over(BOTTOM_TOP).over(INDEXED_LONG).prefixable();
    // sve_intx_qdmlalbt
    t.inst("S: sqdmlalbt 0, sqdmlslbt 1", long, "01000100 size 0 Zm 00001 S Zn Zda", SVE2 | SME).over(WIDENING).prefixable();
}
