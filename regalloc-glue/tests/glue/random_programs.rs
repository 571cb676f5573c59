//! Seeded random programs with virtual registers, on each instruction set.

use std::collections::HashSet;

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::Qemu;
use opsmith_conformance::regalloc::{Compiled, Program, run_emulated};

/// `OPSMITH_SEEDS` asks for more.
fn programs(arch: Arch) -> Vec<Program> {
    let count = std::env::var("OPSMITH_SEEDS").map_or(200, |count| count.parse().unwrap());
    let bytes = |seed| fastrand::Rng::with_seed(seed).u128(..).to_le_bytes();
    (0..count).map(|seed| Program::new(arch, &bytes(seed))).collect()
}

/// `Program::compile` runs the checker, and asserts which allocator ran.
fn compiled(programs: &[Program]) -> Vec<(&Program, Compiled)> {
    let runs: Vec<_> =
        programs.iter().flat_map(|program| program.compile().into_iter().map(move |code| (program, code))).collect();
    let kinds: HashSet<_> =
        runs.iter().map(|(program, code)| (program.has_tiny_pools, program.has_groups, code.allocator)).collect();
    assert_eq!(kinds.len(), 8, "both sizes of pool need groups, and all three allocators without them");
    runs
}

#[test]
#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
fn x64_programs_pass_the_checker() {
    compiled(&programs(Arch::X64));
}

/// A program that needs AVX-512 runs only if the host has it.
#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn x64_programs_compute_what_the_reference_does() {
    let programs = programs(Arch::X64);
    let runs = compiled(&programs);
    let ran = runs.iter().filter(|(program, code)| program.run_natively(code)).count();
    println!("the host could run {ran} of {}", runs.len());
    assert!(ran > runs.len() / 2);
}

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_programs_compute_what_the_reference_does_at_each_vector_length() {
    let programs = programs(Arch::Aarch64);
    let runs = compiled(&programs);
    for bytes in [16, 64] {
        run_emulated(&Qemu::new(Arch::Aarch64).cpu(format!("max,sve-default-vector-length={bytes}")), &runs);
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn riscv_programs_compute_what_the_reference_does() {
    run_emulated(&Qemu::new(Arch::Riscv64), &compiled(&programs(Arch::Riscv64)));
}
