//! What the processor that runs this program can do.

#[cfg(any(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")), test))]
mod aarch64_linux;
#[cfg(all(target_arch = "aarch64", not(any(target_os = "linux", target_os = "android"))))]
mod aarch64_other;
#[cfg(any(all(target_arch = "riscv64", target_os = "linux"), test))]
mod riscv;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", test))]
mod x64;

use std::sync::{Mutex, PoisonError};

use opsmith_core::{Code, Feature, FeatureSet, InstructionSet, Probe};

use crate::LoadError;
use crate::fork::NoFork;

/// Gives each assembler's `Features` a `host` constructor.
pub trait Host {
    /// The features that the processor is known to have and the operating system has enabled. None, if the host has
    /// another instruction set.
    ///
    /// It asks anew on each call, which is slow in a virtual machine; keep the result.
    fn host() -> Self;
}

impl<F: Feature> Host for FeatureSet<F> {
    fn host() -> Self {
        if INSTRUCTION_SET == Some(F::INSTRUCTION_SET) { Self::probed(&mut answers()).0 } else { Self::none() }
    }
}

const INSTRUCTION_SET: Option<InstructionSet> = cfg_select! {
    target_arch = "x86_64" => Some(InstructionSet::X64),
    target_arch = "aarch64" => Some(InstructionSet::Aarch64),
    target_arch = "riscv64" => Some(InstructionSet::Riscv64),
    _ => None,
};

/// Features whose instructions do nothing on a processor without them.
const HINTS: [&str; 8] = ["prfchw", "cldemote", "chk", "zicbop", "zicfilp", "zicfiss", "zihintntl", "zihintpause"];

fn answers() -> impl FnMut(&str, Probe) -> Option<bool> {
    cfg_select! {
        target_arch = "x86_64" => x64::host_answers(),
        all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")) => aarch64_linux::host_answers(),
        target_arch = "aarch64" => aarch64_other::host_answers(),
        all(target_arch = "riscv64", target_os = "linux") => riscv::host_answers(),
        _ => |_, _| None,
    }
}

/// Refuses code that this process is known not to be able to run.
pub(crate) fn check(code: &Code) -> Result<(), LoadError> {
    static ABSENT: Mutex<Option<[u64; 4]>> = Mutex::new(None);
    let Some(set) = code.instruction_set() else { return Ok(()) };
    if Some(set) != INSTRUCTION_SET {
        return Err(LoadError::OtherInstructionSet(set));
    }
    let _no_fork = NoFork::new();
    let mut absent = ABSENT.lock().unwrap_or_else(PoisonError::into_inner);
    if absent.is_some_and(|absent| code.missing_features(absent).is_none()) {
        return Ok(());
    }
    // The process may have got a permission since it last asked.
    let may_use_tiles = cfg_select! {
        all(target_arch = "x86_64", target_os = "linux") => x64::may_use_tiles(),
        _ => true,
    };
    let now = *absent.insert(absent_for_loading(code, answers(), may_use_tiles));
    code.missing_features(now).map_or(Ok(()), |features| Err(LoadError::MissingFeatures(features)))
}

fn absent_for_loading(
    code: &Code,
    mut answer: impl FnMut(&str, Probe) -> Option<bool>,
    may_use_tiles: bool,
) -> [u64; 4] {
    code.absent_features(&mut |name, probe| match name {
        "amx-tile" if !may_use_tiles => Some(false),
        _ if HINTS.contains(&name) => None,
        _ => answer(name, probe),
    })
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
