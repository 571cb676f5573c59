//! Integer arithmetic that accumulates in 64 bits.

use super::*;

const MLALL: &str = "U S: smlall 0 0, smlsll 0 1, umlall 1 0, umlsll 1 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // i16i64_prod
    t.inst(INTEGER_MOP, [rw(TILE.d()), PN.m(), PM.m(), ZN.h(), ZM.h()], "1010000 u0 11 u1 Zm Pm:3 Pn:3 Zn S 0 tile:3", SME_I16I64);
    t.inst("V: addha 0, addva 1", [rw(TILE.d()), PN.m(), PM.m(), ZN.d()], ADDHV, SME_I16I64).fix("op=1 opc2=tile:3");

    let (za, element) = (ZA.d().slice(WV8, 4), ZM.h().lane(INDEX));
    t.inst(MLALL, [rw(za), ZN.h(), ZM.h()], MULTI1_ZZ_ZA_MLA_LONG_LONG_SM, SME_I16I64 & SME2).fix("sz=1 op=0");
    // multi1_mla_long_long_idx_d
    t.inst(MLALL, [rw(za), ZN.h(), element], "11000001 1000 Zm:4 index[2] Rv:2 0 index[1:0] Zn U S 0 offset[3:2]", SME_I16I64 & SME2);

    let (za, zn, zm) = (groups(ZA.d(), 4), multi(ZN), multi(ZM));
    t.inst(MLALL, [rw(za), zn.h(), ZM.h()], MULTI_ZZ_ZA_MLA_LONG_LONG_SM, SME_I16I64 & SME2).fix("sz=1 op=0").over(NREG);
    t.inst(MLALL, [rw(za), zn.h(), zm.h()], MULTI_ZZ_ZA_MLA_LONG_LONG_MM, SME_I16I64 & SME2).fix("sz=1 op=0").over(NREG);
    // multi_mla_long_long_idx_d
    t.inst(MLALL, [rw(za), zn.h(), element], "11000001 1001 Zm:4 four Rv:2 00 index[2] {Zn} 0 U S index[1:0] offset[2]", SME_I16I64 & SME2).over(NREG);

    let za = groups(ZA.d(), 1);
    t.inst("U: sdot 0, udot 1", [rw(za), zn.h(), ZM.h()], MULTI_Z_ZA_4WAY_DOT_SM, SME_I16I64 & SME2).fix("sz=1").over(NREG);
    t.inst("U: sdot 0, udot 1", [rw(za), zn.h(), zm.h()], MULTI_Z_ZA_4WAY_DOT_MM, SME_I16I64 & SME2).fix("sz=1").over(NREG);
    t.inst("op opc2: sdot 0 01, udot 0 11, svdot 1 01, uvdot 1 11", [rw(za), zn.h(), element], MULTI_ZZA_IDX_D, SME_I16I64 & SME2)
        .over(NREG).except("<nreg>=2 op=1");
    t.inst("S: add 0, sub 1", [rw(za), zn.d(), ZM.d()], MULTI_ZZ_ZA_INT_SM, SME_I16I64 & SME2).fix("sz=1").over(NREG);
    t.inst("S: add 0, sub 1", [rw(za), zn.d(), zm.d()], MULTI_ZZ_ZA_INT_MM, SME_I16I64 & SME2).fix("sz=1").over(NREG);
    t.inst("S: add 0, sub 1", [rw(za), zm.d()], MULTI_Z_ZA_INT_MM, SME_I16I64 & SME2).fix("sz=1").over(NREG);
}
