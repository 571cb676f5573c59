//! The 8-bit floating-point formats: conversions, multiply-adds and dot products.

use super::*;

const FP8_FCVT_NARROW: &str = "01100101 00001010 0011 opc Zn[4:1] 0 Zd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let fp8 = || (SVE2 & FP8) | (FP8 & SME2);
    // sve_fp8_fcvt_wide
    t.inst("L opc: f1cvt 0 00, f2cvt 0 01, bf1cvt 0 10, bf2cvt 0 11, f1cvtlt 1 00, f2cvtlt 1 01, bf1cvtlt 1 10, bf2cvtlt 1 11",
        [w(ZD.h()), ZN.b()], "01100101 0000100 L 0011 opc Zn Zd", fp8()).fp8();
    t.inst("<T> opc: fcvtn h 00, fcvtnb s 01, bfcvtn h 10", [w(ZD.b()), list(ZN.t(), 2)], FP8_FCVT_NARROW, fp8()).fp8();
    t.inst("opc: fcvtnt 11", [rw(ZD.b()), list(ZN.s(), 2)], FP8_FCVT_NARROW, fp8()).fp8().prefixable();

    let (halves, singles) = (|zm| [rw(ZDA.h()), ZN.b(), zm], |zm| [rw(ZDA.s()), ZN.b(), zm]);
    let (element, fma) = (ZM.b().lane(INDEX), || (SVE2 & FP8FMA) | SSVE_FP8FMA);
    // sve_fp8_fma_long and sve_fp8_fma_long_by_indexed_elem
    t.inst("T: fmlalb 0, fmlalt 1", halves(ZM.b()), "01100100 101 Zm 100 T 10 Zn Zda", fma()).fp8().prefixable();
    t.inst("T: fmlalb 0, fmlalt 1", halves(element), "01100100 T 01 index[3:2] Zm:3 0101 index[1:0] Zn Zda", fma()).fp8().prefixable();
    // sve_fp8_fma_long_long and sve_fp8_fma_long_long_by_indexed_elem
    let quarters = "TT: fmlallbb 00, fmlallbt 01, fmlalltb 10, fmlalltt 11";
    t.inst(quarters, singles(ZM.b()), "01100100 001 Zm 10 TT 10 Zn Zda", fma()).fp8().prefixable();
    t.inst(quarters, singles(element), "01100100 TT 1 index[3:2] Zm:3 1100 index[1:0] Zn Zda", fma()).fp8().prefixable();

    let (dot2, dot4) = (|| (SVE2 & FP8DOT2) | SSVE_FP8DOT2, || (SVE2 & FP8DOT4) | SSVE_FP8DOT4);
    t.inst("op o2: fdot 0 1", halves(ZM.b()), FP_FDOT, dot2()).fp8().prefixable();
    t.inst("op o2: fdot 1 1", singles(ZM.b()), FP_FDOT, dot4()).fp8().prefixable();
    t.inst("op i2 opc2: fdot 0 index[2:1] (index[0] 1)", halves(element), FP_FDOT_BY_INDEXED_ELEM, dot2()).fp8().prefixable();
    t.inst("op i2 opc2: fdot 1 index:2 01", singles(element), FP_FDOT_BY_INDEXED_ELEM, dot4()).fp8().prefixable();
}
