//! Constants in each element: the class "modified immediate".

use super::*;

/// `abc` and `defgh` are the manual's eight fields of one bit.
const ASIMDIMM: &str = "0 Q op 0111100000 abc cmode o2 1 defgh Rd";

const IMM8: &str = "abc=imm[7:5] o2=0 defgh=imm[4:0]";
const BYTE_MASK8: &str = "abc=bytes[7:5] o2=0 defgh=bytes[4:0]";
const FIMM8: &str = "abc=fimm[7:5] defgh=fimm[4:0]";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    // Zero is no floating-point immediate.
    t.spelling("fmov", [FD, float(0.0)], "fmov", "rmode=00 opcode=111 Rn=11111").except("<T>=h sf=1");

    let (word, half) = (lsl(IMM, opt(SHIFT)), lsl(IMM, "<amount>"));
    t.inst("op: movi 0, mvni 1", [w(VD.t()), word], ASIMDIMM, NEON).fix(IMM8).over(WORDS).fix("cmode=(0 shift[4:3] 0)");
    t.inst("op: orr 0, bic 1", [rw(VD.t()), word], ASIMDIMM, NEON).fix(IMM8).over(WORDS).fix("cmode=(0 shift[4:3] 1)");
    t.inst("op cmode: movi 0 1110", [w(VD.t()), IMM], ASIMDIMM, NEON).fix(IMM8).over(BYTES);
    t.inst("op: movi 0, mvni 1", [w(VD.t()), half], ASIMDIMM, NEON).fix(IMM8).over(HALVES).over("<amount> cmode: - 1000, 8 1010");
    t.inst("op: orr 0, bic 1", [rw(VD.t()), half], ASIMDIMM, NEON).fix(IMM8).over(HALVES).over("<amount> cmode: - 1001, 8 1011");
    t.inst("op: movi 0, mvni 1", [w(VD.t()), modified(IMM, "msl", SHIFT.plus(8))], ASIMDIMM, NEON).fix(IMM8).over(WORDS).fix("cmode=(110 shift[3])");
    t.inst("Q op cmode: movi 0 1 1110", [w(DD), BYTE_MASK.hex()], ASIMDIMM, NEON).fix(BYTE_MASK8);
    t.inst("Q op cmode: movi 1 1 1110", [w(VD.arranged("2d")), BYTE_MASK.hex()], ASIMDIMM, NEON).fix(BYTE_MASK8);
    t.inst("cmode: fmov 1111", [w(VD.t()), FIMM], ASIMDIMM, NEON).fix(FIMM8)
        .over("<T> Q op o2 FEAT: 2s 0 0 0 -, 4s 1 0 0 -, 2d 1 1 0 -, 4h 0 0 1 FULLFP16, 8h 1 0 1 FULLFP16");
}
