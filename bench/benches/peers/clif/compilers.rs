//! The four ways to compile a whole program, and what each costs.

use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use opsmith_backend::{Backend, Target, Tier};

pub const TIERS: [&str; 2] = ["default", "baseline"];
/// Cranelift, by its allocator.
pub const PEERS: [&str; 2] = ["backtracking", "single_pass"];

/// As both align their functions.
const FUNCTION_ALIGNMENT: usize = 16;
/// Has the name of the compiler that a child process is to measure.
const REQUEST: &str = "OPSMITH_BENCH_COMPILER";

pub enum Compiler {
    Ours(Backend),
    Cranelift(OwnedTargetIsa),
}

pub fn cranelift(arch: &str, allocator: &str) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let plain = [("opt_level", "none"), ("enable_verifier", "false"), ("unwind_info", "false")];
    for (name, value) in plain.into_iter().chain([("regalloc_algorithm", allocator)]) {
        flags.set(name, value).unwrap();
    }
    let features = match arch {
        "x86_64" => "sse3 ssse3 sse41 sse42 popcnt avx avx2 fma bmi1 bmi2 lzcnt",
        "riscv64" => "zca zcd v",
        _ => "",
    };
    let mut isa = isa::lookup_by_name(arch).unwrap();
    features.split_whitespace().for_each(|name| isa.enable(&format!("has_{name}")).unwrap());
    isa.finish(settings::Flags::new(flags)).unwrap()
}

fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn peak_kibibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?.parse().ok()
}

impl Compiler {
    /// `name` is one of [`TIERS`] or [`PEERS`].
    pub fn new(arch: &str, name: &str) -> Self {
        let Ok(tier) = name.parse::<Tier>() else { return Self::Cranelift(cranelift(arch, name)) };
        let target = match arch {
            "x86_64" => Target::X64("x86-64-v3".parse().unwrap()),
            "aarch64" => Target::Aarch64("armv8-a".parse().unwrap()),
            _ => Target::Riscv64("rv64gcv".parse().unwrap()),
        };
        Self::Ours(Backend::new(target).without_verifier().tier(tier))
    }

    /// The CPU time and the bytes of code. Cranelift changes the functions, and keeps one context for all of them.
    pub fn compile(&self, functions: &mut [Function]) -> (Duration, usize) {
        let start = cpu_time();
        match self {
            Self::Ours(backend) => {
                let module = black_box(backend.compile(&*functions).unwrap());
                (cpu_time() - start, module.code().bytes().len())
            }
            Self::Cranelift(isa) => {
                let mut context = Context::new();
                let compile = |function: &mut Function| {
                    context.clear();
                    std::mem::swap(&mut context.func, function);
                    context.compile(&**isa, &mut Default::default()).unwrap();
                    std::mem::swap(&mut context.func, function);
                    context.take_compiled_code().unwrap()
                };
                let all: Vec<_> = black_box(functions.iter_mut().map(compile).collect());
                let time = cpu_time() - start;
                (time, all.iter().map(|code| code.code_buffer().len().next_multiple_of(FUNCTION_ALIGNMENT)).sum())
            }
        }
    }
}

/// The milliseconds that a fresh process takes to compile a file for x86-64, and the megabytes by which its resident
/// memory grows meanwhile. Only Linux tells.
pub fn in_fresh_process(compiler: &str, file: &std::path::Path) -> Option<(f64, f64)> {
    let output =
        Command::new(std::env::current_exe().ok()?).arg("clif").arg(file).env(REQUEST, compiler).output().ok()?;
    let (time, memory) = std::str::from_utf8(&output.stdout).ok()?.trim().split_once(' ')?;
    time.parse().ok().zip(memory.parse().ok())
}

/// If this process is such a child, prints the answer and exits.
pub fn answer_parent(read: impl FnOnce() -> Vec<Function>) {
    /// What resets the peak, in `/proc/self/clear_refs`.
    const RESET_PEAK: &str = "5";
    let Ok(name) = std::env::var(REQUEST) else { return };
    let (compiler, mut functions) = (Compiler::new("x86_64", &name), read());
    // The kernels bring in the pages of the compiler's code.
    compiler.compile(&mut super::kernels());
    // Or else the compiler would get the parser's memory for nothing.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only gives free pages back.
    let _ = unsafe { libc::malloc_trim(0) };
    let before = std::fs::write("/proc/self/clear_refs", RESET_PEAK).ok().and_then(|()| peak_kibibytes());
    let (time, _) = compiler.compile(&mut functions);
    if let (Some(before), Some(after)) = (before, peak_kibibytes()) {
        println!("{} {}", time.as_secs_f64() * 1e3, (after - before) * 1024.0 / 1e6);
    }
    std::process::exit(0);
}
