//! FEAT_LSUI: unprivileged pairs, exclusives and atomics.

use super::*;

const LDSTEXCLR_UNPRIV: &str = "1 sz 001001 0 L 0 Rs o0 Rt2=11111 Rn Rt";
const MEMOP_UNPRIV: &str = "0 sz 011001 A R 1 Rs o3 opc 01 Rn Rt";
const GENERAL: &str = "opc=11 VR=0 imm7=simm[9:3]";
const VECTOR: &str = "opc=11 VR=1 imm7=simm[10:4]";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (base, address) = (at(XN_SP), indexed(XN_SP, SIMM.late()));
    t.inst("L: stt<n>p 0", [XT, XT2, address], LDSTPAIR, LSUI).fix(GENERAL).over(PAIR_INDEXING).stores(16).distinct_from_writeback();
    t.inst("L: ldt<n>p 1", [w(XT), w(XT2), address], LDSTPAIR, LSUI).fix(GENERAL).over(PAIR_INDEXING).loads(16).distinct([XT, XT2]).distinct_from_writeback();
    t.inst("L: stt<n>p 0", [QT, QT2, address], LDSTPAIR, NEON & LSUI).fix(VECTOR).over(PAIR_INDEXING).stores(32);
    t.inst("L: ldt<n>p 1", [w(QT), w(QT2), address], LDSTPAIR, NEON & LSUI).fix(VECTOR).over(PAIR_INDEXING).loads(32).distinct([QT, QT2]);

    t.inst("L o0: sttxr 0 0, stltxr 0 1", [ew(WS), RT, base], LDSTEXCLR_UNPRIV, LSUI).over(SZ).stores("<bytes>").aligned()
        .distinct([WS, RT]).distinct([WS, XN_SP]);
    t.inst("L o0: ldtxr 1 0, ldatxr 1 1", [w(RT), base], LDSTEXCLR_UNPRIV, LSUI).fix("Rs=11111").over(SZ).loads("<bytes>").aligned();

    t.inst("cas<a><l>t", [rw(XS), XT, base], "1 sz=1 0010011 A 0 Rs R Rt2=11111 Rn Rt", LSUI).over(ORDER).loads_and_stores(8).aligned();
    t.inst("casp<a><l>t", [rw(XS), XS.plus(1), XT, XT.plus(1), base], "0 sz=1 0010011 A 0 Rs[4:1] 0 R Rt2=11111 Rn Rt[4:1] 0", LSUI)
        .over(ORDER).loads_and_stores(16).aligned();
    t.inst("o3: ldt<op><a><l> 0", [RS, w(RT), base], MEMOP_UNPRIV, LSUI).over(SZ).over(ORDER).over("<op> opc: add 000, clr 001, set 011")
        .loads_and_stores("<bytes>").aligned();
    t.alias("stt<op><l>", [RS, base], "ldt<op><a><l>", "A=0 Rt=11111");
    t.inst("o3 opc: swpt<a><l> 1 000", [RS, w(RT), base], MEMOP_UNPRIV, LSUI).over(SZ).over(ORDER).loads_and_stores("<bytes>").aligned();
}
