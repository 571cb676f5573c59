//! AArch64 on Linux, which reports features as bits of the auxiliary vector.

use opsmith_core::Probe;

/// How many of the low bits of `AT_HWCAP`, `AT_HWCAP2` and `AT_HWCAP3` each version of Linux knows at least. A clear bit
/// above those says nothing.
const KNOWN_BITS: [((u32, u32), [u32; 3]); 4] =
    [((7, 2), [48, 64, 4]), ((6, 12), [32, 64, 0]), ((6, 1), [32, 34, 0]), ((0, 0), [8, 0, 0])];
const SVE: u64 = 1 << 22;
const SME: u64 = 1 << 23;

pub fn linux_answers(words: [u64; 3], version: (u32, u32)) -> impl FnMut(&str, Probe) -> Option<bool> {
    let (_, mut known) = *KNOWN_BITS.iter().find(|(since, _)| version >= *since).expect("the last has every version");
    // A kernel that sets a bit knows those below it, and the low half of the first word is older than the second.
    known[0] = known[0].max(if words[1] != 0 { 32 } else { 0 });
    let known: [_; 3] = std::array::from_fn(|word| known[word].max(u64::BITS - words[word].leading_zeros()));
    let is_streaming_only = words[0] & SVE == 0 && words[1] & SME != 0;
    move |name, probe| {
        let Probe::Hwcaps(bits) = probe else { return None };
        let missing: [_; 3] = std::array::from_fn(|word| bits[word] & !words[word]);
        // These have no use without the kernel's support, and without SVE it hides the bits that SME shares.
        let needs_kernel = matches!(name, "sve" | "sme" | "mte");
        let is_known = needs_kernel || (0..3).any(|word| missing[word].trailing_zeros() < known[word]);
        match () {
            () if bits == [0; 3] => None,
            () if missing == [0; 3] => Some(true),
            () => (is_known && !(is_streaming_only && name.starts_with("sve-"))).then_some(false),
        }
    }
}

#[cfg(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")))]
pub fn host_answers() -> impl FnMut(&str, Probe) -> Option<bool> {
    const AT_HWCAP3: libc::c_ulong = 29;
    // SAFETY: it only reads what the kernel gave the process at its start.
    let words = [libc::AT_HWCAP, libc::AT_HWCAP2, AT_HWCAP3].map(|key| unsafe { libc::getauxval(key) });
    linux_answers(words, super::linux_version())
}
