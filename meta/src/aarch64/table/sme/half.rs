//! SME_F16F16 and SME_B16B16: arithmetic that accumulates in 16-bit floats. They share their classes.

use super::*;

const MULTI_Z_ZA_F16_MM: &str = "11000001 1 sz 10010 four 0 Rv:2 111 {Zm} 00 S offset:3";

const FORMAT: Axis = "<b> sz op FEAT: - 0 0 SME_F16F16, b 1 1 SME_B16B16";
const FMLA: &str = "S: <b>fmla 0, <b>fmls 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // f16f16_prod, b16b16_prod and multi2_wide_fp_cvrt
    t.inst("S: fmopa 0, fmops 1", [rw(TILE.h()), PN.m(), PM.m(), ZN.h(), ZM.h()], "10000001 100 Zm Pm:3 Pn:3 Zn S 100 tile:1", SME_F16F16).reads(FPCR);
    t.inst("S: bfmopa 0, bfmops 1", [rw(TILE.h()), PN.m(), PM.m(), ZN.h(), ZM.h()], "10000001 101 Zm Pm:3 Pn:3 Zn S 100 tile:1", SME_B16B16).reads(FPCR);
    t.inst("L: fcvt 0, fcvtl 1", [w(list(ZD.s(), 2)), ZN.h()], "11000001 10100000 111000 Zn Zd[4:1] L", SME_F16F16).fp();

    // multi_zz_za_f16_sm, multi_zz_za_f16_mm and multi_zza_idx_h
    let (za, zn, zm, element) = (groups(ZA.h(), 1), multi(ZN.h()), multi(ZM.h()), ZM.h().lane(INDEX));
    t.inst(FMLA, [rw(za), zn, ZM.h()], "11000001 0 sz 1 four Zm:4 0 Rv:2 111 Zn 0 S offset:3", SME2).over(FORMAT).over(NREG).reads(FPCR);
    t.inst(FMLA, [rw(za), zn, zm], "11000001 1 sz 1 {Zm} four 0 Rv:2 100 {Zn} 0 S 1 offset:3", SME2).over(FORMAT).over(NREG).reads(FPCR);
    t.inst(FMLA, [rw(za), zn, element], "11000001 0001 Zm:4 four Rv:2 1 index[2:1] {Zn} op S index[0] offset:3", SME2).over(FORMAT).over(NREG).reads(FPCR);
    t.inst("sz S: fadd 0 0, fsub 0 1", [rw(za), zm], MULTI_Z_ZA_F16_MM, SME_F16F16 | SME_F8F16).over(NREG).reads(FPCR);
    t.inst("sz S: bfadd 1 0, bfsub 1 1", [rw(za), zm], MULTI_Z_ZA_F16_MM, SME_B16B16).over(NREG).reads(FPCR);
}
