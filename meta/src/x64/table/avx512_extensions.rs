//! The small extensions of AVX-512.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    vec![
        packed("vcvtne2ps2bf16", evex(0xF2_0F_38_72).w0(), AVX512_BF16).broadcast(32),
        inst("vcvtneps2bf16", fmt("RM", [w(half).kz(), r(vec_m)]), evex(0xF3_0F_38_72).w0(), AVX512_BF16).broadcast(32).memory_suffixes(),
        packed("vdpbf16ps", evex(0xF3_0F_38_52).w0(), AVX512_BF16).accumulates().broadcast(32),

        unary("vpopcntb", vec_m, evex(0x66_0F_38_54).w0(), AVX512_BITALG),
        unary("vpopcntw", vec_m, evex(0x66_0F_38_54).w1(), AVX512_BITALG),
        compare("vpshufbitqmb", evex(0x66_0F_38_8F).w0(), AVX512_BITALG),

        packed("vpmadd52huq", evex(0x66_0F_38_B5).w1(), AVX512_IFMA).accumulates().broadcast(64),
        packed("vpmadd52luq", evex(0x66_0F_38_B4).w1(), AVX512_IFMA).accumulates().broadcast(64),

        packed("vpermb", evex(0x66_0F_38_8D).w0(), AVX512_VBMI),
        packed("vpermi2b", evex(0x66_0F_38_75).w0(), AVX512_VBMI).accumulates(),
        packed("vpermt2b", evex(0x66_0F_38_7D).w0(), AVX512_VBMI).accumulates(),
        packed("vpmultishiftqb", evex(0x66_0F_38_83).w1(), AVX512_VBMI).broadcast(64),

        store("vpcompressb", vec_m, evex(0x66_0F_38_63).w0(), AVX512_VBMI2).disp8(1),
        store("vpcompressw", vec_m, evex(0x66_0F_38_63).w1(), AVX512_VBMI2).disp8(2),
        unary("vpexpandb", vec_m, evex(0x66_0F_38_62).w0(), AVX512_VBMI2).disp8(1),
        unary("vpexpandw", vec_m, evex(0x66_0F_38_62).w1(), AVX512_VBMI2).disp8(2),
        packed("vpshldd", evex(0x66_0F_3A_71).w0().ib(), AVX512_VBMI2).broadcast(32),
        packed("vpshldq", evex(0x66_0F_3A_71).w1().ib(), AVX512_VBMI2).broadcast(64),
        packed("vpshldvd", evex(0x66_0F_38_71).w0(), AVX512_VBMI2).accumulates().broadcast(32),
        packed("vpshldvq", evex(0x66_0F_38_71).w1(), AVX512_VBMI2).accumulates().broadcast(64),
        packed("vpshldvw", evex(0x66_0F_38_70).w1(), AVX512_VBMI2).accumulates(),
        packed("vpshldw", evex(0x66_0F_3A_70).w1().ib(), AVX512_VBMI2),
        packed("vpshrdd", evex(0x66_0F_3A_73).w0().ib(), AVX512_VBMI2).broadcast(32),
        packed("vpshrdq", evex(0x66_0F_3A_73).w1().ib(), AVX512_VBMI2).broadcast(64),
        packed("vpshrdvd", evex(0x66_0F_38_73).w0(), AVX512_VBMI2).accumulates().broadcast(32),
        packed("vpshrdvq", evex(0x66_0F_38_73).w1(), AVX512_VBMI2).accumulates().broadcast(64),
        packed("vpshrdvw", evex(0x66_0F_38_72).w1(), AVX512_VBMI2).accumulates(),
        packed("vpshrdw", evex(0x66_0F_3A_72).w1().ib(), AVX512_VBMI2),

        packed("vpdpbusd", evex(0x66_0F_38_50).w0(), AVX512_VNNI).accumulates().broadcast(32),
        packed("vpdpbusds", evex(0x66_0F_38_51).w0(), AVX512_VNNI).accumulates().broadcast(32),
        packed("vpdpwssd", evex(0x66_0F_38_52).w0(), AVX512_VNNI).accumulates().broadcast(32),
        packed("vpdpwssds", evex(0x66_0F_38_53).w0(), AVX512_VNNI).accumulates().broadcast(32),

        inst("vp2intersectd", fmt("RVM", [w(k_pair), r(vec), r(vec_m)]), evex(0xF2_0F_38_68).w0(), AVX512_VP2INTERSECT).broadcast(32),
        inst("vp2intersectq", fmt("RVM", [w(k_pair), r(vec), r(vec_m)]), evex(0xF2_0F_38_68).w1(), AVX512_VP2INTERSECT).broadcast(64),

        unary("vpopcntd", vec_m, evex(0x66_0F_38_55).w0(), AVX512_VPOPCNTDQ).broadcast(32),
        unary("vpopcntq", vec_m, evex(0x66_0F_38_55).w1(), AVX512_VPOPCNTDQ).broadcast(64),

        packed("vgf2p8affineinvqb", evex(0x66_0F_3A_CF).w1().ib(), GFNI & AVX512F).broadcast(64),
        packed("vgf2p8affineqb", evex(0x66_0F_3A_CE).w1().ib(), GFNI & AVX512F).broadcast(64),
        packed("vgf2p8mulb", evex(0x66_0F_38_CF).w0(), GFNI & AVX512F),

        packed("vaesdec", evex(0x66_0F_38_DE), VAES & AVX512F).unmasked(),
        packed("vaesdeclast", evex(0x66_0F_38_DF), VAES & AVX512F).unmasked(),
        packed("vaesenc", evex(0x66_0F_38_DC), VAES & AVX512F).unmasked(),
        packed("vaesenclast", evex(0x66_0F_38_DD), VAES & AVX512F).unmasked(),

        packed("vpclmulqdq", evex(0x66_0F_3A_44).ib(), VPCLMULQDQ & AVX512F).unmasked(),
    ]
}
