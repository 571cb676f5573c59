//! AVX512CD.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        unary("vpbroadcastmb2q", k, evex(0xF3_0F_38_2A).w1(), AVX512CD).unmasked(),
        unary("vpbroadcastmw2d", k, evex(0xF3_0F_38_3A).w0(), AVX512CD).unmasked(),
        unary("vpconflictd", vec_m, evex(0x66_0F_38_C4).w0(), AVX512CD).broadcast(32),
        unary("vpconflictq", vec_m, evex(0x66_0F_38_C4).w1(), AVX512CD).broadcast(64),
        unary("vplzcntd", vec_m, evex(0x66_0F_38_44).w0(), AVX512CD).broadcast(32),
        unary("vplzcntq", vec_m, evex(0x66_0F_38_44).w1(), AVX512CD).broadcast(64),
    ]
}
