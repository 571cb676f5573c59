//! Arithmetic in ZA on double precision.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // f64f64_prod
    t.inst("S: fmopa 0, fmops 1", [rw(TILE.d()), PN.m(), PM.m(), ZN.d(), ZM.d()], "10000000 110 Zm Pm:3 Pn:3 Zn S 0 tile:3", SME_F64F64).reads(FPCR);

    let (za, zn, zm) = (groups(ZA.d(), 1), multi(ZN.d()), multi(ZM.d()));
    t.inst("S: fmla 0, fmls 1", [rw(za), zn, ZM.d()], MULTI_ZZ_ZA_FLOAT_SM, SME_F64F64 & SME2).fix("sz=1").over(NREG).reads(FPCR);
    t.inst("S: fmla 0, fmls 1", [rw(za), zn, zm], MULTI_ZZ_ZA_FLOAT_MM, SME_F64F64 & SME2).fix("sz=1").over(NREG).reads(FPCR);
    t.inst("op opc2: fmla 0 00, fmls 0 10", [rw(za), zn, ZM.d().lane(INDEX)], MULTI_ZZA_IDX_D, SME_F64F64 & SME2).over(NREG).reads(FPCR);
    t.inst("S: fadd 0, fsub 1", [rw(za), zm], MULTI_Z_ZA_FLOAT_MM, SME_F64F64 & SME2).fix("sz=1").over(NREG).reads(FPCR);
}
