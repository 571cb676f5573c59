//! What the processor that runs this program can do.

use opsmith_core::{Feature, FeatureSet, Probe};

/// Gives each assembler's `Features` a `host` constructor.
pub trait Host {
    /// The features that the processor has and the operating system has enabled. None, if the host has another
    /// instruction set.
    ///
    /// It asks anew on each call, which is slow in a virtual machine; keep the result.
    fn host() -> Self;
}

impl<F: Feature> Host for FeatureSet<F> {
    fn host() -> Self {
        if cfg!(target_arch = "riscv64") {
            return listed_in(&std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default());
        }
        detect(host_answers())
    }
}

/// Linux gives what all RISC-V harts have as an ISA string. It may name extensions that are not known here.
fn listed_in<F: Feature>(cpuinfo: &str) -> FeatureSet<F> {
    let isa = cpuinfo.lines().find_map(|line| line.split_once(':').filter(|(key, _)| key.trim() == "isa"));
    let mut names = isa.and_then(|(_, isa)| isa.trim().strip_prefix("rv64")).unwrap_or_default().split('_');
    let letters = names.next().unwrap_or_default().split_inclusive(|_| true);
    let is_listed = |name: &str| letters.clone().chain(names.clone()).any(|listed| listed == name);
    F::ALL.iter().copied().filter(|feature| feature.probe() == Probe::IsaString && is_listed(feature.name())).collect()
}

/// A feature counts only with all that it builds on: AVX2 is no use if the system does not save the ymm registers.
fn detect<F: Feature>(mut answer: impl FnMut(Probe) -> bool) -> FeatureSet<F> {
    let missing = F::ALL.iter().filter(|feature| !answer(feature.probe()));
    missing.fold(FeatureSet::all(), |features, &feature| features.without(feature))
}

#[cfg(target_arch = "x86_64")]
fn host_answers() -> impl FnMut(Probe) -> bool {
    use std::arch::x86_64::{__cpuid_count, _xgetbv};
    let cpuid = |leaf, subleaf| {
        let result = __cpuid_count(leaf, subleaf);
        [result.eax, result.ebx, result.ecx, result.edx]
    };
    // SAFETY: `x64::answers` reads XCR0 only after `cpuid` has said that the system has enabled `xgetbv`.
    x64::answers(cpuid, || unsafe { _xgetbv(0) })
}

#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
fn host_answers() -> impl FnMut(Probe) -> bool {
    // SAFETY: it only reads what the kernel gave the process at its start.
    hwcap_answers([libc::AT_HWCAP, libc::AT_HWCAP2].map(|key| unsafe { libc::getauxval(key) }))
}

/// Elsewhere only floating point and NEON are taken for granted, which are Linux's two lowest bits.
#[cfg(all(target_arch = "aarch64", not(target_os = "linux")))]
fn host_answers() -> impl FnMut(Probe) -> bool {
    hwcap_answers([0b11, 0])
}

#[cfg(any(target_arch = "aarch64", test))]
fn hwcap_answers(words: [u64; 2]) -> impl FnMut(Probe) -> bool {
    move |probe| matches!(probe, Probe::Hwcaps(bits) if bits != [0; 2] && bits == [bits[0] & words[0], bits[1] & words[1]])
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn host_answers() -> impl FnMut(Probe) -> bool {
    |_| false
}

#[cfg(any(target_arch = "x86_64", test))]
mod x64 {
    use std::collections::BTreeMap;

    use opsmith_core::Probe;

    const OSXSAVE: u32 = 1 << 27;
    /// Leaves from here on have a highest one of their own.
    const EXTENDED: u32 = 0x8000_0000;
    /// The one leaf in use whose first result is its highest subleaf.
    const STRUCTURED: u32 = 7;

    pub fn answers(cpuid: impl Fn(u32, u32) -> [u32; 4], xcr0: impl FnOnce() -> u64) -> impl FnMut(Probe) -> bool {
        let mut known = BTreeMap::new();
        let mut cpuid = move |leaf, subleaf| *known.entry((leaf, subleaf)).or_insert_with(|| cpuid(leaf, subleaf));
        let enabled = if cpuid(1, 0)[2] & OSXSAVE != 0 { xcr0() } else { 0 };
        move |probe| match probe {
            // A leaf past the highest returns the data of another.
            Probe::Cpuid { leaf, subleaf, register, bit, state } => {
                leaf <= cpuid(leaf & EXTENDED, 0)[0]
                    && (leaf != STRUCTURED || subleaf <= cpuid(leaf, 0)[0])
                    && cpuid(leaf, subleaf)[usize::from(register)] >> bit & 1 != 0
                    && enabled & state == state
            }
            Probe::CpuidVersion { leaf, least } => leaf <= cpuid(0, 0)[0] && cpuid(leaf, 0)[1] as u8 >= least,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use opsmith_x64::{Feature, Features};

    use super::{detect, listed_in, x64};

    fn claims_everything(xcr0: u64) -> Features {
        detect(x64::answers(|_, _| [u32::MAX; 4], || xcr0))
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
        assert_eq!(listed_in(cpuinfo), "rv64gc_zba".parse::<opsmith_riscv::Features>().unwrap());
        assert_eq!(listed_in(cpuinfo), Features::none());
    }

    #[test]
    fn an_aarch64_feature_needs_all_its_bits_and_what_it_builds_on() {
        let features = |words| detect::<opsmith_aarch64::Feature>(super::hwcap_answers(words)).to_string();
        // fp, asimd, aes without pmull, and atomics; then sve2 without sve.
        assert_eq!(features([0b1_0000_1011, 0b10]), "fp-armv8,lse,neon");
        assert_eq!(features([0b11 | 0b11 << 9 | 1 << 22, 0b10]), "fp-armv8,fullfp16,neon,sve,sve2");
    }

    #[test]
    fn xcr0_is_not_read_unless_the_system_has_enabled_it() {
        let features: Features = detect(x64::answers(|_, _| [!(1 << 27); 4], || panic!("xgetbv would fault")));
        assert!(features.contains(Feature::SSE2) && !features.contains(Feature::AVX));
    }

    #[test]
    fn leaves_past_the_highest_are_not_believed() {
        let features: Features = detect(x64::answers(|leaf, _| [if leaf == 0 { 1 } else { u32::MAX }; 4], || u64::MAX));
        assert!(features.contains(Feature::AVX) && !features.contains(Feature::AVX2));
    }
}
