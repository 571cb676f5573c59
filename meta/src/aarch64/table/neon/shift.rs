//! Shifts of a vector or a scalar by an immediate, and fixed-point conversions.

use super::*;

const ASIMDSHF: &str = "0 Q U 011110 immh immb opcode 1 Rn Rd";
const ASISDSHF: &str = "01 U 111110 immh immb opcode 1 Rn Rd";

const LEFT: Axis =
    "<esize> immh immb: 8 0001 imm:3, 16 (001 imm[3]) imm:3, 32 (01 imm[4:3]) imm:3, 64 (1 imm[5:3]) imm:3";
const RIGHT: Axis = "<esize> immh immb: 8 0001 shift:3, 16 (001 shift[3]) shift:3, 32 (01 shift[4:3]) shift:3, 64 (1 shift[5:3]) shift:3";
const SCALAR_D: Axis = "<T> <esize>: d 64";
const SCALAR_FLOAT: Axis = "<T> <esize> FEAT: h 16 FULLFP16, s 32 -, d 64 -";
const SATURATING_NARROW: &str = "U opcode:
    sqshrn<2> 0 10010, sqrshrn<2> 0 10011, sqshrun<2> 1 10000, sqrshrun<2> 1 10001, uqshrn<2> 1 10010, uqrshrn<2> 1 10011";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let right = SHIFT.subtracted_from("<esize>");
    for (class, d, n, sizes, saturating_sizes, formats) in [
        (ASIMDSHF, VD.t(), VN.t(), VECTOR, VECTOR, VECTOR_FLOAT),
        (ASISDSHF, FD, FN, SCALAR_D, BHSD, SCALAR_FLOAT),
    ] {
        t.inst("U opcode: sshr 0 00000, srshr 0 00100, ushr 1 00000, urshr 1 00100", [w(d), n, right], class, NEON).over(sizes).over(RIGHT);
        t.inst("U opcode: ssra 0 00010, srsra 0 00110, usra 1 00010, ursra 1 00110, sri 1 01000", [rw(d), n, right], class, NEON).over(sizes).over(RIGHT);
        t.inst("U opcode: shl 0 01010", [w(d), n, IMM], class, NEON).over(sizes).over(LEFT);
        t.inst("U opcode: sli 1 01010", [rw(d), n, IMM], class, NEON).over(sizes).over(LEFT);
        t.inst("U opcode: sqshl 0 01110, sqshlu 1 01100, uqshl 1 01110", [w(d), n, IMM], class, NEON).over(saturating_sizes).over(LEFT).saturates();
        t.inst("U opcode: scvtf 0 11100, fcvtzs 0 11111, ucvtf 1 11100, fcvtzu 1 11111", [w(d), n, right], class, NEON).over(formats).over(RIGHT).fp();
    }

    let narrow = [accessed("<access>", VD.tb()), VN.ta(), right];
    t.inst("U opcode: shrn<2> 0 10000, rshrn<2> 0 10001", narrow, ASIMDSHF, NEON).over(LONG).over(PART).over(RIGHT);
    t.inst(SATURATING_NARROW, narrow, ASIMDSHF, NEON).over(LONG).over(PART).over(RIGHT).saturates();
    t.inst(SATURATING_NARROW, [w(FD), FN.ta(), right], ASISDSHF, NEON).fix("<2>=-").over(SCALAR_NARROW).over(RIGHT).saturates();
    t.inst("U opcode: sshll<2> 0 10100, ushll<2> 1 10100", [w(VD.ta()), VN.tb(), IMM], ASIMDSHF, NEON).over(LONG).over(PART).over(LEFT);
    t.synonym("U: sxtl<2> 0, uxtl<2> 1", [VD.ta(), VN.tb()], "sshll<2> ushll<2>", "imm=0");
}
