//! SME2's contiguous loads and stores of two or four vectors.

use super::*;

const IMM4: Axis = "<nreg> imm4: 2 simm[4:1], 4 simm[5:2]";
/// The registers lie evenly apart, in the lower or the upper 16.
const STRIDED: Axis = "<nreg> four <stride> low: 2 0 8 Zt[2:0], 4 1 4 (0 Zt[1:0])";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (zt, pn, immediate, scalar) = (multi(ZT.t()), PNG.plus(8), mem(XN_SP, opt(mul_vl(SIMM))), mem(XN_SP, lsl(XM, "<scale>")));
    for (mnemonics, zt, pn) in [("store N: ld1<b> 0 0, ldnt1<b> 0 1", w(zt), pn.z()), ("store N: st1<b> 1 0, stnt1<b> 1 1", zt, pn)] {
        // multi_cld_cldnt_si_ctg and multi_cld_cldnt_ss_ctg, or with cst_cstnt if `store` is 1
        t.inst(mnemonics, [zt, pn, immediate], "10100000 01 store 0 imm4 four msz PNg:3 Rn {Zt} N", SVE2P1 | SME2)
            .over(NREG).over(IMM4).over(MSZ).loads_or_stores(UNBOUNDED);
        t.inst(mnemonics, [zt, pn, scalar], "10100000 00 store Rm four msz PNg:3 Rn {Zt} N", SVE2P1 | SME2).over(NREG).over(MSZ).loads_or_stores(UNBOUNDED);
        // The same with nctg
        let zt = zt.stride("<stride>");
        t.inst(mnemonics, [zt, pn, immediate], "10100001 01 store 0 imm4 four msz PNg:3 Rn Zt[4] N low", SME2)
            .over(STRIDED).over(IMM4).over(MSZ).loads_or_stores(UNBOUNDED);
        t.inst(mnemonics, [zt, pn, scalar], "10100001 00 store Rm four msz PNg:3 Rn Zt[4] N low", SME2).over(STRIDED).over(MSZ).loads_or_stores(UNBOUNDED);
    }
}
