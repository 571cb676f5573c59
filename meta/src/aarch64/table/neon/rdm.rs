//! FEAT_RDM: rounding, doubling multiplications that accumulate.

use super::*;

const ASISDSAME2: &str = "01 U 11110 size 0 Rm 1 opcode 1 Rn Rd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    for (same, by_element, d, n, m, sizes) in [(ASIMDSAME2, ASIMDELEM, VD.t(), VN.t(), VM.t(), VECTOR_HS), (ASISDSAME2, ASISDELEM, FD, FN, FM, SCALAR_HS)] {
        t.inst("U opcode: sqrdmlah 1 1101, sqrdmlsh 1 1111", [rw(d), n, VM.ts().lane(INDEX)], by_element, RDM).over(sizes).over(LANE).saturates();
        t.inst("U opcode: sqrdmlah 1 0000, sqrdmlsh 1 0001", [rw(d), n, m], same, RDM).over(sizes).saturates();
    }
}
