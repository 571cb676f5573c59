//! Outer products into the quarters of a tile.

use super::*;

const FMOP4: &str = "S: fmop4a 0, fmop4s 1";
const BFMOP4: &str = "S: bfmop4a 0, bfmop4s 1";
const MOP4: &str = "u0 u1 S:
    smop4a 0 0 0, smop4s 0 0 1, sumop4a 0 1 0, sumop4s 0 1 1, usmop4a 1 0 0, usmop4s 1 0 1, umop4a 1 1 0, umop4s 1 1 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // Each source is one vector or two.
    let (zm, zn2, zm2) = (ZM.plus(16), list(ZN, 2), list(ZM.plus(16), 2));
    for (zn, zm, lists) in [(ZN, zm, "N=0 M=0"), (ZN, zm2, "N=0 M=1"), (zn2, zm, "N=1 M=0"), (zn2, zm2, "N=1 M=1")] {
        // f32f32_prod4, f16f32_prod4, b16f32_prod4 and f8f32_prod4
        t.inst(FMOP4, [rw(TILE.s()), zn.s(), zm.s()], "10000000 000 M Zm[3:1] 0000000 N Zn[3:1] 0 S 00 tile:2", SME_MOP4).fix(lists).reads(FPCR);
        t.inst(FMOP4, [rw(TILE.s()), zn.h(), zm.h()], "10000001 001 M Zm[3:1] 0000000 N Zn[3:1] 0 S 00 tile:2", SME_MOP4).fix(lists).reads(FPCR);
        t.inst(BFMOP4, [rw(TILE.s()), zn.h(), zm.h()], "10000001 000 M Zm[3:1] 0000000 N Zn[3:1] 0 S 00 tile:2", SME_MOP4).fix(lists).reads(FPCR);
        t.inst("fmop4a", [rw(TILE.s()), zn.b(), zm.b()], "10000000 001 M Zm[3:1] 0000000 N Zn[3:1] 0000 tile:2", SME_F8F32 & SME_MOP4)
            .fix(lists).reads(FPCR | FPMR);
        // f16f16_prod4, b16b16_prod4, f8f16_prod4 and f64f64_prod4
        t.inst(FMOP4, [rw(TILE.h()), zn.h(), zm.h()], "10000001 000 M Zm[3:1] 0000000 N Zn[3:1] 0 S 100 tile:1", SME_F16F16 & SME_MOP4).fix(lists).reads(FPCR);
        t.inst(BFMOP4, [rw(TILE.h()), zn.h(), zm.h()], "10000001 001 M Zm[3:1] 0000000 N Zn[3:1] 0 S 100 tile:1", SME_B16B16 & SME_MOP4).fix(lists).reads(FPCR);
        t.inst("fmop4a", [rw(TILE.h()), zn.b(), zm.b()], "10000000 001 M Zm[3:1] 0000000 N Zn[3:1] 00100 tile:1", SME_F8F16 & SME_MOP4)
            .fix(lists).reads(FPCR | FPMR);
        t.inst(FMOP4, [rw(TILE.d()), zn.d(), zm.d()], "10000000 110 M Zm[3:1] 0000000 N Zn[3:1] 0 S 1 tile:3", SME_F64F64 & SME_MOP4).fix(lists).reads(FPCR);
        // i8i32_prod4, i16i32_prod4 and i16i64_prod4
        t.inst(MOP4, [rw(TILE.s()), zn.b(), zm.b()], "1000000 u0 00 u1 M Zm[3:1] 0100000 N Zn[3:1] 0 S 00 tile:2", SME_MOP4).fix(lists);
        t.inst("u0 S: smop4a 0 0, smop4s 0 1, umop4a 1 0, umop4s 1 1", [rw(TILE.s()), zn.h(), zm.h()],
            "1000000 u0 000 M Zm[3:1] 0100000 N Zn[3:1] 0 S 10 tile:2", SME_MOP4).fix(lists);
        t.inst(MOP4, [rw(TILE.d()), zn.h(), zm.h()], "1010000 u0 11 u1 M Zm[3:1] 0000000 N Zn[3:1] 0 S 1 tile:3", SME_I16I64 & SME_MOP4).fix(lists);
    }
}
