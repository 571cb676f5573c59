//! SVE's wide and bitmask immediates.

use super::*;

const INT_ARITH_IMM0: &str = "00100101 size 100 opc 11 sh imm8 Zdn";
const INT_ARITH_IMM1: &str = "00100101 size 101 opc 11 o2=0 imm8 Zdn";
const INT_DUP_IMM: &str = "00100101 size 111 opc=00 011 sh imm8 Zd";
const INT_DUP_IMM_PRED: &str = "00000101 size 01 Pg:4 0 M sh imm8 Zd";

/// The bits of an element that are left above a shift by 8.
const UPPER_BITS: Axis = "<T> <upper>: h 8, s 24, d 56";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let with = |immediate| [rw(ZDN.t()), ZDN.t(), immediate];
    let arithmetic = "opc: add 000, sub 001, subr 011, sqadd 100, uqadd 101, sqsub 110, uqsub 111";
    let originals = "add sub subr sqadd uqadd sqsub uqsub";
    t.inst(arithmetic, with(IMM), INT_ARITH_IMM0, SVE | SME).fix("<T>=b size=00 sh=0 imm8=imm:8").prefixable();
    t.inst(arithmetic, with(SHIFTED_IMM), INT_ARITH_IMM0, SVE | SME).over(HSD).fix("sh=shifted[8] imm8=shifted:8").prefixable();
    t.alias(arithmetic, with(lsl(int(0), 8)), originals, "shifted=100000000");
    t.spelling(arithmetic, with(lsl(IMM, 8)), originals, "sh=1 imm8=imm:8");
    t.inst("opc: smax 000, smin 010", with(SIMM), INT_ARITH_IMM1, SVE | SME).over(BHSD).fix("imm8=simm:8").prefixable();
    t.inst("opc: umax 001, umin 011", with(IMM), INT_ARITH_IMM1, SVE | SME).over(BHSD).fix("imm8=imm:8").prefixable();
    // sve_int_arith_imm2
    t.inst("mul", with(SIMM), "00100101 size 110 opc=000 11 o2=0 simm:8 Zdn", SVE | SME).over(BHSD).prefixable();

    // sve_int_dup_fpimm and sve_int_dup_fpimm_pred
    t.inst("fdup", [w(ZD.t()), FIMM], "00100101 size 111 opc=00 111 o2=0 fimm:8 Zd", SVE | SME).over(HSD).printed_as("fmov");
    t.inst("fcpy", [w(ZD.t()), PG.m(), FIMM], "00000101 size 01 Pg:4 110 fimm:8 Zd", SVE | SME).over(HSD).printed_as("fmov").prefixable();

    let (byte, wider) = ("size=00 sh=0 imm8=simm:8", "sh=simmshifted[8] imm8=simmshifted:8");
    let (value, upper) = (SHIFTED_SIMM.of("<esize>"), lsl(SIMM.of("<upper>"), 8));
    t.inst("dup", [w(ZD.b()), SIMM.of(8)], INT_DUP_IMM, SVE | SME).fix(byte).printed_as("mov");
    t.inst("dup", [w(ZD.t()), value], INT_DUP_IMM, SVE | SME).over(HSD).fix(wider).printed_as("mov");
    t.alias("mov", [ZD.t(), lsl(int(0), 8)], "dup", "simmshifted=100000000");
    t.spelling("dup mov", [ZD.t(), upper], "dup", "sh=1 imm8=simm:8").over(UPPER_BITS);
    t.spelling("fmov", [ZD.t(), float(0.0)], "dup", "simmshifted=0");
    t.inst("cpy", [w(ZD.b()), PG.zm(), SIMM.of(8)], INT_DUP_IMM_PRED, SVE | SME).over(PREDICATION).fix(byte).printed_as("mov").prefixable();
    t.inst("cpy", [w(ZD.t()), PG.zm(), value], INT_DUP_IMM_PRED, SVE | SME).over(PREDICATION).over(HSD).fix(wider).printed_as("mov").prefixable();
    t.alias("mov", [ZD.t(), PG.zm(), lsl(int(0), 8)], "cpy", "simmshifted=100000000");
    t.spelling("cpy mov", [ZD.t(), PG.zm(), upper], "cpy", "sh=1 imm8=simm:8").over(UPPER_BITS);
    t.spelling("fmov", [ZD.t(), PG.m(), float(0.0)], "cpy", "M=1 simmshifted=0");

    // The bits of a mask do not tell the element size, so the smallest that fits is printed.
    let (logic, mask) = ("opc: orr 00, eor 01, and 10", MASK.of("<esize>").hex());
    // sve_int_log_imm
    t.inst(logic, [rw(ZDN.d()), ZDN.d(), MASK.of(64).hex()], "00000101 opc 0000 mask:13 Zdn", SVE | SME).prefixable();
    t.alias(logic, with(mask), "orr eor and", "").over(BHS);
    t.spelling("opc: orn 00, eon 01, bic 10", with(NOT_MASK.of("<esize>")), "orr eor and", "mask=notmask").over(BHSD);
    // sve_int_dup_mask_imm
    t.inst("dupm", [w(ZD.d()), MASK.of(64).hex()], "00000101 11 0000 mask:13 Zd", SVE | SME);
    t.alias("mov", [ZD.t(), DUP_MASK.of("<esize>")], "dupm", "mask=dupmask").over(HSD);
    t.alias("dupm", [ZD.t(), mask], "dupm", "").over(BHS);
}
