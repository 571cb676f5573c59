//! FEAT_FCMA: arithmetic on complex numbers.

use super::*;

/// The index counts pairs of elements.
const PAIR: Axis = "<T> <Ts> size Q H L FEAT:
    4h h 01 0 0        index[0] FULLFP16
    8h h 01 1 index[1] index[0] FULLFP16
    4s s 10 1 index[0] 0        -";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("U opcode: fcmla 1 (0 rot:2 1)", [rw(VD.t()), VN.t(), VM.ts().lane(INDEX), ROT.times(90)], ASIMDELEM, COMPLXNUM)
        .fix("M=Rm[4] Rm=Rm:4").over(PAIR).fp();
    t.inst("U opcode: fcmla 1 (10 rot:2)", [rw(VD.t()), VN.t(), VM.t(), ROT.times(90)], ASIMDSAME2, COMPLXNUM).over(VECTOR_FLOAT).fp();
    t.inst("U opcode: fcadd 1 (11 rot:1 0)", [w(VD.t()), VN.t(), VM.t(), ROT.times(180).plus(90)], ASIMDSAME2, COMPLXNUM).over(VECTOR_FLOAT).fp();
}
