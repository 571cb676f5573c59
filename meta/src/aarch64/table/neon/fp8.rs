//! FEAT_FP8 and those that build on it: conversions and products of 8-bit floating-point numbers.

use super::*;

const DOT_2B: Axis = "<Ta> <Tb> <Ts> Q: 4h 8b 2b 0, 8h 16b 2b 1";
const FMLALL: &str = "Q size: fmlallbb 0 00, fmlallbt 0 01, fmlalltb 1 00, fmlalltt 1 01";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("size: f1cvtl<2> 00, f2cvtl<2> 01, bf1cvtl<2> 10, bf2cvtl<2> 11", [w(VD.arranged("8h")), VN.t()], ASIMDMISC, FP8)
        .fix("U=1 opcode=10111").over(BYTES).over(PART).fp8();
    t.inst("U opcode: fcvtn<2> 0 1110", [accessed("<access>", VD.tb()), VN.ta(), VM.ta()], ASIMDSAME2, FP8).fp8()
        .over("<2> <access> <Tb> <Ta> size Q: - w 8b 4h 01 0, - w 8b 4s 00 0, - w 16b 8h 01 1, 2 rw 16b 4s 00 1");

    let (vectors, by_element) = ([rw(VD.ta()), VN.tb(), VM.tb()], [rw(VD.ta()), VN.tb(), VM.ts().lane(INDEX)]);
    for (size, arrangements, feature) in [("size=00", DOT_4B, FP8DOT4), ("size=01", DOT_2B, FP8DOT2)] {
        t.inst("U opcode: fdot 0 0000", by_element, ASIMDELEM, feature).fix(size).over(arrangements).over(LANE).fp8();
        t.inst("U opcode: fdot 0 1111", vectors, ASIMDSAME2, feature).fix(size).over(arrangements).fp8();
    }
    t.inst("Q: fmlalb 0, fmlalt 1", by_element, ASIMDELEM, FP8FMA).fix("U=0 size=11 opcode=0000 <Ta>=8h <Tb>=16b <Ts>=b").over(LANE).fp8();
    t.inst("Q: fmlalb 0, fmlalt 1", vectors, ASIMDSAME2, FP8FMA).fix("U=0 size=11 opcode=1111 <Ta>=8h <Tb>=16b").fp8();
    t.inst(FMLALL, by_element, ASIMDELEM, FP8FMA).fix("U=1 opcode=1000 <Ta>=4s <Tb>=16b <Ts>=b").over(LANE).fp8();
    t.inst(FMLALL, vectors, ASIMDSAME2, FP8FMA).fix("U=0 opcode=1000 <Ta>=4s <Tb>=16b").fp8();
    t.inst("Q U opcode: fmmla 1 1 1101", vectors, ASIMDSAME2, FP8).over("<Ta> <Tb> size FEAT: 8h 16b 00 F8F16MM, 4s 16b 10 F8F32MM").fp8();
}
