//! SSE3 and SSSE3.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        sse("addsubpd", rex(0x66_0F_D0), SSE3).signals(),
        sse("addsubps", rex(0xF2_0F_D0), SSE3).signals(),
        sse("haddpd", rex(0x66_0F_7C), SSE3).signals(),
        sse("haddps", rex(0xF2_0F_7C), SSE3).signals(),
        sse("hsubpd", rex(0x66_0F_7D), SSE3).signals(),
        sse("hsubps", rex(0xF2_0F_7D), SSE3).signals(),
        inst("lddqu", fmt("RM", [w(xmm), r(m128)]), rex(0xF2_0F_F0), SSE3).unaligned(),
        sse_unary("movddup", xmm_m64, rex(0xF2_0F_12), SSE3),
        sse_unary("movshdup", xmm_m128, rex(0xF3_0F_16), SSE3),
        sse_unary("movsldup", xmm_m128, rex(0xF3_0F_12), SSE3),

        sse_unary("pabsb", xmm_m128, rex(0x66_0F_38_1C), SSSE3),
        sse_unary("pabsd", xmm_m128, rex(0x66_0F_38_1E), SSSE3),
        sse_unary("pabsw", xmm_m128, rex(0x66_0F_38_1D), SSSE3),
        sse("palignr", rex(0x66_0F_3A_0F).ib(), SSSE3),
        sse("phaddd", rex(0x66_0F_38_02), SSSE3),
        sse("phaddsw", rex(0x66_0F_38_03), SSSE3),
        sse("phaddw", rex(0x66_0F_38_01), SSSE3),
        sse("phsubd", rex(0x66_0F_38_06), SSSE3),
        sse("phsubsw", rex(0x66_0F_38_07), SSSE3),
        sse("phsubw", rex(0x66_0F_38_05), SSSE3),
        sse("pmaddubsw", rex(0x66_0F_38_04), SSSE3),
        sse("pmulhrsw", rex(0x66_0F_38_0B), SSSE3),
        sse("pshufb", rex(0x66_0F_38_00), SSSE3),
        sse("psignb", rex(0x66_0F_38_08), SSSE3),
        sse("psignd", rex(0x66_0F_38_0A), SSSE3),
        sse("psignw", rex(0x66_0F_38_09), SSSE3),
    ]
}
