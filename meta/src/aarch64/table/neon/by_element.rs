//! Multiplications of a vector or a scalar by one element.

use super::*;

const VECTOR_FORMATS: Axis =
    "<T> size Q <Ts> FEAT: 4h 00 0 h FULLFP16, 8h 00 1 h FULLFP16, 2s 10 0 s -, 4s 10 1 s -, 2d 11 1 d -";
const SCALAR_FORMATS: Axis = "<T> size <Ts> FEAT: h 00 h FULLFP16, s 10 s -, d 11 d -";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let element = VM.ts().lane(INDEX);
    let (long, accumulate) = ([w(VD.ta()), VN.tb(), element], [rw(VD.ta()), VN.tb(), element]);
    t.inst("U opcode: smull<2> 0 1010, umull<2> 1 1010", long, ASIMDELEM, NEON).over(LONG).over(PART).over(LANE).except("size=00");
    t.inst("U opcode: sqdmull<2> 0 1011", long, ASIMDELEM, NEON).over(LONG).over(PART).over(LANE).except("size=00").saturates();
    t.inst("U opcode: smlal<2> 0 0010, smlsl<2> 0 0110, umlal<2> 1 0010, umlsl<2> 1 0110",
        accumulate, ASIMDELEM, NEON).over(LONG).over(PART).over(LANE).except("size=00");
    t.inst("U opcode: sqdmlal<2> 0 0011, sqdmlsl<2> 0 0111", accumulate, ASIMDELEM, NEON).over(LONG).over(PART).over(LANE).except("size=00").saturates();
    t.inst("U opcode: sqdmull 0 1011", [w(FD.ta()), FN, element], ASISDELEM, NEON).over(SCALAR_LONG).over(LANE).saturates();
    t.inst("U opcode: sqdmlal 0 0011, sqdmlsl 0 0111", [rw(FD.ta()), FN, element], ASISDELEM, NEON).over(SCALAR_LONG).over(LANE).saturates();

    t.inst("U opcode: mul 0 1000", [w(VD.t()), VN.t(), element], ASIMDELEM, NEON).over(VECTOR_HS).over(LANE);
    t.inst("U opcode: mla 1 0000, mls 1 0100", [rw(VD.t()), VN.t(), element], ASIMDELEM, NEON).over(VECTOR_HS).over(LANE);
    for (class, d, n, sizes, formats) in [(ASIMDELEM, VD.t(), VN.t(), VECTOR_HS, VECTOR_FORMATS), (ASISDELEM, FD, FN, SCALAR_HS, SCALAR_FORMATS)] {
        t.inst("U opcode: sqdmulh 0 1100, sqrdmulh 0 1101", [w(d), n, element], class, NEON).over(sizes).over(LANE).saturates();
        t.inst("U opcode: fmul 0 1001, fmulx 1 1001", [w(d), n, element], class, NEON).over(formats).over(LANE).fp();
        t.inst("U opcode: fmla 0 0001, fmls 0 0101", [rw(d), n, element], class, NEON).over(formats).over(LANE).fp();
    }
}
