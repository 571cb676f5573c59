//! FEAT_FPRCVT: conversions whose integer is in a floating-point register of another size.

use super::*;

/// `<Ta>` holds the integer.
const SIZES: Axis = "<Ta> <T> sf ftype: s h 0 11, s d 0 01, d h 1 11, d s 1 00";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("rmode opcode:
        fcvtns 01 010, fcvtnu 01 011, fcvtps 10 010, fcvtpu 10 011, fcvtms 10 100, fcvtmu 10 101
        fcvtzs 10 110, fcvtzu 10 111, fcvtas 11 010, fcvtau 11 011", [w(FD.ta()), FN], FLOAT2INT, NEON & FPRCVT).over(SIZES).fp();
    t.inst("rmode opcode: scvtf 11 100, ucvtf 11 101", [w(FD), FN.ta()], FLOAT2INT, NEON & FPRCVT).over(SIZES).fp();
}
