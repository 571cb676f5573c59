//! FEAT_CMPBR: compare and branch. The conditions without an encoding swap the registers, or move the immediate by one.

use super::*;

const CONDITIONS: &str = "cc: cb<b>gt 000, cb<b>ge 001, cb<b>hi 010, cb<b>hs 011, cb<b>eq 110, cb<b>ne 111";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("cc: cbgt 000, cblt 001, cbhi 010, cblo 011, cbeq 110, cbne 111", [RT, IMM, LABEL], "sf 1110101 cc imm:6 0 label[10:2] Rt", CMPBR)
        .over(SF).flow(Flow::Branch);
    t.synonym("cc: cbge 000, cbhs 010", [RT, IMM.plus(1), LABEL], "cbgt cbhi", "");
    t.synonym("cc: cble 001, cbls 011", [RT, IMM.plus(-1), LABEL], "cblt cblo", "");
    t.inst(CONDITIONS, [RT, RM, LABEL], "sf 1110100 cc Rm size label[10:2] Rt", CMPBR).flow(Flow::Branch)
        .over("<b> <R> sf size: - W 0 00, - X 1 00, b W 0 10, h W 0 11");
    t.synonym("cc: cb<b>lt 000, cb<b>le 001, cb<b>lo 010, cb<b>ls 011", [RM, RT, LABEL], "cb<b>gt cb<b>ge cb<b>hi cb<b>hs", "");
}
