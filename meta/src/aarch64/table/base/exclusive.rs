//! Exclusive and ordered accesses, those of FEAT_LOR too.

use super::*;

const LDSTEXCLP: &str = "1 sz 001000 0 L 1 Rs o0 Rt2 Rn Rt";
const LDSTEXCLR: &str = "size 001000 0 L 0 Rs o0 Rt2=11111 Rn Rt";
const LDSTORD: &str = "size 001000 1 L 0 Rs=11111 o0 Rt2=11111 Rn Rt";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let base = at(XN_SP);
    t.inst("L o0: stxr<b> 0 0, stlxr<b> 0 1", [ew(WS), RT, base], LDSTEXCLR, BASE).over(BHWX).stores("<bytes>").aligned()
        .distinct([WS, RT]).distinct([WS, XN_SP]);
    t.inst("L o0: ldxr<b> 1 0, ldaxr<b> 1 1", [w(RT), base], LDSTEXCLR, BASE).fix("Rs=11111").over(BHWX).loads("<bytes>").aligned();
    t.inst("L o0: stxp 0 0, stlxp 0 1", [ew(WS), RT, RT2, base], LDSTEXCLP, BASE).over(SZ).stores("2*<bytes>").aligned()
        .distinct([WS, RT]).distinct([WS, RT2]).distinct([WS, XN_SP]);
    t.inst("L o0: ldxp 1 0, ldaxp 1 1", [w(RT), w(RT2), base], LDSTEXCLP, BASE).fix("Rs=11111").over(SZ).loads("2*<bytes>").aligned().distinct([RT, RT2]);
    t.inst("L o0 FEAT: stllr<b> 0 0 LOR, stlr<b> 0 1 -", [RT, base], LDSTORD, BASE).over(BHWX).stores("<bytes>").aligned();
    t.inst("L o0 FEAT: ldlar<b> 1 0 LOR, ldar<b> 1 1 -", [w(RT), base], LDSTORD, BASE).over(BHWX).loads("<bytes>").aligned();
}
