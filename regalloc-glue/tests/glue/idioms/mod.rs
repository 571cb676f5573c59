//! Instructions that ignore an input, such as `xor` of a register with itself.

mod aarch64;
mod riscv;
mod x64;

use std::fmt::Display;

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::{Call, Ending, Qemu};
use opsmith_core::Code;
use opsmith_regalloc_glue::allocation::Allocator;
use opsmith_regalloc_glue::{Error, FunctionBuilder, Isa, RegisterManager, Signature};

const BOTH_ALLOCATORS: &[Allocator] = &[Allocator::Colouring, Allocator::Regalloc2];

/// The data of a trial has three parts of this size: the ignored register, the other registers, and the results.
const PART_BYTES: usize = 256;

/// Data that differs only in the ignored register: zeros, ones and random bytes.
fn trial_data() -> [Vec<u8>; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut part = || Vec::from_iter((0..PART_BYTES).map(|_| random.u8(..)));
    let others = part();
    [vec![0; PART_BYTES], vec![0xFF; PART_BYTES], part(), part()]
        .map(|ignored| [ignored, others.clone(), vec![0; PART_BYTES]].concat())
}

/// Runs the function of each instruction on the trial data, and expects the same results each time.
fn check_trials(arch: Arch, trials: &[(impl Display, Code)]) {
    let (mut code, mut calls) = (Vec::new(), Vec::new());
    for (_, function) in trials {
        calls.extend(trial_data().map(|data| Call { entry: code.len(), data }));
        code.extend(function.bytes());
    }
    let outcomes = Qemu::new(arch).run_each(&code, &calls);
    for ((inst, _), runs) in trials.iter().zip(outcomes.chunks(trial_data().len())) {
        assert!(runs.iter().all(|run| run.ending == Ending::Returned), "{inst}");
        assert!(runs.iter().all(|run| run.data[PART_BYTES..] == runs[0].data[PART_BYTES..]), "{inst}");
    }
}

/// The function from each of `allocators`, proved by the checker.
fn compile<I: Isa>(
    allocators: &[Allocator],
    new: impl Fn() -> (I::Assembler, RegisterManager<I>),
    signature: &Signature<I>,
    build: impl Fn(&mut FunctionBuilder<'_, I>) -> Result<(), Error>,
) -> Result<Vec<I::Assembler>, Error> {
    let compile = |allocator: Allocator| {
        let (mut a, registers) = new();
        let mut f = FunctionBuilder::new(&mut a, &registers, "f", signature)?;
        build(&mut f)?;
        let allocated = f.allocate(&allocator.into())?;
        allocated.check()?;
        allocated.emit().map(|_| a)
    };
    allocators.iter().copied().map(compile).collect()
}

#[track_caller]
fn assert_undefined<T>(result: Result<T, Error>) {
    let error = result.err().expect("it should be refused").to_string();
    assert!(error.contains("before it is written"), "{error}");
}
