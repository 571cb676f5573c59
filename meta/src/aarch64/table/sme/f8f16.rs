//! Products of 8-bit floats that accumulate in half precision.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // f8f16_prod
    t.inst("fmopa", [rw(TILE.h()), PN.m(), PM.m(), ZN.b(), ZM.b()], "10000000 101 Zm Pm:3 Pn:3 Zn 0100 tile:1", SME_F8F16).reads(FPCR | FPMR);

    // multi1_zz_za_fp8_fma_long_sm and multi1_fp8_fma_long_idx
    let (za, element) = (ZA.h().slice(WV8, 2), ZM.b().lane(INDEX));
    t.inst("fmlal", [rw(za), ZN.b(), ZM.b()], "11000001 0011 Zm:4 0 Rv:2 011 Zn 00 offset[3:1]", SME_F8F16).reads(FPCR | FPMR);
    t.inst("fmlal", [rw(za), ZN.b(), element], "11000001 1100 Zm:4 index[3] Rv:2 0 index[2:1] Zn 0 index[0] offset[3:1]", SME_F8F16).reads(FPCR | FPMR);

    let (za, zn, zm) = (groups(ZA.h(), 2), multi(ZN.b()), multi(ZM.b()));
    t.inst("op S o2: fmlal 0 0 1", [rw(za), zn, ZM.b()], MULTI_ZZ_ZA_FMA_LONG_SM, SME_F8F16).over(NREG).reads(FPCR | FPMR);
    // multi_zz_za_fp8_fma_long_mm, multi2_fp8_fma_long_idx and multi4_fp8_fma_long_idx
    t.inst("fmlal", [rw(za), zn, zm], "11000001 101 {Zm} four 0 Rv:2 010 {Zn} 1000 offset[2:1]", SME_F8F16).over(NREG).reads(FPCR | FPMR);
    t.inst("<nreg>: fmlal 2", [rw(za), zn, element], "11000001 1001 Zm:4 0 Rv:2 1 index[3:2] Zn[4:1] 11 index[1:0] offset[2:1]", SME_F8F16).reads(FPCR | FPMR);
    t.inst("<nreg>: fmlal 4", [rw(za), zn, element], "11000001 1001 Zm:4 1 Rv:2 1 index[3:2] Zn[4:2] 010 index[1:0] offset[2:1]", SME_F8F16).reads(FPCR | FPMR);

    let za = groups(ZA.h(), 1);
    t.inst("opc: fdot 01", [rw(za), zn, ZM.b()], MULTI_Z_ZA_FPDOT_SM, SME_F8F16).over(NREG).reads(FPCR | FPMR);
    t.inst("opc: fdot 10", [rw(za), zn, zm], MULTI_Z_ZA_FPDOT_MM, SME_F8F16).over(NREG).reads(FPCR | FPMR);
    // multi2_fp8_fdot_idx and multi4_fp8_fdot_idx_h
    t.inst("<nreg> op: fdot 2 0, fvdot 2 1", [rw(za), zn, element], "11000001 1101 Zm:4 0 Rv:2 op index[2:1] Zn[4:1] 10 index[0] offset:3", SME_F8F16)
        .reads(FPCR | FPMR);
    t.inst("<nreg>: fdot 4", [rw(za), zn, element], "11000001 0001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 100 index[0] offset:3", SME_F8F16).reads(FPCR | FPMR);
}
