//! SME itself: outer products, and the moves, loads and stores of ZA.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (pn, pm) = (PN.m(), PM.m());
    // f32f32_prod, b16f32_prod, f16f32_prod and i8i32_prod
    t.inst("S: fmopa 0, fmops 1", [rw(TILE.s()), pn, pm, ZN.s(), ZM.s()], "10000000 100 Zm Pm:3 Pn:3 Zn S 00 tile:2", SME).reads(FPCR);
    t.inst("S: bfmopa 0, bfmops 1", [rw(TILE.s()), pn, pm, ZN.h(), ZM.h()], "10000001 100 Zm Pm:3 Pn:3 Zn S 00 tile:2", SME).reads(FPCR);
    t.inst("S: fmopa 0, fmops 1", [rw(TILE.s()), pn, pm, ZN.h(), ZM.h()], "10000001 101 Zm Pm:3 Pn:3 Zn S 00 tile:2", SME).reads(FPCR);
    t.inst(INTEGER_MOP, [rw(TILE.s()), pn, pm, ZN.b(), ZM.b()], "1010000 u0 10 u1 Zm Pm:3 Pn:3 Zn S 00 tile:2", SME);
    t.inst("V: addha 0, addva 1", [rw(TILE.s()), pn, pm, ZN.s()], ADDHV, SME).fix("op=0 opc2=(0 tile:2)");

    // extract_pred and insert_pred
    t.inst("mova", [w(ZD.t()), PG.m(), slices(1)], "11000000 size 00001 Q V Rv:2 Pg:3 0 slice Zd", SME).over(SLICE).over(HV).printed_as("mov");
    t.inst("mova", [rw(slices(1)), PG.m(), ZN.t()], "11000000 size 00000 Q V Rv:2 Pg:3 Zn 0 slice", SME).over(SLICE).over(HV).printed_as("mov");

    let (slice, address) = (list(slices(1), 1), mem(XN_SP, opt(lsl(XM, "<scale>"))));
    // contig_load and contig_store
    t.inst("ld1<b>", [rw(slice), PG.z(), address], "11100000 msz 0 Rm V Rv:2 Pg:3 Rn 0 slice", SME).over(MSZ).over(SLICE).over(HV).loads(UNBOUNDED);
    t.inst("st1<b>", [slice, PG, address], "11100000 msz 1 Rm V Rv:2 Pg:3 Rn 0 slice", SME).over(MSZ).over(SLICE).over(HV).stores(UNBOUNDED);
    // contig_qload and contig_qstore
    t.inst("ld1q", [rw(slice), PG.z(), address], "11100001 110 Rm V Rv:2 Pg:3 Rn 0 tile:4", SME).fix("<T>=q <scale>=4").over(HV).loads(UNBOUNDED);
    t.inst("st1q", [slice, PG, address], "11100001 111 Rm V Rv:2 Pg:3 Rn 0 tile:4", SME).fix("<T>=q <scale>=4").over(HV).stores(UNBOUNDED);

    // ctxt_ldst
    let vector = ZA.slice(WV12, 1);
    t.inst("op <access>: ldr 0 rw, str 1 r", [accessed("<access>", vector), mem(XN_SP, mul_vl(OFFSET))],
        "11100001 00 op 000000 Rv:2 000 Rn 0 offset:4", SME).loads_or_stores(UNBOUNDED);
    t.alias("op: ldr 0, str 1", [vector, at(XN_SP)], "ldr str", "offset=0");

    // zero
    t.inst("zero", [rw(TILES)], "11000000 00001000 00000000 tiles:8", SME);
}
