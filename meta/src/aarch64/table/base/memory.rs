//! Loads and stores of one register or a pair, and prefetches.

use super::*;

const LDST_POS: &str = "size 111 VR 01 opc imm12 Rn Rt";
/// The classes `ldst_unscaled`, `ldst_immpost`, `ldst_unpriv` and `ldst_immpre`, as `op4` says.
const LDST_IMM9: &str = "size 111 VR 00 opc 0 simm:9 op4 Rn Rt";
const LDST_REGOFF: &str = "size 111 VR 00 opc 1 Rm option S 10 Rn Rt";
const LOADLIT: &str = "opc 011 VR 00 label[20:2] Rt";

const IMM12: Axis = "<bytes> <scale> imm12: 1 0 imm:12, 2 1 imm[12:1], 4 2 imm[13:2], 8 3 imm[14:3], 16 4 imm[15:4]";
const WRITEBACK: Axis = "<indexing> op4: post 01, pre 11";
const EXTEND: Axis = "<extend> <Rm> option: uxtw W 010, lsl X 011, sxtw W 110, sxtx X 111";
const SCALED: Axis = "S <amount>: 0 -, 1 <scale>";
const FP_PAIR: Axis = "<T> opc <bytes> imm7: s 00 8 simm[8:2], d 01 16 simm[9:3], q 10 32 simm[10:4]";
const GENERAL_PAIR: Axis = "<R> opc <bytes> imm7: W 00 8 simm[8:2], X 10 16 simm[9:3]";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (scaled, simm) = (mem(XN_SP, opt(IMM.late())), SIMM.late());
    let indexed_by_register = mem(XN_SP, extended(RM.kind("<Rm>"), "<amount>"));
    for (rt, size, features) in [(RT, GENERAL_SIZE, Requirement::from(BASE)), (FT, FP_SIZE, FP_ARMV8.into())] {
        let (data, features) = (accessed("<access>", rt), || features.clone());
        t.inst("<ld>r<b>", [data, scaled], LDST_POS, features()).over(size).over(IMM12).loads_or_stores("<bytes>");
        t.synonym("<ld>r<b>", [rt, mem(XN_SP, LO12)], "<ld>r<b>", "imm=low");
        t.inst("<ld>ur<b>", [data, mem(XN_SP, opt(simm))], LDST_IMM9, features()).over(size).fix("op4=00").loads_or_stores("<bytes>");
        t.spelling("<ld>r<b>", [rt, mem(XN_SP, simm)], "<ld>ur<b>", "");
        t.inst("<ld>r<b>", [data, indexed(XN_SP, simm)], LDST_IMM9, features()).over(size).over(WRITEBACK).loads_or_stores("<bytes>").distinct_from_writeback();
        t.inst("<ld>r<b>", [data, indexed_by_register], LDST_REGOFF, features()).over(size).over(IMM12).over(EXTEND).over(SCALED).loads_or_stores("<bytes>");
    }
    t.inst("<ld>tr<b>", [accessed("<access>", RT), mem(XN_SP, opt(simm))], LDST_IMM9, BASE).over(GENERAL_SIZE).fix("op4=10").loads_or_stores("<bytes>");
    t.inst("<R> opc <bytes>: ldr W 00 4, ldr X 01 8, ldrsw X 10 4", [w(RT), LABEL], LOADLIT, BASE).fix("VR=0").loads("<bytes>");
    t.inst("<T> opc <bytes>: ldr s 00 4, ldr d 01 8, ldr q 10 16", [w(FT), LABEL], LOADLIT, FP_ARMV8).fix("VR=1").loads("<bytes>");

    let prefetch = "size=11 VR=0 opc=10 Rt=prfop:5 <scale>=3";
    t.inst("prfm", [PRFOP, scaled], LDST_POS, BASE).fix(prefetch).over(IMM12);
    t.inst("prfum", [PRFOP, mem(XN_SP, opt(simm))], LDST_IMM9, BASE).fix(prefetch).fix("op4=00");
    t.spelling("prfm", [PRFOP, mem(XN_SP, simm)], "prfum", "");
    t.inst("prfm", [PRFOP.max(23), indexed_by_register], LDST_REGOFF, BASE).fix(prefetch).over(EXTEND).over(SCALED);
    t.alias("rprfm", [RPRFOP, XM, at(XN_SP)], "prfm", "<extend>=lsl <amount>=- option=(rprfop[5] 1 rprfop[4]) S=rprfop[3] Rt=(11 rprfop[2:0])");
    t.inst("prfm", [PRFOP, LABEL], LOADLIT, BASE).fix("opc=11 VR=0 Rt=prfop:5");

    let address = indexed(XN_SP, simm);
    t.inst("st<n>p", [RT, RT2, address], LDSTPAIR, BASE).fix("VR=0 L=0").over(GENERAL_PAIR).over(PAIR_INDEXING).stores("<bytes>").distinct_from_writeback();
    t.inst("ld<n>p", [w(RT), w(RT2), address], LDSTPAIR, BASE).fix("VR=0 L=1").over(GENERAL_PAIR).over(PAIR_INDEXING).loads("<bytes>")
        .distinct([RT, RT2]).distinct_from_writeback();
    t.inst("ldpsw", [w(XT), w(XT2), address], LDSTPAIR, BASE).fix("opc=01 VR=0 L=1 imm7=simm[8:2] <n>=-").over(PAIR_INDEXING).loads(8)
        .distinct([XT, XT2]).distinct_from_writeback();
    t.inst("st<n>p", [FT, FT2, address], LDSTPAIR, FP_ARMV8).fix("VR=1 L=0").over(FP_PAIR).over(PAIR_INDEXING).stores("<bytes>");
    t.inst("ld<n>p", [w(FT), w(FT2), address], LDSTPAIR, FP_ARMV8).fix("VR=1 L=1").over(FP_PAIR).over(PAIR_INDEXING).loads("<bytes>").distinct([FT, FT2]);
}
