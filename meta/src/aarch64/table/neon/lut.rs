//! FEAT_LUT: table lookups with indices of two and four bits.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("<T> <n> op2 len op:
        luti4 8h  2 01 index:2     1
        luti4 16b 1 01 (index:1 1) 0
        luti2 16b 1 10 index:2     1
        luti2 8h  1 11 index[2:1]  index[0]", [w(VD.t()), list(VN.t(), "<n>"), VM.lane(INDEX)], ASIMDTBL, LUT).fix("Q=1");
}
