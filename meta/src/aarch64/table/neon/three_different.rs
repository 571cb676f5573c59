//! Three vectors, of which some have elements of twice the size.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (long, accumulate) = ([w(VD.ta()), VN.tb(), VM.tb()], [rw(VD.ta()), VN.tb(), VM.tb()]);
    t.inst("U opcode:
        saddl<2> 0 0000, ssubl<2> 0 0010, sabdl<2> 0 0111, smull<2> 0 1100
        uaddl<2> 1 0000, usubl<2> 1 0010, uabdl<2> 1 0111, umull<2> 1 1100", long, ASIMDDIFF, NEON).over(LONG).over(PART);
    t.inst("U opcode:
        sabal<2> 0 0101, smlal<2> 0 1000, smlsl<2> 0 1010
        uabal<2> 1 0101, umlal<2> 1 1000, umlsl<2> 1 1010", accumulate, ASIMDDIFF, NEON).over(LONG).over(PART);
    t.inst("U opcode: saddw<2> 0 0001, ssubw<2> 0 0011, uaddw<2> 1 0001, usubw<2> 1 0011",
        [w(VD.ta()), VN.ta(), VM.tb()], ASIMDDIFF, NEON).over(LONG).over(PART);
    t.inst("U opcode: addhn<2> 0 0100, subhn<2> 0 0110, raddhn<2> 1 0100, rsubhn<2> 1 0110",
        [accessed("<access>", VD.tb()), VN.ta(), VM.ta()], ASIMDDIFF, NEON).over(LONG).over(PART);
    t.inst("U opcode: sqdmlal<2> 0 1001, sqdmlsl<2> 0 1011", accumulate, ASIMDDIFF, NEON).over(LONG).over(PART).except("size=00").saturates();
    t.inst("U opcode: sqdmull<2> 0 1101", long, ASIMDDIFF, NEON).over(LONG).over(PART).except("size=00").saturates();
    t.inst("U opcode: pmull<2> 0 1110", long, ASIMDDIFF, NEON).over(PART)
        .over("<Ta> <Tb> size Q FEAT: 1q 1d 11 0 AES, 8h 8b 00 0 -, 8h 16b 00 1 -, 1q 2d 11 1 AES");
}
