//! FEAT_FHM, FEAT_F16F32DOT, FEAT_F16F32MM and FEAT_F16MM: sums of products in half precision.

use super::*;

const WIDENED: Axis = "<Ta> <Tb> <Ts> Q: 2s 2h h 0, 4s 4h h 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (vectors, by_element) = ([rw(VD.ta()), VN.tb(), VM.tb()], [rw(VD.ta()), VN.tb(), VM.ts().lane(INDEX)]);
    t.inst("U size opcode: fmlal 0 10 0000, fmlsl 0 10 0100, fmlal2 1 10 1000, fmlsl2 1 10 1100", by_element, ASIMDELEM, FP16FML).over(WIDENED).over(LANE).fp();
    t.inst("U size opcode: fmlal 0 00 11101, fmlsl 0 10 11101, fmlal2 1 00 11001, fmlsl2 1 10 11001", vectors, ASIMDSAME, FP16FML).over(WIDENED).fp();
    t.inst("U size opcode: fdot 0 01 1001", by_element, ASIMDELEM, F16F32DOT).over(DOT_2H).over(LANE).fp();
    t.inst("U size opcode: fdot 0 10 1111", vectors, ASIMDSAME2, F16F32DOT).over(DOT_2H).fp();
    t.inst("Q U opcode: fmmla 1 0 1101", vectors, ASIMDSAME2, NEON).over("<Ta> <Tb> size FEAT: 8h 8h 11 F16MM, 4s 8h 01 F16F32MM").fp();
}
