//! x86-64, which reports features through `cpuid` and XCR0.

use opsmith_core::Probe;

/// In ecx of leaf 1: the system has enabled `xgetbv`.
const OSXSAVE: u32 = 1 << 27;
/// The first extended leaf. It reports the highest extended leaf, as leaf 0 does the highest basic one.
const EXTENDED: u32 = 0x8000_0000;
/// The leaf of the structured features. Its subleaf 0 reports its highest subleaf.
const STRUCTURED: u32 = 7;

pub fn prober(
    cpuid: impl Fn(u32, u32) -> [u32; 4],
    xcr0: impl FnOnce() -> u64,
) -> impl FnMut(&str, Probe) -> Option<bool> {
    let mut known = Vec::new();
    let mut cpuid = move |leaf, subleaf| match known.iter().find(|(question, _)| *question == (leaf, subleaf)) {
        Some(&(_, answer)) => answer,
        None => known.push_mut(((leaf, subleaf), cpuid(leaf, subleaf))).1,
    };
    let enabled = if cpuid(1, 0)[2] & OSXSAVE != 0 { xcr0() } else { 0 };
    move |_, probe| {
        Some(match probe {
            // A leaf past the highest returns the data of another.
            Probe::Cpuid { leaf, subleaf, register, bit, state } => {
                leaf <= cpuid(leaf & EXTENDED, 0)[0]
                    && (leaf != STRUCTURED || subleaf <= cpuid(leaf, 0)[0])
                    && cpuid(leaf, subleaf)[usize::from(register)] >> bit & 1 != 0
                    && enabled & state == state
            }
            Probe::CpuidVersion { leaf, least } => leaf <= cpuid(0, 0)[0] && cpuid(leaf, 0)[1] as u8 >= least,
            _ => return None,
        })
    }
}

#[cfg(target_arch = "x86_64")]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    use std::arch::x86_64::{__cpuid_count, _xgetbv};
    let cpuid = |leaf, subleaf| {
        let result = __cpuid_count(leaf, subleaf);
        [result.eax, result.ebx, result.ecx, result.edx]
    };
    // macOS turns AVX-512's state on at its first use.
    let on_demand = cfg_select! {
        target_vendor = "apple" => {{
            /// The opmask, ZMM_Hi256 and Hi16_ZMM bits of XCR0.
            const AVX512_STATE: u64 = 0b111 << 5;
            if super::sysctl(c"hw.optional.avx512f") == Some(true) { AVX512_STATE } else { 0 }
        }}
        _ => 0,
    };
    // SAFETY: `prober` reads XCR0 only after `cpuid` has said that the system has enabled `xgetbv`.
    prober(cpuid, move || unsafe { _xgetbv(0) } | on_demand)
}

/// Linux lets a process use the tiles only after it has asked for them.
#[cfg(all(feature = "executable", target_arch = "x86_64", target_os = "linux"))]
pub fn may_use_tiles() -> bool {
    const ARCH_GET_XCOMP_PERM: libc::c_int = 0x1022;
    const TILE_DATA: u64 = 1 << 18;
    let mut permitted = 0_u64;
    // SAFETY: the call writes one word.
    unsafe { libc::syscall(libc::SYS_arch_prctl, ARCH_GET_XCOMP_PERM, &raw mut permitted) };
    permitted & TILE_DATA != 0
}
