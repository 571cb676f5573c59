//! The gathers, scatters and gathering prefetches of SVE, and the non-temporal ones of SVE2.

use super::*;

// In some of these classes, the index by encoding has the name `opc` for `msz`.
const GATHER_32: Axis = "<b> msz U <amount>: sb 00 0 -, b 00 1 -, sh 01 0 1, h 01 1 1, w 10 1 2";
const GATHER_64: Axis = "<b> msz U <amount>: sb 00 0 -, b 00 1 -, sh 01 0 1, h 01 1 1, sw 10 0 2, w 10 1 2, d 11 1 3";
const SCATTER_32: Axis = "<b> msz <amount>: b 00 -, h 01 1, w 10 2";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let scaled = |offsets| mem(XN_SP, extended(offsets, "<amount>"));
    let unscaled = |offsets| mem(XN_SP, extended(offsets, NO_AMOUNT));
    let (scaled_64, unscaled_64) = (mem(XN_SP, lsl(ZM.d(), "<amount>")), mem(XN_SP, ZM.d()));

    let (words, doublewords) = (|address| [list(w(ZT.s()), 1), PG.z(), address], |address| [list(w(ZT.d()), 1), PG.z(), address]);
    for (mnemonic, state) in [("ff: ld1<b> 0", 0), ("ff: ldff1<b> 1", FFR)] {
        // sve_mem_32b_gld_sv_a and _b, sve_mem_32b_gld_vs and sve_mem_32b_gld_vi
        t.inst(mnemonic, words(scaled(ZM.s())), "1000010 msz xs 1 Zm 0 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_32).except("msz=00").over(OFFSET_EXTEND).loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, words(unscaled(ZM.s())), "1000010 msz xs 0 Zm 0 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_32).over(OFFSET_EXTEND).loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, words(mem(ZN.s(), opt(IMM))), "1000010 msz 01 imm5 1 U ff Pg:3 Zn Zt", SVE)
            .over(GATHER_32).over(IMM5).loads(UNBOUNDED).updates(state);
        // sve_mem_64b_gld_sv, _sv2, _vs, _vs2 and _vi
        t.inst(mnemonic, doublewords(scaled(ZM.d())), "1100010 msz xs 1 Zm 0 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_64).except("msz=00").over(OFFSET_EXTEND).loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, doublewords(scaled_64), "1100010 msz 11 Zm 1 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_64).except("msz=00").loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, doublewords(unscaled(ZM.d())), "1100010 msz xs 0 Zm 0 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_64).over(OFFSET_EXTEND).loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, doublewords(unscaled_64), "1100010 msz 10 Zm 1 U ff Pg:3 Rn Zt", SVE)
            .over(GATHER_64).loads(UNBOUNDED).updates(state);
        t.inst(mnemonic, doublewords(mem(ZN.d(), opt(IMM))), "1100010 msz 01 imm5 1 U ff Pg:3 Zn Zt", SVE)
            .over(GATHER_64).over(IMM5).loads(UNBOUNDED).updates(state);
    }
    // sve_mem_32b_gldnt_vs and sve_mem_64b_gldnt_vs
    t.inst("ldnt1<b>", words(mem(ZN.s(), opt(XM))), "1000010 msz 00 Rm 10 U Pg:3 Zn Zt", SVE2).over(GATHER_32).loads(UNBOUNDED);
    t.inst("ldnt1<b>", doublewords(mem(ZN.d(), opt(XM))), "1100010 msz 00 Rm 1 U 0 Pg:3 Zn Zt", SVE2).over(GATHER_64).loads(UNBOUNDED);

    let (words, doublewords) = (|address| [list(ZT.s(), 1), PG, address], |address| [list(ZT.d(), 1), PG, address]);
    // sve_mem_sst_sv_a and _b
    t.inst("st1<b>", doublewords(scaled(ZM.d())), "1110010 msz 01 Zm 1 xs 0 Pg:3 Rn Zt", SVE).over(MSZ).except("msz=00").over(OFFSET_EXTEND).stores(UNBOUNDED);
    t.inst("st1<b>", words(scaled(ZM.s())), "1110010 msz 11 Zm 1 xs 0 Pg:3 Rn Zt", SVE).over(SCATTER_32).except("msz=00").over(OFFSET_EXTEND).stores(UNBOUNDED);
    // sve_mem_sst_vs_a and _b
    t.inst("st1<b>", doublewords(unscaled(ZM.d())), "1110010 msz 00 Zm 1 xs 0 Pg:3 Rn Zt", SVE).over(MSZ).over(OFFSET_EXTEND).stores(UNBOUNDED);
    t.inst("st1<b>", words(unscaled(ZM.s())), "1110010 msz 10 Zm 1 xs 0 Pg:3 Rn Zt", SVE).over(SCATTER_32).over(OFFSET_EXTEND).stores(UNBOUNDED);
    // sve_mem_sst_sv2 and sve_mem_sst_vs2
    t.inst("st1<b>", doublewords(scaled_64), "1110010 msz 01 Zm 101 Pg:3 Rn Zt", SVE).over(MSZ).except("msz=00").stores(UNBOUNDED);
    t.inst("st1<b>", doublewords(unscaled_64), "1110010 msz 00 Zm 101 Pg:3 Rn Zt", SVE).over(MSZ).stores(UNBOUNDED);
    // sve_mem_sst_vi_a and _b
    t.inst("st1<b>", doublewords(mem(ZN.d(), opt(IMM))), "1110010 msz 10 imm5 101 Pg:3 Zn Zt", SVE).over(MSZ).over(IMM5).stores(UNBOUNDED);
    t.inst("st1<b>", words(mem(ZN.s(), opt(IMM))), "1110010 msz 11 imm5 101 Pg:3 Zn Zt", SVE).over(SCATTER_32).over(IMM5).stores(UNBOUNDED);
    // sve_mem_sstnt_32b_vs and sve_mem_sstnt_64b_vs
    t.inst("stnt1<b>", words(mem(ZN.s(), opt(XM))), "1110010 msz 10 Rm 001 Pg:3 Zn Zt", SVE2).over(SCATTER_32).stores(UNBOUNDED);
    t.inst("stnt1<b>", doublewords(mem(ZN.d(), opt(XM))), "1110010 msz 00 Rm 001 Pg:3 Zn Zt", SVE2).over(MSZ).stores(UNBOUNDED);

    // sve_mem_32b_prfm_sv and _vi
    t.inst("prf<b>", [SVE_PRFOP, PG, scaled(ZM.s())], "1000010 00 xs 1 Zm 0 msz Pg:3 Rn 0 sveprfop:4", SVE).over(MSZ).over(OFFSET_EXTEND);
    t.inst("prf<b>", [SVE_PRFOP, PG, mem(ZN.s(), opt(IMM))], "1000010 msz 00 imm5 111 Pg:3 Zn 0 sveprfop:4", SVE).over(MSZ).over(IMM5);
    // sve_mem_64b_prfm_sv, _sv2 and _vi
    t.inst("prf<b>", [SVE_PRFOP, PG, scaled(ZM.d())], "1100010 00 xs 1 Zm 0 msz Pg:3 Rn 0 sveprfop:4", SVE).over(MSZ).over(OFFSET_EXTEND);
    t.inst("prf<b>", [SVE_PRFOP, PG, scaled_64], "1100010 0011 Zm 1 msz Pg:3 Rn 0 sveprfop:4", SVE).over(MSZ);
    t.inst("prf<b>", [SVE_PRFOP, PG, mem(ZN.d(), opt(IMM))], "1100010 msz 00 imm5 111 Pg:3 Zn 0 sveprfop:4", SVE).over(MSZ).over(IMM5);
}
