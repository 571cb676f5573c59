//! Random programs with virtual registers: each passes the symbolic checker, and its code computes what a plain
//! evaluation does.

mod aarch64;
mod lower;
mod program;
mod riscv;
mod x64;

use opsmith_regalloc_glue::allocation::Allocator;
use opsmith_regalloc_glue::{aarch64::Aarch64, riscv::Riscv64, x64::X64};

use crate::Arch;
use crate::qemu::{Call, Ending, Qemu};
pub use lower::Compiled;
pub use program::Program;

impl Program {
    /// Its code from colouring and, if it has no groups, from regalloc2 and from the single pass where that takes it.
    ///
    /// # Panics
    /// If the builder refuses it, the checker finds a fault, or the wrong allocator runs.
    pub fn compile(&self) -> Vec<Compiled> {
        let compile = match self.arch {
            Arch::X64 => lower::compile::<X64>,
            Arch::Aarch64 => lower::compile::<Aarch64>,
            Arch::Riscv64 => lower::compile::<Riscv64>,
        };
        let runs = [(None, Allocator::Colouring), (Some(Allocator::Regalloc2), Allocator::Regalloc2)];
        let runs = &runs[..if self.has_groups { 1 } else { 2 }];
        let run = |&(asked, expected)| {
            let compiled = compile(self, asked).unwrap_or_else(|error| panic!("{expected:?}: {error}\n{self:?}"));
            assert_eq!(compiled.allocator, expected, "{self:?}");
            compiled
        };
        let single_pass = (!self.has_groups).then(|| compile(self, Some(Allocator::SinglePass)));
        let single_pass = single_pass.map(|compiled| compiled.unwrap_or_else(|error| panic!("{error}\n{self:?}")));
        runs.iter().map(run).chain(single_pass.filter(|it| it.allocator == Allocator::SinglePass)).collect()
    }

    fn input(&self) -> Vec<u8> {
        self.memory.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn judge(&self, compiled: &Compiled, memory: &[u8]) {
        let expected: Vec<u8> = self.evaluate().into_iter().flat_map(u64::to_le_bytes).collect();
        assert!(memory == expected, "the code from {:?} computes something else than {self:?}", compiled.allocator);
    }

    /// Runs x86-64 code and compares, if the host can; tells whether it could.
    ///
    /// # Panics
    /// If the result is wrong.
    pub fn run_natively(&self, compiled: &Compiled) -> bool {
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        if self.arch == Arch::X64
            && is_x86_feature_detected!("sse4.2")
            && (!x64::has_avx512(self.variant)
                || is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw"))
        {
            let (executable, mut memory) = (opsmith_jit::Executable::new(compiled.code.clone()).unwrap(), self.input());
            // SAFETY: the entry is a System V function of one pointer, which reaches no further than `WORDS` words.
            #[expect(unsafe_code)]
            unsafe {
                executable.function::<extern "C" fn(*mut u8)>(compiled.entry).unwrap().call(memory.as_mut_ptr());
            }
            self.judge(compiled, &memory);
            return true;
        }
        false
    }
}

/// Runs the code of programs for one instruction set in one process, and compares.
///
/// # Panics
/// If a result is wrong, or qemu is missing.
pub fn run_emulated(qemu: &Qemu, runs: &[(&Program, Compiled)]) {
    let (mut code, mut calls) = (Vec::new(), Vec::new());
    for (program, compiled) in runs {
        code.resize(code.len().next_multiple_of(compiled.code.alignment().max(4)), 0);
        calls.push(Call { entry: code.len() + compiled.code.offset(compiled.entry).unwrap(), data: program.input() });
        code.extend(compiled.code.bytes());
    }
    for ((program, compiled), outcome) in runs.iter().zip(qemu.run_each(&code, &calls)) {
        assert_eq!(outcome.ending, Ending::Returned, "{:?} on {program:?}", compiled.allocator);
        program.judge(compiled, &outcome.data);
    }
}
