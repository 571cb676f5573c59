//! Products of 8-bit floats that accumulate in single precision.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // f8f32_prod
    t.inst("fmopa", [rw(TILE.s()), PN.m(), PM.m(), ZN.b(), ZM.b()], "10000000 101 Zm Pm:3 Pn:3 Zn 000 tile:2", SME_F8F32).reads(FPCR | FPMR);

    // multi1_zz_za_fp8_fma_long_long_sm and multi1_fp8_fma_long_long_idx
    let (za, element) = (ZA.s().slice(WV8, 4), ZM.b().lane(INDEX));
    t.inst("fmlall", [rw(za), ZN.b(), ZM.b()], "11000001 0011 Zm:4 0 Rv:2 001 Zn 000 offset[3:2]", SME_F8F32).reads(FPCR | FPMR);
    t.inst("fmlall", [rw(za), ZN.b(), element], "11000001 0100 Zm:4 index[3] Rv:2 index[2:0] Zn 000 offset[3:2]", SME_F8F32).reads(FPCR | FPMR);

    // multi_zz_za_fp8_fma_long_long_sm and multi_zz_za_fp8_fma_long_long_mm
    let (za, zn, zm) = (groups(ZA.s(), 4), multi(ZN.b()), multi(ZM.b()));
    t.inst("fmlall", [rw(za), zn, ZM.b()], "11000001 001 four Zm:4 0 Rv:2 000 Zn 0001 offset[2]", SME_F8F32).over(NREG).reads(FPCR | FPMR);
    t.inst("fmlall", [rw(za), zn, zm], "11000001 101 {Zm} four 0 Rv:2 000 {Zn} 10000 offset[2]", SME_F8F32).over(NREG).reads(FPCR | FPMR);
    // multi2_fp8_fma_long_long_idx and multi4_fp8_fma_long_long_idx
    t.inst("<nreg>: fmlall 2", [rw(za), zn, element], "11000001 1001 Zm:4 0 Rv:2 0 index[3:2] Zn[4:1] 100 index[1:0] offset[2]", SME_F8F32).reads(FPCR | FPMR);
    t.inst("<nreg>: fmlall 4", [rw(za), zn, element], "11000001 0001 Zm:4 1 Rv:2 0 index[3:2] Zn[4:2] 1000 index[1:0] offset[2]", SME_F8F32).reads(FPCR | FPMR);

    let za = groups(ZA.s(), 1);
    t.inst("opc: fdot 11", [rw(za), zn, ZM.b()], MULTI_Z_ZA_FPDOT_SM, SME_F8F32).over(NREG).reads(FPCR | FPMR);
    t.inst("opc: fdot 11", [rw(za), zn, zm], MULTI_Z_ZA_FPDOT_MM, SME_F8F32).over(NREG).reads(FPCR | FPMR);
    t.inst("<nreg> op opc2: fdot 2 0 111, fdot 4 0 001", [rw(za), zn, element], MULTI_ZZA_IDX_S, SME_F8F32).over(NREG).reads(FPCR | FPMR);
    // multi2_fp8_fvdot_idx_s
    t.inst("T: fvdotb 0, fvdott 1", [rw(ZA.s().slice(WV8, 1).vgx(4)), list(ZN.b(), 2), element],
        "11000001 1101 Zm:4 0 Rv:2 01 index[1] Zn[4:1] 0 T index[0] offset:3", SME_F8F32).reads(FPCR | FPMR);
}
