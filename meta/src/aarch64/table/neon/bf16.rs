//! FEAT_BF16: products of BFloat16 numbers, and conversions to them.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (vectors, by_element) = ([rw(VD.ta()), VN.tb(), VM.tb()], [rw(VD.ta()), VN.tb(), VM.ts().lane(INDEX)]);
    // FPCR.EBF chooses how they round, but they raise nothing.
    t.inst("U size opcode: bfdot 0 01 1111", by_element, ASIMDELEM, BF16).over(DOT_2H).over(LANE).reads(FPCR);
    t.inst("U size opcode: bfdot 1 01 1111", vectors, ASIMDSAME2, BF16).over(DOT_2H).reads(FPCR);
    t.inst("Q U size opcode: bfmmla 1 1 01 1101", vectors, ASIMDSAME2, BF16).fix("<Ta>=4s <Tb>=8h").reads(FPCR);

    t.inst("Q: bfmlalb 0, bfmlalt 1", by_element, ASIMDELEM, BF16).fix("U=0 size=11 opcode=1111 <Ta>=4s <Tb>=8h <Ts>=h").over(LANE).fp();
    t.inst("Q: bfmlalb 0, bfmlalt 1", vectors, ASIMDSAME2, BF16).fix("U=1 size=11 opcode=1111 <Ta>=4s <Tb>=8h").fp();
    t.inst("U size opcode: bfcvtn<2> 0 10 10110", [accessed("<access>", VD.t()), VN.arranged("4s")], ASIMDMISC, BF16).over(HALVES).over(PART).fp();
}
