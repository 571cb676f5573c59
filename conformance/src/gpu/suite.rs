//! The kernels in `gpu/kernels`, and the ways in which they are allocated.

use std::fs;
use std::ops::RangeInclusive;

use opsmith_gpu::{Options, Profile, Sm};

use super::tools;

/// A test kernel.
pub struct Kernel {
    /// Its name, which is also that of its file.
    pub name: &'static str,
    /// The SMs that have its instructions.
    pub sms: RangeInclusive<u16>,
    /// Whether one of its instructions needs 24 registers or more at once, by the manual's fragment sizes.
    pub is_wide: bool,
}

const fn kernel(name: &'static str, sms: RangeInclusive<u16>) -> Kernel {
    Kernel { name, sms, is_wide: false }
}

const KERNELS: [Kernel; 15] = [
    kernel("sgemm", 70..=120),
    kernel("stencil", 70..=120),
    kernel("reduction", 70..=120),
    kernel("softmax", 70..=120),
    kernel("call", 70..=120),
    kernel("halves", 70..=120),
    kernel("predicates", 70..=120),
    Kernel { is_wide: true, ..kernel("wmma", 70..=120) },
    kernel("mma_dense", 75..=120),
    kernel("mma_sparse", 80..=120),
    kernel("cp_async", 80..=120),
    kernel("tma", 90..=120),
    Kernel { is_wide: true, ..kernel("wgmma", 90..=90) },
    kernel("tcgen05", 100..=100),
    kernel("mma_scaled", 120..=120),
];

/// The kernels that an SM can run.
pub fn kernels(sm: Sm) -> impl Iterator<Item = &'static Kernel> {
    KERNELS.iter().filter(move |kernel| kernel.sms.contains(&sm.number))
}

/// The text of a file in `gpu/kernels`.
pub fn source(name: &str) -> String {
    fs::read_to_string(tools::source_file("kernels").join(name)).unwrap()
}

/// One module with all the kernels of an SM, since most of nvcc's time goes into starting.
pub fn module(sm: Sm) -> String {
    let sources = kernels(sm).map(|kernel| source(&format!("{}.cu", kernel.name)));
    let unit = source("kernel.h") + &sources.collect::<String>();
    tools::nvcc(&unit.replace("#include \"kernel.h\"", "").replace("#pragma once", ""), sm, &[])
}

/// The module with only the kernels that `keeps` chooses.
pub fn select(module: &str, keeps: impl Fn(&Kernel) -> bool) -> String {
    let mut module = module.to_string();
    for kernel in KERNELS.iter().filter(|kernel| !keeps(kernel)) {
        if let Some(start) = module.find(&format!(".visible .entry {}(", kernel.name)) {
            // nvcc leaves an empty line before a function's last brace.
            let length = module[start..].find("\n\n}\n").unwrap() + 3;
            module.replace_range(start..start + length, "");
        }
    }
    module
}

/// The options to allocate with, and the limit that they set.
pub fn settings(sm: Sm) -> [(Options, u32); 3] {
    let [free, mut limited, mut note] = [sm; 3].map(Options::new);
    limited.max_registers = Some(24);
    note.profile = Profile::NOTE;
    [(free, 255), (limited, 24), (note, 15)]
}

/// Whether the kernel can be allocated within `limit` registers.
pub fn fits(kernel: &Kernel, limit: u32) -> bool {
    !kernel.is_wide || limit > 24
}
