//! AES, GFNI, carry-less multiplication, SHA-512, SM3 and SM4, in VEX encodings.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        packed("vaesdec", vex(0x66_0F_38_DE), AES & AVX).at_256(VAES),
        packed("vaesdeclast", vex(0x66_0F_38_DF), AES & AVX).at_256(VAES),
        packed("vaesenc", vex(0x66_0F_38_DC), AES & AVX).at_256(VAES),
        packed("vaesenclast", vex(0x66_0F_38_DD), AES & AVX).at_256(VAES),
        inst("vaesimc", fmt("RM", [w(xmm), r(xmm_m128)]), vex(0x66_0F_38_DB).lengths([128]), AES & AVX),
        inst("vaeskeygenassist", fmt("RMI", [w(xmm), r(xmm_m128), r(uimm8)]), vex(0x66_0F_3A_DF).lengths([128]).ib(), AES & AVX),

        packed("vgf2p8affineinvqb", vex(0x66_0F_3A_CF).w1().ib(), GFNI & AVX),
        packed("vgf2p8affineqb", vex(0x66_0F_3A_CE).w1().ib(), GFNI & AVX),
        packed("vgf2p8mulb", vex(0x66_0F_38_CF).w0(), GFNI & AVX),

        packed("vpclmulqdq", vex(0x66_0F_3A_44).ib(), PCLMULQDQ & AVX).at_256(VPCLMULQDQ),

        unary("vsha512msg1", xmm, vex(0xF2_0F_38_CC).lengths([256]).w0(), SHA512).accumulates(),
        unary("vsha512msg2", vec, vex(0xF2_0F_38_CD).lengths([256]).w0(), SHA512).accumulates(),
        inst("vsha512rnds2", fmt("RVM", [rw(vec), r(vec), r(xmm)]), vex(0xF2_0F_38_CB).lengths([256]).w0(), SHA512),

        inst("vsm3msg1", fmt("RVM", [rw(xmm), r(xmm), r(xmm_m128)]), vex(0x0F_38_DA).lengths([128]).w0(), SM3),
        inst("vsm3msg2", fmt("RVM", [rw(xmm), r(xmm), r(xmm_m128)]), vex(0x66_0F_38_DA).lengths([128]).w0(), SM3),
        inst("vsm3rnds2", fmt("RVMI", [rw(xmm), r(xmm), r(xmm_m128), r(uimm8)]), vex(0x66_0F_3A_DE).lengths([128]).w0().ib(), SM3),

        packed("vsm4key4", vex(0xF3_0F_38_DA).w0(), SM4),
        packed("vsm4rnds4", vex(0xF2_0F_38_DA).w0(), SM4),
    ]
}
