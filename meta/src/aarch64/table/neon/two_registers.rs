//! One source vector: the miscellaneous classes, and reductions across lanes.

use super::*;

/// The floating-point rows of `asimdmisc`, drawn with the fields of `asimdmiscfp16` so that both take the same rows.
const ASIMDMISC_FLOAT: &str = "0 Q U 01110 a sz 10000 opcode 10 Rn Rd";
const ASIMDMISCFP16: &str = "0 Q U 01110 a 111100 opcode 10 Rn Rd";
const ASIMDALL: &str = "0 Q U 01110 size 11000 opcode 10 Rn Rd";

const PAIRWISE: Axis = "<Ta> <Tb> size Q: 4h 8b 00 0, 8h 16b 00 1, 2s 4h 01 0, 4s 8h 01 1, 1d 2s 10 0, 2d 4s 10 1";
const LONG_FLOAT: Axis = "<Ta> <Tb> sz Q: 4s 4h 0 0, 4s 8h 0 1, 2d 2s 1 0, 2d 4s 1 1";
const ACROSS: Axis = "<T> <Ts> <Ta> size Q: 8b b h 00 0, 16b b h 00 1, 4h h s 01 0, 8h h s 01 1, 4s s d 10 1";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (two, long, narrow) = ([w(VD.t()), VN.t()], [w(VD.ta()), VN.tb()], [accessed("<access>", VD.tb()), VN.ta()]);
    t.inst("U opcode: rev64 0 00000, cls 0 00100, clz 1 00100", two, ASIMDMISC, NEON).over(VECTOR).except("size=11");
    t.inst("U opcode: rev32 1 00000", two, ASIMDMISC, NEON).over(VECTOR).except("size=10").except("size=11");
    t.inst("U size opcode: rev16 0 00 00001, cnt 0 00 00101, rbit 1 01 00101", two, ASIMDMISC, NEON).over(BYTES);
    t.inst("U size opcode: not 1 00 00101", two, ASIMDMISC, NEON).over(BYTES).printed_as("mvn");
    t.inst("U opcode: abs 0 01011, neg 1 01011", two, ASIMDMISC, NEON).over(VECTOR);
    t.inst("U opcode: sqabs 0 00111, sqneg 1 00111", two, ASIMDMISC, NEON).over(VECTOR).saturates();
    t.inst("U opcode: suqadd 0 00011, usqadd 1 00011", [rw(VD.t()), VN.t()], ASIMDMISC, NEON).over(VECTOR).saturates();
    t.inst("U opcode: cmgt 0 01000, cmeq 0 01001, cmlt 0 01010, cmge 1 01000, cmle 1 01001", [w(VD.t()), VN.t(), int(0)], ASIMDMISC, NEON).over(VECTOR);
    t.inst("U size opcode: urecpe 0 10 11100, ursqrte 1 10 11100", two, ASIMDMISC, NEON).over(WORDS);

    t.inst("U opcode: saddlp 0 00010, uaddlp 1 00010", long, ASIMDMISC, NEON).over(PAIRWISE);
    t.inst("U opcode: sadalp 0 00110, uadalp 1 00110", [rw(VD.ta()), VN.tb()], ASIMDMISC, NEON).over(PAIRWISE);
    t.inst("U opcode: shll<2> 1 10011", [w(VD.ta()), VN.tb(), int("<esize>")], ASIMDMISC, NEON).over(LONG).over(PART);
    t.inst("U opcode: xtn<2> 0 10010", narrow, ASIMDMISC, NEON).over(LONG).over(PART);
    t.inst("U opcode: sqxtn<2> 0 10100, sqxtun<2> 1 10010, uqxtn<2> 1 10100", narrow, ASIMDMISC, NEON).over(LONG).over(PART).saturates();

    t.inst("U a opcode: fcvtl<2> 0 0 10111", long, ASIMDMISC_FLOAT, NEON).over(LONG_FLOAT).over(PART).fp();
    t.inst("U a opcode: fcvtn<2> 0 0 10110", narrow, ASIMDMISC_FLOAT, NEON).over(LONG_FLOAT).over(PART).fp();
    t.inst("U a sz opcode: fcvtxn<2> 1 0 1 10110", narrow, ASIMDMISC_FLOAT, NEON).over(LONG_FLOAT).over(PART).fp();
    t.inst("U a opcode: frint32z 0 0 11110, frint64z 0 0 11111, frint32x 1 0 11110, frint64x 1 0 11111", two, ASIMDMISC_FLOAT, FPTOINT).over(VECTOR_SD).fp();
    for (class, arrangements, features) in [(ASIMDMISC_FLOAT, VECTOR_SD, NEON.into()), (ASIMDMISCFP16, HALVES, NEON & FULLFP16)] {
        t.inst("U a opcode:
            frintn 0 0 11000, frintm 0 0 11001, fcvtns 0 0 11010, fcvtms 0 0 11011, fcvtas 0 0 11100, scvtf   0 0 11101
            frintp 0 1 11000, frintz 0 1 11001, fcvtps 0 1 11010, fcvtzs 0 1 11011,                   frecpe  0 1 11101
            frinta 1 0 11000, frintx 1 0 11001, fcvtnu 1 0 11010, fcvtmu 1 0 11011, fcvtau 1 0 11100, ucvtf   1 0 11101
                              frinti 1 1 11001, fcvtpu 1 1 11010, fcvtzu 1 1 11011,                   frsqrte 1 1 11101, fsqrt 1 1 11111",
            two, class, features.clone()).over(arrangements).fp();
        // FPCR.AH decides what they do to a NaN, but they raise nothing.
        t.inst("U a opcode: fabs 0 1 01111, fneg 1 1 01111", two, class, features.clone()).over(arrangements).reads(FPCR);
        t.inst("U a opcode: fcmgt 0 1 01100, fcmeq 0 1 01101, fcmlt 0 1 01110, fcmge 1 1 01100, fcmle 1 1 01101",
            [w(VD.t()), VN.t(), float(0.0)], class, features).over(arrangements).fp();
    }

    t.inst("U opcode: saddlv 0 00011, uaddlv 1 00011", [w(FD.ta()), VN.t()], ASIMDALL, NEON).over(ACROSS);
    t.inst("U opcode: smaxv 0 01010, sminv 0 11010, addv 0 11011, umaxv 1 01010, uminv 1 11010", [w(FD), VN.t()], ASIMDALL, NEON).over(ACROSS);
    t.inst("size opcode: fmaxnmv 00 01100, fmaxv 00 01111, fminnmv 10 01100, fminv 10 01111", [w(FD), VN.t()], ASIMDALL, NEON).fp()
        .over("<T> U Q FEAT: 4h 0 0 FULLFP16, 8h 0 1 FULLFP16, 4s 1 1 -");
}
