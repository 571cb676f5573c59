//! Advanced SIMD's scalar forms with registers alone.

use super::*;

const ASISDSAME: &str = "01 U 11110 size 1 Rm opcode 1 Rn Rd";
const ASISDSAMEFP16: &str = "01 U 11110 a 10 Rm 00 opcode 1 Rn Rd";
const ASISDDIFF: &str = "01 U 11110 size 1 Rm opcode 00 Rn Rd";
const ASISDMISC: &str = "01 U 11110 size 10000 opcode 10 Rn Rd";
const ASISDMISCFP16: &str = "01 U 11110 a 111100 opcode 10 Rn Rd";
const ASISDPAIR: &str = "01 U 11110 size 11000 opcode 10 Rn Rd";
// The floating-point rows of `asisdsame` and `asisdmisc`, drawn with the fields of their classes for half precision.
const ASISDSAME_FLOAT: &str = "01 U 11110 a sz 1 Rm 11 opcode 1 Rn Rd";
const ASISDMISC_FLOAT: &str = "01 U 11110 a sz 10000 opcode 10 Rn Rd";

const SCALAR_SD: Axis = "<T> sz: s 0, d 1";
const SCALAR_H: Axis = "<T> FEAT: h FULLFP16";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("U opcode:
        sqadd 0 00001, sqsub 0 00101, sqshl 0 01001, sqrshl 0 01011
        uqadd 1 00001, uqsub 1 00101, uqshl 1 01001, uqrshl 1 01011", [w(FD), FN, FM], ASISDSAME, NEON).over(BHSD).saturates().cancels("sqsub uqsub");
    t.inst("U opcode:
        cmgt 0 00110, cmge 0 00111, sshl 0 01000, srshl 0 01010, add 0 10000, cmtst 0 10001
        cmhi 1 00110, cmhs 1 00111, ushl 1 01000, urshl 1 01010, sub 1 10000, cmeq  1 10001", [w(DD), DN, DM], ASISDSAME, NEON).fix("size=11").cancels("cmgt cmge cmhi cmhs sub cmeq");
    t.spelling("U opcode: cmlt 0 00110, cmle 0 00111, cmlo 1 00110, cmls 1 00111", [DD, DM, DN], "cmgt cmge cmhi cmhs", "");
    t.inst("U opcode: sqdmulh 0 10110, sqrdmulh 1 10110", [w(FD), FN, FM], ASISDSAME, NEON).over(SCALAR_HS).saturates();
    t.inst("U opcode: sqdmlal 0 1001, sqdmlsl 0 1011", [rw(FD.ta()), FN, FM], ASISDDIFF, NEON).over(SCALAR_LONG).saturates();
    t.inst("U opcode: sqdmull 0 1101", [w(FD.ta()), FN, FM], ASISDDIFF, NEON).over(SCALAR_LONG).saturates();

    t.inst("U opcode: abs 0 01011, neg 1 01011", [w(DD), DN], ASISDMISC, NEON).fix("size=11");
    t.inst("U opcode: sqabs 0 00111, sqneg 1 00111", [w(FD), FN], ASISDMISC, NEON).over(BHSD).saturates();
    t.inst("U opcode: suqadd 0 00011, usqadd 1 00011", [rw(FD), FN], ASISDMISC, NEON).over(BHSD).saturates();
    t.inst("U opcode: cmgt 0 01000, cmeq 0 01001, cmlt 0 01010, cmge 1 01000, cmle 1 01001", [w(DD), DN, int(0)], ASISDMISC, NEON).fix("size=11");
    t.inst("U opcode: sqxtn 0 10100, sqxtun 1 10010, uqxtn 1 10100", [w(FD), FN.ta()], ASISDMISC, NEON).over(SCALAR_NARROW).saturates();
    t.inst("U size opcode: fcvtxn 1 01 10110", [w(SD), DN], ASISDMISC, NEON).fp();

    for (class, formats) in [(ASISDSAME_FLOAT, SCALAR_SD), (ASISDSAMEFP16, SCALAR_H)] {
        t.inst("U a opcode:
            fmulx 0 0 011, fcmeq 0 0 100, frecps 0 0 111, frsqrts 0 1 111
            fcmge 1 0 100, facge 1 0 101, fabd 1 1 010, fcmgt 1 1 100, facgt 1 1 101", [w(FD), FN, FM], class, NEON).over(formats).fp();
    }
    t.spelling("a opcode: fcmle 0 100, facle 0 101, fcmlt 1 100, faclt 1 101", [FD, FM, FN], "fcmge facge fcmgt facgt", "").except("<T>=h");
    for (class, formats) in [(ASISDMISC_FLOAT, SCALAR_SD), (ASISDMISCFP16, SCALAR_H)] {
        t.inst("U a opcode:
            fcvtns 0 0 11010, fcvtms 0 0 11011, fcvtas 0 0 11100, scvtf   0 0 11101
            fcvtps 0 1 11010, fcvtzs 0 1 11011,                   frecpe  0 1 11101, frecpx 0 1 11111
            fcvtnu 1 0 11010, fcvtmu 1 0 11011, fcvtau 1 0 11100, ucvtf   1 0 11101
            fcvtpu 1 1 11010, fcvtzu 1 1 11011,                   frsqrte 1 1 11101", [w(FD), FN], class, NEON).over(formats).fp();
        t.inst("U a opcode: fcmgt 0 1 01100, fcmeq 0 1 01101, fcmlt 0 1 01110, fcmge 1 1 01100, fcmle 1 1 01101",
            [w(FD), FN, float(0.0)], class, NEON).over(formats).fp();
    }

    t.inst("U size opcode: addp 0 11 11011", [w(DD), VN.arranged("2d")], ASISDPAIR, NEON);
    t.inst("o1 opcode: fmaxnmp 0 01100, faddp 0 01101, fmaxp 0 01111, fminnmp 1 01100, fminp 1 01111", [w(FD), VN.t()], ASISDPAIR, NEON)
        .fix("size=(o1 sz)").over("<T> U sz FEAT: 2h 0 0 FULLFP16, 2s 1 0 -, 2d 1 1 -").fp();
}
