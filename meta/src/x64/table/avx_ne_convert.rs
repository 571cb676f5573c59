//! AVX-NE-CONVERT.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        unary("vbcstnebf162ps", m16, vex(0xF3_0F_38_B1).w0(), AVX_NE_CONVERT),
        unary("vbcstnesh2ps", m16, vex(0x66_0F_38_B1).w0(), AVX_NE_CONVERT),
        unary("vcvtneebf162ps", mem, vex(0xF3_0F_38_B0).w0(), AVX_NE_CONVERT),
        unary("vcvtneeph2ps", mem, vex(0x66_0F_38_B0).w0(), AVX_NE_CONVERT),
        unary("vcvtneobf162ps", mem, vex(0xF2_0F_38_B0).w0(), AVX_NE_CONVERT),
        unary("vcvtneoph2ps", mem, vex(0x0F_38_B0).w0(), AVX_NE_CONVERT),
        inst("vcvtneps2bf16", fmt("RM", [w(xmm), r(vec_m)]), vex(0xF3_0F_38_72).w0(), AVX_NE_CONVERT).memory_suffixes().explicit_vex(),
    ]
}
