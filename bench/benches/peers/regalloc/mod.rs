//! The colouring allocator beside regalloc2: inserted code, time, and growth with the size of a function.

mod kernels;
mod memory;

use std::hint::black_box;
use std::time::{Duration, Instant};

use opsmith_regalloc_glue::allocation::{
    Allocation, Allocator, ControlFlow, Edit, Problem, RegisterFile, allocate, check,
};
use opsmith_regalloc_glue::x64::Abi;
use opsmith_regalloc_glue::{FunctionBuilder, RegisterManager, Signature, Type, Virtual};
use opsmith_x64::Assembler;
use opsmith_x64::registers::Gpr64;

use crate::race::Report;
use kernels::{KERNELS, Kernel};

const ALLOCATORS: [Allocator; 2] = [Allocator::Colouring, Allocator::Regalloc2];
const SIZES: [usize; 2] = [10_000, 100_000];

struct Job(RegisterFile, Problem);

impl Job {
    fn new(allocator: Allocator, body: impl FnOnce(&mut Kernel<'_>, [Gpr64<Virtual>; 6]) -> Gpr64<Virtual>) -> Self {
        let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::SysV, "x86-64-v3".parse().unwrap()));
        let signature = Signature::new(Abi::SysV, &[Type::I64; 6], &[Type::I64]).unwrap();
        let mut kernel = Kernel(FunctionBuilder::new(&mut a, &registers, "kernel", &signature).unwrap());
        let arguments = std::array::from_fn(|index| kernel.0.argument::<Gpr64>(index).unwrap());
        let result = body(&mut kernel, arguments);
        kernel.0.ret(&[result.into()]).unwrap();
        let allocated = kernel.0.allocate(&allocator.into()).unwrap();
        let (file, problem) = allocated.problem();
        Self(file.clone(), problem.clone())
    }

    fn long(allocator: Allocator, size: usize) -> Self {
        Self::new(allocator, |kernel, arguments| kernels::long(kernel, arguments, size))
    }

    fn allocate(&self, allocator: Allocator) -> Allocation {
        black_box(allocate(&self.0, black_box(&self.1), &allocator.into()).unwrap())
    }

    /// The spills, reloads and moves of a checked allocation, each counted ten times for every loop around it. So that
    /// rematerialisation is not free, constants count too, for both allocators.
    fn inserted(&self, allocator: Allocator) -> f64 {
        let (problem, allocation) = (&self.1, self.allocate(allocator));
        check(&self.0, problem, &allocation).unwrap();
        let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
        let cost = |edits: &[Edit], depth: u32| edits.len() as f64 * 10_f64.powi(depth as i32);
        let of_block = |block: usize| {
            let depth = flow.loop_depth(block);
            let within =
                problem.instructions(block).map(|instruction| cost(allocation.edits_before(instruction), depth));
            let edges = problem.successors(block).iter().enumerate().map(|(position, &next)| {
                cost(allocation.edits_on_edge(block, position), depth.min(flow.loop_depth(next as usize)))
            });
            within.chain(edges).sum::<f64>()
        };
        flow.order().iter().map(|&block| of_block(block as usize)).sum()
    }
}

/// The best time of each run, taken in turns for about `duration`, in seconds.
fn best_times<const N: usize>(duration: Duration, runs: [&dyn Fn() -> Allocation; N]) -> [f64; N] {
    let (mut best, start) = ([f64::MAX; N], Instant::now());
    while start.elapsed() < duration {
        for (run, best) in runs.iter().zip(&mut best) {
            let begin = Instant::now();
            run();
            *best = begin.elapsed().as_secs_f64().min(*best);
        }
    }
    best
}

pub fn run(report: &mut Report) {
    memory::answer_parent();
    println!("{:<18} {:>12} {:>22} {:>22}", "", "", "inserted, weighted", "ns per instruction");
    println!(
        "{:<18} {:>12} {:>11} {:>10} {:>11} {:>10}",
        "kernel", "instructions", "colouring", "regalloc2", "colouring", "regalloc2"
    );
    let mut logarithms = [0.0; 2];
    for (name, body) in KERNELS {
        let job = Job::new(Allocator::Colouring, body);
        let (inserted, count) = (ALLOCATORS.map(|allocator| job.inserted(allocator)), job.1.instruction_count());
        let times =
            best_times(Duration::from_millis(200), [&|| job.allocate(ALLOCATORS[0]), &|| job.allocate(ALLOCATORS[1])]);
        let [ours, theirs] = times.map(|time| time * 1e9 / count as f64);
        println!("{name:<18} {count:>12} {:>11} {:>10} {ours:>11.0} {theirs:>10.0}", inserted[0], inserted[1]);
        logarithms[0] += (inserted[1] / inserted[0]).ln();
        logarithms[1] += (theirs / ours).ln();
    }
    for (workload, sum) in ["regalloc-spills", "regalloc-time"].into_iter().zip(logarithms) {
        report.compare(workload, "regalloc2", (sum / KERNELS.len() as f64).exp());
    }

    let jobs = SIZES.map(|size| Job::long(Allocator::Colouring, size));
    let [small, large] = [0, 1].map(|index| jobs[index].1.instruction_count());
    for allocator in ALLOCATORS {
        let inserted = jobs[0].inserted(allocator);
        let times =
            best_times(Duration::from_secs(3), [&|| jobs[0].allocate(allocator), &|| jobs[1].allocate(allocator)]);
        let [first, second] = times.map(|time| time * 1e3);
        let [least, most] = SIZES.map(|size| memory::megabytes(allocator, size).unwrap_or(f64::NAN));
        println!(
            "{allocator:?}, from {small} to {large} instructions: {first:.1} to {second:.1} ms ({:.1} times), \
             {least:.1} to {most:.1} MB ({:.1} times); {inserted} inserted in the first",
            second / first,
            most / least,
        );
    }
}
