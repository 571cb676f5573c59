//! The instructions that were new in AVX2.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        unary("vbroadcasti128", m128, vex(0x66_0F_38_5A).lengths([256]).w0(), AVX2),
        store("vextracti128", xmm_m128, vex(0x66_0F_3A_39).lengths([256]).w0().ib(), AVX2),
        inst("vgatherdpd", fmt("RMV", [rw(vec), r(vsib(half, m64)), rw(vec)]), vex(0x66_0F_38_92).w1(), AVX2).distinct(),
        inst("vgatherdps", fmt("RMV", [rw(vec), r(vsib(vec, m32)), rw(vec)]), vex(0x66_0F_38_92).w0(), AVX2).distinct(),
        inst("vgatherqpd", fmt("RMV", [rw(vec), r(vsib(vec, m64)), rw(vec)]), vex(0x66_0F_38_93).w1(), AVX2).distinct(),
        inst("vgatherqps", fmt("RMV", [rw(half), r(vsib(vec, m32)), rw(half)]), vex(0x66_0F_38_93).w0(), AVX2).distinct(),
        inst("vinserti128", fmt("RVMI", [w(vec), r(vec), r(xmm_m128), r(uimm8)]), vex(0x66_0F_3A_38).lengths([256]).w0().ib(), AVX2),
        packed("vpblendd", vex(0x66_0F_3A_02).w0().ib(), AVX2),
        // AVX has these two from memory only.
        inst("vbroadcastsd", fmt("RM_R", [w(vec), r(xmm)]), vex(0x66_0F_38_19).lengths([256]).w0(), AVX2),
        inst("vbroadcastss", fmt("RM_R", [w(vec), r(xmm)]), vex(0x66_0F_38_18).w0(), AVX2),
        unary("vpbroadcastb", xmm_m8, vex(0x66_0F_38_78).w0(), AVX2),
        unary("vpbroadcastd", xmm_m32, vex(0x66_0F_38_58).w0(), AVX2),
        unary("vpbroadcastq", xmm_m64, vex(0x66_0F_38_59).w0(), AVX2),
        unary("vpbroadcastw", xmm_m16, vex(0x66_0F_38_79).w0(), AVX2),
        packed("vperm2i128", vex(0x66_0F_3A_46).lengths([256]).w0().ib(), AVX2),
        packed("vpermd", vex(0x66_0F_38_36).lengths([256]).w0(), AVX2),
        unary("vpermpd", vec_m, vex(0x66_0F_3A_01).lengths([256]).w1().ib(), AVX2),
        packed("vpermps", vex(0x66_0F_38_16).lengths([256]).w0(), AVX2),
        unary("vpermq", vec_m, vex(0x66_0F_3A_00).lengths([256]).w1().ib(), AVX2),
        inst("vpgatherdd", fmt("RMV", [rw(vec), r(vsib(vec, m32)), rw(vec)]), vex(0x66_0F_38_90).w0(), AVX2).distinct(),
        inst("vpgatherdq", fmt("RMV", [rw(vec), r(vsib(half, m64)), rw(vec)]), vex(0x66_0F_38_90).w1(), AVX2).distinct(),
        inst("vpgatherqd", fmt("RMV", [rw(half), r(vsib(vec, m32)), rw(half)]), vex(0x66_0F_38_91).w0(), AVX2).distinct(),
        inst("vpgatherqq", fmt("RMV", [rw(vec), r(vsib(vec, m64)), rw(vec)]), vex(0x66_0F_38_91).w1(), AVX2).distinct(),
        inst("vpmaskmovd", fmt("RVM", [w(vec), r(vec), r(mem)]), vex(0x66_0F_38_8C).w0(), AVX2),
        inst("vpmaskmovd", fmt("MVR", [cw(mem), r(vec), r(vec)]), vex(0x66_0F_38_8E).w0(), AVX2),
        inst("vpmaskmovq", fmt("RVM", [w(vec), r(vec), r(mem)]), vex(0x66_0F_38_8C).w1(), AVX2),
        inst("vpmaskmovq", fmt("MVR", [cw(mem), r(vec), r(vec)]), vex(0x66_0F_38_8E).w1(), AVX2),
        packed("vpsllvd", vex(0x66_0F_38_47).w0(), AVX2),
        packed("vpsllvq", vex(0x66_0F_38_47).w1(), AVX2),
        packed("vpsravd", vex(0x66_0F_38_46).w0(), AVX2),
        packed("vpsrlvd", vex(0x66_0F_38_45).w0(), AVX2),
        packed("vpsrlvq", vex(0x66_0F_38_45).w1(), AVX2),
    ]
}
