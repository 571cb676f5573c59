//! How much memory it takes to build and allocate one function. A fresh process measures it, because this one keeps
//! what it has freed, and a counting allocator would slow every other benchmark. Only Linux tells.

use std::process::Command;

use opsmith_regalloc_glue::allocation::Allocator;

use super::{ALLOCATORS, Job};

const REQUEST: &str = "OPSMITH_BENCH_MEMORY";

pub fn megabytes(allocator: Allocator, size: usize) -> Option<f64> {
    let mut child = Command::new(std::env::current_exe().ok()?);
    let output = child.arg("regalloc").env(REQUEST, format!("{allocator:?} {size}")).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}

fn peak_kibibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?.parse().ok()
}

/// If this process is such a child, prints the growth of its resident memory and exits.
pub fn answer_parent() {
    let Ok(request) = std::env::var(REQUEST) else { return };
    let (name, size) = request.split_once(' ').expect("an allocator and a size");
    let allocator = ALLOCATORS.into_iter().find(|allocator| format!("{allocator:?}") == name).expect("an allocator");
    // A small function first brings in the pages of the code.
    Job::long(allocator, 100);
    let before = peak_kibibytes();
    Job::long(allocator, size.parse().expect("a size"));
    if let (Some(before), Some(after)) = (before, peak_kibibytes()) {
        println!("{}", (after - before) * 1024.0 / 1e6);
    }
    std::process::exit(0);
}
