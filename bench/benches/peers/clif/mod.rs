//! The CLIF backend against Cranelift's own at `opt_level=none`, on x86-64: the time to compile, and that of the code.
//!
//! Both have the same features and leave the verifier out. Cranelift keeps its context from run to run.

#![allow(unsafe_code, reason = "it calls the code that it has compiled")]

mod compilers;
mod programs;
pub mod shapes;

use std::fmt::Write;
use std::hint::black_box;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use opsmith_backend::{Backend, Target};
use opsmith_jit::{Executable, Host};
use opsmith_x64::{Assembler, Features};

use crate::race::Report;

/// For each kernel of the file, a count that makes it about as long as the others.
const COUNTS: [u64; 8] = [250_000, 80_000, 250_000, 48, 400, 900, 30_000, 50_000];
const MEMORY_BYTES: usize = 1 << 20;

struct Compilers {
    ours: Backend,
    cranelift: OwnedTargetIsa,
}

impl Compilers {
    fn new() -> Option<Self> {
        let (host, features): (Features, Features) = (Host::host(), "x86-64-v3".parse().unwrap());
        if !features.iter().all(|feature| host.contains(feature)) {
            println!("clif: skipped, as it needs a processor of level x86-64-v3");
            return None;
        }
        let cranelift = compilers::cranelift("x86_64", "backtracking");
        Some(Self { ours: Backend::new(Target::X64(features)).without_verifier(), cranelift })
    }

    /// Ours and Cranelift's.
    fn executables(&self, function: &Function) -> [Executable; 2] {
        let (mut context, mut a) = (Context::for_function(function.clone()), Assembler::new());
        a.data(context.compile(&*self.cranelift, &mut Default::default()).unwrap().code_buffer()).unwrap();
        let ours = self.ours.compile([function]).unwrap().code().clone();
        [ours, a.finish().unwrap()].map(|code| Executable::new(code).unwrap())
    }

    fn race(&self, report: &mut Report, workload: &str, functions: &[Function]) {
        let mut contexts: Vec<_> = functions.iter().cloned().map(Context::for_function).collect();
        let mut ours = || functions.iter().for_each(|function| drop(black_box(self.ours.compile([function]).unwrap())));
        let mut cranelift = || {
            for context in &mut contexts {
                black_box(context.compile(&*self.cranelift, &mut Default::default()).unwrap());
            }
        };
        let count = functions.iter().map(|function| function.dfg.num_insts()).sum();
        report.race(workload, count, &mut [("opsmith", &mut ours), ("cranelift", &mut cranelift)]);
    }
}

fn memory() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(9);
    (0..MEMORY_BYTES).map(|_| rng.u8(..)).collect()
}

fn call(code: &Executable, memory: &mut [u8], count: u64) -> u64 {
    assert_eq!(memory.len(), MEMORY_BYTES);
    // SAFETY: every function here has this signature, and stays within the memory at the count that it gets.
    unsafe { code.entry::<extern "sysv64" fn(*mut u8, u64) -> u64>() }.call(memory.as_mut_ptr(), count)
}

/// Short loops of random arithmetic, one after the other, that keep twelve values alive.
fn long_function(instructions: usize) -> Function {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut text =
        "function %long(i64, i64) -> i64 system_v {\nblock0(v0: i64, v1: i64):\nv2 = iconst.i64 1\n".to_string();
    let (mut live, mut next) = ([1; 12], 3..);
    let mut line = |line: String| writeln!(text, "{line}").unwrap();
    for block in (1..).step_by(2).take(instructions / 25) {
        let [counter, sum, rest] = [(); 3].map(|()| next.next().unwrap());
        let carried = rng.usize(..live.len());
        line(format!("jump block{block}(v1, v{})\nblock{block}(v{counter}: i64, v{sum}: i64):", live[carried]));
        live[carried] = sum;
        for _ in 0..22 {
            let (place, other, result) = (rng.usize(..live.len()), rng.choice(live).unwrap(), next.next().unwrap());
            let (own, offset) = (live[place], 8 * rng.u8(..));
            match rng.choice(["iadd", "iadd", "isub", "bxor", "bor", "imul", "rotl", "load", "store"]).unwrap() {
                "store" => {
                    line(format!("store v{own}, v0+{offset}"));
                    continue;
                }
                "load" => line(format!("v{result} = load.i64 v0+{offset}")),
                opcode => line(format!("v{result} = {opcode} v{own}, v{other}")),
            }
            live[place] = result;
        }
        let (again, done) = (format!("block{block}(v{rest}, v{})", live[carried]), format!("block{}", block + 1));
        line(format!("v{rest} = isub v{counter}, v2\nbrif v{rest}, {again}, {done}\n{done}:"));
    }
    line(format!("return v{}\n}}", live[0]));
    cranelift_reader::parse_functions(&text).unwrap().remove(0)
}

fn kernels() -> Vec<Function> {
    cranelift_reader::parse_functions(include_str!("kernels.clif")).unwrap()
}

pub fn run(report: &mut Report) {
    let files = crate::files();
    if !files.is_empty() {
        return programs::run(report, &files);
    }
    let Some(compilers) = Compilers::new() else { return };
    let kernels = kernels();
    let agreeing = |function: &Function, count| {
        let pair = compilers.executables(function);
        let [ours, cranelift] = pair.each_ref().map(|code| {
            let mut memory = memory();
            (call(code, &mut memory, count), memory)
        });
        assert!(ours == cranelift, "the two compile {} differently", function.name);
        pair
    };
    let pairs: Vec<_> = kernels.iter().zip(COUNTS).map(|(kernel, count)| (agreeing(kernel, count), count)).collect();

    compilers.race(report, "clif-compile", &kernels);
    for instructions in [1000, 10_000, 100_000] {
        let function = long_function(instructions);
        agreeing(&function, 3);
        compilers.race(report, &format!("clif-compile-{instructions}"), &[function]);
    }

    let memory = std::cell::RefCell::new(memory());
    let mut race = |workload: &str, pairs: &[([Executable; 2], u64)]| {
        let memory = &memory;
        let [mut ours, mut cranelift] = [0, 1].map(|side| {
            move || {
                pairs
                    .iter()
                    .for_each(|(pair, count)| _ = black_box(call(&pair[side], &mut memory.borrow_mut(), *count)))
            }
        });
        report.race(workload, 1, &mut [("opsmith", &mut ours), ("cranelift", &mut cranelift)]);
    };
    for (kernel, pair) in kernels.iter().zip(pairs.chunks(1)) {
        race(&kernel.name.to_string().replace('%', "clif-run-"), pair);
    }
    race("clif-run", &pairs);
}
