//! AES, GFNI, carry-less multiplication and SHA, in legacy encodings.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        sse("aesdec", rex(0x66_0F_38_DE), AES),
        sse("aesdeclast", rex(0x66_0F_38_DF), AES),
        sse("aesenc", rex(0x66_0F_38_DC), AES),
        sse("aesenclast", rex(0x66_0F_38_DD), AES),
        sse_unary("aesimc", xmm_m128, rex(0x66_0F_38_DB), AES),
        sse_unary("aeskeygenassist", xmm_m128, rex(0x66_0F_3A_DF).ib(), AES),

        sse("gf2p8affineinvqb", rex(0x66_0F_3A_CF).ib(), GFNI),
        sse("gf2p8affineqb", rex(0x66_0F_3A_CE).ib(), GFNI),
        sse("gf2p8mulb", rex(0x66_0F_38_CF), GFNI),

        sse("pclmulqdq", rex(0x66_0F_3A_44).ib(), PCLMULQDQ),

        sse("sha1msg1", rex(0x0F_38_C9), SHA),
        sse("sha1msg2", rex(0x0F_38_CA), SHA),
        sse("sha1nexte", rex(0x0F_38_C8), SHA),
        sse("sha1rnds4", rex(0x0F_3A_CC).ib(), SHA),
        sse("sha256msg1", rex(0x0F_38_CC), SHA),
        sse("sha256msg2", rex(0x0F_38_CD), SHA),
        inst("sha256rnds2", fmt("RM0", [rw(xmm), r(xmm_m128), optional(r(xmm0))]), rex(0x0F_38_CB), SHA),
    ]
}
