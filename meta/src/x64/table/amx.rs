//! AMX. Its tiles have the shape that `ldtilecfg` has given them, so their memory accesses have no fixed size.

use crate::x64::dsl::*;

#[track_caller]
fn product(mnemonic: &str, encoding: Encoding, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, fmt("RMV", [rw(tmm), r(tmm), r(tmm)]), encoding.l0().w0(), features).distinct()
}

#[track_caller]
fn load(mnemonic: &str, encoding: Encoding, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, fmt("RM", [w(tmm), r(m512)]), encoding.l0().w0(), features).sibmem().unbounded().intel_size(0)
}

/// One row into a vector register, chosen by a register or by an immediate.
#[track_caller]
fn row(mnemonic: &str, by_register: u64, by_immediate: u64) -> Line {
    Line::from_iter([
        inst(mnemonic, fmt("RMV", [w(zmm), r(tmm), r(r32)]), evex(by_register).lengths([512]).w0(), AMX_AVX512 & AVX10_2),
        inst(mnemonic, fmt("RMI", [w(zmm), r(tmm), r(uimm8)]), evex(by_immediate).lengths([512]).w0().ib(), AMX_AVX512 & AVX10_2),
    ])
}

pub fn table() -> Vec<Line> {
    vec![
        inst("ldtilecfg", fmt("M", [r(m512)]), vex(0x0F_38_49).l0().w0().digit(0), AMX_TILE).implicit([w(tmm.all())]).intel_size(0),
        inst("sttilecfg", fmt("M", [w(m512)]), vex(0x66_0F_38_49).l0().w0().digit(0), AMX_TILE).intel_size(0),
        inst("tilerelease", fmt("ZO", []), vex(0x0F_38_49_C0).l0().w0(), AMX_TILE).implicit([w(tmm.all())]),
        inst("tilezero", fmt("R", [w(tmm)]), vex(0xF2_0F_38_49_C0).l0().w0(), AMX_TILE),
        inst("tilestored", fmt("MR", [w(m512), r(tmm)]), vex(0xF3_0F_38_4B).l0().w0(), AMX_TILE).sibmem().unbounded().intel_size(0),
        load("tileloadd", vex(0xF2_0F_38_4B), AMX_TILE),
        load("tileloaddt1", vex(0x66_0F_38_4B), AMX_TILE),
        load("tileloaddrs", vex(0xF2_0F_38_4A), AMX_MOVRS),
        load("tileloaddrst1", vex(0x66_0F_38_4A), AMX_MOVRS),

        product("tdpbssd", vex(0xF2_0F_38_5E), AMX_INT8),
        product("tdpbsud", vex(0xF3_0F_38_5E), AMX_INT8),
        product("tdpbusd", vex(0x66_0F_38_5E), AMX_INT8),
        product("tdpbuud", vex(0x0F_38_5E), AMX_INT8),
        product("tdpbf16ps", vex(0xF3_0F_38_5C), AMX_BF16),
        product("tdpfp16ps", vex(0xF2_0F_38_5C), AMX_FP16),
        product("tcmmimfp16ps", vex(0x66_0F_38_6C), AMX_COMPLEX),
        product("tcmmrlfp16ps", vex(0x0F_38_6C), AMX_COMPLEX),
        product("tmmultf32ps", vex(0x66_0F_38_48), AMX_TF32),
        product("tdpbf8ps", vex(0xFD).map(5), AMX_FP8),
        product("tdpbhf8ps", vex(0xF2_FD).map(5), AMX_FP8),
        product("tdphbf8ps", vex(0xF3_FD).map(5), AMX_FP8),
        product("tdphf8ps", vex(0x66_FD).map(5), AMX_FP8),
        row("tcvtrowd2ps", 0xF3_0F_38_4A, 0xF3_0F_3A_07),
        row("tcvtrowps2bf16h", 0xF2_0F_38_6D, 0xF2_0F_3A_07),
        row("tcvtrowps2bf16l", 0xF3_0F_38_6D, 0xF3_0F_3A_77),
        row("tcvtrowps2phh", 0x0F_38_6D, 0x0F_3A_07),
        row("tcvtrowps2phl", 0x66_0F_38_6D, 0xF2_0F_3A_77),
        row("tilemovrow", 0x66_0F_38_4A, 0x66_0F_3A_07),
    ]
}
