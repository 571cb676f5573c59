//! FEAT_LRCPC, its successors and FEAT_LSCP: accesses with the weaker ordering of release consistency.

use super::*;

const LDAPSTL: &str = "size 011 VR 01 opc 0 simm:9 op4 Rn Rt";
const LDAPSTL_WRITEBACK: &str = "1 sz 011001 1 L 0 000000000 10 Rn Rt";
const LDIAPPSTILP: &str = "1 sz 011001 0 L 0 Rt2 opc2 10 Rn Rt";
const DIRECTION: Axis = "<ld> <name>: st stlur, ld ldapur";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (base, offset) = (at(XN_SP), mem(XN_SP, opt(SIMM.late())));
    t.inst("ldapr<b>", [w(RT), base], MEMOP, RCPC).fix("VR=0 A=1 R=0 Rs=11111 o3=1 opc=100").over(BHWX).loads("<bytes>").aligned();
    t.inst("op4: <name><b> 00", [accessed("<access>", RT), offset], LDAPSTL, RCPC_IMMO).over(GENERAL_SIZE).over(DIRECTION).loads_or_stores("<bytes>");
    t.inst("op4: <name> 10", [accessed("<access>", FT), offset], LDAPSTL, NEON & RCPC3).over(FP_SIZE).over(DIRECTION).loads_or_stores("<bytes>");

    t.inst("L: stlr 0", [RT, pre(XN_SP, "-1*<bytes>")], LDAPSTL_WRITEBACK, RCPC3).over(SZ).stores("<bytes>").distinct_from_writeback();
    t.inst("L: ldapr 1", [w(RT), post(XN_SP, "<bytes>")], LDAPSTL_WRITEBACK, RCPC3).over(SZ).loads("<bytes>").distinct_from_writeback();
    t.inst("L opc2: stilp 0 0000", [RT, RT2, pre(XN_SP, "-2*<bytes>")], LDIAPPSTILP, RCPC3).over(SZ).stores("2*<bytes>").distinct_from_writeback();
    t.inst("L opc2: stilp 0 0001", [RT, RT2, base], LDIAPPSTILP, RCPC3).over(SZ).stores("2*<bytes>");
    t.inst("L opc2: ldiapp 1 0000", [w(RT), w(RT2), post(XN_SP, "2*<bytes>")], LDIAPPSTILP, RCPC3).over(SZ).loads("2*<bytes>")
        .distinct([RT, RT2]).distinct_from_writeback();
    t.inst("L opc2: ldiapp 1 0001", [w(RT), w(RT2), base], LDIAPPSTILP, RCPC3).over(SZ).loads("2*<bytes>").distinct([RT, RT2]);
    t.inst("sz L opc2: stlp 1 0 0101", [XT, XT2, base], LDIAPPSTILP, LSCP).stores(16);
    t.inst("sz L opc2: ldap 1 1 0101, ldapp 1 1 0111", [w(XT), w(XT2), base], LDIAPPSTILP, LSCP).loads(16).distinct([XT, XT2]);
}
