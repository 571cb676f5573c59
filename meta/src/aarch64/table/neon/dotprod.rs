//! FEAT_DotProd: dot products of bytes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("U size opcode: sdot 0 10 1110, udot 1 10 1110", [rw(VD.ta()), VN.tb(), VM.ts().lane(INDEX)], ASIMDELEM, DOTPROD).over(DOT_4B).over(LANE);
    t.inst("U size opcode: sdot 0 10 0010, udot 1 10 0010", [rw(VD.ta()), VN.tb(), VM.tb()], ASIMDSAME2, DOTPROD).over(DOT_4B);
}
