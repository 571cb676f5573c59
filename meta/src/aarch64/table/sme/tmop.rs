//! Sparse outer products.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // The control vector is one of z20 to z23 and z28 to z31.
    let sparse = |tile, size| [rw(TILE.arranged(tile)), list(ZN.arranged(size), 2), ZM.arranged(size), ZK.plus(20).lane(INDEX)];
    // f32f32_1in2ss_prod, f16f32_2in4ss_prod, b16f32_2in4ss_prod and f8f32_2in4ss_prod
    t.inst("ftmopa", sparse("s", "s"), "10000000 010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP).reads(FPCR);
    t.inst("ftmopa", sparse("s", "h"), "10000001 011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP).reads(FPCR);
    t.inst("bftmopa", sparse("s", "h"), "10000001 010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP).reads(FPCR);
    t.inst("ftmopa", sparse("s", "b"), "10000000 011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_F8F32 & SME_TMOP).reads(FPCR | FPMR);
    // f16f16_1in2ss_prod, b16b16_1in2ss_prod and f8f16_2in4ss_prod
    t.inst("ftmopa", sparse("h", "h"), "10000001 010 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F16F16 & SME_TMOP).reads(FPCR);
    t.inst("bftmopa", sparse("h", "h"), "10000001 011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_B16B16 & SME_TMOP).reads(FPCR);
    t.inst("ftmopa", sparse("h", "b"), "10000000 011 Zm 000 Zk[3] Zk[1:0] Zn[4:1] index:2 100 tile:1", SME_F8F16 & SME_TMOP).reads(FPCR | FPMR);
    // i8i32_2in4ss_prod and i16i32_2in4ss_prod
    t.inst("u0 u1: stmopa 0 0, sutmopa 0 1, ustmopa 1 0, utmopa 1 1", sparse("s", "b"),
        "1000000 u0 01 u1 Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 00 tile:2", SME_TMOP);
    t.inst("u0: stmopa 0, utmopa 1", sparse("s", "h"), "1000000 u0 010 Zm 100 Zk[3] Zk[1:0] Zn[4:1] index:2 10 tile:2", SME_TMOP);
}
