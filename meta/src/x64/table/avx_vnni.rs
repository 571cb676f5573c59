//! AVX-IFMA and AVX-VNNI: VEX encodings of instructions that AVX-512 had first.

use crate::x64::dsl::*;

pub fn table() -> Vec<Definition> {
    vec![
        packed("vpmadd52huq", vex(0x66_0F_38_B5).w1(), AVX_IFMA).accumulates().explicit_vex(),
        packed("vpmadd52luq", vex(0x66_0F_38_B4).w1(), AVX_IFMA).accumulates().explicit_vex(),

        packed("vpdpbusd", vex(0x66_0F_38_50).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpbusds", vex(0x66_0F_38_51).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpwssd", vex(0x66_0F_38_52).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpwssds", vex(0x66_0F_38_53).w0(), AVX_VNNI).accumulates().explicit_vex(),
    ]
}
