//! FEAT_I8MM: dot products of mixed signs, and products of matrices of bytes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let vectors = [rw(VD.ta()), VN.tb(), VM.tb()];
    t.inst("U size opcode: sudot 0 00 1111, usdot 0 10 1111", [rw(VD.ta()), VN.tb(), VM.ts().lane(INDEX)], ASIMDELEM, I8MM).over(DOT_4B).over(LANE);
    t.inst("U size opcode: usdot 0 10 0011", vectors, ASIMDSAME2, I8MM).over(DOT_4B);
    t.inst("U size opcode: smmla 0 10 0100, usmmla 0 10 0101, ummla 1 10 0100", vectors, ASIMDSAME2, I8MM).fix("Q=1 <Ta>=4s <Tb>=16b");
}
