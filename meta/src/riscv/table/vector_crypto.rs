//! Vector cryptography: Zvbb, Zvkb, Zvbc, Zvkg, Zvkned, Zvknh, Zvksed and Zvksh.

use crate::riscv::dsl::*;

/// A round with one key for all element groups.
#[track_caller]
fn one_key(stem: &str, selector: &str) -> Line {
    let operands = [rw(VD), VS2.scaled(Scaling::ElementGroup)];
    vector_unary(OPVE, &format!("{stem}.vs"), "101001", selector, operands).distinct(VD, &[VS2])
}

/// A round with a key for each element group, and with one for all.
#[track_caller]
fn round(stem: &str, selector: &str) -> Line {
    let each = vector_unary(OPVE, &format!("{stem}.vv"), "101000", selector, [rw(VD), VS2]);
    Line::from_iter([each, one_key(stem, selector)])
}

#[track_caller]
fn sha2(stem: &str, funct6: &str) -> Line {
    let line = vector(OPVE, stem, funct6, "vv").change("vd", rw).distinct(VD, &[VS1, VS2]);
    line.elements(Elements::Sha2).needs(ZVKNHA | ZVKNHB)
}

pub fn table() -> Vec<Line> {
    use Elements::{Carryless, EightWords};
    vec![
        vector(OPI, "vandn", "000001", "vv vx").needs(ZVKB).cancels(),
        vector(OPI, "vror", "010100", "vv vx").needs(ZVKB),
        inst("vror.vi", &[VD, VS2, UIMM, VM], "01010 imm[5] vm vs2 imm[4:0] 011 vd 1010111", ZVKB)
            .reads(VL | VTYPE_CSR)
            .variant_of("vror.vv"),
        vector(OPI, "vrol", "010101", "vv vx").needs(ZVKB),
        vector_unary(OPM, "vbrev8.v", "010010", "01000", [VD, VS2]).needs(ZVKB),
        vector_unary(OPM, "vrev8.v", "010010", "01001", [VD, VS2]).needs(ZVKB),
        vector_unary(OPM, "vbrev.v", "010010", "01010", [VD, VS2]).needs(ZVBB),
        vector_unary(OPM, "vclz.v", "010010", "01100", [VD, VS2]).needs(ZVBB),
        vector_unary(OPM, "vctz.v", "010010", "01101", [VD, VS2]).needs(ZVBB),
        vector_unary(OPM, "vcpop.v", "010010", "01110", [VD, VS2]).needs(ZVBB),
        vector(OPI, "vwsll", "110101", "vv vx vi").unsigned().widening().needs(ZVBB),
        vector(OPM, "vclmul", "001100", "vv vx").elements(Carryless).needs(ZVBC),
        vector(OPM, "vclmulh", "001101", "vv vx").elements(Carryless).needs(ZVBC),
        // GHASH
        vector(OPVE, "vghsh", "101100", "vv").change("vd", rw).needs(ZVKG),
        vector_unary(OPVE, "vgmul.vv", "101000", "10001", [rw(VD), VS2]).needs(ZVKG),
        // AES
        round("vaesdm", "00000").needs(ZVKNED),
        round("vaesdf", "00001").needs(ZVKNED),
        round("vaesem", "00010").needs(ZVKNED),
        round("vaesef", "00011").needs(ZVKNED),
        one_key("vaesz", "00111").needs(ZVKNED),
        vector(OPVE, "vaeskf1", "100010", "vi").unsigned().needs(ZVKNED),
        vector(OPVE, "vaeskf2", "101010", "vi").unsigned().change("vd", rw).needs(ZVKNED),
        // SHA-2
        sha2("vsha2ms", "101101"),
        sha2("vsha2ch", "101110"),
        sha2("vsha2cl", "101111"),
        // SM4 and SM3
        vector(OPVE, "vsm4k", "100001", "vi").unsigned().needs(ZVKSED),
        round("vsm4r", "10000").needs(ZVKSED),
        vector(OPVE, "vsm3me", "100000", "vv").distinct(VD, &[VS2]).elements(EightWords).needs(ZVKSH),
        vector(OPVE, "vsm3c", "101011", "vi")
            .unsigned()
            .change("vd", rw)
            .distinct(VD, &[VS2])
            .elements(EightWords)
            .needs(ZVKSH),
    ]
}
