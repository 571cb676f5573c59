//! FEAT_MOPS: copying and setting memory. The prologue leaves its state in the flags for the main part and the epilogue.

use super::*;

const MEMCMS: &str = "sz=00 011 o0 01 op1 0 Rs op2 01 Rn Rd";
const MEMSET_GO: &str = "sz=00 011 1 01 11 0 11111 op2 00 Rn Rd";

const COPY: Axis = "<f> o0 op2: f 0 (temporal privilege), - 1 (temporal privilege)";
const PRIVILEGE: Axis = "<t> privilege: - 00, wt 01, rt 10, t 11";
const TEMPORAL: Axis = "<n> temporal: - 00, wn 01, rn 10, n 11";
const SET: Axis = "<g> o0 op1 FEAT: - 0 11 -, g 1 11 MTE";
const SET_OPTIONS: Axis = "<tn> op2: - (stage 00), t (stage 01), n (stage 10), tn (stage 11)";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (to, size) = (written_back(at(XD.nozr())), written_back(XN.nozr()));
    let copy = [to, written_back(at(XS.nozr())), size];
    t.inst("op1: cpy<f>p<t><n> 00", copy, MEMCMS, MOPS).over(COPY).over(PRIVILEGE).over(TEMPORAL)
        .loads_and_stores(UNBOUNDED).distinct([XD, XS, XN]).sets_flags();
    t.inst("op1: cpy<f>m<t><n> 01, cpy<f>e<t><n> 10", copy, MEMCMS, MOPS).over(COPY).over(PRIVILEGE).over(TEMPORAL)
        .loads_and_stores(UNBOUNDED).distinct([XD, XS, XN]).reads(NZCV);

    for (stages, reads, writes) in [("<p> stage: p 00", 0, NZCV), ("<p> stage: m 01, e 10", NZCV, 0)] {
        t.inst("set<g><p><tn>", [to, size, XS], MEMCMS, MOPS).over(SET).over(stages).over(SET_OPTIONS)
            .stores(UNBOUNDED).distinct([XD, XN, XS]).reads(reads).writes(writes);
        t.inst("setgo<p><tn>", [to, size], MEMSET_GO, MOPS_GO).over(stages).over(SET_OPTIONS).stores(UNBOUNDED).distinct([XD, XN]).reads(reads).writes(writes);
    }
}
