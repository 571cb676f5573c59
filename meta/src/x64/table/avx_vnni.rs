//! AVX-IFMA and the VEX encodings of VNNI.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        packed("vpmadd52huq", vex(0x66_0F_38_B5).w1(), AVX_IFMA).accumulates().explicit_vex(),
        packed("vpmadd52luq", vex(0x66_0F_38_B4).w1(), AVX_IFMA).accumulates().explicit_vex(),

        packed("vpdpbusd", vex(0x66_0F_38_50).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpbusds", vex(0x66_0F_38_51).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpwssd", vex(0x66_0F_38_52).w0(), AVX_VNNI).accumulates().explicit_vex(),
        packed("vpdpwssds", vex(0x66_0F_38_53).w0(), AVX_VNNI).accumulates().explicit_vex(),

        packed("vpdpwsud", vex(0xF3_0F_38_D2).w0(), AVX_VNNI_INT16).accumulates(),
        packed("vpdpwsuds", vex(0xF3_0F_38_D3).w0(), AVX_VNNI_INT16).accumulates(),
        packed("vpdpwusd", vex(0x66_0F_38_D2).w0(), AVX_VNNI_INT16).accumulates(),
        packed("vpdpwusds", vex(0x66_0F_38_D3).w0(), AVX_VNNI_INT16).accumulates(),
        packed("vpdpwuud", vex(0x0F_38_D2).w0(), AVX_VNNI_INT16).accumulates(),
        packed("vpdpwuuds", vex(0x0F_38_D3).w0(), AVX_VNNI_INT16).accumulates(),

        packed("vpdpbssd", vex(0xF2_0F_38_50).w0(), AVX_VNNI_INT8).accumulates(),
        packed("vpdpbssds", vex(0xF2_0F_38_51).w0(), AVX_VNNI_INT8).accumulates(),
        packed("vpdpbsud", vex(0xF3_0F_38_50).w0(), AVX_VNNI_INT8).accumulates(),
        packed("vpdpbsuds", vex(0xF3_0F_38_51).w0(), AVX_VNNI_INT8).accumulates(),
        packed("vpdpbuud", vex(0x0F_38_50).w0(), AVX_VNNI_INT8).accumulates(),
        packed("vpdpbuuds", vex(0x0F_38_51).w0(), AVX_VNNI_INT8).accumulates(),
    ]
}
