//! AArch64 on Linux, which reports features as bits of the auxiliary vector.

use opsmith_core::Probe;

/// By Linux version, how many of the low bits of `AT_HWCAP`, `AT_HWCAP2` and `AT_HWCAP3` it is sure to define. A clear
/// bit above those does not mean that the feature is absent.
const KNOWN_BITS: [((u32, u32), [u32; 3]); 4] =
    [((7, 2), [48, 64, 4]), ((6, 12), [32, 64, 0]), ((6, 1), [32, 34, 0]), ((0, 0), [8, 0, 0])];
/// `HWCAP_SVE`.
const SVE: u64 = 1 << 22;
/// `HWCAP2_SME`.
const SME: u64 = 1 << 23;

pub fn linux_prober(words: [u64; 3], version: (u32, u32)) -> impl FnMut(&str, Probe) -> Option<bool> {
    let (_, mut known) = *KNOWN_BITS.iter().find(|(since, _)| version >= *since).expect("the last has every version");
    // A kernel that sets a bit defines all bits below it. One that sets any bit of `AT_HWCAP2` defines the low half of
    // `AT_HWCAP`, which is older.
    known[0] = known[0].max(if words[1] != 0 { 32 } else { 0 });
    let known: [_; 3] = std::array::from_fn(|word| known[word].max(u64::BITS - words[word].leading_zeros()));
    let is_streaming_only = words[0] & SVE == 0 && words[1] & SME != 0;
    move |name, probe| {
        let Probe::Hwcaps(bits) = probe else { return None };
        let missing: [_; 3] = std::array::from_fn(|word| bits[word] & !words[word]);
        // These three need the kernel's support, so a clear bit always means that they cannot be used.
        let needs_kernel = matches!(name, "sve" | "sme" | "mte");
        let is_known = needs_kernel || (0..3).any(|word| missing[word].trailing_zeros() < known[word]);
        match () {
            () if bits == [0; 3] => None,
            () if missing == [0; 3] => Some(true),
            // Without SVE, the kernel hides the bits of the SVE extensions that SME has too.
            () => (is_known && !(is_streaming_only && name.starts_with("sve-"))).then_some(false),
        }
    }
}

#[cfg(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")))]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    const AT_HWCAP3: libc::c_ulong = 29;
    // SAFETY: it only reads what the kernel gave the process at its start.
    let words = [libc::AT_HWCAP, libc::AT_HWCAP2, AT_HWCAP3].map(|key| unsafe { libc::getauxval(key) });
    linux_prober(words, super::linux_version())
}
