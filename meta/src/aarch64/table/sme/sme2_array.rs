//! SME2's arithmetic that accumulates in single, double or quad vectors of ZA.

use super::*;

const FMLAL: &str = "op S: fmlal 0 0, fmlsl 0 1, bfmlal 1 0, bfmlsl 1 1";
const MLAL: &str = "U S: smlal 0 0, smlsl 0 1, umlal 1 0, umlsl 1 1";
const MLALL: &str = "U S op: smlall 0 0 0, smlsll 0 1 0, umlall 1 0 0, umlsll 1 1 0, usmlall 0 0 1, sumlall 1 0 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // One vector, by one vector
    let (double, quad) = (ZA.s().slice(WV8, 2), ZA.s().slice(WV8, 4));
    t.inst(MLALL, [rw(quad), ZN.b(), ZM.b()], MULTI1_ZZ_ZA_MLA_LONG_LONG_SM, SME2).fix("sz=0").except("U=1 op=1");
    // multi1_zz_za_fma_long_sm and multi1_zz_za_mla_long_sm
    t.inst(FMLAL, [rw(double), ZN.h(), ZM.h()], "11000001 0010 Zm:4 0 Rv:2 011 Zn op S offset[3:1]", SME2).reads(FPCR);
    t.inst(MLAL, [rw(double), ZN.h(), ZM.h()], "11000001 0110 Zm:4 0 Rv:2 011 Zn U S offset[3:1]", SME2);

    // One vector, by an element: multi1_mla_long_long_idx_s, multi1_fma_long_idx and multi1_mla_long_idx
    let element = ZM.lane(INDEX);
    t.inst(MLALL, [rw(quad), ZN.b(), element.b()], "11000001 0000 Zm:4 index[3] Rv:2 index[2:0] Zn U S op offset[3:2]", SME2);
    t.inst(FMLAL, [rw(double), ZN.h(), element.h()], "11000001 1000 Zm:4 index[2] Rv:2 1 index[1:0] Zn op S offset[3:1]", SME2).reads(FPCR);
    t.inst(MLAL, [rw(double), ZN.h(), element.h()], "11000001 1100 Zm:4 index[2] Rv:2 1 index[1:0] Zn U S offset[3:1]", SME2);

    // A list, by one vector
    let (single, double, quad, zn) = (groups(ZA.s(), 1), groups(ZA.s(), 2), groups(ZA.s(), 4), multi(ZN));
    t.inst(MLALL, [rw(quad), zn.b(), ZM.b()], MULTI_ZZ_ZA_MLA_LONG_LONG_SM, SME2).fix("sz=0").over(NREG);
    t.inst(FMLAL, [rw(double), zn.h(), ZM.h()], MULTI_ZZ_ZA_FMA_LONG_SM, SME2).fix("o2=0").over(NREG).reads(FPCR);
    t.inst("opc: fdot 00, bfdot 10", [rw(single), zn.h(), ZM.h()], MULTI_Z_ZA_FPDOT_SM, SME2).over(NREG).reads(FPCR);
    t.inst("U: sdot 0, udot 1", [rw(single), zn.b(), ZM.b()], MULTI_Z_ZA_4WAY_DOT_SM, SME2).fix("sz=0").over(NREG);
    t.inst("S: fmla 0, fmls 1", [rw(single), zn.s(), ZM.s()], MULTI_ZZ_ZA_FLOAT_SM, SME2).fix("sz=0").over(NREG).reads(FPCR);
    t.inst("S: add 0, sub 1", [rw(single), zn.s(), ZM.s()], MULTI_ZZ_ZA_INT_SM, SME2).fix("sz=0").over(NREG);
    // multi_zz_za_mla_long_sm, multi_z_za_mixed_dot_sm and multi_z_za_2way_dot_sm
    t.inst(MLAL, [rw(double), zn.h(), ZM.h()], "11000001 011 four Zm:4 0 Rv:2 010 Zn U S op=0 offset[2:1]", SME2).over(NREG);
    t.inst("U: usdot 0, sudot 1", [rw(single), zn.b(), ZM.b()], "11000001 001 four Zm:4 0 Rv:2 101 Zn U 1 offset:3", SME2).over(NREG);
    t.inst("U: sdot 0, udot 1", [rw(single), zn.h(), ZM.h()], "11000001 011 four Zm:4 0 Rv:2 101 Zn U 1 offset:3", SME2).over(NREG);

    // A list, by a list or alone
    let zm = multi(ZM);
    t.inst(MLALL, [rw(quad), zn.b(), zm.b()], MULTI_ZZ_ZA_MLA_LONG_LONG_MM, SME2).fix("sz=0").except("U=1 op=1").over(NREG);
    t.inst("opc: fdot 00, bfdot 01", [rw(single), zn.h(), zm.h()], MULTI_Z_ZA_FPDOT_MM, SME2).over(NREG).reads(FPCR);
    t.inst("U: sdot 0, udot 1", [rw(single), zn.b(), zm.b()], MULTI_Z_ZA_4WAY_DOT_MM, SME2).fix("sz=0").over(NREG);
    t.inst("S: fmla 0, fmls 1", [rw(single), zn.s(), zm.s()], MULTI_ZZ_ZA_FLOAT_MM, SME2).fix("sz=0").over(NREG).reads(FPCR);
    t.inst("S: add 0, sub 1", [rw(single), zn.s(), zm.s()], MULTI_ZZ_ZA_INT_MM, SME2).fix("sz=0").over(NREG);
    t.inst("S: fadd 0, fsub 1", [rw(single), zm.s()], MULTI_Z_ZA_FLOAT_MM, SME2).fix("sz=0").over(NREG).reads(FPCR);
    t.inst("S: add 0, sub 1", [rw(single), zm.s()], MULTI_Z_ZA_INT_MM, SME2).fix("sz=0").over(NREG);
    // multi_zz_za_fma_long_mm, multi_zz_za_mla_long_mm, multi_z_za_mixed_dot_mm and multi_z_za_2way_dot_mm
    t.inst(FMLAL, [rw(double), zn.h(), zm.h()], "11000001 101 {Zm} four 0 Rv:2 010 {Zn} 0 op S 0 offset[2:1]", SME2).over(NREG).reads(FPCR);
    t.inst(MLAL, [rw(double), zn.h(), zm.h()], "11000001 111 {Zm} four 0 Rv:2 010 {Zn} 0 U S 0 offset[2:1]", SME2).over(NREG);
    t.inst("usdot", [rw(single), zn.b(), zm.b()], "11000001 101 {Zm} four 0 Rv:2 101 {Zn} 001 offset:3", SME2).over(NREG);
    t.inst("U: sdot 0, udot 1", [rw(single), zn.h(), zm.h()], "11000001 111 {Zm} four 0 Rv:2 101 {Zn} 0 U 1 offset:3", SME2).over(NREG);

    // A list, by an element
    t.inst("op opc2: fmla 0 000, fmls 0 010", [rw(single), zn.s(), element.s()], MULTI_ZZA_IDX_S, SME2).over(NREG).reads(FPCR);
    t.inst("op opc2: fdot 1 001, bfdot 1 011", [rw(single), zn.h(), element.h()], MULTI_ZZA_IDX_S, SME2).over(NREG).reads(FPCR);
    t.inst("op opc2: fvdot 0 001, bfvdot 0 011", [rw(single), zn.h(), element.h()], MULTI_ZZA_IDX_S, SME2).fix("<nreg>=2").over(NREG).reads(FPCR);
    t.inst("op opc2: sdot 1 100, usdot 1 101, udot 1 110, sudot 1 111", [rw(single), zn.b(), element.b()], MULTI_ZZA_IDX_S, SME2).over(NREG);
    t.inst("op opc2: sdot 1 000, udot 1 010", [rw(single), zn.h(), element.h()], MULTI_ZZA_IDX_S, SME2).over(NREG);
    t.inst("op opc2: svdot 0 100, uvdot 0 110", [rw(single), zn.h(), element.h()], MULTI_ZZA_IDX_S, SME2).fix("<nreg>=2").over(NREG);
    t.inst("op opc2: svdot 0 100, usvdot 0 101, uvdot 0 110, suvdot 0 111", [rw(single), zn.b(), element.b()], MULTI_ZZA_IDX_S, SME2)
        .fix("<nreg>=4").over(NREG);
    // multi_mla_long_long_idx_s, multi_fma_long_idx and multi_mla_long_idx
    t.inst(MLALL, [rw(quad), zn.b(), element.b()], "11000001 0001 Zm:4 four Rv:2 0 index[3:2] {Zn} op U S index[1:0] offset[2]", SME2).over(NREG);
    t.inst(FMLAL, [rw(double), zn.h(), element.h()], "11000001 1001 Zm:4 four Rv:2 1 index[2:1] {Zn} 0 op S index[0] offset[2:1]", SME2).over(NREG).reads(FPCR);
    t.inst(MLAL, [rw(double), zn.h(), element.h()], "11000001 1101 Zm:4 four Rv:2 1 index[2:1] {Zn} 0 U S index[0] offset[2:1]", SME2).over(NREG);
}
