use opsmith_core::{Code, FeatureSet, Probe};
use opsmith_x64::{Feature, Features};

use super::check::absent_for_loading;
use super::{aarch64_linux, riscv, x64};

fn detect<F: opsmith_core::Feature>(mut probe_feature: impl FnMut(&str, Probe) -> Option<bool>) -> FeatureSet<F> {
    FeatureSet::probed(&mut probe_feature).0
}

fn missing(code: &Code, probe_feature: impl FnMut(&str, Probe) -> Option<bool>, may_use_tiles: bool) -> Option<String> {
    code.missing_features(absent_for_loading(code, probe_feature, may_use_tiles))
}

fn claims_everything(xcr0: u64) -> Features {
    detect(x64::prober(|_, _| [u32::MAX; 4], || xcr0))
}

#[test]
fn vector_features_need_the_state_that_the_system_saves() {
    assert_eq!(claims_everything(u64::MAX), Features::all());
    let without_zmm = claims_everything(0x07);
    assert!(without_zmm.contains(Feature::AVX2));
    assert!(!without_zmm.contains(Feature::AVX512F) && !without_zmm.contains(Feature::AVX512_VNNI));
    let without_ymm = claims_everything(0x03);
    assert!(without_ymm.contains(Feature::SSE4_2) && without_ymm.contains(Feature::BMI2));
    assert!(!without_ymm.contains(Feature::AVX) && !without_ymm.contains(Feature::FMA));
}

#[test]
fn a_risc_v_host_has_what_all_its_harts_have() {
    let cpuinfo = "processor\t: 0\nisa\t\t: rv64imafdcsu_zba_xvendor_zifencei\nhart isa\t: rv64imafdcv_zbb\n";
    let has = |cpuinfo, bits| detect::<opsmith_riscv::Feature>(riscv::linux_prober(cpuinfo, bits, (6, 12)));
    assert_eq!(has(cpuinfo, None), "rv64gc_zba".parse().unwrap());
    // IMA_FD, IMA_C, EXT_ZBB, EXT_ZICOND and EXT_ZABHA of asm/hwprobe.h.
    assert_eq!(has("", Some(1 | 1 << 1 | 1 << 4 | 1 << 35 | 1 << 58)), "m,a,d,c,zbb,zicond,zabha".parse().unwrap());
}

#[test]
fn an_aarch64_feature_needs_all_its_bits_and_what_it_builds_on() {
    let features = |words| detect::<opsmith_aarch64::Feature>(aarch64_linux::linux_prober(words, (6, 1))).to_string();
    // fp, asimd, aes without pmull, and atomics; then sve2 without sve.
    assert_eq!(features([0b1_0000_1011, 0b10, 0]), "fp-armv8,lse,neon");
    assert_eq!(features([0b11 | 0b11 << 9 | 1 << 22, 0b10, 0]), "fp-armv8,fullfp16,neon,sve,sve2");
    // HWCAP3_LSFE and HWCAP3_LS64 of asm/hwcap.h.
    assert_eq!(features([0b11, 0, 0b1100]), "fp-armv8,ls64,lsfe,neon");
}

#[test]
fn xcr0_is_not_read_unless_the_system_has_enabled_it() {
    let features: Features = detect(x64::prober(|_, _| [!(1 << 27); 4], || panic!("xgetbv would fault")));
    assert!(features.contains(Feature::SSE2) && !features.contains(Feature::AVX));
}

#[test]
fn leaves_past_the_highest_are_not_believed() {
    let features: Features = detect(x64::prober(|leaf, _| [if leaf == 0 { 1 } else { u32::MAX }; 4], || u64::MAX));
    assert!(features.contains(Feature::AVX) && !features.contains(Feature::AVX2));
}

#[test]
fn only_what_the_system_denies_is_missing() {
    let aarch64 = |text, version| {
        let code = opsmith_aarch64::Parser::new().assemble(text).unwrap();
        missing(&code, aarch64_linux::linux_prober([0b11, 0, 0], version), true)
    };
    assert_eq!(aarch64("ldadd x0, x1, [x2]", (6, 1)).as_deref(), Some("lse"));
    assert_eq!(aarch64("ptrue p0.b", (4, 9)).as_deref(), Some("sve or sme"));
    // Linux 6.1 has no bit for CSSC, and none has one for LOR.
    assert_eq!(aarch64("abs x0, x1", (6, 12)).as_deref(), Some("cssc"));
    assert_eq!((aarch64("abs x0, x1", (6, 1)), aarch64("ldlar x0, [x1]", (7, 2))), (None, None));

    let riscv = |text, bits, version| {
        let code = opsmith_riscv::Parser::new().assemble(text).unwrap();
        missing(&code, riscv::linux_prober("isa : rv64imafdc", bits, version), true)
    };
    assert_eq!(riscv("clz a0, a1", Some(0b11), (6, 12)).as_deref(), Some("zbb"));
    assert_eq!(riscv("vsetvli a0, a1, e8, m1, ta, ma", None, (6, 1)).as_deref(), Some("zve32x"));
    assert_eq!(riscv("clz a0, a1", None, (6, 1)), None);
    assert_eq!(riscv("pause; prefetch.r (a0); amoadd.w a0, a1, (a2); c.nop", Some(0b11), (7, 2)), None);
}

#[test]
fn tiles_are_missing_until_the_process_may_use_them() {
    let (code, everything) = (opsmith_x64::Parser::new().assemble("tilezero %tmm0").unwrap(), |_: &str, _| Some(true));
    assert_eq!(missing(&code, everything, false).as_deref(), Some("amx-tile"));
    assert_eq!(missing(&code, everything, true), None);
}
