//! Three vectors of the same arrangement.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (three, accumulate, swapped) = ([w(VD.t()), VN.t(), VM.t()], [rw(VD.t()), VN.t(), VM.t()], [VD.t(), VM.t(), VN.t()]);
    t.inst("U opcode:
        shadd 0 00000, srhadd 0 00010, shsub 0 00100, smax 0 01100, smin 0 01101, sabd 0 01110, smaxp 0 10100, sminp 0 10101, mul 0 10011
        uhadd 1 00000, urhadd 1 00010, uhsub 1 00100, umax 1 01100, umin 1 01101, uabd 1 01110, umaxp 1 10100, uminp 1 10101",
        three, ASIMDSAME, NEON).over(VECTOR).except("size=11").cancels("shsub uhsub sabd uabd");
    t.inst("U opcode:
        cmgt 0 00110, cmge 0 00111, sshl 0 01000, srshl 0 01010, add 0 10000, cmtst 0 10001, addp 0 10111
        cmhi 1 00110, cmhs 1 00111, ushl 1 01000, urshl 1 01010, sub 1 10000, cmeq  1 10001", three, ASIMDSAME, NEON).over(VECTOR).cancels("cmgt cmge cmhi cmhs sub cmeq");
    t.spelling("U opcode: cmlt 0 00110, cmle 0 00111, cmlo 1 00110, cmls 1 00111", swapped, "cmgt cmge cmhi cmhs", "");
    t.inst("U opcode:
        sqadd 0 00001, sqsub 0 00101, sqshl 0 01001, sqrshl 0 01011
        uqadd 1 00001, uqsub 1 00101, uqshl 1 01001, uqrshl 1 01011", three, ASIMDSAME, NEON).over(VECTOR).saturates().cancels("sqsub uqsub");
    t.inst("U opcode: saba 0 01111, uaba 1 01111, mla 0 10010, mls 1 10010", accumulate, ASIMDSAME, NEON).over(VECTOR).except("size=11");
    t.inst("U opcode: sqdmulh 0 10110, sqrdmulh 1 10110", three, ASIMDSAME, NEON).over(VECTOR_HS).saturates();
    t.inst("U size opcode: pmul 1 00 10011", three, ASIMDSAME, NEON).over(BYTES);

    t.inst("U size: and 0 00, bic 0 01, orr 0 10, orn 0 11, eor 1 00", three, ASIMDSAME, NEON).fix("opcode=00011").over(BYTES).cancels("bic orn eor");
    t.inst("U size: bsl 1 01, bit 1 10, bif 1 11", accumulate, ASIMDSAME, NEON).fix("opcode=00011").over(BYTES);
    t.alias("mov", [VD.t(), VN.t()], "orr", "Rm=Rn");
    t.spelling("mov", [VD.ta(), VN.ta()], "orr", "Rm=Rn").over("<Ta> Q: 4h 0, 8h 1, 2s 0, 4s 1, 1d 0, 2d 1");

    for (class, arrangements, features) in [(ASIMDSAME_FLOAT, VECTOR_SD, NEON.into()), (ASIMDSAMEFP16, HALVES, NEON & FULLFP16)] {
        t.inst("U a opcode:
            fmaxnm  0 0 000, fadd  0 0 010, fmulx 0 0 011, fcmeq 0 0 100,                fmax  0 0 110, frecps  0 0 111
            fminnm  0 1 000, fsub  0 1 010,                                              fmin  0 1 110, frsqrts 0 1 111
            fmaxnmp 1 0 000, faddp 1 0 010, fmul  1 0 011, fcmge 1 0 100, facge 1 0 101, fmaxp 1 0 110, fdiv    1 0 111
            fminnmp 1 1 000, fabd  1 1 010,                fcmgt 1 1 100, facgt 1 1 101, fminp 1 1 110",
            three, class, features.clone()).over(arrangements).fp();
        t.spelling("a opcode: fcmle 0 100, facle 0 101, fcmlt 1 100, faclt 1 101", swapped, "fcmge facge fcmgt facgt", "");
        t.inst("U a opcode: fmla 0 0 001, fmls 0 1 001", accumulate, class, features).over(arrangements).fp();
        t.inst("U a opcode: famax 0 1 011, famin 1 1 011", three, class, FAMINMAX).over(arrangements).fp();
        t.inst("U a opcode: fscale 1 1 111", three, class, FP8).over(arrangements).fp();
    }
}
