//! RISC-V on Linux, which reports the features common to all harts through `riscv_hwprobe` and as an ISA string.

use opsmith_core::Probe;

/// By bit of `RISCV_HWPROBE_KEY_IMA_EXT_0`, and then of `RISCV_HWPROBE_KEY_IMA_EXT_1`.
const BITS: &str = "d c v zba zbb zbs zicboz zbc zbkb zbkc zbkx zknd zkne zknh zksed zksh zkt zvbb zvbc zvkb zvkg zvkned \
    zvknha zvknhb zvksed zvksh zvkt zfh zfhmin zihintntl zvfh zvfhmin zfa ztso zacas zicond zihintpause zve32x zve32f \
    zve64x zve64f zve64d zimop zca zcb zcd zcf zcmop zawrs supm zicntr zihpm zfbfmin zvfbfmin zvfbfwma zicbom zaamo \
    zalrsc zabha zalasr zicbop zilsd zclsd zicfilp zicfiss";
/// By Linux version, how many of those bits it is sure to define. A clear bit above those does not mean that the
/// feature is absent.
const KNOWN_BITS: [((u32, u32), usize); 2] = [((7, 2), 65), ((6, 12), 49)];
/// The extensions that every version of Linux lists in the ISA string if they can be used.
const ALWAYS_KNOWN: [&str; 7] = ["m", "a", "f", "d", "c", "v", "zve32x"];

/// `bits` is `None` on a kernel without `riscv_hwprobe`.
pub fn linux_prober(
    cpuinfo: &str,
    bits: Option<u128>,
    version: (u32, u32),
) -> impl FnMut(&str, Probe) -> Option<bool> + use<> {
    let isa = cpuinfo.lines().find_map(|line| line.split_once(':').filter(|(key, _)| key.trim() == "isa"));
    let mut words = isa.and_then(|(_, isa)| isa.trim().strip_prefix("rv64")).unwrap_or_default().split('_');
    let mut listed: Vec<_> =
        words.next().unwrap_or_default().split_inclusive(|_| true).chain(words).map(String::from).collect();
    if let Some(bits) = bits {
        // Linux itself needs these.
        listed.extend(["m", "a"].map(String::from));
        listed.extend(BITS.split(' ').enumerate().filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, name)| name.into()));
    }
    let by_version = KNOWN_BITS.iter().find(|(since, _)| version >= *since).map_or(0, |&(_, count)| count);
    let known = bits.map_or(0, |bits| by_version.max((u128::BITS - bits.leading_zeros()) as usize));
    move |name, _| {
        let is_known =
            !listed.is_empty() && ALWAYS_KNOWN.contains(&name) || BITS.split(' ').take(known).any(|it| it == name);
        Some(listed.iter().any(|it| it == name)).filter(|&has| has || is_known)
    }
}

#[cfg(all(target_arch = "riscv64", target_os = "linux"))]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    const RISCV_HWPROBE: libc::c_long = 258;
    /// `RISCV_HWPROBE_KEY_IMA_EXT_0` and `RISCV_HWPROBE_KEY_IMA_EXT_1`.
    const KEYS: [u64; 2] = [4, 16];
    // The kernel gives zero for a key that it does not know.
    let mut pairs = KEYS.map(|key| [key, 0]);
    // SAFETY: the call writes the pairs. Without a CPU set, it answers for all harts.
    let status = unsafe { libc::syscall(RISCV_HWPROBE, pairs.as_mut_ptr(), pairs.len(), 0_usize, 0_usize, 0_usize) };
    let bits = (status == 0).then(|| u128::from(pairs[0][1]) | u128::from(pairs[1][1]) << u64::BITS);
    linux_prober(&std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default(), bits, super::linux_version())
}
