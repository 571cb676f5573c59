//! Chooses between the host's processor and qemu.

use std::env::consts::ARCH;

use opsmith_core::{Feature, FeatureSet};
use opsmith_regalloc_glue::Host;
use opsmith_runner::{Arch, Runner};

use crate::{Error, Target};

/// The host if it has all that `target` needs, and else qemu.
pub(super) fn runner(target: Target) -> Result<Runner, Error> {
    fn host_has<F: Feature>(wanted: FeatureSet<F>) -> bool {
        let host = FeatureSet::<F>::host();
        wanted.iter().all(|feature| host.contains(feature))
    }
    let emulated = match target {
        Target::X64(wanted) if ARCH == "x86_64" && host_has(wanted) => return Ok(Runner::native()),
        Target::Aarch64(wanted) if ARCH == "aarch64" && host_has(wanted) => return Ok(Runner::native()),
        Target::Riscv64(wanted) if ARCH == "riscv64" && host_has(wanted) => return Ok(Runner::native()),
        Target::X64(_) => Runner::qemu(Arch::X64, "max"),
        Target::Aarch64(_) => Runner::qemu(Arch::Aarch64, "max"),
        Target::Riscv64(wanted) => {
            let length = |name: &str| name.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
            let bits = wanted.iter().filter_map(|feature| length(feature.name())).fold(128, u32::max);
            // Agnostic lanes become ones, which exposes code that relies on them.
            Runner::qemu(Arch::Riscv64, &format!("max,vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true"))
        }
    };
    emulated.map_err(|error| Error::Environment(error.to_string()))
}
