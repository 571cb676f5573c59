//! What the processor that runs this program can do.

#[cfg(any(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")), test))]
mod aarch64_linux;
#[cfg(all(target_arch = "aarch64", not(any(target_os = "linux", target_os = "android"))))]
mod aarch64_other;
#[cfg(feature = "executable")]
mod check;
#[cfg(any(all(target_arch = "riscv64", target_os = "linux"), test))]
mod riscv;
#[cfg(all(test, feature = "executable"))]
mod tests;
#[cfg(any(target_arch = "x86_64", test))]
mod x64;

use opsmith_core::{Feature, FeatureSet, InstructionSet, Probe};

#[cfg(feature = "executable")]
pub(crate) use check::check;

/// Gives each assembler's `Features` a `host` constructor.
pub trait Host {
    /// The features that the processor is known to have and the operating system has enabled. The set is empty if the
    /// host has another instruction set.
    ///
    /// Each call probes the processor again, which is slow in a virtual machine, so keep the result.
    fn host() -> Self;
}

impl<F: Feature> Host for FeatureSet<F> {
    fn host() -> Self {
        if INSTRUCTION_SET == Some(F::INSTRUCTION_SET) { Self::probed(&mut prober()).0 } else { Self::none() }
    }
}

const INSTRUCTION_SET: Option<InstructionSet> = cfg_select! {
    target_arch = "x86_64" => Some(InstructionSet::X64),
    target_arch = "aarch64" => Some(InstructionSet::Aarch64),
    target_arch = "riscv64" => Some(InstructionSet::Riscv64),
    _ => None,
};

/// A function that tells whether the host has a feature, given its name and how to probe for it. It returns `None`
/// where the system cannot tell.
fn prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    cfg_select! {
        target_arch = "x86_64" => x64::host_prober(),
        all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")) => aarch64_linux::host_prober(),
        target_arch = "aarch64" => aarch64_other::host_prober(),
        all(target_arch = "riscv64", target_os = "linux") => riscv::host_prober(),
        _ => |_, _| None,
    }
}

#[cfg(all(any(target_arch = "aarch64", target_arch = "riscv64"), any(target_os = "linux", target_os = "android")))]
fn linux_version() -> (u32, u32) {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut numbers = release.split(|it: char| !it.is_ascii_digit()).map(|digits| digits.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// `None` if this version of the system does not know the name.
#[cfg(target_vendor = "apple")]
fn sysctl(name: &std::ffi::CStr) -> Option<bool> {
    let (mut value, mut len) = (0_i32, size_of::<i32>());
    // SAFETY: the call writes at most `len` bytes.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), (&raw mut value).cast(), &mut len, std::ptr::null_mut(), 0) };
    (status == 0).then_some(value != 0)
}
