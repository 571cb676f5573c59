//! Runs the examples of the README and of `docs/` as tests. The published crates cannot, as they hold neither.

#![cfg_attr(not(doctest), allow(unused_macros))]

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        struct $name;
    )*};
}

#[cfg(doctest)]
pages! {
    Aarch64 "docs/aarch64.md"
    Allocators "docs/allocators.md"
    AssemblyFiles "docs/assembly-files.md"
    Backend "docs/backend.md"
    Builder "docs/builder.md"
    Gpu "docs/gpu.md"
    IntelSyntax "docs/intel-syntax.md"
    Isle "docs/isle.md"
    Registers "docs/registers.md"
    Riscv "docs/riscv.md"
    RiscvVectors "docs/riscv-vectors.md"
}

// These run the x86-64 code that they make.
#[cfg(all(doctest, target_arch = "x86_64", unix))]
pages! {
    Jit "docs/jit.md"
    Patching "docs/patching.md"
    Readme "README.md"
    Tutorial "docs/tutorial.md"
    VirtualRegisters "docs/virtual-registers.md"
    X64 "docs/x64.md"
}
