//! Scalar floating point. Half precision and the smallest extensions have their rows here.

use super::*;

const FLOAT2FIX: &str = "sf 0 S=0 11110 ftype 0 rmode opcode scale Rn Rd";
const FLOATDP1: &str = "M=0 0 S=0 11110 ftype 1 opcode 10000 Rn Rd";
const FLOATDP2: &str = "M=0 0 S=0 11110 ftype 1 Rm opcode 10 Rn Rd";
const FLOATDP3: &str = "M=0 0 S=0 11111 ftype o1 Rm o0 Ra Rn Rd";
const FLOATCMP: &str = "M=0 0 S=0 11110 ftype 1 Rm op=00 1000 Rn opcode2";

const SCALE: Axis = "sf scale: 0 (1 shift:5), 1 shift:6";
/// The general registers that `fmov` pairs with each format.
const SAME_SIZE: Axis = "sf ftype: 0 00, 1 01, 0 11, 1 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let fbits = SHIFT.subtracted_from("<datasize>");
    t.inst("rmode opcode: scvtf 00 010, ucvtf 00 011", [w(FD), RN, fbits], FLOAT2FIX, FP_ARMV8).over(SF).over(FTYPE).over(SCALE).fp();
    t.inst("rmode opcode: fcvtzs 11 000, fcvtzu 11 001", [w(RD), FN, fbits], FLOAT2FIX, FP_ARMV8).over(SF).over(FTYPE).over(SCALE).fp();

    t.inst("rmode opcode:
        fcvtns 00 000, fcvtnu 00 001, fcvtas 00 100, fcvtau 00 101, fcvtps 01 000, fcvtpu 01 001
        fcvtms 10 000, fcvtmu 10 001, fcvtzs 11 000, fcvtzu 11 001", [w(RD), FN], FLOAT2INT, FP_ARMV8).over(SF).over(FTYPE).fp();
    t.inst("rmode opcode: scvtf 00 010, ucvtf 00 011", [w(FD), RN], FLOAT2INT, FP_ARMV8).over(SF).over(FTYPE).fp();
    t.inst("rmode opcode: fjcvtzs 11 110", [w(WD), DN], FLOAT2INT, JSCONV).fix("sf=0 ftype=01").fp().sets_flags();
    t.inst("rmode opcode: fmov 00 110", [w(RD), FN], FLOAT2INT, FP_ARMV8).over(SF).over(FTYPE).over(SAME_SIZE);
    t.inst("rmode opcode: fmov 00 111", [w(FD), RN], FLOAT2INT, FP_ARMV8).over(SF).over(FTYPE).over(SAME_SIZE);
    t.inst("rmode opcode: fmov 01 110", [w(XD), VN.d().lane(1)], FLOAT2INT, FP_ARMV8).fix("sf=1 ftype=10");
    t.inst("rmode opcode: fmov 01 111", [rw(VD).d().lane(1), XN], FLOAT2INT, FP_ARMV8).fix("sf=1 ftype=10");

    t.inst("opcode: fmov 000000", [w(FD), FN], FLOATDP1, FP_ARMV8).over(FTYPE);
    // FPCR.AH decides what they do to a NaN, but they raise nothing.
    t.inst("opcode: fabs 000001, fneg 000010", [w(FD), FN], FLOATDP1, FP_ARMV8).over(FTYPE).reads(FPCR);
    t.inst("opcode: fsqrt 000011, frintn 001000, frintp 001001, frintm 001010, frintz 001011, frinta 001100, frintx 001110, frinti 001111",
        [w(FD), FN], FLOATDP1, FP_ARMV8).over(FTYPE).fp();
    t.inst("opcode: frint32z 010000, frint32x 010001, frint64z 010010, frint64x 010011", [w(FD), FN], FLOATDP1, FPTOINT).over(FTYPE).except("<T>=h").fp();
    t.inst("fcvt", [w(FD.ta()), FN], FLOATDP1, FP_ARMV8).fp()
        .over("<Ta> <T> ftype opcode: h s 00 000111, h d 01 000111, s h 11 000100, s d 01 000100, d h 11 000101, d s 00 000101");
    t.inst("ftype opcode: bfcvt 01 000110", [w(HD), SN], FLOATDP1, BF16).fp();

    t.inst("opcode: fmul 0000, fdiv 0001, fadd 0010, fsub 0011, fmax 0100, fmin 0101, fmaxnm 0110, fminnm 0111, fnmul 1000",
        [w(FD), FN, FM], FLOATDP2, FP_ARMV8).over(FTYPE).fp();
    t.inst("o1 o0: fmadd 0 0, fmsub 0 1, fnmadd 1 0, fnmsub 1 1", [w(FD), FN, FM, FA], FLOATDP3, FP_ARMV8).over(FTYPE).fp();
    t.inst("fmov", [w(FD), FIMM], "M=0 0 S=0 11110 ftype 1 fimm:8 100 imm5=00000 Rd", FP_ARMV8).over(FTYPE);

    t.inst("opcode2: fcmp 00000, fcmpe 10000", [FN, FM], FLOATCMP, FP_ARMV8).over(FTYPE).fp().sets_flags();
    t.inst("opcode2: fcmp 01000, fcmpe 11000", [FN, float(0.0)], FLOATCMP, FP_ARMV8).fix("Rm=00000").over(FTYPE).fp().sets_flags();
    t.inst("op: fccmp 0, fccmpe 1", [FN, FM, IMM, COND], "M=0 0 S=0 11110 ftype 1 Rm cond:4 01 Rn op imm:4", FP_ARMV8).over(FTYPE).fp().sets_flags();
    t.inst("fcsel", [w(FD), FN, FM, COND], "M=0 0 S=0 11110 ftype 1 Rm cond:4 11 Rn Rd", FP_ARMV8).over(FTYPE);
}
