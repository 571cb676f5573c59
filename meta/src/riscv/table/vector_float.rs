//! V: floating point, with Zvfbfmin and Zvfbfwma.

use crate::riscv::dsl::*;

const WIDE: Scaling = Scaling::Relative(1);

#[track_caller]
fn convert(mnemonic: &str, selector: &str) -> Line {
    vector_unary(OPF, mnemonic, "010010", selector, [VD, VS2])
}

#[track_caller]
fn widen(mnemonic: &str, selector: &str, elements: Elements) -> Line {
    vector_unary(OPF, mnemonic, "010010", selector, [VD.scaled(WIDE), VS2]).elements(elements)
}

#[track_caller]
fn narrow(mnemonic: &str, selector: &str, elements: Elements) -> Line {
    vector_unary(OPF, mnemonic, "010010", selector, [VD, VS2.scaled(WIDE)]).elements(elements)
}

pub fn table() -> Vec<Line> {
    use Elements::{Bfloat, BothFloat, Float, FloatConversion, WideFloat};
    vec![
        vector(OPF, "vfadd", "000000", "vv vf").rounds(),
        vector(OPF, "vfsub", "000010", "vv vf").rounds(),
        vector(OPF, "vfrsub", "100111", "vf").rounds(),
        vector(OPF, "vfwadd", "110000", "vv vf").widening().rounds(),
        vector(OPF, "vfwsub", "110010", "vv vf").widening().rounds(),
        vector(OPF, "vfwadd", "110100", "wv wf").widening().rounds(),
        vector(OPF, "vfwsub", "110110", "wv wf").widening().rounds(),
        vector(OPF, "vfmul", "100100", "vv vf").rounds(),
        vector(OPF, "vfdiv", "100000", "vv vf").rounds(),
        vector(OPF, "vfrdiv", "100001", "vf").rounds(),
        vector(OPF, "vfwmul", "111000", "vv vf").widening().rounds(),
        // Fused multiply-add
        vector(OPF, "vfmadd", "101000", "vv vf").accumulating().rounds(),
        vector(OPF, "vfnmadd", "101001", "vv vf").accumulating().rounds(),
        vector(OPF, "vfmsub", "101010", "vv vf").accumulating().rounds(),
        vector(OPF, "vfnmsub", "101011", "vv vf").accumulating().rounds(),
        vector(OPF, "vfmacc", "101100", "vv vf").accumulating().rounds(),
        vector(OPF, "vfnmacc", "101101", "vv vf").accumulating().rounds(),
        vector(OPF, "vfmsac", "101110", "vv vf").accumulating().rounds(),
        vector(OPF, "vfnmsac", "101111", "vv vf").accumulating().rounds(),
        vector(OPF, "vfwmacc", "111100", "vv vf").widening().accumulating().rounds(),
        vector(OPF, "vfwnmacc", "111101", "vv vf").widening().accumulating().rounds(),
        vector(OPF, "vfwmsac", "111110", "vv vf").widening().accumulating().rounds(),
        vector(OPF, "vfwnmsac", "111111", "vv vf").widening().accumulating().rounds(),
        // One source
        vector_unary(OPF, "vfsqrt.v", "010011", "00000", [VD, VS2]).rounds(),
        vector_unary(OPF, "vfrsqrt7.v", "010011", "00100", [VD, VS2]).signals(),
        vector_unary(OPF, "vfrec7.v", "010011", "00101", [VD, VS2]).rounds(),
        vector_unary(OPF, "vfclass.v", "010011", "10000", [VD, VS2]),
        // Comparisons and signs
        vector(OPF, "vfmin", "000100", "vv vf").signals(),
        vector(OPF, "vfmax", "000110", "vv vf").signals(),
        vector(OPF, "vfsgnj", "001000", "vv vf"),
        vector(OPF, "vfsgnjn", "001001", "vv vf"),
        vector(OPF, "vfsgnjx", "001010", "vv vf"),
        vector(OPF, "vmfeq", "011000", "vv vf").gives_mask().signals(),
        vector(OPF, "vmfle", "011001", "vv vf").gives_mask().signals(),
        vector(OPF, "vmflt", "011011", "vv vf").gives_mask().signals(),
        vector(OPF, "vmfne", "011100", "vv vf").gives_mask().signals(),
        vector(OPF, "vmfgt", "011101", "vf").gives_mask().signals(),
        vector(OPF, "vmfge", "011111", "vf").gives_mask().signals(),
        vector(OPF, "vfmerge", "010111", "vfm"),
        vector_move(OPF, "vfmv.v.f", "010111", "vf"),
        // Conversions
        convert("vfcvt.xu.f.v", "00000").rounds(),
        convert("vfcvt.x.f.v", "00001").rounds(),
        convert("vfcvt.f.xu.v", "00010").rounds(),
        convert("vfcvt.f.x.v", "00011").rounds(),
        convert("vfcvt.rtz.xu.f.v", "00110").signals(),
        convert("vfcvt.rtz.x.f.v", "00111").signals(),
        widen("vfwcvt.xu.f.v", "01000", Float).rounds(),
        widen("vfwcvt.x.f.v", "01001", Float).rounds(),
        widen("vfwcvt.f.xu.v", "01010", WideFloat),
        widen("vfwcvt.f.x.v", "01011", WideFloat),
        widen("vfwcvt.f.f.v", "01100", FloatConversion).signals(),
        widen("vfwcvt.rtz.xu.f.v", "01110", Float).signals(),
        widen("vfwcvt.rtz.x.f.v", "01111", Float).signals(),
        narrow("vfncvt.xu.f.w", "10000", WideFloat).rounds(),
        narrow("vfncvt.x.f.w", "10001", WideFloat).rounds(),
        narrow("vfncvt.f.xu.w", "10010", Float).rounds(),
        narrow("vfncvt.f.x.w", "10011", Float).rounds(),
        narrow("vfncvt.f.f.w", "10100", FloatConversion).rounds(),
        narrow("vfncvt.rod.f.f.w", "10101", BothFloat).signals(),
        narrow("vfncvt.rtz.xu.f.w", "10110", WideFloat).signals(),
        narrow("vfncvt.rtz.x.f.w", "10111", WideFloat).signals(),
        // Reductions
        vector(OPF, "vfredusum", "000001", "vs").rounds(),
        vector(OPF, "vfredosum", "000011", "vs").rounds(),
        vector(OPF, "vfredmin", "000101", "vs").signals(),
        vector(OPF, "vfredmax", "000111", "vs").signals(),
        vector(OPF, "vfwredusum", "110001", "vs").widening().rounds(),
        vector(OPF, "vfwredosum", "110011", "vs").widening().rounds(),
        // BF16
        widen("vfwcvtbf16.f.f.v", "01101", Bfloat).signals().needs(ZVFBFMIN),
        narrow("vfncvtbf16.f.f.w", "11101", Bfloat).rounds().needs(ZVFBFMIN),
        vector(OPF, "vfwmaccbf16", "111011", "vv vf")
            .widening()
            .accumulating()
            .rounds()
            .elements(Bfloat)
            .needs(ZVFBFWMA),
        // Pseudo-instructions
        alias("vfneg.v vd, vs2, vm", "vfsgnjn.vv", "vs1=vs2"),
        alias("vfabs.v vd, vs2, vm", "vfsgnjx.vv", "vs1=vs2"),
        synonym("vmfgt.vv vd, vs1, vs2, vm", "vmflt.vv", ""),
        synonym("vmfge.vv vd, vs1, vs2, vm", "vmfle.vv", ""),
        synonym("vfredsum.vs vd, vs2, vs1, vm", "vfredusum.vs", ""),
        synonym("vfwredsum.vs vd, vs2, vs1, vm", "vfwredusum.vs", ""),
    ]
}
